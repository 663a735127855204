package state

import (
	"fmt"
	"slices"
	"time"

	"sweeptui/runner/event"
	"sweeptui/sched"
)

// Done returns how many trials have ended, and how many there will be: 0 if
// only a time budget says.
func (s *Sweep) Done() (done, total int) {
	for status, n := range s.Counts {
		if status.Over() {
			done += n
		}
	}
	if f := s.Run.Finished; f != nil && f.Outcome == event.Done {
		return done, done
	}
	if s.Run.Planned == 0 {
		return done, 0
	}
	return done, max(s.Run.Planned+s.Extra, len(s.Trials))
}

// TimeLeft goes by how fast this run has ended trials so far.
func (s *Sweep) TimeLeft(now time.Time) (left time.Duration, known bool) {
	elapsed := now.Sub(s.Run.At)
	if done, total := s.Done(); total > 0 && s.Run.Ended > 0 {
		// The running trials are half done, on average.
		half := float64(len(s.Active)) / 2
		left, known = time.Duration(float64(elapsed)*(float64(total-done)-half)/(float64(s.Run.Ended)+half)), true
	}
	if budget := time.Duration(s.Run.BudgetSeconds*float64(time.Second)) - elapsed; s.Run.BudgetSeconds > 0 && (!known || budget < left) {
		left, known = budget, true
	}
	return max(left, 0), known
}

// Standings ranks the configurations, best first.
func (s *Sweep) Standings() []*sched.Standing {
	trials := make([]*sched.Trial, 0, len(s.Trials))
	for _, t := range s.Trials {
		if t.Reports > 0 || t.Fate == sched.Failed {
			trials = append(trials, &t.Trial)
		}
	}
	return s.Rules.Mode.Standings(trials)
}

// Best returns the best trial of the winning configuration, or nil.
func (s *Sweep) Best() *Trial {
	if standings := s.Standings(); len(standings) > 0 {
		return s.Trial(standings[0].Trials[0].ID)
	}
	return nil
}

// Ranked returns all trials, best first.
func (s *Sweep) Ranked() []*Trial {
	return slices.SortedFunc(slices.Values(s.Trials), func(a, b *Trial) int { return s.Rules.Mode.Compare(&a.Trial, &b.Trial) })
}

// HasResult reports whether the sweep has anything to show.
func (s *Sweep) HasResult() bool {
	if s.Metric == "" {
		return s.Counts[event.StatusCompleted] > 0
	}
	return slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.Scored() })
}

// Why says what a trial waits for, is suspected of, or how it ended.
func (s *Sweep) Why(t *Trial) string {
	switch {
	case t.Attempt.Warning != "":
		return t.Attempt.Warning
	case t.Status.Live() && t.Attempt.Verdict != nil && t.Detail == "":
		return fmt.Sprintf("%s; waiting for it to exit", t.Attempt.Verdict.Status)
	case t.Status != event.StatusQueued || s.Active[t.ID] != nil:
		return t.Detail
	case s.Run.Finished != nil:
		return "waits for resume"
	case s.Run.Throttle.Paused:
		return "waits while launching is paused"
	case t.Detail == "":
		return "waits for the trials ahead of it in the queue"
	}
	return t.Detail
}
