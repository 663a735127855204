package metric

import (
	"errors"
	"strconv"
	"strings"
)

// scanNumber reads the number that s starts with, however Python or a person
// wrote it, and returns how many bytes that took: 0 if there is none.
// With grouped, commas may separate thousands.
func scanNumber(s string, grouped bool) (value float64, n int) {
	if value, n = scanPlainNumber(s, grouped); n > 0 || s == "" {
		return value, n
	}
	if quote := s[0]; quote == '\'' || quote == '"' {
		if value, n = scanPlainNumber(s[1:], false); n > 0 && strings.HasPrefix(strings.TrimPrefix(s[1+n:], "%"), s[:1]) {
			return value, 1 + n + strings.IndexByte(s[1+n:], quote) + 1
		}
		return 0, 0
	}
	return scanWrappedNumber(s)
}

func scanPlainNumber(s string, grouped bool) (float64, int) {
	i := 0
	digitsFrom := func(from int) int {
		for from < len(s) && isDigit(s[from]) {
			from++
		}
		return from
	}
	if s != "" && (s[0] == '-' || s[0] == '+') {
		i++
	}
	start := i
	if i = digitsFrom(i); i == start {
		for _, word := range []string{"infinity", "inf", "nan"} {
			if end := i + len(word); end <= len(s) && strings.EqualFold(s[i:end], word) && (end == len(s) || !isWordByte(s[end])) {
				if word == "nan" {
					i = start
				} else {
					i = 0
				}
				value, _ := strconv.ParseFloat(s[i:end], 64)
				return value, end
			}
		}
	}
	if grouped && i > start && i-start <= 3 && s[start] != '0' {
		for i < len(s) && s[i] == ',' && digitsFrom(i+1) == i+4 {
			i += 4
		}
	}
	if i < len(s) && s[i] == '.' && (i > start || digitsFrom(i+1) > i+1) {
		i = digitsFrom(i + 1)
	}
	if i == start {
		return 0, 0
	}
	if i+1 < len(s) && s[i]|0x20 == 'e' {
		exponent := i + 1
		if s[exponent] == '-' || s[exponent] == '+' {
			exponent++
		}
		if end := digitsFrom(exponent); end > exponent {
			i = end
		}
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(s[:i], ",", ""), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, 0
	}
	return value, i
}

// scanWrappedNumber reads tensor(0.3, device='cuda:0'), np.float32(0.3),
// array([0.3]) and their like.
func scanWrappedNumber(s string) (float64, int) {
	const longest = 200
	s = s[:min(len(s), longest)]
	if strings.HasPrefix(s, "<tf.Tensor") {
		before, after, _ := strings.Cut(s, "numpy=")
		if value, n := scanPlainNumber(after, false); n > 0 && strings.HasPrefix(after[n:], ">") {
			return value, len(before) + len("numpy=") + n + 1
		}
	}
	i := 0
	for i < len(s) && (isWordByte(s[i]) || s[i] == '.') {
		i++
	}
	if i == 0 || i == len(s) || s[i] != '(' {
		return 0, 0
	}
	inner := strings.TrimLeft(s[i+1:], "[ ")
	value, n := scanPlainNumber(inner, false)
	rest := strings.TrimLeft(inner[n:], "] ")
	// After the number come only keywords; another number makes it a list.
	if n == 0 || !strings.HasPrefix(rest, ")") && !(strings.HasPrefix(rest, ", ") && len(rest) > 2 && isLetter(rest[2])) {
		return 0, 0
	}
	for depth, end := 1, len(s)-len(rest); end < len(s); end++ {
		if s[end] == '(' {
			depth++
		} else if s[end] == ')' {
			if depth--; depth == 0 {
				return value, end + 1
			}
		}
	}
	return 0, 0
}

// parseCell reads a text that is one number and nothing else.
func parseCell(cell string) (float64, bool) {
	cell = strings.TrimSuffix(strings.TrimSpace(cell), "%")
	value, n := scanNumber(cell, true)
	return value, n > 0 && n == len(cell)
}
