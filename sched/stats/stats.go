// Package stats holds the statistics behind the summary, the comparisons and
// the plots, so that all of them give the same numbers.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// Tail is the chance that the truth lies beyond one given end of a 95% interval.
const Tail = 0.025

// Sample sums up the results of some runs.
type Sample struct {
	Runs int
	// Spread is their standard deviation, and 0 for a single run.
	Mean, Spread float64
}

// Describe sums up some values. The mean of none is NaN.
func Describe(values []float64) Sample {
	s := Sample{Runs: len(values)}
	if s.Runs == 0 {
		return Sample{Mean: math.NaN()}
	}
	// A power of two changes no digit, and keeps a sum of the largest numbers finite.
	const shrink = 1.0 / (1 << 40)
	for _, x := range values {
		s.Mean += x * shrink
	}
	// Equal values must give exactly their own.
	s.Mean = min(max(s.Mean/float64(s.Runs)/shrink, slices.Min(values)), slices.Max(values))
	if s.Runs > 1 {
		for _, x := range values {
			s.Spread = math.Hypot(s.Spread, x-s.Mean)
		}
		s.Spread /= math.Sqrt(float64(s.Runs - 1))
	}
	return s
}

// Estimate returns the sample's mean with its standard error.
func (s Sample) Estimate() Estimate {
	return Estimate{s.Mean, s.Spread / math.Sqrt(float64(s.Runs)), float64(s.Runs - 1)}
}

// Estimate is a number that was measured with noise.
type Estimate struct {
	// Error is the standard error, and Freedom its degrees of freedom.
	Mean, Error, Freedom float64
}

// Margin returns half the width of the 95% interval. It is NaN for a single run,
// and for runs that tie, since neither says how much runs differ.
func (e Estimate) Margin() float64 { return e.MarginAt(Tail) }

// MarginAt is Margin for another chance that the truth lies beyond one end.
func (e Estimate) MarginAt(tail float64) float64 {
	if !(e.Freedom > 0 && e.Error > 0) {
		return math.NaN()
	}
	return e.Error * Critical(tail, e.Freedom)
}

// Critical returns the value that Student's t exceeds with some chance.
func Critical(tail, freedom float64) float64 {
	return math.Sqrt(freedom/mathext.InvRegIncBeta(freedom/2, 0.5, 2*tail) - freedom)
}

// Plus returns the sum of two independent estimates, with Welch's degrees of freedom.
func (e Estimate) Plus(other Estimate) Estimate {
	sum := Estimate{Mean: e.Mean + other.Mean, Error: math.Hypot(e.Error, other.Error)}
	if e.Freedom > 0 && other.Freedom > 0 && sum.Error == 0 {
		sum.Freedom = e.Freedom + other.Freedom
	} else if e.Freedom > 0 && other.Freedom > 0 {
		sum.Freedom = 1 / (math.Pow(e.Error/sum.Error, 4)/e.Freedom + math.Pow(other.Error/sum.Error, 4)/other.Freedom)
	}
	return sum
}

// Times returns the estimate on another scale.
func (e Estimate) Times(factor float64) Estimate {
	return Estimate{e.Mean * factor, e.Error * math.Abs(factor), e.Freedom}
}

// Minus returns the difference of two independent estimates.
func (e Estimate) Minus(other Estimate) Estimate { return e.Plus(other.Times(-1)) }
