package insight

import (
	"cmp"
	"math"
	"slices"

	"sweeptui/sched"
	"sweeptui/ui/scale"
)

// TradeOffs names the numbers that a score is traded for: the further objectives,
// and those that metric.require limits.
func TradeOffs(scoring sched.Scoring) (names []string) {
	for _, objective := range scoring.Objectives {
		names = append(names, objective.Name)
	}
	for _, limit := range scoring.Require {
		if !slices.Contains(names, limit.Name) {
			names = append(names, limit.Name)
		}
	}
	return names
}

// TradeOff is a plot of the finished configurations' scores against one such number.
type TradeOff struct {
	// Configs are ranked, best first.
	Configs []Traded
	// Stairs is the Pareto front from the best number to the best score. It is empty
	// unless there are just these two objectives, since only then is the front a line.
	Stairs []Traded
	// The scales are empty if there are no configurations.
	Numbers, Scores scale.Scale
}

// Traded is a configuration with its value of the number.
type Traded struct {
	*sched.Standing
	Number float64
}

// TradeOffOf plots the scores on a logarithmic scale if log is set, and the
// numbers if they span a wide range.
func TradeOffOf(scoring sched.Scoring, standings []*sched.Standing, name string, log bool) TradeOff {
	const wide = 30 // from the least number to the greatest
	t := TradeOff{Numbers: scale.Of(false), Scores: scale.Of(log)}
	index := slices.Index(scoring.Named(), name)
	if index < 0 {
		return t
	}
	var scores []float64
	for _, s := range standings {
		c := Traded{s, s.Shown[index].Mean}
		if !s.Finished() || math.IsNaN(c.Number) {
			continue
		}
		if len(t.Configs) == 0 || s.OnFront {
			t.Scores.Include(s.Mean)
		}
		if s.OnFront && len(scoring.Objectives) == 1 && scoring.Objectives[0].Name == name {
			t.Stairs = append(t.Stairs, c)
		}
		t.Configs, scores = append(t.Configs, c), append(scores, s.Mean)
		t.Numbers.Include(c.Number)
	}
	slices.SortFunc(t.Stairs, func(a, b Traded) int {
		mode := scoring.Objectives[0].Mode
		return cmp.Compare(mode.Gain(b.Number), mode.Gain(a.Number))
	})
	t.Scores, t.Numbers.Log = scale.Around(t.Scores, scores), t.Numbers.Low > 0 && t.Numbers.High > wide*t.Numbers.Low
	return t
}
