package ui

import (
	"slices"

	"sweeptui/runner/store/state"
)

// selection is a trial and never a row, so it cannot slip onto another as rows move.
type selection struct {
	// selected is nil only while no trial is listed.
	selected *state.Trial
	// held is set once the user has moved the selection or acted on it.
	held bool
}

// table returns the table of the present view, or nil.
func (s *screen) table() *table {
	switch s.view {
	case trialsPane:
		return &s.trials
	case configsPane:
		return &s.configs
	}
	return nil
}

// relist lists the rows in view anew, and moves a selection that is not held.
func (s *screen) relist() {
	l := s.table()
	if l == nil {
		return
	}
	l.arrange(&s.scene)
	if s.selected == nil || !s.held {
		s.selected = s.worthWatching(l)
	}
}

// worthWatching stays with a running trial until it ends, and then goes on to
// another. Where there is none to come, it is the best trial or the first row.
func (s *screen) worthWatching(l *table) *state.Trial {
	if len(l.rows) == 0 {
		return nil
	}
	listed := l.rowOf(s.selected) >= 0
	if l == &s.trials && s.live() {
		running := slices.IndexFunc(l.rows, func(t *state.Trial) bool { return t.Status.Live() })
		switch {
		case listed && (s.selected.Status.Live() || running < 0):
			return s.selected
		case running >= 0:
			return l.rows[running]
		}
	}
	return l.rows[max(l.rowOf(s.best()), 0)]
}

// reselect follows a change of view or of filter. That is the user's own doing,
// so here even a held selection moves to a row that is listed.
func (s *screen) reselect() {
	s.relist()
	if l := s.table(); l != nil && l.rowOf(s.selected) < 0 {
		s.selected = s.worthWatching(l)
	}
}

func (s *screen) selectRow(row int) {
	if l := s.table(); row >= 0 && row < len(l.rows) {
		s.selected, s.held, l.parked = l.rows[row], true, false
	}
}

func (s *screen) moveSelection(by int) {
	l := s.table()
	s.selectRow(max(min(l.rowOf(s.selected)+by, len(l.rows)-1), 0))
}

func (s *screen) toggleMark() {
	switch t := s.selected; {
	case t == nil:
	case s.marked[t.ID]:
		delete(s.marked, t.ID)
	default:
		s.marked[t.ID] = true
	}
	s.moveSelection(1)
}

// moveAmongRuns selects another trial of the same configuration.
func (s *screen) moveAmongRuns(by int) {
	runs := s.runsOf(s.selected)
	s.selected, s.held = runs[max(min(slices.Index(runs, s.selected)+by, len(runs)-1), 0)], true
}

// targets returns the marked trials, or else the selected one. The Search view
// shows neither, so it has none.
func (s *screen) targets() (trials []*state.Trial) {
	if s.view == searchPane {
		return nil
	}
	for id := range s.marked {
		trials = append(trials, s.Trial(id))
	}
	if len(trials) == 0 && s.selected != nil {
		trials = append(trials, s.selected)
	}
	slices.SortFunc(trials, func(a, b *state.Trial) int { return a.ID - b.ID })
	return trials
}
