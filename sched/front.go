package sched

import (
	"math"
	"slices"
)

// furtherOf returns a configuration's gains on the objectives. One that it has
// not printed is the worst.
func (s Scoring) furtherOf(standing *Standing) []float64 {
	means := make([]float64, len(standing.Shown))
	for i, shown := range standing.Shown {
		means[i] = shown.Mean
	}
	gains := s.further(means)
	for i, gain := range gains {
		if math.IsNaN(gain) {
			gains[i] = math.Inf(-1)
		}
	}
	return gains
}

// compareFurther parts configurations that tie on the metric, so that none comes
// before one that is better on all counts.
func (s Scoring) compareFurther(a, b *Standing) int {
	return slices.Compare(s.furtherOf(b), s.furtherOf(a))
}

// markFront finds the Pareto front among the configurations in the winner's tier.
func (s Scoring) markFront(ranked []*Standing) {
	if len(s.Objectives) == 0 || Winner(ranked) == nil {
		return
	}
	var front [][]float64
	for _, standing := range ranked {
		if compareTiers(ranked[0], standing) != 0 {
			return
		}
		gains := append(s.furtherOf(standing), standing.rank)
		if !slices.ContainsFunc(front, func(other []float64) bool { return Dominates(other, gains) }) {
			standing.OnFront, front = true, append(front, gains)
		}
	}
}

// Dominates reports whether some gains are nowhere below others, and somewhere above.
func Dominates(gains, others []float64) bool {
	for i := range gains {
		if gains[i] < others[i] {
			return false
		}
	}
	return !slices.Equal(gains, others)
}
