package insight

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// leastToWeigh is how many configurations it takes to say what matters.
	leastToWeigh = 8
	// A model is believed only if it beats pure noise by leastLogOdds, and
	// predicts the share leastExplained of the differences.
	leastLogOdds, leastExplained = 2, 0.1
	// mostToFit and probes bound the work.
	mostToFit, probes = 200, 1000
)

// weigh gives each parameter its share, as functional ANOVA does (Hutter, Hoos
// and Leyton-Brown, 2014): it fits a model of the score, and asks how much the
// model's answer changes with each parameter. That is asked evenly over the
// whole space, so it does not matter where the search has spent its trials.
func (e Evidence) weigh(params []Param) (weighed bool, basis string) {
	if len(params) == 0 {
		return false, "No parameter is searched."
	}
	if e.bred {
		return false, "A trial owes its score to its ancestors too, so no parameter can be credited with it."
	}
	if len(e.configs) < leastToWeigh {
		return false, fmt.Sprintf("It takes %d configurations to tell which parameters matter, and there are %d.", leastToWeigh, len(e.configs))
	}
	data, rng := e.observations(params), rand.New(rand.NewPCG(1, 1))
	data = thin(data, rng)
	if !rescale(data, params, rng) {
		return false, "The configurations do not differ in their scores."
	}
	unordered := make([]bool, len(params))
	for d, p := range params {
		unordered[d] = p.unordered
	}
	model, logOdds := fit(data, unordered)
	explained := model.explained()
	if !(logOdds >= leastLogOdds && explained >= leastExplained) {
		return false, fmt.Sprintf("No parameter stands out from chance in these %d configurations.", len(e.configs))
	}
	effects, sum := totalEffects(model, params, rng), 0.0
	for _, effect := range effects {
		sum += effect
	}
	for i, effect := range effects {
		params[i].Percent = int(math.Round(100 * effect / sum))
	}
	return true, fmt.Sprintf("What matters, by a model that predicts %.0f%% of the variance in %d configurations:", 100*explained, len(e.configs))
}

// observations returns each configuration's regret, which is how far it is
// behind the best, in the order in which they were tried.
func (e Evidence) observations(params []Param) []observation {
	order := make([]int, len(e.configs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return e.configs[a].ID - e.configs[b].ID })
	data := make([]observation, len(order))
	for i, rank := range order {
		for d := range params {
			data[i].x = append(data[i].x, params[d].unit(rank))
		}
		data[i].y = max(e.configs[0].projected/2-e.configs[rank].projected/2, 0) // halves cannot overflow
	}
	return data
}

// rescale brings the regrets to between 0 and 1, and reports whether they
// differ. It caps those far beyond the typical one, or a single run that
// diverged would be all that the model sees. A failure gets the most.
func rescale(data []observation, params []Param, rng *rand.Rand) bool {
	const farthest = 5 // times the typical regret
	most := 0.0
	for _, o := range data {
		if o.y > most {
			most = o.y
		}
	}
	if typical := typicalRegret(data, params, rng); typical > 0 {
		most = min(most, farthest*typical)
	}
	for i, o := range data {
		if math.IsNaN(o.y) {
			data[i].y = 1
		} else if o.y > 0 {
			data[i].y = min(o.y/most, 1)
		}
	}
	return slices.ContainsFunc(data, func(o observation) bool { return o.y != data[0].y })
}

// typicalRegret returns the median of the positive regrets over the space. The
// median over the trials would shrink to nothing as a search closes in, so this
// takes the trial nearest to each of many random points.
func typicalRegret(data []observation, params []Param, rng *rand.Rand) float64 {
	var regrets []float64
	for range probes {
		if y := nearest(data, draw(params, rng)).y; y > 0 {
			regrets = append(regrets, y)
		}
	}
	return median(regrets)
}

func nearest(data []observation, point []float64) (found observation) {
	least := math.Inf(1)
	for _, o := range data {
		distance := 0.0
		for d, x := range o.x {
			distance += (x - point[d]) * (x - point[d])
		}
		if distance < least {
			found, least = o, distance
		}
	}
	return found
}

// thin returns at most mostToFit observations: the first ones, which a search
// spreads widest, and a sample of the rest.
func thin(data []observation, rng *rand.Rand) []observation {
	const first = mostToFit / 5
	if len(data) <= mostToFit {
		return data
	}
	// At random, since an even stride could fall in step with a grid.
	rest := data[first:]
	rng.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	return data[:mostToFit]
}

// totalEffects returns, for each parameter, the mean squared change of the
// model's answer when that parameter alone is drawn anew. This is in proportion
// to its total Sobol index (Jansen, 1999), so interactions count.
func totalEffects(m *model, params []Param, rng *rand.Rand) []float64 {
	effects := make([]float64, len(params))
	for range probes {
		for d, change := range m.changes(draw(params, rng), draw(params, rng)) {
			effects[d] += change * change / probes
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
