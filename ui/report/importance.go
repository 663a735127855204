package report

import (
	"fmt"
	"math"
	"slices"

	"sweeptui/runner/text"
)

// leastToWeigh is how many configurations it takes to say what mattered.
const leastToWeigh = 6

// importance returns the share of the ranking's variance that the parameter
// explains by itself, less what chance would (epsilon squared of a one-way
// analysis of variance). Ranks let pruned trials count, and no outlier rule.
func (a axis) importance() float64 {
	n := float64(len(a.places))
	type group struct{ size, sum float64 }
	groups := map[int]group{}
	for rank, g := range a.groups() {
		groups[g] = group{groups[g].size + 1, groups[g].sum + float64(rank) - (n-1)/2}
	}
	between, total, k := 0.0, n*(n*n-1)/12, float64(len(groups))
	for _, g := range groups {
		between += g.sum * g.sum / g.size
	}
	if k >= n {
		return 0
	}
	return max(1-(total-between)/(n-k)/(total/(n-1)), 0)
}

// groups returns each configuration's group: its value, or where the values
// are many numbers, its quantile.
func (a axis) groups() []int {
	sorted, bins := slices.Sorted(slices.Values(a.places)), min(max(len(a.places)/4, 2), 8)
	few := a.names != nil || len(slices.Compact(slices.Clone(sorted))) <= max(bins, len(sorted)/3)
	groups := make([]int, len(a.places))
	for i, place := range a.places {
		if groups[i], _ = slices.BinarySearch(sorted, place); !few {
			groups[i] = groups[i] * bins / len(sorted)
		}
	}
	return groups
}

// edge says so if the winner lies at an end of what could be tried.
func (a axis) edge() string {
	const near = 0.05
	ends, scale := a.Bounds, func(x float64) float64 { return x }
	if tried := slices.Compact(slices.Sorted(slices.Values(a.places))); ends == nil && a.names == nil && len(tried) > 2 {
		ends = []float64{tried[0], tried[len(tried)-1]}
	}
	if len(ends) != 2 {
		return ""
	}
	if a.Log {
		scale = math.Log
	}
	along, side := (scale(a.places[0])-scale(ends[0]))/(scale(ends[1])-scale(ends[0])), "lower"
	if along > 1-near {
		side = "upper"
	} else if along >= near {
		return ""
	}
	return fmt.Sprintf("The best %s, %s, lies at the %s edge of its range (%s to %s); a better one may lie beyond.",
		a.Name, text.Number(a.places[0]), side, text.Number(ends[0]), text.Number(ends[1]))
}
