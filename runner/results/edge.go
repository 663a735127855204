package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// edgeOfRange tells of ranges whose end the winner lies at, where scores improve
// toward that end. A parameter that does not matter can lie anywhere.
func (r ranking) edgeOfRange() string {
	if !r.winner.Finished() || r.Schedule.Traits().Forks {
		return ""
	}
	var edges []string
	for _, p := range r.Params {
		if edge := r.edgeOf(p); edge != "" {
			edges = append(edges, edge)
		}
	}
	if len(edges) == 0 {
		return ""
	}
	return fmt.Sprintf("The best lies at the edge of a range (%s), so a better value may lie beyond. Widen it in [params].", text.List(edges, 4))
}

func (r ranking) edgeOf(p event.Param) string {
	own, active := position(p, r.winner)
	if !active || !p.Varies || p.Across || p.Count == 2 {
		return ""
	}
	side, toEdge := 0, func(x float64) float64 { return x }
	if own > 0.5 {
		side, toEdge = 1, func(x float64) float64 { return 1 - x }
	}
	// A range that starts at 0, or a count that starts at 1, has nothing below it.
	if side == 0 && (p.Bounds[0] == 0 || p.Bounds[0] == 1 && p.Count > 0) {
		return ""
	}
	const mostCompared = 100
	var compared []*sched.Standing
	var distances, places []float64
	for place, s := range r.standings[:min(len(r.standings), mostCompared)] {
		if x, active := position(p, s); active {
			compared = append(compared, s)
			distances, places = append(distances, toEdge(x)), append(places, float64(place))
		}
	}
	// With few trials, the one nearest to the edge may still be some way from it.
	const atEdge, nearEdge = 0.03, 0.15
	if distance := toEdge(own); distance > nearEdge || distance > atEdge && distance > slices.Min(distances) {
		return ""
	}
	// Kendall's test, at two standard deviations.
	agreement, _ := concordance(distances, places)
	n := float64(len(places))
	if float64(agreement) <= 2*math.Sqrt(n*(n-1)*(2*n+5)/18) || !r.holdsAmongAlike(p, compared, distances) {
		return ""
	}
	return fmt.Sprintf("%s near %s", p.Name, text.Number(p.Bounds[side]))
}

// holdsAmongAlike reports whether being nearer to the edge still goes with a
// better rank among configurations that are alike in all else. A search that has
// narrowed keeps some value of each parameter, even of one that does not matter.
func (r ranking) holdsAmongAlike(p event.Param, ranked []*sched.Standing, distances []float64) bool {
	const neighbours, leastAgreement = 3, 0.4
	agreement, pairs := 0, 0
	for i, s := range ranked {
		gaps, order := make([]float64, len(ranked)), make([]int, len(ranked))
		for j, other := range ranked {
			gaps[j], order[j] = r.gapApartFrom(p, s, other), j
		}
		order = slices.Delete(order, i, i+1)
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(gaps[a], gaps[b]) })
		for _, j := range order[:min(len(order), neighbours)] {
			agrees := cmp.Compare(distances[i], distances[j]) * cmp.Compare(i, j)
			agreement, pairs = agreement+agrees, pairs+agrees*agrees
		}
	}
	return float64(agreement) >= leastAgreement*float64(pairs)
}

// gapApartFrom measures how much two configurations differ in the other parameters.
func (r ranking) gapApartFrom(left event.Param, a, b *sched.Standing) (gap float64) {
	for _, p := range r.Params {
		if !p.Varies || p.Derived || p.Across || p.Name == left.Name {
			continue
		}
		x, inRange := position(p, a)
		y, alsoInRange := position(p, b)
		if inRange && alsoInRange {
			gap += math.Abs(x - y)
		} else if valueOf(p, a) != valueOf(p, b) {
			gap++
		}
	}
	return gap
}

func valueOf(p event.Param, s *sched.Standing) space.Value {
	value, _ := s.Trials[0].Point.Get(p.Name)
	return value
}

// position returns where a configuration lies in a parameter's range, from 0 to 1.
func position(p event.Param, s *sched.Standing) (float64, bool) {
	x, isNumber := valueOf(p, s).Number()
	if !isNumber || len(p.Bounds) != 2 {
		return 0, false
	}
	low, high := p.Bounds[0], p.Bounds[1]
	if p.Log {
		x, low, high = math.Log(x), math.Log(low), math.Log(high)
	}
	share := (x - low) / (high - low)
	return share, share >= 0 && share <= 1
}
