package metric

import (
	"encoding/csv"
	"strings"
)

// A format turns the bytes of a log file into records.
type format interface {
	write(data []byte)
	// close is told whether the writer ended well, and so wrote all it meant to.
	close(clean bool)
}

// jsonLines reads one JSON object a line.
type jsonLines struct {
	record  func([]field)
	lines   splitter
	scratch []field
}

func (j *jsonLines) write(data []byte) { j.lines.write(data, j.line) }

// close can trust any last line, since half an object does not parse.
func (j *jsonLines) close(bool) { j.lines.close(true, j.line) }

func (j *jsonLines) line(line string, _ ending) {
	var n int
	if j.scratch, n = scanDict(strings.TrimPrefix(line, byteOrderMark), "", j.scratch[:0]); n > 0 {
		j.record(j.scratch)
	}
}

const byteOrderMark = "\uFEFF"

// separated reads CSV with a header, and whatever separator that has.
type separated struct {
	record    func([]field)
	lines     splitter
	separator rune
	columns   []string
	// open is the start of a row in which a quoted cell holds a line break.
	open    string
	closing bool
}

func (c *separated) write(data []byte) { c.lines.write(data, c.line) }

func (c *separated) close(clean bool) {
	c.closing = true
	c.lines.close(clean, c.line)
}

func (c *separated) line(line string, _ ending) {
	line, c.open = c.open+strings.TrimPrefix(line, byteOrderMark), ""
	if strings.Count(line, `"`)%2 == 1 && len(line) < MaxLine/16 {
		c.open = line + "\n"
		return
	}
	if strings.TrimSpace(line) == "" || line[0] == '#' {
		return
	}
	if c.columns == nil {
		c.readHeader(line)
		return
	}
	cells := c.split(line)
	if c.closing && len(cells) < len(c.columns) {
		return // half a row
	}
	var fields []field
	for i, cell := range cells[:min(len(cells), len(c.columns))] {
		// Where the comma does not separate, it may be the decimal mark.
		if c.separator != ',' && !strings.Contains(cell, ".") {
			cell = strings.Replace(cell, ",", ".", 1)
		}
		if value, ok := parseCell(cell); ok && c.columns[i] != "" {
			fields = append(fields, field{name: c.columns[i], value: value})
		}
	}
	c.record(fields)
}

func (c *separated) readHeader(line string) {
	c.separator = ','
	for _, other := range ";\t|" {
		if strings.Count(line, string(other)) > strings.Count(line, string(c.separator)) {
			c.separator = other
		}
	}
	for _, name := range c.split(line) {
		c.columns = append(c.columns, strings.TrimSpace(name))
	}
}

func (c *separated) split(line string) []string {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, string(c.separator))
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = c.separator, true, c.separator != '\t'
	cells, _ := reader.Read() // with lazy quotes, any line is a row
	return cells
}
