package fields

import (
	"strings"

	"sweeptui/runner/logs/vocab"
)

// context collects the words of a line that label its fields.
type context struct {
	// head is the words before the first measure, which label the whole line.
	head string
	// part is the last label after that, such as [valid]. It ends at the next.
	part string
	// section is the word of the last "Val:".
	section string
	// topic is the "loss" of "loss: train 1, val 2", for the splits that follow.
	topic string
	// measured means that the line has had a field other than a counter.
	measured bool
}

func (c *context) label() string { return join(c.head, c.part) }

// note takes words that name no number. Further into a line they are likely a
// unit or a remark, unless they are marked as a label or name a split.
func (c *context) note(words string, marked bool) {
	words = labelWords(words)
	switch {
	case words == "":
	case !c.measured:
		const longest = 200
		if len(c.head) < longest {
			c.head = join(c.head, words)
		}
	case marked || vocab.Find(words, vocab.Split) != "":
		c.begin(words)
	}
}

// begin starts a part of the line. Its split takes the place of the head's.
func (c *context) begin(part string) {
	c.part, c.section = part, ""
	if split := vocab.Find(c.head, vocab.Split); split != "" && vocab.Find(part, vocab.Split) != "" {
		c.head = strings.TrimSpace(strings.Replace(c.head, split, "", 1))
	}
}

// labelWords leaves out what changes from line to line by itself: numbers,
// paths and the names of files.
func labelWords(text string) (words string) {
	text = strings.Trim(text, " _/.-()")
	if text == "" || !strings.ContainsAny(text, "./\t()0123456789") {
		return text
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t()", r) }) {
		if !isDigit(word[0]) && !strings.ContainsAny(word, "./") {
			words = join(words, word)
		}
	}
	return words
}

// spread lets the split of "val loss: 1 acc: 2" label the fields after it. That
// of val_loss does not, since such names each carry their own.
func (c *context) spread(name string) {
	last := strings.LastIndexByte(name, ' ')
	for word := range strings.SplitSeq(name[:max(last, 0)], " ") {
		if vocab.Lookup(word).Is(vocab.Split) {
			c.begin(word)
		}
	}
}

// topicOf returns the "loss" of "loss train", or "".
func topicOf(name string) string {
	if last := strings.LastIndexByte(name, ' '); last > 0 && vocab.Lookup(name[last+1:]).Is(vocab.Split) && vocab.Find(name[:last], vocab.Split|vocab.Preposition) == "" {
		return name[:last]
	}
	return ""
}

// labels reports whether a name with a text for its value, as in phase=val,
// labels the numbers beside it.
func labels(name, value string) bool {
	const longest = 40
	last := name[strings.LastIndexAny(name, " _./")+1:]
	return len(value) <= longest && (vocab.Lookup(value).Is(vocab.Split) || vocab.Lookup(last).Is(vocab.Key))
}

// onlySplit reports whether words name a split and say nothing else, as "on the
// test set" does.
func onlySplit(words string) bool {
	for word := range vocab.Words(words) {
		if !vocab.Lookup(word).Is(vocab.Split | vocab.Preposition | vocab.Filler | vocab.Counter) {
			return false
		}
	}
	return vocab.Find(words, vocab.Split) != ""
}
