package sched

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// Merit is what a trial is ranked by: the finished ones come first, then those
// that got furthest. Among these, one that has solved its task comes first, and
// then the score decides.
type Merit struct {
	reach, gain float64
	solved      bool
}

// Compare orders merits from best to worst.
func (a Merit) Compare(b Merit) int {
	return cmp.Or(cmp.Compare(b.reach, a.reach), trueFirst(a.solved, b.solved), cmp.Compare(b.gain, a.gain))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// Merit returns the merit of a trial by itself, which is least for one without
// a score. Merits also knows which trials got about as far as each other.
func (m Mode) Merit(t *Trial) Merit {
	if !t.Scored() {
		return Merit{reach: math.Inf(-1)}
	}
	merit := Merit{t.Last.Step, m.Gain(t.Last.Value), t.Solved}
	switch {
	case t.Fate == Finished:
		merit.reach = math.Inf(1)
	case t.laddered:
		merit.reach = t.stage
	}
	if t.wonRace() {
		merit.gain = -t.Last.Step
	}
	return merit
}

// wonRace reports whether a trial ended by solving its task. Its last value is then
// mostly overshoot, and its last step says how good it is.
func (t *Trial) wonRace() bool { return t.Solved && !t.Reached }

// Compare orders trials from best to worst, and equal ones by number. Those that
// break a requirement come last.
func (m Mode) Compare(a, b *Trial) int {
	return cmp.Or(trueFirst(a.Violation <= 0, b.Violation <= 0), m.Merit(a).Compare(m.Merit(b)), a.ID-b.ID)
}

// Merits returns the function that gives the merit of each of these trials. It
// counts progress in rungs, or without those in stages, since raw steps would put
// a trial ahead for having overshot another by a few. Trials that were cut off
// after about the same time have all come as far as the furthest of them.
func (m Mode) Merits(trials []*Trial) func(*Trial) Merit {
	const stepsApart, timesApart = 1.5, 1.25
	var steps, times []float64
	for _, t := range trials {
		if t.Scored() && t.Fate != Finished && !t.laddered {
			steps = append(steps, t.Last.Step)
		}
		if t.wasCutOff() {
			times = append(times, t.Seconds)
		}
	}
	stages, spells := clustersOf(steps, stepsApart), clustersOf(times, timesApart)
	byStage := func(t *Trial) Merit {
		merit := m.Merit(t)
		if t.Scored() && t.Fate != Finished && !t.laddered && len(stages) > 0 {
			merit.reach = stages[stages.indexOf(t.Last.Step)]
		}
		return merit
	}
	furthest := make([]float64, len(spells))
	for _, t := range trials {
		if t.wasCutOff() {
			furthest[spells.indexOf(t.Seconds)] = max(furthest[spells.indexOf(t.Seconds)], byStage(t).reach)
		}
	}
	return func(t *Trial) Merit {
		merit := byStage(t)
		if t.wasCutOff() && len(spells) > 0 {
			merit.reach = max(merit.reach, furthest[spells.indexOf(t.Seconds)])
		}
		return merit
	}
}

func (t *Trial) wasCutOff() bool { return t.Interrupted && t.Scored() && t.Seconds > 0 }

// clusters holds where each group of some numbers begins.
type clusters []float64

// clustersOf parts two groups only at a wide gap, so that numbers that are about
// the same are never on different sides.
func clustersOf(numbers []float64, ratio float64) (starts clusters) {
	slices.Sort(numbers)
	for i, x := range numbers {
		if i == 0 || x > ratio*numbers[i-1] {
			starts = append(starts, x)
		}
	}
	return starts
}

func (c clusters) indexOf(x float64) int {
	return max(sort.Search(len(c), func(i int) bool { return c[i] > x })-1, 0)
}
