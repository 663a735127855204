package insight

import (
	"math"
	"slices"

	"sweeptui/sched"
)

// project estimates, for each configuration, the gain that it would have had at
// its end. The score of one that was pruned is from early in its training, and
// taken as it is, it would make near twins look far apart.
//
// At the rung where it stopped, it stood some share of the way from the worst
// score of the sweep to the median of those that later finished. It is given the
// same share of the way to their final median.
func (e Evidence) project() {
	worst := math.Inf(1)
	var final []float64
	atRung := map[float64][]float64{}
	for i, c := range e.configs {
		gain := e.mode.Gain(c.Score)
		e.configs[i].projected = gain
		if math.IsNaN(gain) {
			continue
		}
		worst = min(worst, gain)
		if c.Finished {
			final = append(final, gain)
			for _, entry := range c.entries {
				atRung[entry.Step] = append(atRung[entry.Step], e.mode.Gain(entry.Value))
			}
		}
	}
	medians, end := map[float64]float64{}, median(final)
	for rung, gains := range atRung {
		medians[rung] = median(gains)
	}
	for i, c := range e.configs {
		if then, known := medians[lastRung(c.entries)]; known && !c.Finished && then > worst {
			e.configs[i].projected = worst + (end-worst)*min((c.projected-worst)/(then-worst), 1)
		}
	}
}

// lastRung is NaN for a trial that reached none.
func lastRung(entries []sched.Mark) float64 {
	if len(entries) == 0 {
		return math.NaN()
	}
	return entries[len(entries)-1].Step
}

// median is NaN for no values. It leaves NaNs out, and reorders the rest.
func median(values []float64) float64 {
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]/2 + values[len(values)/2]/2
}
