// Package score reduces a trial's reports to one number. A score is a function
// of a Curve and a Rule, and knows nothing of other trials or of rungs. What the
// sweep file leaves open in the rule is settled by the Evidence of all curves.
package score

import "math"

// Statistic is what a curve is reduced to.
type Statistic string

// The statistics, as the sweep file spells them.
const (
	Last  Statistic = "last"
	Best  Statistic = "best"
	Mean  Statistic = "mean"  // the area under the curve, for each step
	Reach Statistic = "reach" // the step at which it first reaches the target
	Rate  Statistic = "rate"  // steps a second
)

// AdaptiveShare is the window of a sweep that sets none, once its curves prove
// noisy. A longer one would reach back to when a trial had learnt much less.
const AdaptiveShare = 0.25

// Rule says how a curve is scored.
type Rule struct {
	Statistic Statistic
	// Falling says that lower values of the metric are better.
	Falling bool
	// Window is a number of reports to average, and Share a share of the steps.
	Window int
	Share  float64
	// Target is the value that Reach looks for.
	Target float64

	// Smooth says that the window's mean counts, and not the single value.
	Smooth bool
	// Race says that trials stop once they have solved their task, so that the
	// one with the fewest steps is the best.
	Race bool
}

// Candidates holds what a curve comes to under each rule that a sweep can settle
// on, so that all trials can change from one to another at the same moment.
type Candidates struct {
	last, best pair
	// derived is the score by Reach or Rate, which are never settled on later.
	derived float64
}

// pair is a value by itself, and the mean of the window that ends with it.
type pair struct{ plain, windowed float64 }

// Of returns a curve's score.
func (r Rule) Of(c Candidates) float64 {
	switch r.Statistic {
	case Best:
		return r.pick(c.best)
	case Mean:
		return c.last.windowed
	case Reach, Rate:
		return c.derived
	}
	return r.pick(c.last)
}

// Peak returns the best value that a curve has had, over a window that was asked for.
func (r Rule) Peak(c Candidates) float64 {
	r.Smooth = r.asksForWindow()
	return r.pick(c.best)
}

// TakesBestStep reports whether a curve's score is from its BestStep, and not its last.
func (r Rule) TakesBestStep(s *Summary) bool { return r.Statistic == Best || s.Reached }

func (r Rule) pick(p pair) float64 {
	if r.Smooth {
		return p.windowed
	}
	return p.plain
}

func (r Rule) asksForWindow() bool { return r.Window > 1 || r.Share > 0 }

func (r Rule) extent() extent {
	switch {
	case r.Statistic == Mean:
		return extent{share: math.Inf(1)}
	case r.Share > 0:
		return extent{share: r.Share}
	case r.Window > 0:
		return extent{reports: r.Window}
	}
	return extent{share: AdaptiveShare}
}

// gain turns a value of the metric into one where more is better.
func (r Rule) gain(value float64) float64 {
	if r.Falling {
		return -value
	}
	return value
}

// improves reports whether a value is better than the best. Any number is better than NaN.
func (r Rule) improves(value, best float64) bool {
	return r.gain(value) > r.gain(best) || math.IsNaN(best) && !math.IsNaN(value)
}
