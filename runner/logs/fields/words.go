package fields

import (
	"iter"
	"strings"
)

// Role is a set of the things that a word can tell about a number.
type Role uint16

const (
	// Split names a part of the data.
	Split Role = 1 << iota
	// Counter counts the progress of training.
	Counter
	// Aside marks a value that is recalled, or was taken before training.
	Aside
	// Statistic makes another series of the name that follows it.
	Statistic
	// Preposition starts the part of a name that only adds context.
	Preposition
	// Closing says that something has ended.
	Closing
	// Setting, before a counter, makes it a limit or a rate, as in "max epoch".
	Setting
	// Key is a name whose text labels the numbers beside it, as in phase=val.
	Key
	// Index is a name whose number labels those after it, as in "task 2 loss".
	Index
	// Filler may stand between a name and its value, or around a split.
	Filler
)

// Train is the split that is not held out.
const Train = "train"

// Word is what is known of a word.
type Word struct {
	// Usual is the spelling that stands for all of them.
	Usual string
	Role  Role
}

// vocabulary is all the English that the reader knows. Commas join the
// spellings of one word.
var vocabulary = func() map[string]Word {
	all := map[string]Word{}
	for role, words := range map[Role]string{
		Split:       "train,training,trn val,vali,valid,validation,validate,validating test,testing,tst eval,evaluation,evaluate,evaluating,evaluator dev",
		Counter:     "epoch,ep step iter,iteration,itr,it batch,minibatch episode update round",
		Aside:       "best,highest,lowest previous,prev initial sanity before",
		Statistic:   "avg,average,averaged,mean std,stdev min max total batch running",
		Preposition: "on of at for after over in with using and",
		Closing:     "done finished finish complete completed end ended final took saving saved loading loaded improved",
		Setting:     "per max min num total time warmup start every log save last lr next ms sec secs",
		Key:         "phase split mode stage set subset dataset task tag event type metric name key prefix",
		Index:       "task class dataset dataloader rank agent client layer head",
		Filler:      "is,was the current score number set data results result metrics",
		0:           "acc,accuracy",
	} {
		for _, spellings := range strings.Fields(words) {
			usual, _, _ := strings.Cut(spellings, ",")
			for spelling := range strings.SplitSeq(spellings, ",") {
				all[spelling] = Word{usual, all[spelling].Role | role}
			}
		}
	}
	return all
}()

// Lookup returns what is known of a word in any letter case, if anything.
func Lookup(word string) Word {
	var lower [12]byte
	if len(word) < 2 || len(word) > len(lower) {
		return Word{}
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	return vocabulary[string(lower[:len(word)])]
}

// Is reports whether the word has one of the roles.
func (w Word) Is(roles Role) bool { return w.Role&roles != 0 }

// Words yields the runs of letters and digits in a text. A capital ends a known
// word too, as in ValLoss.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && (isLetter(text[i]) || isDigit(text[i]) || text[i] >= 0x80) {
				if i > start && isUpper(text[i]) && text[i-1] >= 'a' && Lookup(text[start:i]).Is(Split|Aside|Statistic) {
					if !yield(text[start:i]) {
						return
					}
					start = i
				}
				continue
			}
			if i > start && !yield(text[start:i]) {
				return
			}
			start = i + 1
		}
	}
}

// Find returns the last word of a text that has one of the roles, or "".
func Find(text string, roles Role) (found string) {
	for word := range Words(text) {
		if Lookup(word).Is(roles) {
			found = word
		}
	}
	return found
}

// SplitOf returns the usual name of the last split that a text names, or "".
func SplitOf(text string) string { return Lookup(Find(text, Split)).Usual }

// Counters is a set of the counters in counterNames.
type Counters uint8

var counterNames = []string{"epoch", "batch", "step", "iter", "episode", "update", "round"}

const (
	Epoch Counters = 1 << iota
	Batch
	Step
)

// String lists the counters' usual names.
func (c Counters) String() string {
	var names []string
	for i, name := range counterNames {
		if c&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// CounterOf returns the counter that a name ends in, as "Train Epoch",
// global_step, "Round number" and Epoch(val) do, and what is left of the name without it.
func CounterOf(name string) (counter Counters, rest string) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, " number"), " Number")
	end := len(name)
	if name != "" && name[end-1] == ')' {
		end = len(strings.TrimRight(name[:max(strings.IndexByte(name, '('), 0)], " "))
	}
	start := end
	for start > 0 && isLetter(name[start-1]) {
		start--
	}
	word := Lookup(name[start:end])
	if !word.Is(Counter) || limits(name[:start]) || end < len(name) && SplitOf(name[end:]) == "" {
		return 0, ""
	}
	for i, usual := range counterNames {
		if usual == word.Usual {
			counter = 1 << i
		}
	}
	return counter, name[:start] + name[end:]
}

// limits reports whether the words before a counter make it a limit or a rate, as
// in start_epoch and s/it. "Start epoch" only announces one.
func limits(before string) bool {
	word := Find(before, Setting|Aside)
	announces := strings.EqualFold(word, "start") && strings.HasSuffix(before, " ")
	return word != "" && !announces || before == "s/"
}

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isLetter(c byte) bool   { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isUpper(c byte) bool    { return c >= 'A' && c <= 'Z' }
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

// skipSpaces returns the index of the first byte from i on that is no space or tab.
func skipSpaces(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\t') {
		i++
	}
	return i
}

// join puts a space between two texts, of which either may be empty.
func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " " + b
}

// CutPreposition cuts "loss on the test set" into "loss" and the rest.
func CutPreposition(name string) (before, after string, found bool) {
	for i := 1; i < len(name); i++ {
		if name[i-1] != ' ' {
			continue
		}
		if word, _, _ := strings.Cut(name[i:], " "); Lookup(word).Is(Preposition) {
			return strings.TrimRight(name[:i], " "), name[i:], true
		}
	}
	return name, "", false
}
