package insight

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"sweeptui/sched/gp"
)

// observation is a configuration's place in the unit cube, and its regret: how
// far it is behind the best at the same stage.
type observation struct {
	id     int
	place  []float64
	regret float64
}

// model predicts the final regret, up to a constant, although most trials were
// pruned on the way. It learns one stage after the other: the regret at a stage
// is a multiple of that at the stage before, plus a Gaussian process that is
// fitted to the rest (Kennedy and O'Hagan, 2000). No score is thus compared with
// one from another step, and a parameter that tells only late still counts.
type model struct {
	terms []term
	// unit is the regret that a prediction of 1 stands for.
	unit float64
}

// term is what one stage adds.
type term struct {
	weight float64
	*gp.Posterior
	// The configurations that reached the stage lie between these corners. Beyond
	// them, the effect is taken to stay as it is, where the process would let it fade.
	low, high []float64
}

func (m *model) predict(place []float64) (regret float64) {
	within := make([]float64, len(place))
	for _, t := range m.terms {
		for d, x := range place {
			within[d] = min(max(x, t.low[d]), t.high[d])
		}
		regret += t.weight * t.Mean(within, 0)
	}
	return regret
}

// learn moves the model on to a later stage, if enough configurations reached it.
func (m *model) learn(data []observation, params []Param, rng *rand.Rand) {
	const leastToFit = 8
	if len(data) < leastToFit {
		return
	}
	data = thin(data, rng)
	unit := cmp.Or(mostRegret(data, params, rng), m.unit, 1)
	places, predicted, rest := make([][]float64, len(data)), make([]float64, len(data)), make([]float64, len(data))
	for i, o := range data {
		places[i], predicted[i], rest[i] = o.place, m.predict(o.place), 1
		if o.regret < unit {
			rest[i] = o.regret / unit
		}
	}
	if len(m.terms) > 0 {
		factor := growth(predicted, rest, m.unit/unit)
		floats.AddScaled(rest, -factor, predicted)
		for i := range m.terms {
			m.terms[i].weight *= factor
		}
	}
	m.unit = unit
	if t, found := explain(places, rest, params); found {
		m.terms = append(m.terms, t)
	}
}

// growth returns the factor by which gaps grow from one stage to the next. Those
// that went on were alike, and often say little of it, so it is the factor
// nearest to the usual one that a regression leaves plausible. It is at least half
// of that: those that went on may all reach a ceiling that the pruned never would.
func growth(before, after []float64, usual float64) float64 {
	offset, slope := stat.LinearRegression(before, after, nil, false)
	missed, n := 0.0, float64(len(before))
	for i := range before {
		missed += math.Pow(after[i]-offset-slope*before[i], 2)
	}
	margin := 2 * math.Sqrt(missed/(n-2)/(n*stat.PopVariance(before, nil)))
	if math.IsNaN(margin) {
		return usual
	}
	return max(min(usual, slope+margin), slope-margin, usual/2)
}

// explain fits a Gaussian process to some values, unless they may be mere noise.
func explain(places [][]float64, values []float64, params []Param) (t term, found bool) {
	const leastLogOdds, leastExplained = 2, 0.1
	mean, deviation := stat.PopMeanStdDev(values, nil)
	if deviation < 1e-9 {
		return term{}, false
	}
	t = term{weight: deviation, low: slices.Clone(places[0]), high: slices.Clone(places[0])}
	seen := make([]gp.Observation, len(values))
	for i, y := range values {
		seen[i] = gp.Observation{At: places[i], Y: (y - mean) / deviation}
		for d, x := range places[i] {
			t.low[d], t.high[d] = min(t.low[d], x), max(t.high[d], x)
		}
	}
	unordered := make([]bool, len(params))
	for d, p := range params {
		unordered[d] = p.unordered
	}
	t.Posterior = gp.Fit(unordered, seen).Given(seen)
	return t, t.LogOdds() >= leastLogOdds && t.Explained() >= leastExplained
}

// mostRegret returns the regret that a failure counts for, and beyond which no
// other counts, or a single run that diverged would be all that the model sees.
func mostRegret(data []observation, params []Param, rng *rand.Rand) float64 {
	const farthest = 5 // times the typical regret
	// The median over the trials would shrink to nothing as a search closes in,
	// so this takes the trial nearest to each of many random points.
	var regrets []float64
	for range probes {
		if regret := nearest(data, draw(params, rng)).regret; regret > 0 {
			regrets = append(regrets, regret)
		}
	}
	if len(regrets) == 0 {
		return 0
	}
	return min(slices.Max(regrets), farthest*median(regrets))
}

func nearest(data []observation, place []float64) (found observation) {
	least := math.Inf(1)
	for _, o := range data {
		distance := 0.0
		for d, x := range o.place {
			distance += (x - place[d]) * (x - place[d])
		}
		if distance < least {
			found, least = o, distance
		}
	}
	return found
}

// thin bounds the work of a fit. It keeps the first observations, which a search
// spreads widest, and a sample of the rest.
func thin(data []observation, rng *rand.Rand) []observation {
	const first, most = 40, 200
	if len(data) <= most {
		return data
	}
	// At random, since an even stride could fall in step with a grid.
	rest := data[first:]
	rng.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	return data[:most]
}

// median is NaN for no values. It reorders them.
func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]/2 + values[len(values)/2]/2
}
