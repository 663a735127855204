package search

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"sweeptui/sched/gp"
	"sweeptui/sched/space"
)

const (
	// mostPriors bounds what earlier sweeps add to the time of a proposal.
	mostPriors = 48
	// priorsLast is how many trials of its own a sweep needs to do without them.
	priorsLast = 4 * startup
)

// lesson is a Prior with its place in the cube.
type lesson struct {
	config   *config
	quantile float64
}

// lessonsOf returns the priors that a model learns from, best first: all if they
// are few, or else the best and an even spread of the others.
func (c *cube) lessonsOf(priors []Prior) []lesson {
	priors = bestFirst(priors)
	const best = mostPriors / 3
	lessons := make([]lesson, min(len(priors), mostPriors))
	for i := range lessons {
		prior := priors[i]
		if i > best {
			prior = priors[best+(i-best)*(len(priors)-best)/(len(lessons)-best)]
		}
		lessons[i] = lesson{&config{id: -1 - i, at: c.locate(prior.Point)}, prior.Quantile}
	}
	return lessons
}

// lessonsBeside returns the lessons that still count beside so many trials of
// the sweep's own, and what each weighs against one of those. They fade, since
// the code or the data may have changed since.
func (s *Study) lessonsBeside(trials int) (lessons []lesson, weight float64) {
	if trials >= priorsLast {
		return nil, 0
	}
	return s.lessons, 1 - float64(trials)/priorsLast
}

// canModel reports whether enough is known to do better than a random draw.
func (s *Study) canModel() bool {
	lessons, _ := s.lessonsBeside(s.ledger.informative)
	return s.ledger.informative+len(lessons) >= startup && len(s.ledger.leaders)+len(lessons) > 0 && len(s.cube.axes) > 0
}

// observeLessons returns the lessons that count beside so many trials, as last scores.
func (s *Study) observeLessons(trials int) (seen []gp.Observation) {
	lessons, weight := s.lessonsBeside(trials)
	for _, l := range lessons {
		// The very ends of the scale would be infinite.
		y := mathext.NormalQuantile(min(max(l.quantile, 0.001), 0.999))
		seen = append(seen, gp.Observation{At: l.config.at, Config: l.config.id, Y: y, Variance: 1/weight - 1})
	}
	return seen
}

// recall returns the best point of each earlier sweep, and the keys of all their
// points. A prior that lacks a parameter of today's is no such point.
func (s *Study) recall() (best []space.Point, keys map[string]bool) {
	keys, searched, recalled := map[string]bool{}, s.cube.axes.Names(), map[int]bool{}
	for _, prior := range bestFirst(s.Priors) {
		point := s.Space.Resolve(prior.Point)
		if len(point.Only(searched)) > len(prior.Point.Only(searched)) {
			continue
		}
		keys[point.Key()] = true
		if !recalled[prior.Sweep] && s.Allowed(point) {
			best, recalled[prior.Sweep] = append(best, point), true
		}
	}
	return best, keys
}

func bestFirst(priors []Prior) []Prior {
	return slices.SortedStableFunc(slices.Values(priors), func(a, b Prior) int { return cmp.Compare(b.Quantile, a.Quantile) })
}
