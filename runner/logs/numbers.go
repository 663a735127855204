package logs

import (
	"slices"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// mostNumbers bounds how many names of one trial are remembered.
const mostNumbers = 200

// numbers keeps the last value of each thing that a trial prints.
type numbers struct {
	all   []number
	index map[numberName]int
}

type numberName struct{ name, split string }

type number struct {
	numberName
	value float64
	seen  bool
}

// slot returns the index at which a kind's values are kept, or -1.
func (n *numbers) slot(k *kind, section string) int {
	key := numberName{name: k.name}
	switch aside := vocab.Find(k.label, vocab.Aside); {
	case k.counter != 0:
	case aside != "":
		key.name = strings.ToLower(aside) + " " + k.name
	case section != "":
		key.name = section + "/" + k.name
	case vocab.SplitOf(k.name) == "":
		key.split = k.split
	}
	if i, known := n.index[key]; known {
		return i
	}
	const longestName = 100
	if len(n.all) == mostNumbers || len(key.name) > longestName || strings.Count(key.name, " ") >= 3 {
		return -1
	}
	if n.index == nil {
		n.index = map[numberName]int{}
	}
	n.index[key], n.all = len(n.all), append(n.all, number{numberName: key})
	return len(n.all) - 1
}

func (n *numbers) set(slot int, value float64) { n.all[slot].value, n.all[slot].seen = value, true }

// list names each number as it was printed, with its split if another has that name.
func (n *numbers) list() (list []Number) {
	uses := map[string]int{}
	for _, x := range n.all {
		if x.seen {
			uses[x.name]++
		}
	}
	for _, x := range n.all {
		if x.split != "" && uses[x.name] > 1 {
			x.name = x.split + "/" + x.name
		}
		if x.seen && !slices.ContainsFunc(list, func(listed Number) bool { return listed.Name == x.name }) {
			list = append(list, Number{x.name, x.value})
		}
	}
	return list
}
