package metric

import (
	"slices"
	"strings"
)

// field is a number with the name that it was printed under.
type field struct {
	name  string
	value float64
	// loose means that the last word of the name may stand for all of it, as in
	// "finished val_loss=0.3", where the rest is likely prose.
	loose bool
}

// match is how well a field's name answers a wanted one.
type match uint8

const (
	noMatch match = iota
	// partial is a name without its section, or without the prose before it.
	partial
	sameButForCase
	exact
)

// qualifiers make another series of the name that follows them.
var qualifiers = []string{"train", "training", "val", "valid", "validation", "test", "eval", "dev", "avg", "average", "mean", "min", "max", "total", "batch", "running"}

func (f field) match(want string) match {
	cut := len(f.name) - len(want)
	switch {
	case cut < 0 || !sameName(f.name[cut:], want):
		return noMatch
	case f.name == want:
		return exact
	case cut == 0:
		return sameButForCase
	}
	before := strings.Fields(strings.ToLower(f.name[:cut]))
	switch separator := f.name[cut-1]; {
	case slices.Contains(before, "best"):
	case separator == '/' || separator == '.':
		return partial
	case separator != ' ' || !f.loose || len(before) == 0:
	case strings.ContainsAny(want, "_/") || !slices.Contains(qualifiers, before[len(before)-1]):
		return partial
	}
	return noMatch
}

// sameName ignores letter case, and which of / and . marks nesting.
func sameName(a, b string) bool {
	for i := range len(a) {
		if x, y := fold(a[i]), fold(b[i]); x != y {
			return false
		}
	}
	return true
}

func fold(c byte) byte {
	switch {
	case c == '/':
		return '.'
	case c >= 'A' && c <= 'Z':
		return c + 'a' - 'A'
	}
	return c
}

// find returns the field that answers the name best, and how well.
func find(fields []field, want string) (best field, quality match) {
	for _, f := range fields {
		if m := f.match(want); m > quality {
			best, quality = f, m
		}
	}
	return best, quality
}

// findCounter is find for a step or a goal, where a qualifier does no harm:
// "Train Epoch" is the epoch.
func findCounter(fields []field, want string) (float64, bool) {
	if want == "" {
		return 0, false
	}
	if f, quality := find(fields, want); quality != noMatch {
		return f.value, true
	}
	for _, f := range fields {
		if cut := len(f.name) - len(want); cut > 0 && f.name[cut-1] == ' ' && sameName(f.name[cut:], want) && !hasWord(f.name, "best") {
			return f.value, true
		}
	}
	return 0, false
}

func hasWord(s, word string) bool {
	for w := range strings.FieldsFuncSeq(s, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }) {
		if strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isLetter(c byte) bool   { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }
