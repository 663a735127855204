package score

import (
	"iter"
	"math"
)

// Report is a value that a trial printed, at a step and after so long a run.
type Report struct{ Step, Value, Seconds float64 }

// Curve is what is kept of one trial's reports in order to score it. Its size has
// a bound, however many they are.
type Curve struct {
	Summary
	// First is the first value.
	First float64
	// WentBack says that a step was below the one before it, within one attempt.
	WentBack bool

	restarted bool
	// window is nil before the first report, and once the trial has ended.
	window *window
}

// Restart prepares for a new attempt, whose first report replaces those at or
// after its step: the script may start afresh or from a checkpoint.
func (c *Curve) Restart() { c.restarted = true }

// Retire frees what a curve needs only while it can grow.
func (c *Curve) Retire() { c.window = nil }

// Fork returns a copy that can grow by itself.
func (c *Curve) Fork() Curve {
	fork := *c
	if c.window != nil {
		fork.window = c.window.before(math.Inf(1))
	}
	return fork
}

// advance is a curve's state after one more report.
type advance struct {
	sample
	window   *window
	start    int // of the window
	wentBack bool
}

// With returns the curve's summary as it would be after one more report.
func (c *Curve) With(report Report, rule Rule) Summary { return c.advance(report, rule).Summary }

// Add takes one more report.
func (c *Curve) Add(report Report, rule Rule) {
	next := c.advance(report, rule)
	if next.Reports == 1 {
		c.First, c.WentBack = report.Value, false
	}
	next.window.add(next.sample, next.start, rule.extent())
	c.Summary, c.window, c.restarted = next.Summary, next.window, false
	c.WentBack = c.WentBack || next.wentBack
}

func (c *Curve) advance(report Report, rule Rule) advance {
	next, reach := c.continuedAt(report), rule.extent()
	if reach.share > 0 {
		next.weigh(report.Step)
	}
	next.values = averageOf(report.Value, next.weight)
	var mean float64
	mean, next.start = next.window.meanWith(report.Step, next.values, next.Reports+1, reach)
	if math.IsNaN(report.Value) {
		mean = report.Value
	}
	next.add(report, mean, rule)
	switch kept := next.window.samples; {
	case rule.Statistic == Reach:
		next.noteReach(rule)
	case rule.Statistic == Rate && len(kept) > 0:
		next.noteRate(&kept[0].Summary)
	case rule.Statistic == Rate:
		next.noteRate(&next.Summary)
	}
	return next
}

// continuedAt returns the part of the curve that a report goes on from.
func (c *Curve) continuedAt(report Report) (next advance) {
	next.Summary, next.window = c.Summary, c.window
	switch {
	case c.window == nil:
		next.Summary, next.window = emptySummary(), &window{}
	case c.restarted:
		next.Summary, next.window = emptySummary(), c.window.before(report.Step)
		if kept := next.window.samples; len(kept) > 0 {
			next.Summary = kept[len(kept)-1].Summary
		}
	case report.Step < c.Step:
		// Values from different stages of training have no meaningful mean, and
		// the jump between them is no noise.
		next.window, next.wentBack = &window{}, true
		next.last.plain, next.move = report.Value, 0
	}
	return next
}

// CutAt returns the report that a trial would have made at a step which this one
// is well beyond, on the straight line from the report before. Overshooting then
// neither gains nor costs. A slight one is left alone, so that scores are values
// that the script printed wherever that is fair.
func (c *Curve) CutAt(step float64, report Report) Report {
	const slight = 1.05
	before := c.continuedAt(report)
	if report.Step <= slight*step || before.Reports == 0 || before.Step >= step || math.IsNaN(before.last.plain) {
		return report
	}
	share := (step - before.Step) / (report.Step - before.Step)
	between := func(from, to float64) float64 { return min(max(from*(1-share)+to*share, min(from, to)), max(from, to)) }
	return Report{step, between(before.last.plain, report.Value), between(before.Seconds, report.Seconds)}
}

// Past yields the curve's reports, or of very many some. A retired curve has none.
func (c *Curve) Past() iter.Seq[Report] {
	return func(yield func(Report) bool) {
		for i := 0; c.window != nil && i < len(c.window.samples); i++ {
			if s := &c.window.samples[i]; !yield(Report{s.Step, s.last.plain, s.Seconds}) {
				return
			}
		}
	}
}

// StopsShortOf reports whether a script that had trained to a step would surely
// have reported once more. It goes by how far apart its reports have been.
func (c *Curve) StopsShortOf(step float64) bool {
	if c.window == nil || len(c.window.samples) < 2 {
		return false
	}
	const recent, allowance = 64, 3
	samples := c.window.samples
	narrowest, widest := math.Inf(1), 0.0
	for i := max(len(samples)-recent, 1); i < len(samples); i++ {
		gap := samples[i].Step - samples[i-1].Step
		narrowest, widest = min(narrowest, gap), max(widest, gap)
	}
	// Two reports cannot show that they come at regular steps, unless they are a count.
	if narrowest != widest || len(samples) == 2 && widest != 1 {
		widest *= allowance
	}
	// A script that counts from 0 never prints the step that it trains to.
	next, first := c.Step+widest, samples[0].Step
	return next < step || next == step && first != 0 && first != widest-1
}
