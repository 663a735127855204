package sched

import "math"

// Verdict is what a report means for its trial.
type Verdict string

// The verdicts. Continue is the zero value.
const (
	Continue Verdict = ""
	Prune    Verdict = "prune"
	Complete Verdict = "complete"
)

// Rules are the settings by which reports are judged.
type Rules struct {
	Mode Mode `json:"mode"`
	// Window is how many values are averaged; 0 adapts to the noise.
	Window int   `json:"window"`
	ASHA   *ASHA `json:"asha,omitempty"`
}

// Decision is the judgement of one report. A value that is not finite is NaN.
type Decision struct {
	Step, Value float64
	// Score is the mean of the window, which the trial is judged by.
	Score   float64
	Verdict Verdict
	// Ruling is set if the report was entered at a rung.
	Ruling *Ruling
}

// Ruling says how a report compared with those that reached a rung before it.
type Ruling struct {
	Rung   float64  `json:"rung"`
	Cutoff *float64 `json:"cutoff"` // nil for the first to arrive
	Rank   int      `json:"rank"`   // from 1, among itself and its rivals
	Rivals int      `json:"rivals"`
}

// Referee judges reports. Judge changes nothing and Record decides nothing, so
// that recording a journal's decisions again rebuilds the referee exactly.
type Referee struct {
	Rules
	// Brackets holds each bracket's rungs, lowest first.
	Brackets [][]Rung
	noise    noise
}

// NewReferee returns a referee that has seen no report.
func NewReferee(rules Rules) *Referee {
	r := &Referee{Rules: rules}
	if rules.ASHA != nil {
		steps := rules.ASHA.Steps()
		r.Brackets = make([][]Rung, rules.ASHA.Brackets)
		for s := range r.Brackets {
			for _, step := range steps[min(s, len(steps)):] {
				r.Brackets[s] = append(r.Brackets[s], Rung{Step: step})
			}
		}
	}
	return r
}

// Judge decides on a trial's next report. Unlike Ray, which never stops a
// trial that reports NaN, it prunes one at any rung that has a finite entry.
func (r *Referee) Judge(c *Curve, step, value float64) Decision {
	if math.IsInf(value, 0) {
		value = math.NaN()
	}
	d := Decision{Step: step, Value: value, Score: c.meanWith(step, value, r.window(c))}
	if r.ASHA != nil && r.ASHA.MaxT > 0 && step >= r.ASHA.MaxT {
		d.Verdict = Complete
		return d
	}
	rung := r.openRung(c, step)
	if rung == nil {
		return d
	}
	gain := r.Mode.Gain(d.Score)
	d.Ruling = &Ruling{Rung: rung.Step, Rank: rung.rank(gain), Rivals: len(rung.Gains)}
	if cutoff, ok := rung.Cutoff(r.ASHA.ReductionFactor); ok {
		d.Ruling.Cutoff = new(r.Mode.Gain(cutoff))
		if gain < cutoff || math.IsNaN(gain) {
			d.Verdict = Prune
		}
	}
	return d
}

// Record enters a decision in the trial's curve and at its rung.
func (r *Referee) Record(c *Curve, d Decision) {
	r.noise.remove(c)
	c.add(d, max(r.Window, widestWindow))
	r.noise.add(c)
	if d.Ruling == nil {
		return
	}
	if rung := r.openRung(c, d.Ruling.Rung); rung != nil {
		rung.enter(r.Mode.Gain(d.Score), d.Verdict != Prune)
		c.Entries = append(c.Entries, Mark{rung.Step, d.Score})
	}
}

// openRung returns the highest rung at or below the step in which the trial
// has no entry yet. Entries outlive an attempt, so none counts twice.
func (r *Referee) openRung(c *Curve, step float64) *Rung {
	if c.Exempt || c.Bracket >= len(r.Brackets) {
		return nil
	}
	rungs := r.Brackets[c.Bracket]
	for i := len(rungs) - 1; i >= 0; i-- {
		if rungs[i].Step <= step {
			if _, entered := c.EntryAt(rungs[i].Step); !entered {
				return &rungs[i]
			}
		}
	}
	return nil
}

func (r *Referee) window(c *Curve) int {
	switch {
	case r.Window > 0:
		return r.Window
	case !r.Noisy():
		return 1
	}
	// A longer window would reach back to when the trial had learnt much less.
	return min(1+c.Reports/4, widestWindow)
}

// Noisy reports whether the sweep's curves zigzag so much that a single value
// says little.
func (r *Referee) Noisy() bool { return r.noise.high() }
