package insight

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// probes is how many random points of the space an average is taken over.
const probes = 1000

// leastToWeigh is how many configurations it takes to share out the effect of so many parameters.
func leastToWeigh(params int) int { return 10 + 3*params }

// weigh gives each parameter its share, as functional ANOVA does (Hutter, Hoos
// and Leyton-Brown, 2014): it fits a model of the score, and asks how much the
// model's answer changes with each parameter. That is asked evenly over the
// whole space, so it does not matter where the search has spent its trials.
func (e Evidence) weigh(params []Param) (weighed bool, basis string) {
	switch least := leastToWeigh(len(params)); {
	case len(params) == 0:
		return false, "No parameter is searched."
	case e.forks:
		return false, "A trial owes its score to its ancestors too, so no parameter can be credited with it."
	case len(e.configs) < least:
		return false, fmt.Sprintf("It takes %d configurations to tell which parameters matter, and there are %d.", least, len(e.configs))
	}
	var m model
	rng := rand.New(rand.NewPCG(1, 1))
	for i, stage := range e.stages() {
		m.learn(e.observations(stage, params, i == 0), params, rng)
	}
	effects, sum := totalEffects(m, params, rng), 0.0
	for _, effect := range effects {
		sum += effect
	}
	if !(sum > 0) {
		return false, fmt.Sprintf("No parameter stands out from chance in these %d configurations.", len(e.configs))
	}
	for i, effect := range effects {
		params[i].Percent = int(math.Round(100 * effect / sum))
	}
	return true, fmt.Sprintf("What matters, by a model of %d configurations:", len(e.configs))
}

// observations returns the regret of each configuration that reached a stage,
// in the order in which they were tried. That of a failure is NaN.
func (e Evidence) observations(stage Stage, params []Param, withFailures bool) (data []observation) {
	best := math.Inf(-1)
	for rank, score := range stage.Scores {
		if math.IsNaN(score) && !(withFailures && e.configs[rank].Broke()) {
			continue
		}
		// Halves, whose differences cannot overflow.
		o := observation{id: e.configs[rank].ID, regret: -e.mode.Gain(score) / 2}
		for _, p := range params {
			o.place = append(o.place, p.unit(rank))
		}
		if data = append(data, o); -o.regret > best {
			best = -o.regret
		}
	}
	for i := range data {
		data[i].regret += best
	}
	slices.SortFunc(data, func(a, b observation) int { return a.id - b.id })
	return data
}

// totalEffects returns, for each parameter, the mean squared change of the
// model's answer when that parameter alone is drawn anew. This is in proportion
// to its total Sobol index (Jansen, 1999), so interactions count.
func totalEffects(m model, params []Param, rng *rand.Rand) []float64 {
	effects := make([]float64, len(params))
	for range probes {
		place, other := draw(params, rng), draw(params, rng)
		before := m.predict(place)
		for d, own := range place {
			place[d] = other[d]
			change := m.predict(place) - before
			place[d], effects[d] = own, effects[d]+change*change/probes
		}
	}
	return effects
}

// draw returns a random point of the space, as Param.unit would place it.
func draw(params []Param, rng *rand.Rand) []float64 {
	point := make([]float64, len(params))
	for d, p := range params {
		point[d] = rng.Float64()
		if levels := float64(len(p.Levels)); levels > 0 {
			point[d] = (math.Floor(point[d]*levels) + 0.5) / levels
		}
	}
	return point
}
