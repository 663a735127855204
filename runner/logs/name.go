package logs

import (
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// match is how well a kind answers a name that a user wrote.
type match uint8

const (
	noMatch match = iota
	// partial is a name without its section, or without the prose before it.
	partial
	// respelled has the same words, with or without some of the context.
	respelled
	sameButForCase
	exact
)

// wholeMark starts a name that gives all of its context, and so tells a series
// from those whose context only adds to it.
const wholeMark = "/"

// name is a name as a user wrote it.
type name struct {
	text  string
	words []string
	// split is the one that it names, which is left out of words.
	split string
	// narrowed means that the user has picked the lines by hand.
	narrowed bool
}

func parseName(text string) name {
	n := name{text: strings.TrimSpace(text)}
	n.words, n.split = cutSplit(vocab.UsualWords(text))
	return n
}

// cutSplit takes the last split out of words, since it may stand anywhere.
func cutSplit(words []string) (rest []string, split string) {
	for i, word := range slices.Backward(words) {
		if vocab.Lookup(word).Is(vocab.Split) {
			return slices.Delete(words, i, i+1), word
		}
	}
	return words, ""
}

// wholeName returns the name that only this kind answers.
func (k *kind) wholeName() string {
	words := strings.Fields(k.label + " " + k.counters.String())
	if k.drawn {
		words = append(words, "bar")
	}
	if k.tabular {
		words = append(words, "table")
	}
	return wholeMark + strings.Join(append(words, k.name), " ")
}

// scoreSuffix adds nothing to a name such as "F1 score".
var scoreSuffix = regexp.MustCompile(`(?i)[ _-]score$`)

func (n name) match(k *kind) match {
	if strings.HasPrefix(n.text, wholeMark) && n.text != k.name {
		if n.text == k.wholeName() {
			return exact
		}
		return noMatch
	}
	const longestName = 1000
	if len(k.name) > longestName {
		return noMatch
	}
	// Most kinds share no word with the name, which is quickly seen.
	if n.text != k.name && !slices.ContainsFunc(k.words, func(word string) bool { return word == n.split || slices.Contains(n.words, word) }) {
		return noMatch
	}
	aside := vocab.Lookup(vocab.Find(k.label, vocab.Aside)).Usual
	switch {
	case n.text == "" || aside != "" && !slices.Contains(n.words, aside):
		return noMatch
	case n.text == k.name:
		return exact
	case strings.EqualFold(strings.ReplaceAll(n.text, "/", "."), strings.ReplaceAll(k.name, "/", ".")):
		return sameButForCase
	case k.file.isExact():
		return noMatch
	case n.fits(k, k.name, ""):
		return respelled
	}
	// What follows a preposition or a bracket is context, as in "loss on val".
	head, tail, _ := vocab.CutPreposition(k.name)
	if bracket := strings.IndexAny(head, "(["); bracket > 0 {
		head, tail = strings.TrimRight(head[:bracket], " @"), k.name[bracket:]
	} else if at := scoreSuffix.FindStringIndex(head); at != nil {
		head, tail = head[:at[0]], k.name[at[0]:]
	}
	if tail != "" && vocab.Find(tail, vocab.Aside) == "" && n.fits(k, head, tail) {
		if vocab.SplitOf(tail) == "" {
			return partial
		}
		if n.text == head {
			return exact
		}
		return respelled
	}
	for cut := 1; cut < len(head); cut++ {
		if n.mayDrop(k, head[:cut], head[cut:]) && n.fits(k, head[cut:], head[:cut]+tail) {
			return partial
		}
	}
	return noMatch
}

// fits reports whether the name has the words of a core in a row, and otherwise
// only words of the kind's context or of more.
func (n name) fits(k *kind, core, more string) bool {
	words, split := cutSplit(vocab.UsualWords(core))
	if (split != "" || n.split != "") && n.split != k.split || len(words) == 0 && split == "" {
		return false
	}
	context := vocab.UsualWords(k.context + " " + more)
	foreign := func(word string) bool { return !slices.Contains(context, word) }
	for at := 0; at+len(words) <= len(n.words); at++ {
		before, after := n.words[:at], n.words[at+len(words):]
		// "loss_step" and "episode_return" are names of their own, not a name and its counter.
		glued := !strings.Contains(n.text, " ") && slices.ContainsFunc(slices.Concat(before, after), isCounterWord)
		if slices.Equal(n.words[at:at+len(words)], words) && !glued && !slices.ContainsFunc(before, foreign) && !slices.ContainsFunc(after, foreign) {
			return true
		}
	}
	return false
}

func isExtreme(word string) bool { return word == "std" || word == "min" || word == "max" }

func isCounterWord(word string) bool { return vocab.Lookup(word).Is(vocab.Counter) }

// mayDrop reports whether a name may be written without its start. "loss" is
// never "val loss" or "mean loss", but "test loss" is "Test: Average loss".
func (n name) mayDrop(k *kind, start, rest string) bool {
	last := vocab.Lookup(start[strings.LastIndexByte(strings.TrimRight(start, " "), ' ')+1 : len(start)-1])
	switch separator := start[len(start)-1]; {
	case vocab.Find(start, vocab.Aside) != "":
		return false
	case separator == '/' || separator == '.':
		return true
	case separator != ' ':
		return false
	case n.narrowed, strings.EqualFold(start, "current "):
		return true
	case n.split != "" && (last.Usual == "avg" || last.Is(vocab.Split|vocab.Filler)):
		return !slices.ContainsFunc(vocab.UsualWords(start), isExtreme)
	}
	return k.loose && (strings.ContainsAny(rest, "_/") || !last.Is(vocab.Split|vocab.Statistic))
}

// matchCounter is match for a step or a goal, where words before it do no harm:
// "Train Epoch" is the epoch, though "best epoch" and "time per epoch" are not.
func (n name) matchCounter(k *kind) match {
	m := n.match(k)
	cut := len(k.name) - len(n.text)
	switch {
	case m >= respelled || n.text == "" || k.file.isExact():
		return m
	case k.counter != 0 && len(n.words) == 1 && n.words[0] == k.counter.String() && !strings.Contains(k.name, "_"):
		return partial
	case cut > 0 && strings.IndexByte(" /.", k.name[cut-1]) >= 0 && strings.EqualFold(k.name[cut:], n.text):
		// A section such as time/ may hold any counter.
		if strings.HasSuffix(k.name[:cut], "time/") && m == partial || vocab.Find(k.name[:cut], vocab.Setting|vocab.Aside) == "" && vocab.Find(k.label, vocab.Aside) == "" {
			return partial
		}
	}
	return noMatch
}
