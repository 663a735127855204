package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"sweeptui/sched/space"
)

// An acquisition says what a trial at a place in the cube is worth.
type acquisition func(at []float64) float64

// maximize returns the point of most worth that may run. It climbs from the best
// draw anywhere, from the best around some centres, and from the best close to them.
func (s *Study) maximize(worth acquisition, centres []candidate, rng *rand.Rand) space.Point {
	const draws = 30
	unordered := s.cube.unordered()
	var summits []candidate
	for _, reach := range []float64{1, 0.2, 0.03} {
		best := candidate{merit: math.Inf(-1)}
		for range draws {
			at := uniform(len(unordered), rng)
			if reach < 1 && len(centres) > 0 {
				at = nudge(centres[rng.IntN(len(centres))].at, unordered, reach, rng)
			}
			s.improve(&best, at, worth)
		}
		if best.at != nil {
			summits = append(summits, s.climb(best, worth, rng))
		}
	}
	return s.bestAccepted(summits, rng)
}

// improve makes a place the best if it is worth more, and may run.
func (s *Study) improve(best *candidate, at []float64, worth acquisition) bool {
	s.cube.snap(at)
	merit := worth(at)
	if merit > best.merit && s.accepts(s.cube.pointAt(at)) {
		*best = candidate{at, merit}
		return true
	}
	return false
}

// climb moves along one parameter at a time. A stride doubles when it gains, and
// otherwise halves and turns round. Needing no gradient, this takes steps, choices,
// conditions and constraints as they come.
func (s *Study) climb(best candidate, worth acquisition, rng *rand.Rand) candidate {
	const moves, firstStride = 60, 0.05
	unordered := s.cube.unordered()
	strides := slices.Repeat([]float64{firstStride}, len(unordered))
	for move := range max(moves, 2*len(strides)) {
		d := move % len(strides)
		if best.at[d] == absent {
			continue
		}
		// This gives values to the parameters that the move may switch on.
		at := nudge(best.at, unordered, 0, rng)
		switch values := s.cube.axes[d].Len(); {
		case unordered[d]:
			at[d] = rng.Float64()
		case values > 0:
			at[d] += math.Copysign(max(math.Abs(strides[d]), 1/float64(values)), strides[d])
		default:
			at[d] += strides[d]
		}
		if s.improve(&best, at, worth) {
			strides[d] *= 2
		} else {
			strides[d] /= -2
		}
	}
	return best
}

func uniform(dimensions int, rng *rand.Rand) []float64 {
	at := make([]float64, dimensions)
	for d := range at {
		at[d] = rng.Float64()
	}
	return at
}

// nudge returns a place near another.
func nudge(from []float64, unordered []bool, reach float64, rng *rand.Rand) []float64 {
	at := slices.Clone(from)
	for d := range at {
		switch {
		case at[d] == absent, unordered[d] && rng.Float64() < reach:
			at[d] = rng.Float64()
		case !unordered[d]:
			at[d] = reflect(at[d] + reach*rng.NormFloat64())
		}
	}
	return at
}

// reflect folds a draw into the unit interval. Clipping would pile draws up on
// the bounds.
func reflect(x float64) float64 { return 1 - math.Abs(1-math.Abs(x)) }
