package fields

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sweeptui/runner/logs/vocab"
)

// header is the names of a table's columns, and how its rows are cut.
type header struct {
	separator byte
	columns   []cell
	// prefixed means that a logger's prefix stands before it, and so before its rows.
	prefixed bool
	// commaDecimals means that a row between semicolons has had a decimal comma.
	commaDecimals bool
	// label and heading are those in force when it was printed.
	label, heading string
}

// stackCells takes the columns for units or for the second half of their names,
// if the line over them is a header of as many.
func (h *header) stackCells(upper string) {
	if strings.IndexByte(upper, h.separator) < 0 || strings.Contains(upper, ": ") {
		return
	}
	names := header{columns: splitCells(upper, h.separator)}
	repeats := func(c cell) bool { return c.text != "" && slices.Contains(h.columns, c) }
	if len(names.columns) != len(h.columns) || !names.isHeader() || slices.ContainsFunc(names.columns, repeats) {
		return
	}
	for i, name := range names.columns {
		lower := strings.Trim(h.columns[i].text, "()[]-")
		if lower != "" && (h.separator != '|' || lower != h.columns[i].text) {
			lower = "(" + lower + ")"
		}
		names.columns[i].text = join(name.text, lower)
	}
	h.columns = names.columns
}

// stackWords takes a line for the first half of the header, if it has a word over
// each column.
func (h *header) stackWords(upper string) {
	words := header{columns: splitGaps(upper, 1)}
	if len(h.columns) < 3 || !strings.Contains(upper, "  ") || !words.isHeader() || !slices.EqualFunc(words.columns, h.columns, cell.overlaps) {
		return
	}
	for i, word := range words.columns {
		c := &h.columns[i]
		if word.text != c.text {
			*c = cell{word.text + " " + c.text, min(c.start, word.start), max(c.end, word.end)}
		}
	}
}

func (h *header) isHeader() bool {
	named := 0
	for _, c := range h.columns {
		if _, isNumber := parseCell(c.text); isNumber {
			return false
		}
		if strings.ContainsFunc(c.text, func(r rune) bool { return r >= 0x80 || isLetter(byte(r)) }) {
			named++
		}
	}
	return 2*named > len(h.columns) || named >= 2
}

// read fills the record, if the line is one of this table's rows. With exactly, it
// must have a cell for each column.
func (h *header) read(l line, exactly bool, r *Record) bool {
	text := l.text
	if h.prefixed || h.separator == ' ' && l.bar != nil {
		text = l.body
	}
	var cells []cell
	var rowName string
	if h.separator == ' ' {
		cells, rowName = h.align(numericCells(text))
	} else if strings.IndexByte(text, h.separator) >= 0 {
		cells = h.fit(splitCells(text, h.separator), exactly)
	}
	if cells == nil {
		return false
	}
	h.commaDecimals = h.commaDecimals || h.separator == ';' && commaDecimals.MatchString(text)
	r.Form, r.Heading = Row, h.heading
	if h.separator != ' ' && h.separator != '|' || len(cells) == 1 {
		r.Form = Stored
	}
	for i, c := range cells {
		name := columnName(h.columns[i].text)
		f, isNumber := h.parse(c.text)
		switch {
		case isNumber && name != "":
			f.Name = name
			r.Fields = append(r.Fields, f)
		case c.text == "" || isNumber || isDigit(c.text[0]):
		case labels(name, c.text) || i == 0 && r.Form == Row:
			rowName = join(rowName, c.text)
		}
	}
	for i := range r.Fields {
		f := &r.Fields[i]
		f.Label = join(h.label, rowName)
		// Under "value" or a split, it is the row that names the number.
		if rowName != "" && strings.EqualFold(f.Name, "value") {
			f.Name, f.Label = rowName, h.label
		} else if rowName != "" && vocab.Lookup(f.Name).Is(vocab.Split) {
			f.Name, f.Label = rowName, join(h.label, f.Name)
		}
	}
	if h.separator == ' ' && rowName != "" && len(r.Fields) > 0 && cells[0].text == "" {
		// A row that skips columns, as "accuracy" in a report by class, is a pair too.
		r.Fields = append(r.Fields, Field{Name: rowName, Label: h.label, Value: r.Fields[0].Value})
	}
	return len(r.Fields) > 0
}

// fit returns a cell for each column, or nil.
func (h *header) fit(cells []cell, exactly bool) []cell {
	// A spreadsheet pads rows with empty cells, or leaves those out.
	for len(cells) > len(h.columns) && cells[len(cells)-1].text == "" {
		cells = cells[:len(cells)-1]
	}
	short := len(cells) < len(h.columns)
	if len(cells) != len(h.columns) && (exactly || h.separator == '|') {
		return nil
	}
	if short && slices.ContainsFunc(cells, func(c cell) bool { return strings.ContainsAny(c.text, "=:") && !isDigit(c.text[0]) }) {
		return nil // a line of pairs
	}
	// A name and its value are no row, even under a header.
	if _, numbered := parseCell(cells[0].text); h.separator == '|' && len(cells) == 2 && !numbered && !vocab.Lookup(cells[0].text).Is(vocab.Split) {
		return nil
	}
	return cells[:min(len(cells), len(h.columns))]
}

// align returns a cell for each column of a table without separators, and the
// name of the row if it has no column. Where cells are missing, each of the
// others must stand under one column.
func (h *header) align(cells []cell) (aligned []cell, rowName string) {
	// A mark may follow the last column.
	if last := len(cells) - 1; last == len(h.columns) && last > 1 && len(cells[last].text) <= 2 && !isDigit(cells[last].text[0]) {
		cells = cells[:last]
	}
	if len(cells) == len(h.columns) && (len(cells) == 1 || !h.namesRow(cells[0]) || isDigit(cells[0].text[0])) {
		return cells, ""
	}
	if len(cells) < 2 || len(h.columns) < 2 {
		return nil, ""
	}
	if h.namesRow(cells[0]) {
		rowName, cells = cells[0].text, cells[1:]
	}
	aligned = make([]cell, len(h.columns))
	for _, c := range cells {
		i := slices.IndexFunc(h.columns, c.overlaps)
		if i < 0 || aligned[i].text != "" || slices.ContainsFunc(h.columns[i+1:], c.overlaps) {
			return nil, ""
		}
		aligned[i] = c
	}
	return aligned, rowName
}

// namesRow reports whether a cell stands left of all columns.
func (h *header) namesRow(c cell) bool { return c.end < h.columns[0].start }

var (
	spacedThousands = regexp.MustCompile(`^-?\d{1,3}([\p{Zs}']\d{3})+([.,]\d+)?$`)
	dottedThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	commaDecimals   = regexp.MustCompile(`(^|;) *-?[\d.]+,\d+ *(;|$)`)
)

// parse reads a cell, which a spreadsheet may have written in its own country's way.
func (h *header) parse(text string) (Field, bool) {
	if h.commaDecimals && dottedThousands.MatchString(text) {
		text = strings.ReplaceAll(text, ".", "")
	}
	if h.separator == ';' && strings.Count(text, ",") == 1 && !strings.Contains(text, ".") {
		text = strings.Replace(text, ",", ".", 1)
	}
	f, ok := parseCell(text)
	if !ok && spacedThousands.MatchString(text) {
		return parseCell(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\'' || unicode.IsSpace(r) }), ""))
	}
	return f, ok
}

// columnName drops a colon or a comma, and half of a bracket that spans columns.
func columnName(text string) string {
	if !strings.Contains(text, "(") {
		text = strings.TrimSuffix(text, ")")
	}
	return strings.TrimRight(text, ":, ")
}
