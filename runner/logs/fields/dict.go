package fields

import (
	"strconv"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// maxDepth is how deep a dict may nest and still be read.
const maxDepth = 32

// dictScanner reads a JSON object or a Python dict. Nested keys are joined with
// dots, and whatever is neither a number nor a label is skipped.
type dictScanner struct {
	s      string
	i      int
	record *Record
	// label holds the texts that say what the numbers are of, as "split": "val" does.
	label string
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

// dict reads the dict at the cursor. It fails if there is none, or it is cut off.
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
	r := d.record
	if d.peek() == '{' {
		start, found := d.i, len(r.Fields)
		if depth < maxDepth && d.dict(name+".", depth+1) {
			return true
		}
		d.i, r.Fields = start, r.Fields[:found] // perhaps a set
	}
	start := d.i
	n := scanValue(d.s[start:], false)
	d.i += n.length
	if n.length > 0 && (d.peek() == ',' || d.peek() == '}') {
		counter, _ := vocab.CounterOf(name)
		r.Fields, r.Counters = append(r.Fields, Field{Name: name, Value: n.value, at: start}), r.Counters|counter
		return true
	}
	d.i = start
	if !d.skipValue() {
		return false
	}
	r.Null = append(r.Null, name)
	quoted := d.s[start] == '"' || d.s[start] == '\''
	if text := strings.Trim(d.s[start:d.i], `"' `); quoted && depth == 0 && labels(name, text) {
		d.label = join(d.label, text)
	}
	return true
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
