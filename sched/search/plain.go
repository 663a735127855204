package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"sweeptui/sched/space"
)

// MaxScan is the most points in a row that a search looks at and turns down
// before it gives up.
const MaxScan = 1_000_000

// grid remembers how far it has come, only to spare itself the way there.
type grid struct {
	cursor *space.Cursor
	// offered is proposed again until the study is told of it.
	offered space.Point
}

func (g *grid) propose(s *Study, _ *rand.Rand) space.Point {
	if g.cursor == nil {
		g.cursor = s.Space.Cursor()
	}
	if g.offered != nil && s.accepts(g.offered) {
		return g.offered
	}
	s.gaveUp = false
	for refused := 0; refused < MaxScan; {
		point, ok := g.cursor.Next()
		switch {
		case !ok:
			return nil
		case s.accepts(point):
			g.offered = point
			return point
		case !s.Allowed(point):
			g.cursor.Skip(s.Constraints)
			refused++
		}
	}
	s.gaveUp = true
	return nil
}

// proposeRandom draws until it finds a point that is new and allowed.
func proposeRandom(s *Study, rng *rand.Rand) space.Point {
	s.gaveUp = false
	size := s.cube.size
	if float64(len(s.configs)-s.outside) >= size {
		return nil
	}
	for range int(min(10*size, MaxScan/10)) {
		if point := s.Space.Sample(rng); s.accepts(point) {
			return point
		}
	}
	// Draws are a slow way to find the last few points of a finite space.
	if size <= MaxScan {
		return new(grid).propose(s, rng)
	}
	s.gaveUp = true
	return nil
}

// candidate is a place in the unit cube with a model's opinion of it.
type candidate struct {
	at    []float64
	merit float64
}

func byMerit(a, b candidate) int { return cmp.Compare(b.merit, a.merit) }

// bestAccepted returns the best candidate that may run, or else a random point.
func (s *Study) bestAccepted(candidates []candidate, rng *rand.Rand) space.Point {
	slices.SortStableFunc(candidates, byMerit)
	for _, c := range candidates {
		if point := s.cube.pointAt(c.at); s.accepts(point) {
			return point
		}
	}
	return proposeRandom(s, rng)
}
