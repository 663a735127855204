package lines

import "strings"

// What a byte does to the shape of a line.
const (
	plainByte = iota
	digitByte
	letterByte
	separatorByte
)

var byteClass = func() (class [256]uint8) {
	for c := range class {
		switch {
		case c >= '0' && c <= '9':
			class[c] = digitByte
		case c|0x20 >= 'a' && c|0x20 <= 'z' && c|0x20 != 'e' || c == '_' || c >= 0x80:
			class[c] = letterByte
		}
	}
	for _, c := range " \t=:,;|([" {
		class[c] = separatorByte
	}
	return class
}()

// idDigits is how many digits make a word an id, such as a hash or a file's name.
const idDigits = 3

// Shape returns a hash that is the same for lines which differ only in their
// numbers and ids. The digit of a word such as top5 is neither.
// All sentences without a number have one shape.
func Shape(line string) uint64 {
	if isSentence(line) {
		return 1
	}
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	// hash covers the line up to the present word, and word the line so far.
	hash, word := uint64(offset), uint64(offset)
	digits, inWord, inDigits := 0, false, false
	for i := range len(line) {
		c := line[i]
		class := byteClass[c]
		switch class {
		case digitByte:
			digits++
			if !inWord && inDigits {
				continue
			} else if !inWord {
				c = '0'
			}
		case letterByte:
			inWord = true
		case separatorByte:
			if inWord && digits >= idDigits {
				word = (hash ^ '#') * prime
			}
			hash, digits, inWord = (word^uint64(c))*prime, 0, false
		}
		word, inDigits = (word^uint64(c))*prime, class == digitByte
	}
	if inWord && digits >= idDigits {
		return (hash ^ '#') * prime
	}
	return word
}

// isSentence recognises a line of words that is too long for a heading.
func isSentence(line string) bool {
	const leastSpaces = 7
	spaces := 0
	for i := range len(line) {
		switch c := line[i]; {
		case c == ' ' && i > 0 && line[i-1] != ' ':
			spaces++
		case c != ',' && (byteClass[c] == digitByte || byteClass[c] == separatorByte):
			return false
		case c|0x20 == 'n' && i > 0 && i+1 < len(line) && isNonFinite(line[i-1:]):
			return false
		}
	}
	return spaces >= leastSpaces
}

// isNonFinite reports whether a text starts with "inf", or with "nan" after a space.
func isNonFinite(s string) bool {
	return strings.EqualFold(s[:3], "inf") || len(s) > 3 && strings.EqualFold(s[:4], " nan")
}

// HasID reports whether a name may hold a word that Shape takes for an id, as
// ndcg@100 does.
func HasID(name string) bool {
	digits := 0
	for i := range len(name) {
		if isDigit(name[i]) {
			digits++
		}
	}
	return digits >= idDigits
}
