package sched

import (
	"cmp"
	"math"
	"slices"
)

// auto promotes on a ladder that it places itself, and holds no trial at a rung
// that has proved to say little.
type auto struct{ promoter }

func (a auto) Decide(s Situation) []Action {
	if end := cmp.Or(a.referee.lastStep(), s.FirstEnd); a.referee.ladder == nil && end > 0 {
		return []Action{PlaceRungs{a.ladder(end, s.Planned), end, s.Planned}}
	}
	return a.promoter.Decide(s)
}

// ladder counts down from a third of the last step, so that each rung costs the
// same share of a whole trial whatever a step is. With a budget in trials, time
// saved buys no further trial, so it has only as many rungs as leave a few to finish.
func (a auto) ladder(end float64, trials int) []float64 {
	const mostRungs, fewestFinishers = 4, 4
	settings, steps := a.referee.ASHA, []float64{}
	unit := min(settings.GracePeriod, 1)
	for k := range mostRungs {
		reduction := math.Pow(settings.ReductionFactor, float64(k))
		step := unit * math.Round(end/3/reduction/unit)
		tooFewFinish := k > 0 && trials > 0 && float64(trials) < fewestFinishers*reduction*settings.ReductionFactor
		if k == 0 {
			step = max(step, settings.GracePeriod)
		}
		if step < settings.GracePeriod || step >= end || tooFewFinish {
			break
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return slices.Compact(steps)
}

// SaysLittle reports whether the order at a rung of a trial's bracket has said
// little of the order later on, by Kendall's tau. If that is only because
// those that went on were all alike, the poorer ones that now follow will show it.
// It goes by the latest trials, since a search narrows as it learns.
func (r *Referee) SaysLittle(t *Trial, rung float64) bool {
	const fewestTrials, mostTrials, leastTau = 8, 32, 0.3
	var curves [][]float64
	for i := len(r.trials) - 1; i >= 0 && len(curves) < mostTrials; i-- {
		if other := r.trials[i]; other.Bracket == t.Bracket && other.Last.Step > rung {
			if gains := r.gainsFrom(other, rung); len(gains) > 1 {
				curves = append(curves, gains)
			}
		}
	}
	agreement, pairs := 0, 0
	for i, a := range curves {
		for _, b := range curves[:i] {
			furthest := min(len(a), len(b)) - 1
			order := cmp.Compare(a[furthest], b[furthest])
			agreement, pairs = agreement+order*cmp.Compare(a[0], b[0]), pairs+order*order
		}
	}
	return len(curves) >= fewestTrials && float64(agreement) < leastTau*float64(pairs)
}

// gainsFrom returns a trial's gains at a rung, at each later one that it reached,
// and at its end. One that ended by itself stays at its last score.
func (r *Referee) gainsFrom(t *Trial, rung float64) (gains []float64) {
	if score, entered := t.EntryAt(rung); !entered || math.IsNaN(score) {
		return nil
	}
	for _, step := range r.ladder[slices.Index(r.ladder, rung):] {
		if score, entered := t.EntryAt(step); entered {
			gains = append(gains, r.Mode.Gain(score))
		} else if t.Fate == Finished {
			gains = append(gains, r.Mode.Gain(t.Last.Value))
		}
	}
	if t.Fate == Finished {
		gains = append(gains, r.Mode.Gain(t.Last.Value))
	}
	return gains
}
