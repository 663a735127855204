package vocab

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Words yields the words of a name or a text: its runs of letters and digits,
// parted also where a capital starts a word, as in ValLoss and FIDScore.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			inWord := i < len(text) && (isLetter(text[i]) || isDigit(text[i]) || text[i] >= 0x80)
			if inWord && !(i > start && isUpper(text[i]) && startsWord(text[start:i], text[i:])) {
				continue
			}
			if i > start && !yield(text[start:i]) {
				return
			}
			start = i
			if !inWord {
				start++
			}
		}
	}
}

// startsWord reports whether the capital that begins rest ends the word before
// it. Abbreviations such as mAP, mIoU and GPUs stay whole.
func startsWord(before, rest string) bool {
	if len(rest) > 2 && isLower(rest[1]) && isLower(rest[2]) {
		return true
	}
	standsAlone := len(rest) == 1 || !isLetter(rest[1]) && !isDigit(rest[1])
	return len(before) > 1 && !isUpper(before[len(before)-1]) && (!standsAlone || Lookup(before).Role != 0)
}

// UsualWords returns the words of a text in lower case, each in its usual spelling.
func UsualWords(text string) (words []string) {
	for word := range Words(text) {
		words = append(words, cmp.Or(Lookup(word).Usual, strings.ToLower(word)))
	}
	return words
}

// Snake spells a name one way: --batch-size, batchSize and BATCH_SIZE give batch_size.
func Snake(name string) string {
	return strings.ToLower(strings.Join(slices.Collect(Words(name)), "_"))
}

// Leaf is Snake of a dotted name's last part: trainer.maxEpochs gives max_epochs.
func Leaf(name string) string { return Snake(name[strings.LastIndexByte(name, '.')+1:]) }

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
