package score

import (
	"math"
	"slices"
)

// extent is how far a window reaches back: a number of reports, or a share of
// the steps so far.
type extent struct {
	reports int
	share   float64
}

// A window keeps the newest reports one by one, and merges older ones so that
// its size has a bound. A merged sample holds at most 1/mergeRatio of the
// reports that follow it, which bounds the error at a long window's edge.
const (
	exactSamples  = 2048
	mergedSamples = 2048
	mergeRatio    = 64
)

// sample stands for one report, or for several in a row.
type sample struct {
	values average
	// Summary is the curve's as of the last of them, for an attempt that goes on
	// from there.
	Summary
}

// window gives the mean of a curve's latest reports in constant time. It never
// subtracts a value that leaves it, so one huge value spoils no later mean.
type window struct {
	samples []sample
	// start is the first sample inside the window. From there on, suffixes
	// holds the average of each sample with those after it, as far as it goes,
	// and newest averages the rest.
	start    int
	suffixes []average
	newest   average
}

// meanWith returns the window's mean once a report has been added, and the
// first sample that is then inside it.
func (w *window) meanWith(step float64, value average, reports int, reach extent) (mean float64, start int) {
	for start = w.start; start < len(w.samples); start++ {
		if w.holds(&w.samples[start], step, reports, reach) {
			break
		}
	}
	return w.averageFrom(start).plus(value).mean(), start
}

// holds reports whether a sample is inside the window that ends at a report.
func (w *window) holds(s *sample, step float64, reports int, reach extent) bool {
	if reach.share == 0 {
		return s.Reports > reports-reach.reports
	}
	// Steps count from 0, unless the trial began far beyond it, as fine-tuning does.
	steps := min(step, 2*(step-w.samples[0].Step))
	const rounding = 1e-12
	return s.Step == step || step-s.Step < reach.share*steps*(1-rounding)
}

func (w *window) averageFrom(start int) average {
	if left := start - w.start; left < len(w.suffixes) {
		return w.suffixes[left].plus(w.newest)
	} else if left == len(w.suffixes) {
		return w.newest
	}
	var all average
	for i := start; i < len(w.samples); i++ {
		all = all.plus(w.samples[i].values)
	}
	return all
}

// add appends a sample, and moves the window's start to where meanWith said.
func (w *window) add(s sample, start int, reach extent) {
	left := start - w.start
	w.samples, w.start = append(w.samples, s), start
	exact := max(exactSamples, reach.reports)
	switch {
	case len(w.samples) >= exact+mergedSamples:
		w.merge(len(w.samples) - exact)
		w.sumUp()
	case left > len(w.suffixes):
		w.sumUp()
	default:
		w.suffixes, w.newest = w.suffixes[left:], w.newest.plus(s.values)
	}
}

func (w *window) sumUp() {
	w.suffixes, w.newest = make([]average, len(w.samples)-w.start), average{}
	var all average
	for i := len(w.suffixes) - 1; i >= 0; i-- {
		all = all.plus(w.samples[w.start+i].values)
		w.suffixes[i] = all
	}
}

// merge joins neighbours among the oldest samples. The first stays as it is,
// since it says where the curve began.
func (w *window) merge(oldest int) {
	reports := w.samples[len(w.samples)-1].Reports
	kept := w.samples[:2]
	for _, s := range w.samples[2:oldest] {
		last, before := &kept[len(kept)-1], kept[len(kept)-2]
		if s.Reports-before.Reports <= (reports-s.Reports)/mergeRatio {
			*last = sample{last.values.plus(s.values), s.Summary}
		} else {
			kept = append(kept, s)
		}
	}
	w.samples, w.start = append(kept, w.samples[oldest:]...), 0
}

// before returns a copy of the window without the samples at or after a step.
func (w *window) before(step float64) *window {
	end := slices.IndexFunc(w.samples, func(s sample) bool { return s.Step >= step })
	if end < 0 {
		end = len(w.samples)
	}
	earlier := &window{samples: slices.Clone(w.samples[:end])}
	earlier.sumUp()
	return earlier
}

// average is a weighted mean in the making. It leaves NaNs out: RLlib reports them until
// a first episode has ended.
type average struct{ weight, sum, low, high float64 }

// shrink keeps a sum of the largest numbers finite. As a power of two, it
// changes no digit.
const shrink = 1.0 / (1 << 40)

func averageOf(value, weight float64) average {
	if math.IsNaN(value) {
		return average{}
	}
	return average{weight, value * shrink * weight, value, value}
}

func (a average) plus(b average) average {
	switch {
	case a.weight == 0:
		return b
	case b.weight == 0:
		return a
	}
	return average{a.weight + b.weight, a.sum + b.sum, min(a.low, b.low), max(a.high, b.high)}
}

// mean stays between the values, so that equal ones give exactly their own.
func (a average) mean() float64 {
	if a.weight == 0 {
		return math.NaN()
	}
	return min(max(a.sum/a.weight/shrink, a.low), a.high)
}
