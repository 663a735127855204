package search

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/space"
)

// mostObservations bounds the time of a proposal, which grows with its cube.
const mostObservations = 160

// gpSearch proposes by the improvement that is expected at the last step, times
// the chance of meeting the requirements. It has a Gaussian process for each
// objective, and one for the requirements' margin.
type gpSearch struct {
	objectives []*model
	margin     *model // nil if nothing is required
}

func newGPSearch(s *Study) *gpSearch {
	g := &gpSearch{objectives: []*model{{of: s.scores, lessons: s.observeLessons}}}
	for i := range s.Scoring.Objectives {
		g.objectives = append(g.objectives, &model{of: further(i)})
	}
	if len(s.Scoring.Require) > 0 {
		g.margin = &model{of: margin}
	}
	return g
}

func (g *gpSearch) propose(s *Study, rng *rand.Rand) space.Point {
	if !s.canModel() {
		// People put their ranges around what they expect to work.
		if middle := s.cube.pointAt(slices.Repeat([]float64{0.5}, len(s.cube.axes))); len(s.trials) == 0 && s.accepts(middle) {
			return middle
		}
		return proposeRandom(s, rng)
	}
	trials := s.evidence(mostObservations, func(t *trial) int { return len(s.scores(t)) })
	running := slices.SortedFunc(maps.Values(s.pending), byID)
	running = running[max(len(running)-mostObservations/5, 0):]
	var floor []float64
	for _, m := range g.objectives {
		m.update(s, trials, running)
		floor = append(floor, m.warp.of(math.NaN()))
	}
	if g.margin != nil {
		g.margin.update(s, trials, running)
	}
	tried := slices.Concat(trials, running)
	front, centres := g.front(s.configsOf(tried))
	unbeaten, beliefs := newUnbeaten(floor, front), make([]belief, len(g.objectives))
	return s.maximize(func(at []float64) float64 {
		if slices.ContainsFunc(tried, func(t *trial) bool { return g.alike(t.config.at, at) }) {
			return -1
		}
		for i, m := range g.objectives {
			beliefs[i] = m.belief(at)
		}
		return unbeaten.improvement(beliefs) * g.chanceWithin(at)
	}, centres, rng)
}

// alike reports whether no model could tell two places apart.
func (g *gpSearch) alike(a, b []float64) bool {
	differ := func(m *model) bool { return m != nil && !m.kernel.Alike(a, b) }
	return !slices.ContainsFunc(g.objectives, differ) && !differ(g.margin)
}

// configsOf lists the configurations that a proposal has to beat.
func (s *Study) configsOf(trials []*trial) (configs []*config) {
	for _, t := range trials {
		if !t.Broke() && !slices.Contains(configs, t.config) {
			configs = append(configs, t.config)
		}
	}
	lessons, _ := s.lessonsBeside(s.ledger.informative)
	for _, l := range lessons {
		configs = append(configs, l.config)
	}
	return configs
}

// front returns the expected gains that no other configuration within the
// requirements beats, and the places around which to look for better ones.
func (g *gpSearch) front(configs []*config) (front [][]float64, centres []candidate) {
	const fewestCentres = 5
	var gains [][]float64
	var outside []candidate
	for _, c := range configs {
		if g.margin != nil && g.margin.mean(c) < g.margin.warp.of(0) {
			outside = append(outside, candidate{c.at, g.margin.mean(c)})
			continue
		}
		var own []float64
		for _, m := range g.objectives {
			own = append(own, m.mean(c))
		}
		gains, centres = append(gains, own), append(centres, candidate{at: c.at})
	}
	for i, own := range gains {
		if centres[i].merit = -float64(sched.Dominators(own, gains)); centres[i].merit == 0 {
			front = append(front, own)
		}
	}
	slices.SortStableFunc(centres, byMerit)
	slices.SortStableFunc(outside, byMerit)
	centres = append(centres, outside...)
	return front, centres[:min(len(centres), max(len(front), fewestCentres))]
}

func (g *gpSearch) chanceWithin(at []float64) float64 {
	if g.margin == nil {
		return 1
	}
	return g.margin.belief(at).chanceAbove(g.margin.warp.of(0))
}
