// Package scale maps values onto the axis of a plot, in the same way for the
// screen and the report.
package scale

import (
	"math"
	"slices"
)

// largest bounds every axis, so that sums and differences on it stay finite.
const largest = 1e150

// Scale is the range of an axis. A logarithmic one holds only positive values.
type Scale struct {
	Low, High float64
	Log       bool
}

// Of returns the least scale that holds the values.
func Of(log bool, values ...float64) Scale {
	s := Scale{Low: math.Inf(1), High: math.Inf(-1), Log: log}
	for _, x := range values {
		s.Include(x)
	}
	return s
}

// Around returns a scale that holds all of core, and the other values unless
// they lie so far from the rest that they would flatten the plot.
func Around(core Scale, values []float64) Scale {
	farthest := 3.0 // times the width of the bulk
	if core.Log {
		farthest = 0.5
	}
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !core.admits(x) })
	if len(values) == 0 {
		return core
	}
	slices.Sort(values)
	bulk := core
	bulk.Include(values[len(values)/4])
	bulk.Include(values[(len(values)-1)*3/4])
	s := bulk
	for _, x := range values {
		if share := bulk.Share(x); share >= -farthest && share <= 1+farthest {
			s.Include(x)
		}
	}
	return s
}

func (s Scale) admits(x float64) bool { return !math.IsNaN(x) && (x > 0 || !s.Log) }

// Include widens the scale to hold a value, if any scale of its kind can.
func (s *Scale) Include(x float64) {
	if s.admits(x) {
		x = min(max(x, -largest), largest)
		s.Low, s.High = min(s.Low, x), max(s.High, x)
	}
}

// Union returns the least scale that holds both. It is logarithmic if all that it holds was.
func (s Scale) Union(other Scale) Scale {
	switch {
	case other.Empty():
		return s
	case s.Empty():
		return other
	}
	return Scale{min(s.Low, other.Low), max(s.High, other.High), s.Log && other.Log}
}

// Empty reports whether the scale holds no value.
func (s Scale) Empty() bool { return s.Low > s.High }

// Holds reports whether a value lies on the scale.
func (s Scale) Holds(x float64) bool { return x >= s.Low && x <= s.High }

// Clamp returns the value on the scale that is nearest to x.
func (s Scale) Clamp(x float64) float64 { return min(max(x, s.Low), s.High) }

// Share returns how far along a value lies: 0 at the low end and 1 at the high.
// On a scale of one value, everything lies in the middle.
func (s Scale) Share(x float64) float64 {
	low, high := s.Low, s.High
	if s.Log {
		low, high, x = math.Log(low), math.Log(high), math.Log(max(x, 0))
	}
	if low == high {
		return 0.5
	}
	return (x - low) / (high - low)
}

// At is the inverse of Share.
func (s Scale) At(share float64) float64 {
	if s.Log {
		return math.Exp(math.Log(s.Low)*(1-share) + math.Log(s.High)*share)
	}
	return s.Low*(1-share) + s.High*share
}

// Middle returns a round number near the middle.
func (s Scale) Middle() float64 {
	middle, width := s.At(0.5), s.At(0.75)-s.At(0.25)
	unit := math.Pow(10, math.Floor(math.Log10(min(width/2, math.Abs(middle)+width/100))))
	switch {
	case !(unit > 0):
		return middle
	case math.Abs(middle) < unit/2:
		return 0 // and never -0
	}
	return math.Round(middle/unit) * unit
}

// Place returns which of n places a value falls on. One outside gets the nearest.
func (s Scale) Place(x float64, n int) int {
	share := s.Share(x)
	if math.IsNaN(share) {
		return (n - 1) / 2
	}
	return int(math.Round(min(max(share, 0), 1) * float64(n-1)))
}

// AtLeast widens the scale about its middle until its width is that share of
// its values' size. A scale that holds only zero becomes -1 to 1.
func (s Scale) AtLeast(share float64) Scale {
	const tiny = 1e-100
	size := max(math.Abs(s.Low), math.Abs(s.High))
	if size < tiny && !s.Log {
		return Scale{Low: -1, High: 1}
	}
	if lack := share*size - (s.High - s.Low); lack > 0 {
		s.Low, s.High = s.Low-lack/2, s.High+lack/2
	}
	return s
}
