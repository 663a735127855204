package metric

import (
	"strconv"
	"strings"
)

// maxDepth is how deep a dict may nest and still be read.
const maxDepth = 32

// scanDict reads the JSON object or Python dict that s starts with, and returns
// how many bytes that took: 0 if it is none, or is cut off. Nested keys are
// joined with dots, and whatever is not a number is skipped.
func scanDict(s, prefix string, fields []field) ([]field, int) {
	d := dictScanner{s: s, fields: fields}
	if !d.dict(prefix, 0) {
		return fields, 0
	}
	return d.fields, d.i
}

type dictScanner struct {
	s      string
	i      int
	fields []field
}

// peek skips spaces and returns the next byte, or 0 at the end.
func (d *dictScanner) peek() byte {
	for ; d.i < len(d.s); d.i++ {
		if c := d.s[d.i]; c != ' ' && c != '\t' {
			return c
		}
	}
	return 0
}

func (d *dictScanner) take(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.i++
	return true
}

func (d *dictScanner) dict(prefix string, depth int) bool {
	if depth > maxDepth || !d.take('{') {
		return false
	}
	for !d.take('}') {
		key, ok := d.key()
		if !ok || !d.take(':') || !d.value(prefix+key, depth) {
			return false
		}
		if !d.take(',') && d.peek() != '}' {
			return false
		}
	}
	return true
}

func (d *dictScanner) key() (string, bool) {
	c := d.peek()
	start := d.i
	if c == '"' || c == '\'' {
		if !d.skipString() {
			return "", false
		}
		key := d.s[start+1 : d.i-1]
		if unescaped, err := strconv.Unquote(`"` + strings.ReplaceAll(key, `\/`, "/") + `"`); strings.Contains(key, `\`) && err == nil {
			return unescaped, true
		}
		return key, true
	}
	for d.i < len(d.s) && isWordByte(d.s[d.i]) {
		d.i++
	}
	return d.s[start:d.i], d.i > start
}

func (d *dictScanner) value(name string, depth int) bool {
	if d.peek() == '{' {
		start, found := d.i, len(d.fields)
		if depth < maxDepth && d.dict(name+".", depth+1) {
			return true
		}
		d.i, d.fields = start, d.fields[:found] // perhaps a set
	}
	start := d.i
	if value, n := scanNumber(d.s[d.i:], false); n > 0 {
		if d.i += n; d.peek() == ',' || d.peek() == '}' {
			d.fields = append(d.fields, field{name: name, value: value})
			return true
		}
	}
	d.i = start
	return d.skipValue()
}

func (d *dictScanner) skipValue() bool {
	for depth := 0; d.i < len(d.s); d.i++ {
		switch c := d.s[d.i]; {
		case c == '"' || c == '\'':
			if !d.skipString() {
				return false
			}
			d.i--
		case depth == 0 && (c == ',' || c == '}'):
			return true
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return false
}

func (d *dictScanner) skipString() bool {
	quote := d.s[d.i]
	for d.i++; d.i < len(d.s); d.i++ {
		if d.s[d.i] == '\\' {
			d.i++
		} else if d.s[d.i] == quote {
			d.i++
			return true
		}
	}
	return false
}
