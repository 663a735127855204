package fields

import (
	"cmp"
	"slices"
	"strings"
)

// chatter makes a flood of unwanted lines cheap. Only their latest numbers
// matter, so of the lines in one shape only the last is read.
type chatter struct {
	// shapes are those known to be chatter, each in the slot that its hash picks.
	shapes [256]struct {
		hash uint64
		// tabular means that under a header such a line would be a row.
		tabular bool
		// place is 1 more than its index in put, or 0.
		place int
	}
	put   []putOff
	count int
	// headless means that the last line was tabular, and there is no header.
	headless bool
}

type putOff struct {
	line        string
	slot, order int
}

func (c *chatter) slot(shape uint64) int { return int((shape ^ shape>>32) % uint64(len(c.shapes))) }

func (c *chatter) learn(shape uint64, tabular bool) {
	known := &c.shapes[c.slot(shape)]
	known.hash, known.tabular = shape, tabular
}

// putOff keeps a line for later, if its shape is known.
func (c *chatter) putOff(shape uint64, line string) bool {
	slot := c.slot(shape)
	known := &c.shapes[slot]
	if known.hash != shape || known.tabular && !c.headless {
		return false
	}
	c.headless = known.tabular
	if known.place == 0 {
		c.put = append(c.put, putOff{})
		known.place = len(c.put)
	}
	c.count++
	c.put[known.place-1] = putOff{line, slot, c.count}
	return true
}

// take returns the lines that were put off, in the order in which they came.
func (c *chatter) take() []putOff {
	put := c.put
	if len(put) == 0 {
		return nil
	}
	for _, p := range put {
		c.shapes[p.slot].place = 0
	}
	slices.SortFunc(put, func(a, b putOff) int { return cmp.Compare(a.order, b.order) })
	c.put = put[:0]
	return put
}

// namesStay reports whether a line that differs only in its numbers would give
// the same names. "top 5 acc" would not.
func namesStay(r *Record) bool {
	for i := range r.Fields {
		if hasNumber(r.Fields[i].Name) || hasNumber(r.Fields[i].Label) {
			return false
		}
	}
	return true
}

// mayBeRow reports whether a line, read as the record, could fit some header.
func mayBeRow(body string, r *Record) bool {
	if r.Form == Object || strings.IndexByte(body, '=') >= 0 {
		return false
	}
	if hasSeparator(body) {
		for piece := range strings.FieldsFuncSeq(body, func(r rune) bool { return r != ' ' && strings.ContainsRune(separators, r) }) {
			if _, isNumber := parseCell(piece); isNumber {
				return true
			}
		}
	}
	return mostlyNumbers(body)
}

// hasNumber reports whether words hold a digit that is no part of a word.
func hasNumber(words string) bool {
	for i := range len(words) {
		if isDigit(words[i]) && (i == 0 || strings.IndexByte(" \t=:,;|([", words[i-1]) >= 0) {
			return true
		}
	}
	return false
}
