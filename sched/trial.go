package sched

import (
	"math"
	"strconv"

	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

// Fate is how far a trial has come, as far as ranking and search care.
type Fate uint8

// The fates.
const (
	Pending  Fate = iota // queued, running, suspended or to be resumed
	Finished             // ran to its end
	Stopped              // ended early, without failing
	Failed
)

// Trial is a trial as schedulers, ranking and search see it.
type Trial struct {
	ID int
	// Config is the ID of the first trial with the same tuned parameters.
	Config int
	// Task counts from 0. See Scoring.Across.
	Task  int
	Point space.Point
	Fate  Fate
	// Withdrawn says that a Stopped trial was not stopped for its scores.
	Withdrawn bool
	// Interrupted says that a Pending trial was cut off by the end of a run.
	Interrupted bool
	// Requested says that the user added the trial, and no search chose it.
	Requested bool
	// WaitsAt is the step at which a scheduler has the trial wait, or 0.
	WaitsAt float64
	// Checkpoint is the step to which the trial's last segment trained, or 0.
	Checkpoint float64
	// Group counts the values of search.compare from 0.
	Group int
	// Seconds is the time for which the trial has run.
	Seconds float64

	// Bracket is an index into Referee.Brackets.
	Bracket int
	// Exempt trials run to their end and enter no rung: they repeat a finalist.
	// Spared trials enter rungs, but go on from all of them.
	Exempt, Spared bool
	// Baseline says that the trial runs the user's own values.
	Baseline bool
	// Solved says that it has reached metric.target under score.Reach, or has
	// stopped because it had solved its task. Stated is what it said of its end.
	Solved bool
	Stated score.Ending

	score.Curve
	// Last is the step of the latest report, and the trial's score as of it.
	Last Mark
	// Entries are the scores that were entered at rungs.
	Entries []Mark
	entries []entry
	// stage is the highest rung at or below the last step. It counts only if
	// the sweep has rungs, which laddered says.
	stage            float64
	laddered, listed bool
	// inherited counts the reports that a fork has from its parent.
	inherited int

	// Shown holds the values of Scoring.Named that go with the score, and Further
	// the gains on Scoring.Objectives. Both have NaN for a number that was not
	// printed, and neither is ever changed in place.
	Shown, Further []float64
	// Violation is the greatest share by which a number is beyond its limit in
	// Scoring.Require. It is below 0 if all are kept with room, and 0 while none is known.
	Violation float64
}

// Mark is a value at a step.
type Mark struct{ Step, Value float64 }

// Scored reports whether the trial has a score that may win.
func (t *Trial) Scored() bool {
	return t.Reports > 0 && t.Fate != Failed && !math.IsNaN(t.Last.Value)
}

// Broke reports whether the trial ended in failure or in NaN.
func (t *Trial) Broke() bool {
	return t.Fate == Failed || t.Fate != Pending && t.Reports > 0 && math.IsNaN(t.Last.Value)
}

// Pruned reports whether a scheduler ended the trial early, with a score.
func (t *Trial) Pruned() bool { return t.Fate == Stopped && !t.Withdrawn && t.Scored() }

// Repeats reports whether two finished runs printed the very same values.
func (t *Trial) Repeats(other *Trial) bool {
	return t.Fate == Finished && other.Fate == Finished && t.Scored() && t.Digest == other.Digest
}

// MayTieByChance reports whether all that a trial has reported is one number of
// few digits, such as an accuracy on a small test set.
func (t *Trial) MayTieByChance() bool {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(t.First, 'g', 3, 64), 64) // it is a number
	return t.Reports == 1 && rounded == t.First
}
