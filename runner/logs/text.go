package logs

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/lines"
)

// textReader reads the bytes of a stream or a file of text.
type textReader struct {
	*source
	splitter lines.Splitter
	fields   *fields.Text
}

func newTextReader(to *source) *textReader {
	return &textReader{source: to, fields: fields.NewText(to)}
}

func (t *textReader) Write(data []byte) (int, error) {
	t.splitter.Write(data, t)
	t.fields.CatchUp()
	return len(data), nil
}

func (t *textReader) Line(line string, end lines.Ending) {
	if q := t.pattern(); q != nil {
		t.matchPattern(fields.Clean(line), q)
	} else {
		t.fields.Line(line, end)
	}
}

func (t *textReader) Junk(line string) {
	t.fields.CatchUp()
	// An export may pad a cell with NULs.
	if t.file != nil && t.fields.InTable() && len(line) < MaxLine {
		t.Line(strings.ReplaceAll(line, "\x00", ""), lines.Newline)
		return
	}
	for _, one := range t.series {
		if name := one.query.Name; len(name) > 2 && strings.Contains(line, name) {
			one.notices.add("a line with %q in it is passed over, since it is binary or longer than 1 MiB", name)
		}
	}
}

// idle takes what was gathered for complete, since nothing more has come. So is
// a JSON object that lacks only its line break.
func (t *textReader) idle() {
	if pending := t.splitter.Pending(); t.file != nil && bytes.HasPrefix(pending, []byte("{")) && bytes.HasSuffix(pending, []byte("}")) &&
		bytes.Count(pending, []byte("{")) == bytes.Count(pending, []byte("}")) {
		t.splitter.Close(true, t)
	}
	t.fields.CatchUp()
	t.fields.Flush()
}

// close is told whether the writer ended well, and so wrote all that it meant to.
func (t *textReader) close(clean bool) {
	t.idle()
	t.fields.Unended()
	t.splitter.Close(clean, t)
	t.fields.Close()
}

// matchPattern reads a line whose metric is given by a pattern.
func (t *textReader) matchPattern(line string, q *Query) {
	r := t.fields.Pairs(line)
	r.Counters, r.Total = 0, 0
	kinds, one := t.catalog.classify(r, t.file), t.series[0]
	kept := groupsOf(q.Pattern, line, q.Name)
	for i, f := range r.Fields {
		if one.roleOf(kinds[i]).metric == noMatch {
			kept = append(kept, f)
		}
	}
	r.Fields = kept
	t.Record(r)
}

// groupsOf returns a field for the pattern's value, and for each named group.
func groupsOf(pattern *regexp.Regexp, line, metric string) (found []fields.Field) {
	groups := pattern.FindStringSubmatch(line)
	valueGroup := pattern.SubexpIndex("value")
	if valueGroup < 0 {
		valueGroup = max(slices.Index(pattern.SubexpNames()[1:], "")+1, 1)
	}
	for i := 1; i < len(groups); i++ {
		name := pattern.SubexpNames()[i]
		if i == valueGroup {
			name = metric
		}
		if value, ok := fields.Number(strings.TrimSpace(groups[i])); ok && name != "" {
			found = append(found, fields.Field{Name: name, Value: value, Line: line})
		}
	}
	return found
}
