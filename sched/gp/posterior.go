package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Posterior is a Gaussian process given some observations. It keeps the
// Cholesky factor of their covariance by rows, so that adding one is cheap. It
// is for one goroutine.
type Posterior struct {
	*Kernel
	seen     []Observation
	nearness []float64   // of each observation to the end
	lower    [][]float64 // L, where LL' is the covariance K
	whitened []float64   // L⁻¹y
	alpha    []float64   // K⁻¹y, or nil until it is needed
	scratch  []float64
}

// Given returns the process after some observations.
func (k *Kernel) Given(seen []Observation) *Posterior {
	p := &Posterior{Kernel: k, seen: make([]Observation, 0, len(seen))}
	for _, o := range seen {
		p.Add(o)
	}
	return p
}

// Add takes one more observation.
func (p *Posterior) Add(o Observation) {
	row := p.whiten(p.covariances(&o))
	variance := trendVariance + p.values[smoothVariance] + p.noise() + o.Variance
	diagonal := math.Sqrt(max(variance-floats.Dot(row, row), leastNoise))
	p.whitened = append(p.whitened, (o.Y-floats.Dot(row, p.whitened))/diagonal)
	p.lower = append(p.lower, slices.Concat(row, []float64{diagonal}))
	p.seen, p.nearness, p.alpha = append(p.seen, o), append(p.nearness, p.nearnessOf(&o)), nil
}

func (p *Posterior) nearnessOf(o *Observation) float64 {
	return math.Exp(-o.Early / p.values[timeLength])
}

// between gives the nearness of two times from that of each to the end, which
// spares an exponential.
func between(a, b float64) float64 {
	if a < b {
		return a / b
	}
	return b / a
}

// covariances returns those of o with what was seen. The result is valid until
// the next call.
func (p *Posterior) covariances(o *Observation) []float64 {
	v, own, likeness := p.scratch[:0], p.nearnessOf(o), 0.0
	for i := range p.seen {
		if i == 0 || !sameConfig(&p.seen[i], &p.seen[i-1]) {
			likeness, _ = p.likeness(o.At, p.seen[i].At)
		}
		v = append(v, trend(o, &p.seen[i])+p.shared(o, &p.seen[i], likeness)*between(own, p.nearness[i]))
	}
	p.scratch = v
	return v
}

// whiten multiplies by L⁻¹ in place.
func (p *Posterior) whiten(v []float64) []float64 {
	for i, row := range p.lower {
		v[i] = (v[i] - floats.Dot(row[:i], v[:i])) / row[i]
	}
	return v
}

// Deviation returns how far off the mean at a place may be, noise apart.
func (p *Posterior) Deviation(at []float64) float64 {
	v := p.whiten(p.covariances(&Observation{At: at}))
	return math.Sqrt(max(trendVariance+p.values[smoothVariance]-floats.Dot(v, v), 1e-12))
}

// Mean returns the last score of a configuration, averaged over seeds. Config is
// 0 for one that has not run. It is far cheaper than Deviation.
func (p *Posterior) Mean(at []float64, config int) float64 {
	return floats.Dot(p.covariances(&Observation{At: at, Config: config}), p.weighting())
}

// weighting returns K⁻¹y.
func (p *Posterior) weighting() []float64 {
	if p.alpha == nil {
		p.alpha = slices.Clone(p.whitened)
		for i, row := range slices.Backward(p.lower) {
			p.alpha[i] /= row[i]
			floats.AddScaled(p.alpha[:i], -p.alpha[i], row[:i])
		}
	}
	return p.alpha
}

// inverseColumns returns the columns of L⁻¹, each from its diagonal down.
func (p *Posterior) inverseColumns() [][]float64 {
	n := len(p.seen)
	columns := make([][]float64, n)
	for j := range n {
		columns[j] = append(make([]float64, 0, n-j), 1/p.lower[j][j])
		for i := j + 1; i < n; i++ {
			columns[j] = append(columns[j], -floats.Dot(p.lower[i][j:i], columns[j])/p.lower[i][i])
		}
	}
	return columns
}

// Explained returns the share of a unit variance that is predicted when each
// observation in turn is left out.
func (p *Posterior) Explained() float64 {
	missed := 0.0
	for i, column := range p.inverseColumns() {
		miss := p.weighting()[i] / floats.Dot(column, column)
		missed += miss * miss
	}
	return 1 - missed/float64(len(p.seen))
}

// LogOdds returns the logarithm of how much likelier the observations are under
// the process than as pure noise of unit variance.
func (p *Posterior) LogOdds() (odds float64) {
	for i, o := range p.seen {
		odds += (o.Y*o.Y-p.whitened[i]*p.whitened[i])/2 - math.Log(p.lower[i][i])
	}
	return odds
}
