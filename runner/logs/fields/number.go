package fields

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// number is a number as it was read from the start of a text.
type number struct {
	value float64
	// length is in bytes, and 0 if there was no number.
	length int
	comma  Comma
}

// Number reads the number that a text starts with.
func Number(text string) (float64, bool) {
	n := scanValue(text, true)
	return n.value, n.length > 0
}

// scanValue reads a number however Python or a person wrote it: bare, quoted,
// as a list of one, or wrapped as in tensor(0.3). With commas, a comma may be
// part of it.
func scanValue(s string, commas bool) number {
	if n := scanNumber(s, commas); n.length > 0 || s == "" {
		return n
	}
	const longest = 200
	s = s[:min(len(s), longest)]
	switch s[0] {
	case '\'', '"':
		return scanQuoted(s)
	case '[', '(':
		return scanListed(s)
	case '*':
		bare := strings.TrimLeft(s, "*")
		if n := scanNumber(bare, commas); n.length > 0 {
			return number{n.value, len(s) - len(bare) + n.length, n.comma}
		}
	case '<':
		before, after, _ := strings.Cut(s, "numpy=")
		n := scanNumber(after, false)
		if n.length == 0 || !strings.HasPrefix(s, "<tf.Tensor") || !strings.HasPrefix(after[n.length:], ">") {
			return number{}
		}
		return number{value: n.value, length: len(before) + len("numpy=") + n.length + 1}
	}
	return scanWrapped(s)
}

func skipDigits(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

func scanNumber(s string, commas bool) number {
	start := 0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		start++
	}
	i := skipDigits(s, start)
	if i == start && !(strings.HasPrefix(s[i:], ".") && skipDigits(s, i+1) > i+1) {
		return scanNonFinite(s, start)
	}
	var comma Comma
	if commas && i > start && i < len(s) && s[i] == ',' {
		i, comma = scanCommas(s, start, i)
	}
	if comma != CommaDecimal && i < len(s) && s[i] == '.' {
		i, comma = skipDigits(s, i+1), 0
	}
	// Julia writes the exponent of a Float32 with an f, as in 0.5f0.
	mark := i
	if i+1 < len(s) && (s[i]|0x20 == 'e' || s[i] == 'f' && strings.Contains(s[:i], ".")) {
		exponent := i + 1
		if s[exponent] == '-' || s[exponent] == '+' {
			exponent++
		}
		if end := skipDigits(s, exponent); end > exponent {
			i = end
		}
	}
	digits := s[:i]
	if mark < i && s[mark] == 'f' {
		digits = s[:mark] + "e" + s[mark+1:i]
	}
	if comma == CommaDecimal {
		digits = strings.Replace(digits, ",", ".", 1)
	} else if strings.IndexByte(digits, ',') >= 0 {
		digits = strings.ReplaceAll(digits, ",", "")
	}
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return number{}
	}
	return number{value, i, comma}
}

// scanCommas goes on from the comma at i, which follows the digits from start.
// It separates thousands, marks decimals, or is no part of the number.
func scanCommas(s string, start, i int) (end int, comma Comma) {
	end = i
	for i-start <= 3 && s[start] != '0' && end < len(s) && s[end] == ',' && skipDigits(s, end+1) == end+4 {
		end += 4
	}
	switch decimals := skipDigits(s, i+1); {
	case end == i+4:
		return end, CommaThousands
	case end > i:
		return end, 0
	case decimals == i+1, decimals+1 < len(s) && (s[decimals] == '.' || s[decimals] == ',') && isDigit(s[decimals+1]):
		return i, 0 // a list
	default:
		return decimals, CommaDecimal
	}
}

// scanNonFinite reads nan and inf from i on, also as YAML's .nan and .inf.
func scanNonFinite(s string, i int) number {
	if strings.HasPrefix(s[i:], ".") {
		i++
	}
	if i == len(s) || s[i]|0x20 != 'i' && s[i]|0x20 != 'n' {
		return number{}
	}
	end := i
	for end < len(s) && isWordByte(s[end]) {
		end++
	}
	switch word := s[i:end]; {
	case strings.EqualFold(word, "nan"):
		return number{value: math.NaN(), length: end}
	case !strings.EqualFold(word, "inf") && !strings.EqualFold(word, "infinity"):
		return number{}
	case s[0] == '-':
		return number{value: math.Inf(-1), length: end}
	}
	return number{value: math.Inf(1), length: end}
}

func scanQuoted(s string) number {
	n := scanNumber(s[1:], false)
	// "3/10" counts as 3, as it does without quotes.
	if total, found := strings.CutPrefix(s[1+n.length:], "/"); found && n.length > 0 && skipDigits(total, 0) > 0 && skipDigits(s, 1) == 1+n.length {
		n.length += 1 + skipDigits(total, 0)
	}
	rest, closed := strings.CutPrefix(strings.TrimPrefix(s[1+n.length:], "%"), s[:1])
	if n.length == 0 || !closed {
		return number{}
	}
	return number{value: n.value, length: len(s) - len(rest)}
}

// scanListed reads [0.3], (0.3,), and [(0, 0.3)], a list of one numbered value.
func scanListed(s string) number {
	shut := ")"
	if s[0] == '[' {
		shut = "]"
	}
	i := skipSpaces(s, 1)
	if strings.HasPrefix(s, "[(0, ") {
		i, shut = len("[(0, "), ")]"
	}
	n := scanValue(s[i:], false)
	rest, closed := strings.CutPrefix(strings.TrimLeft(s[i+n.length:], " ,%"), shut)
	if n.length == 0 || !closed {
		return number{}
	}
	return number{value: n.value, length: len(s) - len(rest)}
}

// scanWrapped reads tensor(0.3, device='cuda:0'), np.float32(0.3), array([0.3])
// and their like.
func scanWrapped(s string) number {
	i := 0
	for i < len(s) && (isWordByte(s[i]) || s[i] == '.') {
		i++
	}
	if i == 0 || i == len(s) || s[i] != '(' || vocab.Lookup(s[:i]).Is(vocab.Counter) {
		return number{}
	}
	inner := strings.TrimLeft(s[i+1:], "[ ")
	n := scanNumber(inner, false)
	rest := strings.TrimLeft(inner[n.length:], "] ")
	// After the number come only keywords; another number makes it a list.
	if n.length == 0 || !strings.HasPrefix(rest, ")") && !(strings.HasPrefix(rest, ", ") && len(rest) > 2 && isLetter(rest[2])) {
		return number{}
	}
	return number{value: n.value, length: closingBracket(s, i)}
}

// closingBracket returns the index after the bracket that matches the one at
// open, or 0 if there is none nearby.
func closingBracket(s string, open int) int {
	const longest = 200
	for i, depth := open, 0; i < min(len(s), open+longest); i++ {
		switch s[i] {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return 0
}

// scanTail reads what may follow a field's value at i: a scale as in 1.2k, a
// total as in 3/10 and "3 of 10", a running mean as in "0.41 (0.38)", or a new
// value as in "0.5 -> 0.4". It returns where that ends.
func (f *Field) scanTail(s string, i int) int {
	if i == len(s) {
		return i
	}
	if scale := scaleAt(s, i); scale > 1 {
		f.Value, i = math.Round(f.Value*scale), i+1
	}
	next := skipSpaces(s, i)
	if next == len(s) {
		return i
	}
	switch rest := s[next:]; rest[0] {
	case '/':
		from := skipSpaces(s, next+1)
		if total := scanNumber(s[from:], true); total.length > 0 {
			f.Total, f.Second = total.value, total.value != math.Trunc(total.value)
			return from + total.length
		}
	case 'o':
		if after, found := strings.CutPrefix(rest, "of "); found {
			if total := scanNumber(after, false); total.length > 0 && total.value == math.Trunc(total.value) {
				f.Total = total.value
				return len(s) - len(after) + total.length
			}
		}
	case '(':
		if mean := scanListed(rest); mean.length > 0 && !strings.Contains(rest[:mean.length], "%") && strings.Contains(rest[:mean.length], ".") {
			f.Mean, f.HasMean = mean.value, true
			return next + mean.length
		}
	case ',':
		next = skipSpaces(s, next+1)
		f.Second = next < len(s) && next > i+1 && isBareFraction(s[next:])
		return i
	case '-', '=':
		from := skipSpaces(s, next+arrowLength(rest))
		if now := scanNumber(s[from:], false); from > next && now.length > 0 {
			f.Value = now.value
			return from + now.length
		}
	}
	f.Second = next > i && isBareFraction(s[next:])
	return i
}

// isBareFraction reports whether a text starts with a number that has a point, and
// neither a unit nor a name after it.
func isBareFraction(s string) bool {
	if !isDigit(s[0]) {
		return false
	}
	n := scanNumber(s, false)
	after := skipSpaces(s, n.length)
	return strings.Contains(s[:n.length], ".") && (after == len(s) || s[after] == ',' || after > n.length && isDigit(s[after]))
}

// scaleAt returns what a k or an M at i multiplies by, or else 1.
func scaleAt(s string, i int) float64 {
	switch {
	case i >= len(s) || i+1 < len(s) && isWordByte(s[i+1]):
		return 1
	case s[i] == 'k' || s[i] == 'K':
		return 1e3
	case s[i] == 'M':
		return 1e6
	}
	return 1
}

// parseCell reads a cell of a table that holds one value and nothing else but
// a unit, a spread or a mark.
func parseCell(cell string) (f Field, ok bool) {
	cell = strings.TrimSpace(cell)
	n := scanValue(cell, true)
	if n.length == 0 {
		return f, false
	}
	f.Value, f.Comma = n.value, n.comma
	rest := strings.TrimLeft(cell[f.scanTail(cell, n.length):], " %*")
	return f, rest == "" || strings.HasPrefix(rest, "±") || strings.HasPrefix(rest, "+/-") || strings.HasPrefix(rest, "+-")
}
