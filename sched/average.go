package sched

import (
	"math"

	"sweeptui/sched/score"
	"sweeptui/sched/stats"
)

// bounds are the least and the greatest of some gains.
type bounds struct {
	low, high float64
	known     bool
}

func (b *bounds) add(gain float64) {
	if !b.known {
		*b = bounds{gain, gain, true}
	}
	b.low, b.high = min(b.low, gain), max(b.high, gain)
}

// field is what all trials have scored on one task.
type field struct{ all, finished bounds }

// average works out each configuration's mean over its seeds and tasks.
func (m Mode) average(standings []*Standing, trials []*Trial, scoring Scoring, merit func(*Trial) Merit) {
	gain := func(t *Trial) float64 {
		// All that is known of a run that never reached the target is that it needs longer.
		if scoring.Statistic == score.Reach && !t.Reached {
			return m.Gain(t.Last.Step)
		}
		return m.Gain(t.Last.Value)
	}
	fields := make([]field, max(scoring.Tasks, 1))
	for _, t := range trials {
		if t.Scored() {
			fields[t.Task].all.add(gain(t))
		}
		if t.Scored() && t.Fate == Finished {
			fields[t.Task].finished.add(gain(t))
		}
	}
	tasks := len(fields)
	results, means := make([]stats.Sample, len(standings)*tasks), make([]bounds, tasks)
	for i, s := range standings {
		for task, f := range fields {
			results[i*tasks+task] = m.resultOn(s, task, f, merit, gain)
			if f.all.known {
				means[task].add(results[i*tasks+task].Mean)
			}
		}
		s.countSolved()
		if scoring.Statistic == score.Reach {
			s.Unreached = max(s.Counted()-s.Solved, 0)
		}
	}
	for task, scale := range scoring.Scales {
		means[task] = bounds{min(m.Gain(scale[0]), m.Gain(scale[1])), max(m.Gain(scale[0]), m.Gain(scale[1])), means[task].known}
	}
	for i, s := range standings {
		m.aggregate(s, results[i*tasks:(i+1)*tasks], means, scoring.Aggregate)
	}
}

// resultOn averages a configuration's gains on one task, and counts the odd runs.
// A run that is still under way, or that the user killed, says nothing of the
// configuration, unless no other got further.
func (m Mode) resultOn(s *Standing, task int, f field, merit func(*Trial) Merit, gain func(*Trial) float64) stats.Sample {
	var gains []float64
	broken, provisional := 0, f.all.low
	// An early score may flatter a run, so a pruned one counts for no more than
	// the worst of its siblings that went on, or else the best of all that finished.
	ceiling := math.Inf(1)
	if f.finished.known && math.IsInf(s.reach, 1) {
		ceiling = f.finished.high
	}
	for _, t := range s.Trials {
		switch {
		case t.Task != task:
		case t.Broke():
			gains, broken = append(gains, f.all.low), broken+1
		case merit(t).reach == s.reach:
			gains, ceiling = append(gains, gain(t)), min(ceiling, gain(t))
		case t.Pruned():
			gains = append(gains, min(gain(t), ceiling))
			s.Pruned++
		case t.Scored():
			provisional = max(provisional, min(gain(t), ceiling))
		}
	}
	s.Broken += broken
	s.Unreliable = s.Unreliable || broken > 0 && 2*broken >= len(gains)
	result := stats.Describe(gains)
	for i := range gains {
		gains[i] = m.Gain(gains[i])
	}
	s.Runs = append(s.Runs, gains)
	if len(gains) == 0 {
		s.Missing++
		result.Mean = provisional
	}
	return result
}

func (s *Standing) countSolved() {
	var steps []float64
	for _, t := range s.Trials {
		if t.Solved && t.Scored() && (t.Fate == s.Trials[0].Fate || t.Pruned()) {
			s.Solved++
		}
		if t.wonRace() && t.Scored() {
			steps = append(steps, t.Last.Step)
		}
	}
	if len(steps) > 0 {
		s.Steps = stats.Describe(steps)
	}
}

// aggregate joins a configuration's results on the tasks. means holds the
// bounds of all configurations' means on each task, for Normalized.
func (m Mode) aggregate(s *Standing, results []stats.Sample, means []bounds, how Aggregate) {
	var buffer [8]float64
	var worst stats.Sample
	all := buffer[:0]
	s.Seeds, s.inefficiency = math.MaxInt, 1
	for task, r := range results {
		if !means[task].known {
			s.Tasks = append(s.Tasks, math.NaN())
			continue
		}
		if len(results) > 1 {
			s.Tasks = append(s.Tasks, m.Gain(r.Mean))
		}
		if how == Normalized {
			r = m.normalize(r, means[task])
		}
		if len(all) == 0 || r.Mean < worst.Mean {
			worst = r
		}
		all, s.Spread, s.Seeds = append(all, r.Mean), math.Hypot(s.Spread, r.Spread), min(s.Seeds, max(r.Runs, 1))
	}
	s.Mean, s.Spread = m.Gain(stats.Describe(all).Mean), s.Spread/float64(len(all))
	switch {
	case how == Worst:
		s.Mean, s.Spread = m.Gain(worst.Mean), worst.Spread
	case how == IQM && s.Missing == 0:
		// Trimming half of a normal sample costs its mean a tenth in precision.
		s.Mean, s.inefficiency = stats.IQM(s.Runs...), 1.1
	}
	s.Mean += 0 // turns -0 into 0
}

// normalize scales a result so that the metric's lowest mean on its task is 0
// and the highest 1. The metric keeps its direction.
func (m Mode) normalize(r stats.Sample, means bounds) stats.Sample {
	// Halves keep the span of the largest numbers finite.
	half := means.high/2 - means.low/2
	if half == 0 {
		return stats.Sample{Runs: r.Runs}
	}
	lowest := means.low
	if m == Min {
		lowest = means.high
	}
	return stats.Sample{Runs: r.Runs, Mean: (r.Mean/2 - lowest/2) / half, Spread: r.Spread / 2 / half}
}
