package search

import (
	"math"

	"sweeptui/sched"
	"sweeptui/sched/gp"
)

// A quantity gives what a model sees of a trial: gains, at steps.
type quantity func(*trial) []sched.Mark

// scores returns a trial's gains at its first rung, at its highest, and its latest.
func (s *Study) scores(t *trial) (marks []sched.Mark) {
	for i, e := range t.Entries {
		if (i == 0 || i == len(t.Entries)-1) && e.Step < t.Last.Step && !math.IsNaN(e.Value) && !t.Broke() {
			marks = append(marks, sched.Mark{Step: e.Step, Value: s.Mode.Gain(e.Value)})
		}
	}
	return append(marks, t.latest(s.Mode.Gain(t.Last.Value)))
}

// further is one of the objectives beyond the metric.
func further(objective int) quantity {
	return func(t *trial) []sched.Mark {
		if t.Broke() || objective >= len(t.Further) || math.IsNaN(t.Further[objective]) {
			return nil
		}
		return []sched.Mark{t.latest(t.Further[objective])}
	}
}

// margin is how far a trial is within the requirements. One that ended early
// with neither margin nor violation has not printed their numbers.
func margin(t *trial) []sched.Mark {
	if t.Broke() || t.Violation == 0 && t.Fate != sched.Finished {
		return nil
	}
	return []sched.Mark{t.latest(-t.Violation)}
}

// latest marks a gain with the trial's last step. A trial that broke has none,
// which counts as the worst at the end.
func (t *trial) latest(gain float64) sched.Mark {
	switch {
	case t.Broke():
		return sched.Mark{Step: math.Inf(1), Value: math.NaN()}
	case t.Fate == sched.Finished:
		return sched.Mark{Step: math.Inf(1), Value: gain}
	}
	return sched.Mark{Step: t.Last.Step, Value: gain}
}

// observe returns a quantity of some trials as observations, and the warp that
// their gains went through. Time goes by the logarithm of the step.
func observe(trials []*trial, of quantity) ([]gp.Observation, warp) {
	firstStep, lastStep := math.Inf(1), 0.0
	var seen []gp.Observation
	var steps, gains []float64
	for _, t := range trials {
		lastStep = max(lastStep, t.Last.Step)
		for _, m := range of(t) {
			if m.Step > 0 {
				firstStep = min(firstStep, m.Step)
			}
			seen = append(seen, gp.Observation{At: t.config.at, Config: t.config.id, Run: t.ID})
			steps, gains = append(steps, m.Step), append(gains, m.Value)
		}
	}
	levelWithEnd(steps, gains)
	w := newWarp(gains)
	for i, step := range steps {
		seen[i].Y = w.of(gains[i])
		if step < lastStep && firstStep < lastStep {
			seen[i].Early = math.Log(lastStep/max(step, firstStep)) / math.Log(lastStep/firstStep)
		}
	}
	return seen, w
}

// levelWithEnd lowers the gains at each step at which the best is above the best
// at the end, as where all trials overfit. Or else a model would favour the places
// whose trials were pruned before they could get worse.
func levelWithEnd(steps, gains []float64) {
	bestAt := map[float64]float64{}
	for i, step := range steps {
		if best, has := bestAt[step]; !math.IsNaN(gains[i]) && (!has || gains[i] > best) {
			bestAt[step] = gains[i]
		}
	}
	if end, has := bestAt[math.Inf(1)]; has {
		for i, step := range steps {
			gains[i] -= max(bestAt[step]-end, 0)
		}
	}
}
