package fields

import (
	"strconv"
	"strings"

	"sweeptui/runner/logs/lines"
)

// stored is what a Text needs only for a file, which may hold CSV with quoted
// line breaks, or one metric of MLflow's file store.
type stored struct {
	// metric is the name that the file's path gives to rows without a header.
	metric string
	// quoted holds the lines of a row in which a quote is still open.
	quoted []string
	sink   byStep
}

// timeDigits is the length of a time in milliseconds, as MLflow writes it.
const timeDigits = 13

// InFile says that the lines are a file's, and what a metric stored in it is named.
func (t *Text) InFile(metric string) {
	t.file = &stored{metric: metric, sink: byStep{Sink: t.sink}}
	t.sink, t.block.sink = &t.file.sink, &t.file.sink
}

// KeepHeaders lets rows go on under the headers that another reader has met.
func (t *Text) KeepHeaders(of *Text) { t.tables.headers = of.tables.headers }

// InTable reports whether the next line may be a row of CSV.
func (t *Text) InTable() bool { return t.tables.delimited() }

// storedLine takes a line of a file, and reports whether it is dealt with.
func (t *Text) storedLine(raw string) bool {
	const mostLines = 50
	file := t.file
	// Only a quote or a time in milliseconds concerns it.
	if len(file.quoted) == 0 && skipDigits(raw, 0) != timeDigits && (strings.IndexByte(raw, '"') < 0 || !hasOpenQuote(raw)) {
		return false
	}
	t.CatchUp()
	switch {
	case len(file.quoted) == 0 && t.mlflowRow(raw):
	case len(file.quoted) == 0 && !(hasOpenQuote(raw) && t.tables.delimited()):
		return false
	case len(file.quoted) == mostLines:
		t.unquote()
		return false
	default:
		file.quoted = append(file.quoted, raw)
		if row := strings.Join(file.quoted, " "); !hasOpenQuote(row) {
			file.quoted = nil
			t.line(row, lines.Newline)
		}
	}
	return true
}

// unquote reads lines one by one after all, since their quote was never closed.
func (t *Text) unquote() {
	quoted := t.file.quoted
	t.file.quoted = nil
	for _, raw := range quoted {
		t.line(strings.ReplaceAll(raw, `"`, ""), lines.Newline)
	}
}

// mlflowRow reads "1740900000000 0.91 3": milliseconds, a value and a step.
func (t *Text) mlflowRow(raw string) bool {
	if skipDigits(raw, 0) != timeDigits || len(t.tables.headers) > 0 || t.tables.above.body != "" {
		return false
	}
	words := strings.Fields(raw)
	if len(words) < 3 {
		return false
	}
	value, isValue := Number(words[1])
	step, err := strconv.ParseFloat(words[2], 64)
	if !isValue || err != nil {
		return false
	}
	t.record = Record{Form: Stored, Fields: append(t.record.Fields[:0], Field{Name: "step", Value: step}, Field{Name: t.file.metric, Value: value})}
	t.pass(line{text: raw})
	return true
}
