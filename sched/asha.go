// Package sched decides which trials go on and which stop, and which
// configuration wins. It is pure: it has no clock, I/O or goroutine, and is
// handed its randomness.
package sched

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// Mode says which way a metric improves.
type Mode string

// The two modes.
const (
	Max Mode = "max"
	Min Mode = "min"
)

// Gain turns a value of the metric into one where more is better, and back.
func (m Mode) Gain(value float64) float64 {
	if m == Min {
		return -value
	}
	return value
}

// ASHA holds the settings of asynchronous successive halving (Li et al., 2020,
// arXiv:1810.05934). Like Ray Tune, and unlike the paper, it stops trials
// instead of pausing and promoting them.
type ASHA struct {
	GracePeriod     float64 `json:"grace_period"`     // the paper's r
	ReductionFactor float64 `json:"reduction_factor"` // its eta
	MaxT            float64 `json:"max_t,omitempty"`  // its R; 0 for none
	Brackets        int     `json:"brackets"`
}

// MaxRungs is the most rungs that a ladder has.
const MaxRungs = 64

// Steps returns where the rungs of the first bracket stand, lowest first.
// Bracket s has all but the lowest s.
func (a ASHA) Steps() []float64 {
	var steps []float64
	for k := range MaxRungs {
		step := a.GracePeriod * math.Pow(a.ReductionFactor, float64(k))
		if a.MaxT > 0 && step >= a.MaxT {
			break
		}
		steps = append(steps, step)
	}
	return steps
}

// DrawBracket picks a bracket with weight e^(its number of rungs), as Ray does.
func (a ASHA) DrawBracket(rng *rand.Rand) int {
	rungs := len(a.Steps())
	best, bracket := math.Inf(-1), 0
	for s := range a.Brackets {
		// The largest log-weight plus Gumbel noise is a weighted draw.
		if key := float64(max(rungs-s, 0)) - math.Log(rng.ExpFloat64()); key > best {
			best, bracket = key, s
		}
	}
	return bracket
}

// Rung is one step of one bracket, with the trials that reached it.
type Rung struct {
	Step            float64
	Reached, WentOn int
	// Gains holds the finite entries in rising order. See Mode.Gain.
	Gains []float64
}

// Cutoff returns the gain that the next trial must reach: the linearly
// interpolated 1 - 1/reduction quantile. An empty rung has none.
func (r *Rung) Cutoff(reduction float64) (float64, bool) {
	if len(r.Gains) == 0 {
		return 0, false
	}
	whole, part := math.Modf((1 - 1/reduction) * float64(len(r.Gains)-1))
	below, above := r.Gains[int(whole)], r.Gains[min(int(whole)+1, len(r.Gains)-1)]
	return below + (above-below)*part, true
}

// rank counts from 1, for the best. NaN is last.
func (r *Rung) rank(gain float64) int {
	if math.IsNaN(gain) {
		return len(r.Gains) + 1
	}
	return 1 + len(r.Gains) - sort.Search(len(r.Gains), func(i int) bool { return r.Gains[i] > gain })
}

func (r *Rung) enter(gain float64, wentOn bool) {
	r.Reached++
	if wentOn {
		r.WentOn++
	}
	if !math.IsNaN(gain) {
		i, _ := slices.BinarySearch(r.Gains, gain)
		r.Gains = slices.Insert(r.Gains, i, gain)
	}
}

// DefaultASHA returns Ray Tune's settings, with the given last step.
func DefaultASHA(maxT float64) *ASHA {
	return &ASHA{GracePeriod: 1, ReductionFactor: 4, MaxT: maxT, Brackets: 1}
}
