package sched

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sweeptui/sched/score"
)

// promoter is ASHA as in the paper: a trial waits at each rung until it is
// among the best there. Unlike the paper, which never ends, it runs the best
// that wait to their end when the budget runs out.
type promoter struct {
	referee *Referee
	// checksRungs lets all go on from a rung that says little.
	checksRungs bool
}

func (p promoter) isOpen(t *Trial, rung float64) bool {
	return p.checksRungs && p.referee.SaysLittle(t, rung)
}

// place is where a trial stands at a rung.
type place struct {
	trial *Trial
	rung  *Rung
	// rank counts from 1, among so many entries, of which the trial's is one.
	rank, entries    int
	diverged, passes bool
}

func (p place) String() string {
	if p.diverged {
		return "diverged to NaN"
	}
	return fmt.Sprintf("rank %d of %d", p.rank, p.entries)
}

// place applies the paper's rule for promotion: the best 1/eta go on.
func (p promoter) place(t *Trial, rung *Rung, e entry, entries int, open bool) place {
	r, score := p.referee, p.referee.Rule.Of(e.score)
	rank := min(rung.Rank(r.Mode.Gain(score)), r.rankByFront(rung, score, e.further))
	at := place{trial: t, rung: rung, rank: rank, entries: entries, diverged: math.IsNaN(score)}
	at.passes = !at.diverged && (open || float64(rank) <= float64(entries)/r.ASHA.ReductionFactor)
	return at
}

func (p promoter) Judge(t *Trial, report score.Report, pause Pause) Decision {
	r := p.referee
	if pause == NoPause {
		d := r.Judge(t, report)
		if d.Verdict == Prune && !math.IsNaN(d.Score) && p.isOpen(t, d.Ruling.Rung) {
			d.Verdict = Continue
		}
		return d
	}
	d := r.assess(t, report)
	rung := r.RungAt(t, r.stageAt(report.Step))
	// A segment reaches its rung by exiting.
	if pause == Segments || d.Verdict == Complete || rung == nil {
		return d
	}
	if _, entered := t.EntryAt(rung.Step); entered {
		return d
	}
	d.Ruling = r.rule(rung, d.Score)
	e := entry{rung.Step, r.asOf(rung.Step, t, d.Report).Candidates, t.Further}
	arrival := p.place(t, rung, e, rung.Reached+1, p.isOpen(t, rung.Step))
	d.Ruling.Rank = arrival.rank
	// A trial may report again before it is frozen, and then waits at a later rung.
	if t.WaitsAt > 0 || !t.Spared && !arrival.passes {
		d.Verdict = Suspend
	}
	return d
}

func (p promoter) Until(t *Trial) float64 {
	for _, rung := range p.referee.rungsOf(t) {
		if rung.Step > t.Checkpoint && !t.Spared {
			return rung.Step
		}
	}
	return p.referee.lastStep()
}

func (p promoter) Decide(s Situation) []Action {
	if len(s.Waiting) == 0 || !s.Room && !s.Crowded {
		return nil
	}
	places := p.places(s.Waiting)
	if s.Room {
		if next, ok := p.next(places, s); ok {
			return []Action{next}
		}
	}
	if s.Crowded {
		last := slices.MaxFunc(places, byPromise)
		if !last.diverged && float64(last.rank) <= math.Ceil(float64(last.entries)/p.referee.ASHA.ReductionFactor) {
			return []Action{Promote{Trial: last.trial}}
		}
		return []Action{Drop{last.trial, fmt.Sprintf("%v, and better trials need the room to wait", last)}}
	}
	if s.Exploring || s.Busy > 0 {
		return nil
	}
	return closeOut(places, s)
}

// places returns where the waiting trials stand: the highest rung first, and
// the best first within a rung.
func (p promoter) places(waiting []*Trial) []place {
	places, open := make([]place, len(waiting)), map[*Rung]bool{}
	for i, t := range waiting {
		rung := p.referee.RungAt(t, t.WaitsAt)
		if rung == nil {
			rung = &Rung{Step: t.WaitsAt, Reached: 1}
		}
		if _, known := open[rung]; !known {
			open[rung] = p.isOpen(t, rung.Step)
		}
		places[i] = p.place(t, rung, *cmp.Or(t.entryAt(t.WaitsAt), &entry{}), rung.Reached, open[rung])
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(b.rung.Step, a.rung.Step), a.rank-b.rank) })
	return places
}

// byPromise orders places from the likeliest to be promoted to the least.
func byPromise(a, b place) int {
	return cmp.Or(cmp.Compare(a.rank*b.entries, b.rank*a.entries), cmp.Compare(b.rung.Step, a.rung.Step), a.trial.ID-b.trial.ID)
}

// next chooses the trial for a free slot.
func (p promoter) next(places []place, s Situation) (Promote, bool) {
	// Once a new trial could no longer finish, the time goes to those that can.
	const margin = 1.25
	closing := s.Run > 0 && s.Left <= margin*s.Run
	for _, at := range places {
		switch {
		case at.diverged:
		case closing && p.canFinish(at, s):
			return Promote{Trial: at.trial, ToEnd: true}, true
		case at.passes, !s.Exploring && s.Busy == 0 && at.rank == 1:
			return Promote{Trial: at.trial}, true
		}
	}
	return Promote{}, false
}

func (p promoter) canFinish(at place, s Situation) bool {
	end := cmp.Or(p.referee.lastStep(), s.FirstEnd)
	return end == 0 || s.Run*(1-at.rung.Step/end) <= s.Left
}

// closeOut ends the waiting once nothing else is left to run. A configuration
// that has a finished run gets to finish its others, so that it is ranked on
// all its seeds and tasks. If none has, the best trial that waits goes on.
func closeOut(places []place, s Situation) []Action {
	finished := map[int]bool{}
	for t := range s.Trials {
		if t.Fate == Finished && t.Scored() {
			finished[t.Config] = true
		}
	}
	var promotions, drops []Action
	for _, at := range places {
		if !at.diverged && (finished[at.trial.Config] || len(finished)+len(promotions) == 0) {
			promotions = append(promotions, Promote{Trial: at.trial, ToEnd: true})
		}
		drops = append(drops, Drop{at.trial, fmt.Sprintf("%v when the sweep ended", at)})
	}
	if len(promotions) > 0 {
		return promotions
	}
	return drops
}
