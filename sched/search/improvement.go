package search

import (
	"math"
	"slices"
)

// belief is what a model expects of a number.
type belief struct{ mean, deviation float64 }

// chanceAbove returns the probability that the number passes a level.
func (b belief) chanceAbove(level float64) float64 {
	return math.Erfc((level-b.mean)/b.deviation/math.Sqrt2) / 2
}

// excessOver returns by how much the number is expected to pass a level.
func (b belief) excessOver(level float64) float64 {
	if math.IsInf(level, 1) {
		return 0
	}
	z := (b.mean - level) / b.deviation
	return (b.mean-level)*b.chanceAbove(level) + b.deviation*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)
}

// unbeaten is the part of the objectives' space that lies above a floor and that
// no point of a front dominates, cut into boxes.
type unbeaten struct {
	// levels holds for each objective the floor, infinity, and the front's gains.
	levels [][]float64
	boxes  []box
}

// A box has, for each objective, the indexes of the levels between which it lies.
type box []struct{ low, high int }

func newUnbeaten(floor []float64, front [][]float64) unbeaten {
	// Boxes multiply with each objective. Past this many, a thinner front must do.
	const mostBoxes = 4000
	u, all := unbeaten{}, make(box, len(floor))
	for k, level := range floor {
		u.levels, all[k].high = append(u.levels, []float64{level, math.Inf(1)}), 1
	}
	u.boxes = []box{all}
	// In falling order the fewest boxes are cut.
	front = slices.SortedFunc(slices.Values(front), func(a, b []float64) int { return slices.Compare(b, a) })
	for _, gains := range front {
		if u.cutOut(gains); len(u.boxes) > mostBoxes {
			var half [][]float64
			for pair := range slices.Chunk(front, 2) {
				half = append(half, pair[0])
			}
			return newUnbeaten(floor, half)
		}
	}
	return u
}

// cutOut removes all that a point dominates.
func (u *unbeaten) cutOut(gains []float64) {
	level := len(u.levels[0])
	for k, gain := range gains {
		u.levels[k] = append(u.levels[k], gain)
	}
	var left []box
	for _, b := range u.boxes {
		overlaps := true
		for k, gain := range gains {
			overlaps = overlaps && gain > u.levels[k][b[k].low]
		}
		if !overlaps {
			left = append(left, b)
			continue
		}
		for k, gain := range gains {
			if gain < u.levels[k][b[k].high] {
				above := slices.Clone(b)
				above[k].low, b[k].high = level, level
				left = append(left, above)
			}
		}
	}
	u.boxes = left
}

// improvement returns the volume that a new point is expected to add to the
// front's (Emmerich et al., 2006). With one objective, that is the expected
// improvement over the best.
func (u unbeaten) improvement(objectives []belief) (volume float64) {
	excess := make([][]float64, len(objectives))
	for k, b := range objectives {
		excess[k] = make([]float64, len(u.levels[k]))
		for i, level := range u.levels[k] {
			excess[k][i] = b.excessOver(level)
		}
	}
	for _, b := range u.boxes {
		part := 1.0
		for k, side := range b {
			part *= excess[k][side.low] - excess[k][side.high]
		}
		volume += part
	}
	return volume
}
