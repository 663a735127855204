package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Fit returns the most probable kernel for some observations. Unordered marks
// the parameters whose values are only the same or different. It climbs by the
// gradient's sign (Rprop), which needs no line search and gets close in a few steps.
func Fit(unordered []bool, seen []Observation) *Kernel {
	const steps, firstStride, growth = 20, 0.4, 1.2
	medians := priorMedians(len(unordered))
	logs := slices.Clone(medians)
	strides, last := slices.Repeat([]float64{firstStride}, len(logs)), make([]float64, len(logs))
	for range steps {
		for i, slope := range newKernel(unordered, logs).Given(seen).likelihoodGradient() {
			slope += priorSlope(i, logs[i]-medians[i])
			if slope*last[i] < 0 {
				strides[i] /= 2
			} else {
				strides[i] = min(strides[i]*growth, 1)
			}
			logs[i] += math.Copysign(strides[i], slope)
			last[i] = slope
		}
	}
	return newKernel(unordered, logs)
}

// priorMedians returns the logarithm of each hyperparameter's median.
func priorMedians(parameters int) (logs []float64) {
	medians := []float64{smoothVariance: 0.6, configVariance: 0.1, seedVariance: 0.1, noiseVariance: 0.03, timeLength: 1.5}
	// Distances in a cube grow with the root of its dimension (Hvarfner et al., 2024).
	// Longer lengths would have a search spend its trials in the corners.
	medians = append(medians, slices.Repeat([]float64{0.15 * math.Sqrt(float64(parameters))}, parameters)...)
	for _, median := range medians {
		logs = append(logs, math.Log(median))
	}
	return logs
}

// priorSlope is that of a hyperparameter's log-normal prior, at some distance from
// the median. The kinds of noise have a long lower tail: many scripts have none.
func priorSlope(i int, offset float64) float64 {
	const tail = 0.3
	if i == configVariance || i == seedVariance || i == noiseVariance {
		return min(-offset, tail)
	}
	return -offset
}

// likelihoodGradient is ½ tr((αα' − K⁻¹) ∂K) for the logarithm of each hyperparameter.
func (p *Posterior) likelihoodGradient() []float64 {
	columns, alpha := p.inverseColumns(), p.weighting()
	gradient := make([]float64, len(p.values))
	for i := range p.seen {
		for j := range i + 1 {
			weight := alpha[i]*alpha[j] - floats.Dot(columns[i], columns[j][i-j:])
			if i == j {
				weight /= 2
				gradient[noiseVariance] += weight * p.values[noiseVariance]
			}
			p.addGradient(gradient, &p.seen[i], &p.seen[j], weight*between(p.nearness[i], p.nearness[j]))
		}
	}
	return gradient
}

// addGradient adds one pair's part. Its weight includes their nearness in time.
func (k *Kernel) addGradient(gradient []float64, a, b *Observation, weight float64) {
	likeness, slope := k.likeness(a.At, b.At)
	gradient[smoothVariance] += weight * likeness
	if sameConfig(a, b) {
		gradient[configVariance] += weight * k.values[configVariance]
	}
	if sameRun(a, b) {
		gradient[seedVariance] += weight * k.values[seedVariance]
	}
	gradient[timeLength] += weight * k.shared(a, b, likeness) * math.Abs(a.Early-b.Early) / k.values[timeLength]
	for d := range a.At {
		gradient[firstLength+d] += weight * slope * k.gap(d, a.At[d], b.At[d])
	}
}
