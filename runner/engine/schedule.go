package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// Frozen trials each keep a process tree, and others cost time at each decision.
const (
	mostFrozen = 64
	mostParked = 1024
)

// schedule carries out what the scheduler wants done, and reports whether that
// was anything.
func (e *Engine) schedule() bool {
	if !e.sweep.Schedule.Traits().Waits {
		return false
	}
	actions := e.scheduler.Decide(e.situation())
	e.carryOut(actions)
	return len(actions) > 0
}

func (e *Engine) carryOut(actions []sched.Action) {
	for _, action := range actions {
		switch action := action.(type) {
		case sched.Promote:
			e.promote(e.sweep.Trial(action.Trial.ID), action.ToEnd)
		case sched.Drop:
			e.drop(e.sweep.Trial(action.Trial.ID), action.Why)
		case sched.Fork:
			e.parents[len(e.sweep.Trials)+1] = action.Parent.ID
			e.create(&event.Created{Params: action.Point, Purpose: event.Forked, Parent: action.Parent.ID})
		case sched.PlaceRungs:
			e.record(&event.Laddered{Rungs: action.Steps})
			e.planner.study = nil
			e.notice("%s", describeLadder(action, e.sweep.Rules.ASHA))
		}
	}
}

func (e *Engine) situation() sched.Situation {
	s := sched.Situation{Waiting: e.waiting, Exploring: !e.planner.exhausted(), FirstEnd: e.planner.firstEnd}
	if e.sweep.Referee.Ladder() == nil {
		s.Planned = e.planner.planned(e.plan.Sweep) / e.planner.ladders()
	}
	if len(e.waiting) == 0 {
		return s
	}
	s.Trials = func(yield func(*sched.Trial) bool) {
		for _, t := range e.sweep.Trials {
			if !yield(&t.Trial) {
				return
			}
		}
	}
	s.Busy = len(e.queue) + e.countAttempts(func(a *attempt) bool { return !e.isWaiting(a.Trial) })
	// A trial that was promoted, or is to run again, has the next slot already.
	s.Room = e.hasRoom() && (len(e.queue) == 0 || e.queue[0].Attempt.Number == 0)
	s.Crowded = e.isCrowded()
	if spent, run := e.budgetShares(); run > 0 {
		s.Left, s.Run = 1-spent, run
	}
	return s
}

// isCrowded reports whether the waiting trials are too many, or hold more than half of the host's memory.
func (e *Engine) isCrowded() bool {
	var memory resources.Bytes
	frozen := 0
	for _, t := range e.waiting {
		if a := e.attempts[t.ID]; a != nil {
			frozen, memory = frozen+1, memory+max(a.frozenMemory, a.Attempt.Reserved.Memory)
		}
	}
	mostJobs := cmp.Or(e.plan.MostJobs, math.MaxInt)
	return len(e.waiting) > mostParked || frozen > min(mostFrozen, mostJobs/2) || memory > e.sweep.Run.Capacity.Memory/2
}

func (e *Engine) findWaiting(id int) (int, bool) {
	return slices.BinarySearchFunc(e.waiting, id, func(t *sched.Trial, id int) int { return t.ID - id })
}

func (e *Engine) isWaiting(t *state.Trial) bool {
	_, found := e.findWaiting(t.ID)
	return found
}

// noteWait keeps the list of the trials that are the scheduler's to decide on.
func (e *Engine) noteWait(t *state.Trial) {
	a := e.attempts[t.ID]
	waits := t.WaitsAt > 0 && (a == nil || a.isFrozen())
	switch i, listed := e.findWaiting(t.ID); {
	case waits && !listed:
		e.waiting = slices.Insert(e.waiting, i, &t.Trial)
		e.planner.noteEnd(t)
	case listed && !waits:
		e.waiting = slices.Delete(e.waiting, i, i+1)
		e.planner.note(t)
	}
}

func (e *Engine) promote(t *state.Trial, toEnd bool) {
	e.announceOpenRung(t, t.WaitsAt)
	e.record(&event.Promoted{Of: of(t), ToEnd: toEnd})
	e.noteWait(t)
	e.wake(t)
}

// drop prunes a trial that waits.
func (e *Engine) drop(t *state.Trial, why string) {
	place := "rung"
	if e.sweep.Schedule.Traits().Forks {
		place = "step"
	}
	pruned := event.Outcome{Status: event.StatusPruned, Detail: fmt.Sprintf("at %s %s: %s", place, text.Number(t.WaitsAt), why)}
	if a := e.attempts[t.ID]; a != nil {
		e.overrule(a, pruned)
	} else {
		e.endUnstarted(t, pruned)
	}
}

func describeLadder(placed sched.PlaceRungs, settings *sched.ASHA) string {
	if len(placed.Steps) == 0 {
		return fmt.Sprintf("auto: trials end at step %s, too soon for a rung, so all run to their end", text.Number(placed.End))
	}
	steps := make([]string, len(placed.Steps))
	for i, step := range placed.Steps {
		steps[i] = text.Number(step)
	}
	rungs := "the rungs are at steps "
	if len(steps) == 1 {
		rungs = "the rung is at step "
	}
	reason := "trials end at step " + text.Number(placed.End)
	if placed.Trials > 0 {
		reason += fmt.Sprintf(" and there are %d of them", placed.Trials)
	}
	return fmt.Sprintf("auto: %s, so %s; about 1 trial in %s goes on from a rung",
		reason, rungs+strings.Join(steps, ", "), text.Number(settings.ReductionFactor))
}

// announceOpenRung says, once, that auto holds no trial back at a rung.
func (e *Engine) announceOpenRung(t *state.Trial, rung float64) {
	if e.sweep.Schedule.Traits().PlacesRungs && e.sweep.Referee.SaysLittle(&t.Trial, rung) && e.isNews(fmt.Sprint("open rung ", rung)) {
		e.notice("auto: scores at step %s have said little about later ones, so all trials go on from there until that changes", text.Number(rung))
	}
}
