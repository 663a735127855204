package sched

import (
	"cmp"
	"math"
	"slices"

	"sweeptui/sched/score"
)

// auto promotes, on a ladder that it places itself. It ranks a trial by where
// its curve is heading, and holds none at a rung that has proved to say nothing.
type auto struct{ promoter }

func newAuto(r *Referee) auto { return auto{promoter{r, r.gateByOutlook}} }

func (a auto) Judge(t *Trial, report score.Report, pause Pause) Decision {
	r := a.referee
	if pause != NoPause {
		return a.promoter.Judge(t, report, pause)
	}
	// To stop a trial is final, so it takes a poor score and a poor outlook.
	d := r.Judge(t, report)
	if d.Verdict != Prune || math.IsNaN(d.Score) {
		return d
	}
	rung := r.RungAt(t, d.Ruling.Rung)
	if arrival := a.arrival(t, rung, d); arrival.passes {
		d.Verdict, d.Ruling.Rank = Continue, arrival.rank
	}
	return d
}

func (a auto) Decide(s Situation) []Action {
	if end := cmp.Or(a.referee.lastStep(), s.FirstEnd); a.referee.ladder == nil && end > 0 {
		return []Action{PlaceRungs{a.ladder(end, s.Planned), end, s.Planned}}
	}
	return a.promoter.Decide(s)
}

// ladder counts down from half of the last step, so that each rung costs the
// same share of a whole trial whatever a step is. With a budget in trials, time
// saved buys no further trial, so it has only as many rungs as leave a few to finish.
func (a auto) ladder(end float64, trials int) []float64 {
	const mostRungs, fewestFinishers = 4, 4
	settings, steps := a.referee.ASHA, []float64{}
	unit := min(settings.GracePeriod, 1)
	for k := range mostRungs {
		reduction := math.Pow(settings.ReductionFactor, float64(k))
		step := unit * math.Round(end/2/reduction/unit)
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

// gateByOutlook ranks a rung's entries by their outlook, unless that has misled there.
func (r *Referee) gateByOutlook(lane int, rung *Rung) gate {
	f, g := r.foresightOf(lane, rung.Step), r.gateByScore(lane, rung)
	g.open = f.isBlind()
	if byScore := g.rank; !f.outlookMisleads() {
		g.rank = func(e entry) int {
			// The very best scores go on in any case: they may have no room left to rise.
			byScore := 1 + int(float64(byScore(e)-1)*r.ASHA.ReductionFactor)
			return min(rankAmong(rung.outlooks, r.Mode.Gain(r.outlookOf(e))), byScore)
		}
	}
	return g
}
