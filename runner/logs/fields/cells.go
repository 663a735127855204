package fields

import (
	"encoding/csv"
	"strings"
)

// cell is one cell of a table, with where it stands in its line.
type cell struct {
	text       string
	start, end int
}

func (c cell) overlaps(other cell) bool { return c.start < other.end && other.start < c.end }

// separators are those of tables, in the order in which they are tried. A space
// stands for any gap.
const separators = "|\t;, "

// isRule reports whether the line only draws a rule or a table's edge.
func isRule(line string) bool {
	return len(line) >= 3 && !strings.ContainsFunc(line, func(r rune) bool {
		return !strings.ContainsRune("-+=|:#*_~ ", r) && (r < '─' || r > '╿')
	})
}

// splitCells cuts a line at a separator other than the space.
func splitCells(line string, separator byte) []cell {
	if separator == '|' {
		line = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "|"), "|")
	}
	var texts []string
	if separator != '|' && strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(separator), true, separator != '\t'
		texts, _ = reader.Read() // with lazy quotes, any line is a row
	} else {
		texts = strings.Split(line, string(separator))
	}
	cells := make([]cell, len(texts))
	for i, text := range texts {
		cells[i].text = strings.TrimSpace(text)
	}
	return cells
}

// splitGaps cuts a line wherever it has a tab, or that many spaces in a row.
func splitGaps(line string, spaces int) (cells []cell) {
	for i := skipSpaces(line, 0); i < len(line); i = skipSpaces(line, i) {
		start := i
		i = wordEnd(line, i)
		for spaces > 1 && i+1 < len(line) && line[i] == ' ' && skipSpaces(line, i) == i+1 {
			i = wordEnd(line, i+1)
		}
		cells = append(cells, cell{line[start:i], start, i})
	}
	return cells
}

func hasSeparator(line string) bool {
	return strings.ContainsAny(line, separators[:len(separators)-1])
}

// wordEnd returns where the word at i ends. A list of numbers is one word.
func wordEnd(line string, i int) int {
	if line[i] == '[' && startsNumber(line[i:]) {
		i = max(closingBracket(line, i), i)
	}
	for i < len(line) && line[i] != ' ' && line[i] != '\t' {
		i++
	}
	return i
}

// startsNumber reports whether a text starts with a number, or a list of them.
func startsNumber(text string) bool {
	text = strings.TrimPrefix(text, "[")
	return text == "]" || scanNumber(text, false).length > 0
}

// mostlyNumbers reports whether a line may be a row with gaps between its cells.
// The words that it starts with count as one.
func mostlyNumbers(line string) bool {
	numbers, words := 0, 0
	for i := skipSpaces(line, 0); i < len(line); i = skipSpaces(line, i) {
		start := i
		i = wordEnd(line, i)
		switch word := line[start:i]; {
		case strings.IndexByte(word, '=') >= 0:
			return false
		case startsNumber(word):
			numbers++
		case word[len(word)-1] == ':':
			return false
		case numbers > 0 || words == 0:
			words++
		}
	}
	return numbers > words
}

// numericCells cuts a line at its gaps, if it is mostly numbers. The words that
// it starts with are one cell, unless a wide gap parts them.
func numericCells(line string) (cells []cell) {
	if !mostlyNumbers(line) {
		return nil
	}
	for _, c := range splitGaps(line, 1) {
		if len(cells) == 1 && !startsNumber(cells[0].text) && !startsNumber(c.text) && cells[0].end+1 == c.start {
			cells[0].text, cells[0].end = line[cells[0].start:c.end], c.end
		} else {
			cells = append(cells, c)
		}
	}
	return cells
}

// hasOpenQuote reports whether a line of CSV ends inside a quoted cell. A quote
// in the middle of a cell opens nothing.
func hasOpenQuote(line string) (open bool) {
	for i := range len(line) {
		if line[i] == '"' {
			open = !open && (i == 0 || strings.IndexByte(",;\t\"", line[i-1]) >= 0)
		}
	}
	return open
}
