package state

import (
	"slices"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/sched"
)

// Scores returns the score that a trial had at each report in its History, by
// the rule that counts now. A sweep with a Brief history keeps none.
func (s *Sweep) Scores(t *Trial) []sched.Mark {
	marks := make([]sched.Mark, len(t.scores))
	for i, score := range t.scores {
		marks[i] = sched.Mark{Step: t.History[i].Step, Value: s.Referee.Pick(score)}
	}
	return marks
}

// remember adds a report that the referee has recorded to the history.
func (t *Trial) remember(report sched.Mark, s *Sweep) {
	// A new attempt starts afresh or from a checkpoint, and replaces what follows.
	if t.Attempt.ReportedAt.IsZero() {
		if end := slices.IndexFunc(t.History, func(m sched.Mark) bool { return m.Step >= report.Step }); end >= 0 {
			t.History, t.scores = t.History[:end], t.scores[:min(end, len(t.scores))]
		}
	}
	t.History = append(t.History, report)
	if s.mostHistory != Brief {
		t.scores = append(t.scores, s.Referee.Score(&t.Curve))
	}
	if len(t.History) == s.mostHistory {
		t.thin()
	}
}

// thin halves the history by dropping the reports that lie closest to the one
// before, so that what is left stays spread over the whole run.
func (t *Trial) thin() {
	history, kept := t.History, 1
	last := len(history) - 1
	gap := (history[last].Step - history[0].Step) / float64(len(history)/2)
	for i := 1; i <= last; i++ {
		apart := gap > 0 && history[i].Step-history[kept-1].Step >= gap || gap <= 0 && i%2 == 0
		if i < last && (!apart || kept > len(history)/2) {
			continue
		}
		history[kept] = history[i]
		if t.scores != nil {
			t.scores[kept] = t.scores[i]
		}
		kept++
	}
	t.History, t.scores = history[:kept], t.scores[:min(kept, len(t.scores))]
}

// Spell is a stretch of time for which a trial ran. To is zero while it does.
type Spell struct{ From, To time.Time }

// noteSpell follows a change of the trial's status.
func (t *Trial) noteSpell(before event.Status, at time.Time) {
	if t.Status.Live() && !before.Live() {
		t.Spells = append(t.Spells, Spell{From: at})
	} else if before.Live() && !t.Status.Live() {
		t.Spells[len(t.Spells)-1].To = at
	}
}
