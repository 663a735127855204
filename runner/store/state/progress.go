package state

import (
	"fmt"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/text"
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

// Elapsed returns for how long the sweep has had a runner, on a machine that was awake.
func (s *Sweep) Elapsed() time.Duration { return s.earlierRuns + s.LastEvent.Sub(s.Run.At) - s.slept }

// TimeLeft goes by how fast this run has worked so far.
func (s *Sweep) TimeLeft(now time.Time) (left time.Duration, known bool) {
	elapsed := now.Sub(s.Run.At) - s.Run.idleAt(now)
	if did, remains := s.work(); did > 0 {
		left, known = time.Duration(float64(elapsed)*remains/did), true
	}
	if budget := time.Duration(s.Run.BudgetSeconds*float64(time.Second)) - elapsed; s.Run.BudgetSeconds > 0 && (!known || budget < left) {
		left, known = budget, true
	}
	return max(left, 0), known
}

// work returns how much this run has done, or 0 if that is unknown, and how much
// remains. It counts trials, or under PBT steps, since a population ends all at once.
func (s *Sweep) work() (did, remains float64) {
	if s.Schedule.Traits().Forks {
		trained, total := s.populationSteps()
		return trained - s.Run.stepsBefore, total - trained
	}
	done, total := s.Done()
	// Most trials that wait at a rung never go on.
	waiting := 0
	if s.Schedule.Traits().Waits {
		waiting = s.Counts[event.StatusSuspended]
	}
	if total == 0 || s.Run.Ended+waiting == 0 {
		return 0, 0
	}
	// The running trials are half done, on average.
	advanced := float64(waiting) + float64(s.Counts[event.StatusRunning])/2
	return float64(s.Run.Ended) + advanced, float64(total-done) - advanced
}

// populationSteps adds up how far the members of PBT have trained, and are to train.
func (s *Sweep) populationSteps() (trained, total float64) {
	if !s.Schedule.Traits().Forks || s.Rules.ASHA == nil {
		return 0, 0
	}
	last := s.Rules.ASHA.MaxT
	for _, t := range s.Trials {
		if t.Status == event.StatusCompleted {
			trained += last
		} else if !t.Status.Over() {
			trained += t.Checkpoint
		}
	}
	return trained, last * float64(s.Schedule.Population)
}

// Why says what a trial waits for, is suspected of, or how it ended.
func (s *Sweep) Why(t *Trial) string {
	switch {
	case t.Attempt.Warning != "":
		return t.Attempt.Warning
	case t.Status.Live() && t.Attempt.Verdict != nil && t.Detail == "":
		return fmt.Sprintf("%s; waiting for it to exit", t.Attempt.Verdict.Status)
	case t.Phase != Queued:
		return t.Detail
	case s.Run.Finished != nil:
		return "waits for resume"
	case s.Run.Throttle.Suspended:
		return "waits while the sweep is suspended"
	case s.Run.Throttle.Paused:
		return "waits while launching is paused"
	case t.Detail == "":
		return "waits for the trials ahead of it in the queue"
	}
	return t.Detail
}

// WhyAt is Why, with the length of a silence brought up to date.
func (s *Sweep) WhyAt(t *Trial, now time.Time) string {
	a := &t.Attempt
	if a.Warning == "" || a.flag == nil {
		return s.Why(t)
	}
	silence := a.flag.silence + max(now.Sub(a.flag.at), 0).Truncate(time.Second)
	return "may be hung: " + s.Silence(silence, a.flag.finding)
}

// Silence says how long a trial has shown no progress, and what it was found doing.
func (s *Sweep) Silence(length time.Duration, finding string) string {
	missing := "report"
	if s.Metric == "" {
		missing = "output"
	}
	return fmt.Sprintf("no %s for %s; %s", missing, text.Duration(length), finding)
}
