package insight

import (
	"math"
	"slices"

	"sweeptui/ui/scale"
)

// Stage is the configurations' scores at one point of their training. Only these
// compare: a score from an early rung says little beside a final one.
type Stage struct {
	// Step is that of a rung, or 0 for the end.
	Step float64
	// Scores go with the configurations. One is NaN if it did not get so far.
	Scores []float64

	linear, log scale.Scale
}

// Scale holds the best scores, and all others that would not flatten a plot.
// It is empty if no configuration got so far.
func (s *Stage) Scale(log bool) scale.Scale {
	if log {
		return s.log
	}
	return s.linear
}

// stages returns the rungs, lowest first, and then the end. While no configuration
// has been stopped, the end says all.
func (e Evidence) stages() (stages []Stage) {
	var steps []float64
	if slices.ContainsFunc(e.configs, Config.Stopped) {
		for _, c := range e.configs {
			for _, entry := range c.entries {
				steps = append(steps, entry.Step)
			}
		}
	}
	slices.Sort(steps)
	for _, step := range append(slices.Compact(steps), 0) {
		stages = append(stages, e.stageAt(step))
	}
	return stages
}

func (e Evidence) stageAt(step float64) Stage {
	s := Stage{Step: step, Scores: make([]float64, len(e.configs))}
	var best []float64
	for i, c := range e.configs {
		s.Scores[i] = c.scoreAt(step)
		if !math.IsNaN(s.Scores[i]) && (len(best) == 0 || e.mode.Gain(s.Scores[i]) > e.mode.Gain(best[len(best)-1])) {
			best = append(best, s.Scores[i])
		}
	}
	s.linear, s.log = scale.Around(scale.Of(false, best...), s.Scores), scale.Around(scale.Of(true, best...), s.Scores)
	return s
}

// scoreAt takes a step as Stage has it.
func (c Config) scoreAt(step float64) float64 {
	if step == 0 && c.Finished {
		return c.Score
	}
	for _, entry := range c.entries {
		if entry.Step == step {
			return entry.Value
		}
	}
	return math.NaN()
}
