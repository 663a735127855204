package engine

import (
	"cmp"
	"maps"
	"slices"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

func (e *Engine) begin(in Begin) {
	began, site, limits := in.Began, e.plan.Report.Site, e.plan.Sweep.Limits
	began.Format = event.NewestFormat
	began.Capacity, began.Devices, began.Remote = site.Largest(), site.Inventory.DeviceIDs(), site.JobsOutliveRunner()
	began.Planned, began.Extended = e.planner.planned(e.plan.Sweep), e.plan.Trials
	began.BudgetSeconds, began.MaxConcurrent = limits.Budget.Seconds(), cmp.Or(limits.MaxConcurrent, site.MaxConcurrent)
	began.Unfit = e.plan.Report.Warnings()
	e.record(&began)
}

// takeOver deals with all that earlier runners have left. A new sweep takes the
// same path, and finds nothing.
func (e *Engine) takeOver(in TakeOver) {
	e.atWork, e.allocator = true, cmp.Or(in.Allocator, e.allocator)
	for _, id := range slices.Sorted(maps.Keys(e.sweep.Active)) {
		if slices.Contains(in.Found, id) {
			e.adopt(e.sweep.Trial(id))
		} else {
			e.closeAttempt(e.sweep.Trial(id))
		}
	}
	e.takeOnEdit()
	for _, t := range e.sweep.Trials {
		e.noteWait(t)
		e.pace.noteTrial(t)
		if t.Parent != 0 && t.Attempt.Number == 0 && t.Phase != state.Ended {
			e.parents[t.ID] = t.Parent
		}
	}
	e.requeueAll(e.plan.Failed)
	if e.planner.dropped > 0 {
		e.recordPlan(e.sweep.Run.BudgetSeconds)
	}
	if e.plan.Sweep.Setup != nil && !e.sweep.Prepared {
		e.runHook(Setup)
	}
	if in.First != nil {
		e.obeyFirst(*in.First)
	}
}

// requeueAll makes the queue anew, of all trials that are due to run.
func (e *Engine) requeueAll(failedToo bool) {
	e.queue = slices.DeleteFunc(e.queue, func(q queued) bool { return q.Phase != state.Frozen })
	for _, t := range e.sweep.Trials {
		if e.isDue(t, failedToo) {
			e.readmit(t)
		}
		if t.Status == event.StatusInfeasible && !e.isWanted(t) {
			e.planner.dropped++
		}
	}
}

func (e *Engine) isDue(t *state.Trial, failedToo bool) bool {
	switch {
	case e.attempts[t.ID] != nil:
		return false
	case t.Status == event.StatusFailed:
		return failedToo && e.isWanted(t)
	case t.Status == event.StatusInfeasible:
		return e.plan.Report.Fits(t.Point) && e.isWanted(t)
	}
	return t.Phase == state.Queued || t.Phase == state.Interrupted
}

// readmit queues a trial that an earlier run or an earlier sweep file created.
func (e *Engine) readmit(t *state.Trial) {
	switch {
	case !e.isWanted(t):
		e.endUnstarted(t, event.Outcome{Status: event.StatusInfeasible, Detail: "dropped, since the edited sweep file no longer has its values"})
	case t.Phase == state.Queued:
		e.enqueue(t)
	default:
		e.requeue(t, &event.Requeued{Of: of(t)})
	}
}

// adopt goes on with an earlier runner's attempt.
func (e *Engine) adopt(t *state.Trial) {
	a := e.newAttempt(t)
	a.launched = true
	e.record(&event.Adopted{Of: of(t)})
	e.streak.launched(t.ID)
	e.do(Follow{a.ref()})
	if t.Attempt.Verdict != nil {
		e.enforce(a)
	}
}

// closeAttempt ends an attempt that died with its runner.
func (e *Engine) closeAttempt(t *state.Trial) {
	switch verdict := t.Attempt.Verdict; {
	case isRepeat(verdict):
		e.startAfresh(t, verdict.Detail)
	// One that was left to finish may not have saved its model.
	case verdict != nil && verdict.Status.Over() && *verdict != leftToFinish && !(t.Spared && verdict.Status == event.StatusPruned):
		e.endUnstarted(t, *verdict)
	case t.WaitsAt > 0:
		e.parkWithoutProcesses(t, nil)
	default:
		e.record(&event.Interrupted{Of: of(t), Detail: "its runner died"})
	}
}
