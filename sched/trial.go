package sched

import (
	"cmp"
	"math"
	"slices"
	"sort"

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
	// Further holds the trial's gains on Scoring.Objectives as of its score, with
	// NaN for one that it has not printed. The slice is never changed in place.
	Further []float64
	// Violation is 0 unless the trial's numbers break Scoring.Require, and grows
	// with how far they do, as a share of each limit.
	Violation float64
	Curve
}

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

// Merit is what a trial is ranked by: the finished ones come first, then those
// that got furthest, each by its score.
type Merit struct{ reach, gain float64 }

// Compare orders merits from best to worst.
func (a Merit) Compare(b Merit) int {
	if a.reach != b.reach {
		return cmp.Compare(b.reach, a.reach)
	}
	return cmp.Compare(b.gain, a.gain)
}

// Merit returns the merit of a trial by itself, which is least for one without
// a score. Merits also knows which trials got about as far as each other.
func (m Mode) Merit(t *Trial) Merit { return m.merit(t, nil) }

// Compare orders trials from best to worst, and equal ones by number.
func (m Mode) Compare(a, b *Trial) int {
	return cmp.Or(m.Merit(a).Compare(m.Merit(b)), a.ID-b.ID)
}

// Merits returns the function that gives the merit of each of these trials.
func (m Mode) Merits(trials []*Trial) func(*Trial) Merit {
	stages := stagesOf(trials)
	return func(t *Trial) Merit { return m.merit(t, stages) }
}

// merit counts progress in rungs, or without those in stages. Raw steps would
// put a trial ahead for having overshot another by a few.
func (m Mode) merit(t *Trial, stages []float64) Merit {
	if !t.Scored() {
		return Merit{reach: math.Inf(-1)}
	}
	merit := Merit{t.Last.Step, m.Gain(t.Last.Value)}
	switch {
	case t.Fate == Finished:
		merit.reach = math.Inf(1)
	case t.laddered:
		merit.reach = t.stage
	case len(stages) > 0:
		above := sort.Search(len(stages), func(i int) bool { return stages[i] > t.Last.Step })
		merit.reach = stages[max(above-1, 0)]
	}
	return merit
}

// stagesOf groups the last steps of the unfinished trials, and returns where
// each group begins. Only a wide gap parts two groups, so that trials that got
// about as far are never on different sides.
func stagesOf(trials []*Trial) (stages []float64) {
	const gap = 1.5
	var steps []float64
	for _, t := range trials {
		if t.Scored() && t.Fate != Finished && !t.laddered {
			steps = append(steps, t.Last.Step)
		}
	}
	slices.Sort(steps)
	for i, step := range steps {
		if i == 0 || step > gap*steps[i-1] {
			stages = append(stages, step)
		}
	}
	return stages
}
