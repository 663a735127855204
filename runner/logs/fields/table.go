package fields

import (
	"slices"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// tables reads rows under the headers that a stream has printed, be they CSV or
// drawn for people. A line is known to be a header only once a row fits it.
type tables struct {
	// above is the last line that might be a header, and upper the one before it.
	above, upper line
	// pending is the last line of names that starts with a counter's, until it has
	// a row. A whole epoch's output may come between.
	pending line
	// headers are those that have had a row, the latest first.
	headers []*header
	// unended means that the line may have been cut.
	unended bool
}

// delimited reports whether the next line may be a row of CSV.
func (t *tables) delimited() bool {
	return len(t.headers) > 0 && t.headers[0].separator != ' ' || strings.ContainsAny(t.above.body, ",;\t") && !strings.Contains(t.above.body, ": ")
}

// row reads the line as a row if it is one. A new header comes under the heading.
func (t *tables) row(l line, under heading, r *Record) bool {
	if t.above.body == "" && t.none() || !hasSeparator(l.text) && !mostlyNumbers(l.body) {
		return false
	}
	above := t.above
	// A comment may stand between a header and its rows.
	commented := func() bool { return strings.HasPrefix(above.body, "#") && t.adopt(t.upper, 2, l, under, r) }
	// Words with single spaces between them are more likely prose than a header.
	if !t.adopt(above, 2, l, under, r) && !commented() && !t.known(l, r) && !t.adopt(t.pending, 2, l, under, r) && !t.adopt(above, 1, l, under, r) {
		return false
	}
	t.upper, t.above, t.pending = line{}, line{}, line{}
	return true
}

// interrupt takes a line that is no row. It ends a table of one column, whose
// rows are not told from any other number.
func (t *tables) interrupt(l line) {
	if len(t.headers) > 0 && len(t.headers[0].columns) == 1 {
		t.headers = t.headers[1:]
	}
	t.upper, t.above = t.above, l
	if strings.Contains(l.body, "  ") && !strings.ContainsAny(l.body, ":=") {
		if names := splitGaps(l.body, 2); len(names) >= 3 && vocab.Lookup(strings.Trim(names[0].text, "| ")).Is(vocab.Counter) {
			t.pending = l
		}
	}
}

// none reports whether no header is in force.
func (t *tables) none() bool { return len(t.headers) == 0 && t.pending.body == "" }

func (t *tables) known(l line, r *Record) bool {
	for i, h := range t.headers {
		if h.read(l, t.unended, r) {
			t.headers[0], t.headers[i] = h, t.headers[0]
			return true
		}
	}
	return false
}

// adopt takes the line above for a header, if the row fits it. Where no other
// separator does, that many spaces divide its columns.
func (t *tables) adopt(above line, spaces int, l line, under heading, r *Record) bool {
	text := above.body
	// The "Val Loss" of a header names one column, and does not head the table.
	if under.text == above.text {
		under = heading{}
	}
	if strings.HasPrefix(text, "# ") {
		text = " " + text[1:] // its columns stay in place
	}
	// A split may stand before the names, as in "dev: loss, f1".
	if split, names, found := strings.Cut(text, ": "); found && onlySplit(split) {
		text, under.label, spaces = strings.Repeat(" ", len(split)+2)+names, split, 1
	}
	if text == "" || strings.IndexByte(text, '=') >= 0 || strings.Contains(text, ": ") {
		return false
	}
	for _, separator := range []byte(separators) {
		if separator != ' ' && (spaces == 1 || strings.IndexByte(text, separator) < 0) {
			continue
		}
		h := &header{separator: separator, prefixed: above.body != above.text, label: join(l.logger, under.label), heading: under.text}
		switch {
		case separator != ' ':
			h.columns = splitCells(text, separator)
			h.stackCells(t.upper.body)
			// The column of row names may have no heading, and so no separator.
			if separator == '|' && !strings.HasPrefix(text, "|") && strings.Count(l.body, "|") == len(h.columns) {
				h.columns = slices.Insert(h.columns, 0, cell{})
			}
		case mostlyNumbers(l.body):
			h.columns = splitGaps(text, spaces)
			// A header aligned for short names has single spaces between long ones.
			if narrow := splitGaps(text, 1); len(h.columns) > 1 && len(narrow) == len(numericCells(l.body)) {
				h.columns = narrow
			}
			h.stackWords(t.upper.body)
		}
		if h.isHeader() && h.read(l, true, r) {
			const mostHeaders = 4
			t.headers = slices.DeleteFunc(t.headers, func(old *header) bool { return len(old.columns) == len(h.columns) })
			t.headers = slices.Insert(t.headers[:min(len(t.headers), mostHeaders-1)], 0, h)
			return true
		}
	}
	return false
}
