package search

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"

	"sweeptui/sched"
)

// marks returns the scores of a trial that a model sees: at its first rung,
// at its highest, and its latest.
func (t *trial) marks() []sched.Mark {
	if t.Broke() {
		return []sched.Mark{{Step: math.Inf(1), Value: math.NaN()}}
	}
	var marks []sched.Mark
	for i, e := range t.Entries {
		if (i == 0 || i == len(t.Entries)-1) && e.Step < t.Last.Step && !math.IsNaN(e.Value) {
			marks = append(marks, e)
		}
	}
	if t.Fate == sched.Finished {
		return append(marks, sched.Mark{Step: math.Inf(1), Value: t.Last.Value})
	}
	return append(marks, t.Last)
}

// observe turns trials into observations. A trial that broke counts as the
// worst at the last step.
func (s *Study) observe(trials []*trial) []observation {
	firstStep, lastStep := math.Inf(1), 0.0
	var seen []observation
	for _, t := range trials {
		lastStep = max(lastStep, t.Last.Step)
		for _, m := range t.marks() {
			if m.Step > 0 {
				firstStep = min(firstStep, m.Step)
			}
			seen = append(seen, observation{at: t.config.at, config: t.config, trial: t.ID, time: m.Step, y: s.Mode.Gain(m.Value)})
		}
	}
	for i, o := range seen {
		seen[i].time = 1
		if o.time < lastStep && firstStep < lastStep {
			seen[i].time = math.Log(max(o.time, firstStep)/firstStep) / math.Log(lastStep/firstStep)
		}
	}
	warp(seen)
	return seen
}

// warp replaces the scores by the normal quantiles of their ranks. The search
// then does not depend on the metric's scale, and one diverged loss cannot
// flatten all that matters.
func warp(seen []observation) {
	var sorted []float64
	for _, o := range seen {
		if !math.IsNaN(o.y) {
			sorted = append(sorted, o.y)
		}
	}
	slices.Sort(sorted)
	broken := len(seen) - len(sorted)
	for i, o := range seen {
		// Ties share the middle of their ranks.
		from, to := 0, broken
		if !math.IsNaN(o.y) {
			from = broken + sort.SearchFloat64s(sorted, o.y)
			to = broken + sort.Search(len(sorted), func(j int) bool { return sorted[j] > o.y })
		}
		seen[i].y = mathext.NormalQuantile(float64(from+to) / 2 / float64(len(seen)))
	}
}
