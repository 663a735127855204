package sched

import (
	"math"
	"slices"
)

// Dominators counts the rivals that dominate some gains. With a gain that is not
// known yet, nothing dominates or is dominated.
func Dominators(gains []float64, rivals [][]float64) (n int) {
	for _, rival := range rivals {
		if len(rival) == len(gains) && Dominates(rival, gains) && !slices.ContainsFunc(rival, math.IsNaN) && !slices.ContainsFunc(gains, math.IsNaN) {
			n++
		}
	}
	return n
}
