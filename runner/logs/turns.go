package logs

import "strings"

// turns is the rule that a name such as "2nd Acc" takes one value of each epoch.
// It serves scripts that print training and evaluation in lines of the same kind.
type turns struct {
	link
	// wanted is the value's place within its epoch, from 1, or 0 for all of them.
	wanted int
	epoch  float64
	count  int
}

// ordinals are the words that pick a turn.
var ordinals = []string{"1st ", "2nd ", "3rd "}

// CutTurn takes the ordinal off a name. The turn is 0 if it has none.
func CutTurn(name string) (turn int, rest string) {
	for i, ordinal := range ordinals {
		if rest, found := strings.CutPrefix(name, ordinal); found {
			return i + 1, rest
		}
	}
	return 0, name
}

func (t *turns) take(v printed) {
	if epoch, _ := v.progress(); epoch != t.epoch {
		t.epoch, t.count = epoch, 0
	}
	if t.count++; t.wanted == 0 || t.count == t.wanted {
		t.pass(v)
	}
}
