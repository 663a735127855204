package sched

import (
	"math"
	"slices"
)

// widestWindow is the most values that an adaptive window averages.
const widestWindow = 10

// Mark is a value at a step.
type Mark struct{ Step, Value float64 }

// Curve is what the referee keeps of one trial's reports. Its size does not
// grow with their number.
type Curve struct {
	Bracket int
	// Exempt trials run to their end and enter no rung: they repeat a finalist.
	Exempt bool

	Reports int
	// Last is the step and the score of the latest report.
	Last Mark
	// Entries are the scores that were entered at rungs.
	Entries []Mark
	// First is the first value, and Digest sums up all of them. Two runs that
	// differ in neither did the very same.
	First  float64
	Digest uint64

	recent    []Mark
	restarted bool
	// zigzag is the movement that the next report took straight back, and low
	// and high span the values.
	zigzag, low, high float64
}

// EntryAt returns the score with which the trial reached the rung at a step.
func (c *Curve) EntryAt(rung float64) (float64, bool) {
	for _, e := range c.Entries {
		if e.Step == rung {
			return e.Value, true
		}
	}
	return 0, false
}

// Restart prepares for a new attempt, whose first report replaces those at or
// after its step: the script may start afresh or from a checkpoint.
func (c *Curve) Restart() { c.restarted = true }

// kept returns the recent values that a report at the step follows.
func (c *Curve) kept(step float64) []Mark {
	if i := slices.IndexFunc(c.recent, func(m Mark) bool { return m.Step >= step }); c.restarted && i >= 0 {
		return c.recent[:i]
	}
	return c.recent
}

// meanWith averages a new value with those before it. Earlier NaNs are left
// out: RLlib reports them until a first episode has ended.
func (c *Curve) meanWith(step, value float64, window int) float64 {
	kept := c.kept(step)
	excess, n := 0.0, 1.0
	for _, m := range kept[max(len(kept)-(window-1), 0):] {
		if !math.IsNaN(m.Value) {
			excess, n = excess+(m.Value-value), n+1
		}
	}
	return value + excess/n
}

func (c *Curve) add(d Decision, keep int) {
	kept := c.kept(d.Step)
	if len(kept) == 0 {
		c.Reports, c.First, c.Digest = 0, d.Value, 0
		c.zigzag, c.low, c.high = 0, math.Inf(1), math.Inf(-1)
	}
	if !math.IsNaN(d.Value) {
		c.low, c.high = min(c.low, d.Value), max(c.high, d.Value)
	}
	if n := len(kept); n >= 2 {
		before, now := kept[n-1].Value-kept[n-2].Value, d.Value-kept[n-1].Value
		if before*now < 0 {
			c.zigzag += min(math.Abs(before), math.Abs(now))
		}
	}
	if len(kept) >= 2*keep {
		kept = slices.Delete(kept, 0, keep)
	}
	const fnvPrime = 1099511628211
	c.Digest = (c.Digest ^ math.Float64bits(d.Value)) * fnvPrime
	c.recent, c.restarted = append(kept, Mark{d.Step, d.Value}), false
	c.Reports++
	c.Last = Mark{d.Step, d.Score}
}

// noise averages, over the curves of a sweep, the zigzag for each report as a
// share of the curve's span. That is 0 for a smooth curve of any shape, and 0.1
// to 0.2 for pure noise, whatever the metric's scale.
type noise struct {
	curves int
	sum    float64
}

func (n *noise) add(c *Curve)    { n.count(c, 1) }
func (n *noise) remove(c *Curve) { n.count(c, -1) }

func (n *noise) count(c *Curve, sign int) {
	// In fewer reports, one peak looks like noise.
	const telling = 6
	if c.Reports >= telling && c.high > c.low {
		n.curves += sign
		n.sum += float64(sign) * c.zigzag / float64(c.Reports-2) / (c.high - c.low)
	}
}

func (n *noise) high() bool {
	const threshold = 0.02
	return n.curves >= 2 && n.sum/float64(n.curves) > threshold
}
