package fields

import (
	"math"
	"slices"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// parallel reads several values that follow as many names, as in "train/val
// loss: 0.3/0.4" and "loss/acc = (0.3, 0.9)". It reports whether they were.
func (p *pairScanner) parallel() bool {
	if !strings.ContainsAny(p.words(), "/,") {
		return false
	}
	values, length := scanValues(p.line[p.i:])
	names := parallelNames(p.words())
	if len(values) < 2 || len(names) != len(values) {
		return false
	}
	// In "val/correct: 90/100" the slashes are a section and a total.
	fraction := func(x float64) bool { return x != math.Trunc(x) }
	if !slices.ContainsFunc(values, fraction) && !vocab.Lookup(names[0]).Is(vocab.Counter) {
		return false
	}
	p.start, p.i = -1, p.i+length
	for i, name := range names {
		p.keep(Field{Name: name, Value: values[i]})
	}
	return true
}

// scanValues reads numbers between slashes, or between commas in brackets.
func scanValues(s string) (values []float64, length int) {
	separator, rest := "/", s
	if strings.HasPrefix(s, "(") || strings.HasPrefix(s, "[") {
		separator, rest = ",", s[1:]
	}
	for more := true; more; {
		rest = strings.TrimLeft(rest, " ")
		n := scanValue(rest, false)
		if n.length == 0 {
			break
		}
		values, length = append(values, n.value), len(s)-len(rest)+n.length
		rest, more = strings.CutPrefix(strings.TrimLeft(rest[n.length:], " %"), separator)
	}
	return values, length
}

// parallelNames returns the names that a text lists, each with the words that
// they share. They must be of one sort: "val/acc" is one name.
func parallelNames(text string) (names []string) {
	start, end := listIn(text)
	parts := strings.FieldsFunc(strings.Trim(text[start:end], "()"), func(r rune) bool { return r == '/' || r == ',' })
	for _, part := range parts {
		if (vocab.SplitOf(part) == "") != (vocab.SplitOf(parts[0]) == "") {
			return nil
		}
		names = append(names, join(strings.TrimSpace(text[:start]), strings.TrimSpace(part))+text[end:])
	}
	return names
}

// listIn returns the bounds of a list of names: the brackets of "loss (train/val)",
// all of "train loss/val loss", or else the word with the slash.
func listIn(text string) (start, end int) {
	at := strings.IndexAny(text, "/,")
	if open := strings.LastIndexByte(text[:at], '('); open >= 0 {
		return open, max(closingBracket(text, open), at)
	}
	if strings.Count(text[:at], " ") == strings.Count(text[strings.LastIndexAny(text, "/,"):], " ") && vocab.Find(text[:at], vocab.Split) != "" && vocab.Find(text[at:], vocab.Split) != "" {
		return 0, len(text)
	}
	return strings.LastIndexByte(text[:at], ' ') + 1, wordEnd(text, at)
}
