// Package vocab is all the English that sweeptui knows: the words for splits,
// counters, seeds, lengths of training and output folders, and which way a metric
// improves. It judges names only, and leaves values to its callers.
package vocab

import "strings"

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

// Word is what is known of a word.
type Word struct {
	// Usual is the spelling that stands for all of them.
	Usual string
	Role  Role
}

// vocabulary holds each spelling of each word. Commas join the spellings of one word.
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

// Find returns the last word of a text that has one of the roles, or "".
func Find(text string, roles Role) (found string) {
	for word := range Words(text) {
		if Lookup(word).Is(roles) {
			found = word
		}
	}
	return found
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
