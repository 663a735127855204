// Package text words things for people, the same way in the journal, the
// terminal and the report.
package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/agnivade/levenshtein"

	"sweeptui/sched/space"
)

// Count writes "1 trial" or "3 trials".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Number writes a value with about four significant digits.
func Number(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "NaN"
	case size >= 1000 && size < 1e10:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case size != 0 && size < 0.001:
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 2, 64), "e-")
		return strings.TrimRight(strings.TrimRight(digits, "0"), ".") + "e-" + strings.TrimPrefix(exponent, "0")
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

// Duration writes a length of time in its two largest units.
func Duration(d time.Duration) string {
	seconds := int(d.Seconds())
	switch {
	case d < 10*time.Second:
		return strconv.FormatFloat(max(d, 0).Round(100*time.Millisecond).Seconds(), 'f', -1, 64) + "s"
	case d < time.Minute:
		return fmt.Sprintf("%ds", seconds)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
}

// Value writes a parameter's value briefly, for display only.
func Value(v space.Value) string {
	if x, _ := v.Number(); v.Kind() == space.KindFloat && len(v.String()) > 6 {
		return Number(x)
	}
	return Shorten(Clean(v.String()), 40)
}

// Point writes "lr=0.001 workers=4", for display only.
func Point(p space.Point) string {
	parts := make([]string, len(p))
	for i, s := range p {
		parts[i] = Clean(s.Name) + "=" + Value(s.Value)
	}
	return strings.Join(parts, " ")
}

// Shorten cuts a text to at most n characters.
func Shorten(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return s
}

// List joins items, and counts those beyond the first most.
func List(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// Nearest returns the known word that a mistyped one is likely to mean.
func Nearest(word string, known []string) (string, bool) {
	nearest, least := "", min(len(word)/3+1, 3)+1
	for _, k := range known {
		if len(k)-len(word) < least && len(word)-len(k) < least {
			if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(k)); d < least && d < len(k) {
				nearest, least = k, d
			}
		}
	}
	return nearest, nearest != ""
}

// Suggest returns the remedy for an unknown word: the nearest, or all there are.
func Suggest(word string, known []string) string {
	if nearest, ok := Nearest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(known) == 0 {
		return "there is none to choose from"
	}
	return "use one of " + List(known, 20)
}

// Clean makes any bytes one line that is safe to send to a terminal.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t', r == '\n':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, StripEscapes(s))
}

// CleanLines is Clean for a text that keeps its line breaks.
func CleanLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}
