// Package gp is Gaussian process regression over the unit cube (Rasmussen and
// Williams, 2006). The search proposes by it, and the report weighs parameters by it.
package gp

import "math"

// Absent is the coordinate of a parameter that a point lacks.
const Absent = -1

// Observation is one score. Scores should have about unit variance.
type Observation struct {
	At []float64
	Y  float64
	// Config and Run say which observations have a configuration or a seed in
	// common. Those with 0 have it in common with none.
	Config, Run int
	// Early is how long before the end the score was taken, from 0 to 1.
	Early float64
	// Variance comes on top of the noise.
	Variance float64
}

// The hyperparameters, which are followed by one length for each parameter.
const (
	smoothVariance = iota // what similar configurations share
	configVariance        // what only one configuration has
	seedVariance          // what only one run has
	noiseVariance         // what only one score has
	timeLength
	firstLength
)

const (
	// trendVariance lets the scores of all runs rise together as they learn.
	trendVariance = 2
	// leastNoise keeps the covariance positive definite under rounding.
	leastNoise = 1e-8
)

// Kernel is the covariance of two observations:
//
//	trend + (likeness of parameters + same configuration + same seed) × nearness in time + noise
//
// An early score thus says something of the last one without being taken for it.
type Kernel struct {
	unordered []bool
	values    []float64 // of the hyperparameters
	weights   []float64 // 1 / length²
}

func newKernel(unordered []bool, logs []float64) *Kernel {
	k := &Kernel{unordered: unordered}
	for i, log := range logs {
		k.values = append(k.values, math.Exp(log))
		if i >= firstLength {
			k.weights = append(k.weights, math.Exp(-2*log))
		}
	}
	return k
}

// noise returns the variance of a score that no parameter explains.
func (k *Kernel) noise() float64 {
	return k.values[configVariance] + k.values[seedVariance] + k.values[noiseVariance] + leastNoise
}

// Alike reports whether two places should differ by far less than their scores'
// noise, so that a trial at one says all about the other. The bounds keep a script
// without noise from repeating itself, and a very noisy one from having no room left.
func (k *Kernel) Alike(a, b []float64) bool {
	const shareOfNoise, least, most = 0.3, 5e-4, 0.02
	likeness, _ := k.likeness(a, b)
	return 2*(k.values[smoothVariance]-likeness) < min(max(shareOfNoise*k.noise(), least), most)
}

// gap returns the scaled, squared distance along one parameter.
func (k *Kernel) gap(d int, a, b float64) float64 {
	if k.unordered[d] && a != b {
		// About as far as two random numbers lie apart.
		return k.weights[d] * 0.25
	}
	gap := middleIfAbsent(a) - middleIfAbsent(b)
	return k.weights[d] * gap * gap
}

func middleIfAbsent(x float64) float64 {
	if x == Absent {
		return 0.5
	}
	return x
}

// likeness returns the rational quadratic term, which unlike the usual Matérn
// needs no exponential. Its slope times gap is its derivative by the logarithm
// of a length.
func (k *Kernel) likeness(a, b []float64) (value, slope float64) {
	squared := 0.0
	for d := range a {
		squared += k.gap(d, a[d], b[d])
	}
	root := 1 / (1 + squared*3/8)
	value = k.values[smoothVariance] * root * root
	return value, 1.5 * value * root
}

func sameConfig(a, b *Observation) bool { return a == b || a.Config == b.Config && a.Config != 0 }
func sameRun(a, b *Observation) bool    { return a == b || a.Run == b.Run && a.Run != 0 }

func trend(a, b *Observation) float64 { return trendVariance * (1 - math.Abs(a.Early-b.Early)) }

// shared returns what two observations have in common, were they of one time.
func (k *Kernel) shared(a, b *Observation, likeness float64) float64 {
	sum := likeness
	if sameConfig(a, b) {
		sum += k.values[configVariance]
	}
	if sameRun(a, b) {
		sum += k.values[seedVariance]
	}
	return sum
}
