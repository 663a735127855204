package space

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
)

// Param is one named dimension of a space.
type Param struct {
	Name string
	Domain
}

// Varies reports whether the parameter has more than one value.
func (p Param) Varies() bool { return p.Len() != 1 }

// Space is the parameters of a sweep, in the order of its file.
type Space []Param

// Names returns the names of all parameters.
func (s Space) Names() []string {
	names := make([]string, len(s))
	for i, p := range s {
		names[i] = p.Name
	}
	return names
}

// Varying returns the parameters that have more than one value.
func (s Space) Varying() Space {
	return slices.DeleteFunc(slices.Clone(s), func(p Param) bool { return !p.Varies() })
}

// Size returns the number of points, which may be infinite.
func (s Space) Size() float64 {
	size := 1.0
	for _, p := range s {
		if p.Len() == 0 {
			return math.Inf(1)
		}
		size *= float64(p.Len())
	}
	return size
}

// Sample draws a point.
func (s Space) Sample(rng *rand.Rand) Point {
	point := make(Point, len(s))
	for i, p := range s {
		point[i] = Setting{p.Name, p.At(rng.Float64())}
	}
	return point
}

// GridPoint returns the n-th point of a finite space, with the last parameter
// changing fastest.
func (s Space) GridPoint(n int) Point {
	point := make(Point, len(s))
	for i, p := range slices.Backward(s) {
		point[i] = Setting{p.Name, p.Index(n % p.Len())}
		n /= p.Len()
	}
	return point
}

// Grid yields the points of a finite space in order, one at a time.
func (s Space) Grid() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for n, size := 0, s.Size(); float64(n) < size; n++ {
			if !yield(s.GridPoint(n)) {
				return
			}
		}
	}
}
