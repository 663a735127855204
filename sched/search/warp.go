package search

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
)

// warp brings gains to the scale of a model, whatever their own. A gain that is
// behind the best by r becomes 1 / (1 + r/scale), which is then standardized.
// Near the best that is a straight line, so a model can tell a large gain from a
// small one and home in. Far behind it levels off, so a diverged loss is no
// worse than a failure, and cannot flatten all that matters.
type warp struct {
	// scale is four times the median of how far gains are behind the best.
	best, scale     float64
	mean, deviation float64
}

func newWarp(gains []float64) warp {
	w := warp{scale: 1, deviation: 1}
	finite := slices.DeleteFunc(slices.Clone(gains), func(gain float64) bool { return math.IsNaN(gain) || math.IsInf(gain, 0) })
	if len(finite) == 0 {
		return w
	}
	slices.Sort(finite)
	w.best = finite[len(finite)-1]
	if behind := sort.SearchFloat64s(finite, w.best); behind > 0 {
		w.scale = min(4*(w.best-finite[behind/2]), math.MaxFloat64)
	}
	warped := make([]float64, len(gains))
	for i, gain := range gains {
		warped[i] = w.of(gain)
	}
	if w.mean, w.deviation = stat.PopMeanStdDev(warped, nil); !(w.deviation > 0) {
		w.deviation = 1
	}
	return w
}

// of takes NaN for the worst.
func (w warp) of(gain float64) float64 {
	var y float64
	switch behind := (w.best - gain) / w.scale; {
	case behind >= 0:
		y = 1 / (1 + behind)
	case behind < 0:
		y = 2 - 1/(1-behind)
	}
	return (y - w.mean) / w.deviation
}
