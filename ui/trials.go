package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sweeptui/runner/event"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
	"sweeptui/sched"
)

// trialList is which trials are listed, in what order, and which are chosen.
// The selection is a trial and never a row, so it cannot slip onto another.
type trialList struct {
	rows   []*state.Trial
	order  int
	filter string
	marked map[int]bool
	// top is the first row in view, and height how many there are room for.
	top, height int
	// tracking keeps the selection in view, once the user has moved it.
	tracking bool
}

// sortKey places a row: by group, least first, then by merit.
type sortKey struct {
	group int64
	merit sched.Merit
}

var orders = []struct {
	name string
	key  func(c *scene, t *state.Trial) sortKey
}{
	{"running first", runningFirst},
	{"best first", func(c *scene, t *state.Trial) sortKey { return sortKey{merit: c.Rules.Mode.Merit(&t.Trial)} }},
	{"by number", func(*scene, *state.Trial) sortKey { return sortKey{} }},
	{"newest first", func(_ *scene, t *state.Trial) sortKey { return sortKey{group: -t.Attempt.LaunchedAt.UnixMicro()} }},
	{"longest first", func(c *scene, t *state.Trial) sortKey { return sortKey{group: -t.Runtime(c.now).Microseconds()} }},
}

// runningFirst lists live trials by number, so that their rows hold still, then
// those that have ended, those that wait, and those that can never start.
func runningFirst(c *scene, t *state.Trial) sortKey {
	merit := c.Rules.Mode.Merit(&t.Trial)
	switch {
	case t.Status.Live():
		return sortKey{}
	case t.Status == event.StatusInfeasible:
		return sortKey{3, merit}
	case t.Status.Over():
		return sortKey{1, merit}
	}
	return sortKey{2, merit}
}

// arrange lists the trials anew.
func (l *trialList) arrange(c *scene) {
	l.rows = append(l.rows[:0], c.Trials...)
	if words := strings.Fields(strings.ToLower(l.filter)); len(words) > 0 {
		l.rows = slices.DeleteFunc(l.rows, func(t *state.Trial) bool { return !matches(c, t, words) })
	}
	l.sort(c)
	if c.selected == nil && len(l.rows) > 0 {
		c.selected = l.rows[0]
	}
}

// sort works out each key once, since comparing 10,000 trials where they lie
// would take most of a frame.
func (l *trialList) sort(c *scene) {
	type row struct {
		sortKey
		id int
	}
	rows := make([]row, len(l.rows))
	for i, t := range l.rows {
		rows[i] = row{orders[l.order].key(c, t), t.ID}
	}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.group, b.group), a.merit.Compare(b.merit), a.id-b.id)
	})
	for i, r := range rows {
		l.rows[i] = c.Trial(r.id)
	}
}

// matches reports whether each word is a trial's status or is found in its text.
func matches(c *scene, t *state.Trial, words []string) bool {
	var all string
	for _, word := range words {
		if status := event.Status(word); slices.Contains(event.Statuses, status) {
			if status != c.Status(t) {
				return false
			}
			continue
		}
		if all == "" {
			all = strings.ToLower(fmt.Sprintf("#%d %s %s %s %s", t.ID, c.Status(t), t.Reason, text.Point(t.Point), c.Why(t)))
		}
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

// narrow sets the filter. This is the user's own doing, so here the selection
// may move to a trial that is still listed.
func (l *trialList) narrow(c *scene, filter string) {
	l.filter, l.tracking = filter, true
	if l.arrange(c); !slices.Contains(l.rows, c.selected) {
		c.selected = nil
		l.arrange(c)
	}
}

func (l *trialList) sortNext(c *scene) {
	l.order, l.top, l.tracking = (l.order+1)%len(orders), 0, false
	l.arrange(c)
}

func (l *trialList) move(c *scene, by int) {
	l.selectRow(c, max(min(slices.Index(l.rows, c.selected)+by, len(l.rows)-1), 0))
}

func (l *trialList) selectRow(c *scene, row int) {
	if row >= 0 && row < len(l.rows) {
		c.selected, l.tracking = l.rows[row], true
	}
}

func (l *trialList) toggleMark(c *scene) {
	if t := c.selected; t != nil && l.marked[t.ID] {
		delete(l.marked, t.ID)
	} else if t != nil {
		l.marked[t.ID] = true
	}
	l.move(c, 1)
}

// targets returns the marked trials, or else the selected one.
func (l *trialList) targets(c *scene) (trials []*state.Trial) {
	for id := range l.marked {
		trials = append(trials, c.Trial(id))
	}
	if len(trials) == 0 && c.selected != nil {
		trials = append(trials, c.selected)
	}
	slices.SortFunc(trials, func(a, b *state.Trial) int { return a.ID - b.ID })
	return trials
}

// visible scrolls as far as needed, and returns the rows in view.
func (l *trialList) visible(c *scene, height int) []*state.Trial {
	if at := slices.Index(l.rows, c.selected); l.tracking && at >= 0 {
		l.top = max(min(l.top, at), at-height+1)
	}
	l.top, l.height = max(min(l.top, len(l.rows)-height), 0), height
	return l.rows[l.top:min(l.top+height, len(l.rows))]
}

func (l *trialList) title(c *scene) string {
	title := fmt.Sprintf("Trials: %d, %s", len(c.Trials), orders[l.order].name)
	if l.filter != "" {
		title += fmt.Sprintf(", %d match /%s", len(l.rows), l.filter)
	}
	if len(l.marked) > 0 {
		title += fmt.Sprintf(", %d marked", len(l.marked))
	}
	return title
}
