package sched

import (
	"math"
	"math/rand/v2"

	"sweeptui/sched/score"
)

// ASHA holds the settings of asynchronous successive halving (Li et al., 2020,
// arXiv:1810.05934).
type ASHA struct {
	GracePeriod     float64 `json:"grace_period"`     // the paper's r
	ReductionFactor float64 `json:"reduction_factor"` // its eta
	MaxT            float64 `json:"max_t,omitempty"`  // its R; 0 for none
	Brackets        int     `json:"brackets"`
}

// DefaultASHA returns Ray Tune's settings, with the given last step.
func DefaultASHA(maxT float64) *ASHA {
	return &ASHA{GracePeriod: 1, ReductionFactor: 4, MaxT: maxT, Brackets: 1}
}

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

// pruner is ASHA as Ray Tune has it: unlike the paper, it stops a poor trial at
// once instead of having it wait. Without rungs it stops none.
type pruner struct{ referee *Referee }

func (p pruner) Judge(t *Trial, report score.Report, _ Pause) Decision {
	return p.referee.Judge(t, report)
}

func (p pruner) Until(*Trial) float64 { return p.referee.lastStep() }

func (pruner) Decide(Situation) []Action { return nil }

func (r *Referee) lastStep() float64 {
	if r.ASHA == nil {
		return 0
	}
	return r.ASHA.MaxT
}

// Judge decides on a trial's next report by Ray Tune's rule. Unlike Ray, which
// never stops a trial that reports NaN, it prunes one at any rung that has a
// finite entry.
func (r *Referee) Judge(t *Trial, report score.Report) Decision {
	d := r.assess(t, report)
	rung := r.openRung(t, report.Step)
	if rung == nil || d.Verdict == Complete {
		return d
	}
	d.Score = r.Rule.Of(r.asOf(rung.Step, t, d.Report).Candidates)
	d.Ruling = r.rule(rung, d.Score)
	isBehind := d.Ruling.Cutoff != nil && (r.Mode.Gain(d.Score) < r.Mode.Gain(*d.Ruling.Cutoff) || math.IsNaN(d.Score))
	if isBehind && !t.Spared && float64(r.rankByFront(rung, d.Score, t.Further)-1) > float64(len(rung.Gains))/r.ASHA.ReductionFactor {
		d.Verdict = Prune
	}
	return d
}

// openRung returns the highest rung at or below the step in which the trial
// has no entry yet.
func (r *Referee) openRung(t *Trial, step float64) *Rung {
	rungs := r.rungsOf(t)
	reached, entered := 0, 0
	for reached < len(rungs) && rungs[reached].Step <= step {
		reached++
	}
	for _, e := range t.Entries {
		if e.Step <= step {
			entered++
		}
	}
	// Nearly every report finds them all entered, and is spared the search.
	for i := reached - 1; i >= 0 && entered < reached; i-- {
		if _, has := t.EntryAt(rungs[i].Step); !has {
			return &rungs[i]
		}
	}
	return nil
}
