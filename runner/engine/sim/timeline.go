package sim

import (
	"slices"
	"sort"
	"time"
)

// timeline is a queue of things to do. Those due at the same time go in the
// order in which they were added.
type timeline struct {
	now time.Duration
	// due is sorted with the next at the end. It is short, so it needs no heap.
	due []task
}

type task struct {
	at time.Duration
	do func()
}

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func (t *timeline) clock() time.Time { return epoch.Add(t.now) }

func (t *timeline) after(delay time.Duration, do func()) {
	at := t.now + delay
	i := sort.Search(len(t.due), func(i int) bool { return t.due[i].at <= at })
	t.due = slices.Insert(t.due, i, task{at, do})
}

func (t *timeline) next() {
	last := len(t.due) - 1
	next := t.due[last]
	t.now, t.due = next.at, t.due[:last]
	next.do()
}
