// Package tomltext adds what the TOML library lacks: a bound on nesting, the
// order of keys, and times as they were written.
package tomltext

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/BurntSushi/toml"
)

// Order knows where each key of a file first stands.
type Order map[string]int

// OrderOf returns the order of a decoded file.
func OrderOf(meta toml.MetaData) Order {
	order := Order{}
	for i, key := range slices.Backward(meta.Keys()) {
		for n := range key {
			order[key[:n+1].String()] = i
		}
	}
	return order
}

// Sort puts the keys of the table at path in the file's order, and returns them.
func (o Order) Sort(path toml.Key, keys []string) []string {
	position := map[string]int{}
	for _, key := range keys {
		position[key] = o[append(slices.Clip(path), key).String()]
	}
	slices.SortStableFunc(keys, func(a, b string) int { return position[a] - position[b] })
	return keys
}

// The library marks a date or time without a zone by its location's name.
var layouts = map[string]string{"date-local": time.DateOnly, "time-local": "15:04:05.999999999", "datetime-local": "2006-01-02T15:04:05.999999999"}

// Time writes a decoded date or time.
func Time(t time.Time) string {
	return t.Format(cmp.Or(layouts[t.Location().String()], time.RFC3339Nano))
}

var (
	stringOrComment = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*`)
	notNewline      = regexp.MustCompile(`[^\n]+`)
)

// TooDeep returns the first line with too many open brackets or too long a
// dotted key, or 0. The parser's time grows with the square of either.
func TooDeep(source string, most int) int {
	bare := stringOrComment.ReplaceAllStringFunc(source, func(s string) string { return notNewline.ReplaceAllString(s, "") })
	line, depth, dots := 1, 0, 0
	for _, c := range []byte(bare) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '.':
			dots++
		case '\n':
			line, dots = line+1, 0
		case ',', '=':
			dots = 0
		}
		if depth > most || dots > most {
			return line
		}
	}
	return 0
}
