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
		if Dominators(gains, front) == 0 {
			standing.OnFront, front = true, append(front, gains)
		}
	}
}

// rankByFront is a rank at a rung by how many entries are better on all counts: 1
// on the front. Each counts for several places, so that of two unrelated objectives
// about as many go on as of one. An objective not yet printed may be the best.
func (r *Referee) rankByFront(rung *Rung, score float64, further []float64) int {
	if len(r.Scoring.Objectives) == 0 || math.IsNaN(score) {
		return math.MaxInt
	}
	gains := append([]float64{r.Mode.Gain(score)}, further...)
	return 1 + int(float64(Dominators(gains, rung.vectors))*r.ASHA.ReductionFactor)
}

// Dominators counts the rivals that are nowhere below some gains, and somewhere
// above. With a gain that is not known yet, nothing dominates or is dominated.
func Dominators(gains []float64, rivals [][]float64) (n int) {
	for _, rival := range rivals {
		if slices.EqualFunc(rival, gains, func(a, b float64) bool { return a >= b }) && !slices.Equal(rival, gains) {
			n++
		}
	}
	return n
}
