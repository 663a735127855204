package sched

// Scoring holds what decides scores and their ranking, beyond the Rules.
type Scoring struct {
	// Best scores a trial by its best windowed value instead of its latest.
	Best bool `json:"best,omitempty"`
	// Statistic is metric.score. It is empty if the sweep file leaves it out.
	Statistic Statistic `json:"score,omitempty"`
	// Target is metric.target, or nil.
	Target *float64 `json:"target,omitempty"`
	// Show names the numbers that are given beside the score.
	Show []string `json:"show,omitempty"`
	// Require holds the limits that a winner must keep.
	Require []Requirement `json:"require,omitempty"`
	// Objectives are those beyond the metric.
	Objectives []Objective `json:"objectives,omitempty"`
	// Compare is search.compare, the parameter whose values each have a search of their own.
	Compare string `json:"compare,omitempty"`
	// Share, if above 0, is the window as a share of a trial's steps so far.
	Share float64 `json:"share,omitempty"`
	// Across names the parameters that are not tuned. Each combination of their
	// values is a task, and Tasks counts those.
	Across    []string  `json:"across,omitempty"`
	Tasks     int       `json:"tasks,omitempty"`
	Aggregate Aggregate `json:"aggregate,omitempty"`
}

// Statistic is what a curve is reduced to.
type Statistic string

// The statistics, as the sweep file spells them.
const (
	Last  Statistic = "last"
	Best  Statistic = "best"
	Area  Statistic = "mean"
	Reach Statistic = "reach"
	Rate  Statistic = "rate"
)

// Seconds names a trial's own running time, as a step or as a number.
const Seconds = "@seconds"

// Objective is a further number to optimize.
type Objective struct {
	Name string `json:"name"`
	Mode Mode   `json:"mode"`
}

// Requirement is a limit on a number, such as "latency_ms < 10".
type Requirement struct {
	Name string `json:"name"`
	// Operator is one of <, <=, > and >=.
	Operator string  `json:"operator"`
	Limit    float64 `json:"limit"`
}

// Aggregate is how a configuration's scores on several tasks become one.
type Aggregate string

// The aggregates. The empty one is Mean.
const (
	Mean       Aggregate = "mean"
	Normalized Aggregate = "normalized"
	Worst      Aggregate = "worst"
	IQM        Aggregate = "iqm"
)

// AdaptiveShare is the window of a sweep that sets none, once its curves prove
// noisy. A longer one would reach back to when a trial had learnt much less.
const AdaptiveShare = 0.25

// Score is what a curve comes to without and with the window. Both are kept,
// so that all trials can change from one to the other at the same moment.
type Score struct{ Plain, Windowed float64 }

// Smooths reports whether trials are now scored over a window. Without a
// setting they are once the curves prove noisy, unless the best value counts:
// that is the value of a checkpoint that the script has kept.
func (r *Referee) Smooths() bool {
	if r.hasWindow() {
		return r.Window != 1
	}
	return !r.Scoring.Best && r.Noisy()
}

// Pick returns the side of a score that counts now.
func (r *Referee) Pick(s Score) float64 {
	if r.Smooths() {
		return s.Windowed
	}
	return s.Plain
}

// Score returns a curve's present score.
func (r *Referee) Score(c *Curve) Score { return r.scoreOf(&c.tally) }

// Peak returns the best that a curve's latest value, and its windowed mean, have been.
func (c *Curve) Peak() Score { return c.tally.best }

// BestScore returns the score that a curve would have with Scoring.Best.
func (r *Referee) BestScore(c *Curve) float64 {
	if r.hasWindow() {
		return r.Pick(c.Peak())
	}
	return c.Peak().Plain
}

func (r *Referee) hasWindow() bool { return r.Window > 0 || r.Scoring.Share > 0 }

func (r *Referee) scoreOf(t *tally) Score {
	if r.Scoring.Best {
		return t.best
	}
	return t.latest
}

func (r *Referee) extent() extent {
	switch {
	case r.Scoring.Share > 0:
		return extent{share: r.Scoring.Share}
	case r.Window > 0:
		return extent{reports: r.Window}
	}
	return extent{share: AdaptiveShare}
}

// rescore puts every trial and every rung on the rule that counts now.
func (r *Referee) rescore() {
	for _, c := range r.curves {
		c.Last.Value = r.Pick(r.Score(c))
		// A new slice, since a search may still be reading the old one.
		c.Entries = make([]Mark, len(c.entries))
		for i, e := range c.entries {
			c.Entries[i] = Mark{e.rung, r.Pick(e.score)}
		}
	}
	r.refillRungs()
	r.Rescored++
}
