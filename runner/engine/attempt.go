package engine

import (
	"fmt"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/auto"
	"sweeptui/runner/backend"
	"sweeptui/runner/logs"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

// attempt is what only the present runner knows of a trial that it runs. It
// lasts from the reservation of its resources to the reading of its last line.
type attempt struct {
	*state.Trial
	lease      int
	demand     resources.Demand
	metricPath string
	watchdog

	// launched is false while the attempt is being prepared.
	launched bool
	// hasCPUs is false while its processes are frozen.
	hasCPUs bool
	cores   []int
	// borrows says that its CPUs are another attempt's.
	borrows bool
	// hadCompany says that another attempt has had processes at the same time.
	hadCompany bool
	// ownedGPUs says that it has had its devices to itself from its start.
	ownedGPUs bool
	// lacked is what it ran out of beside others.
	lacked resources.Resource
	// hopeless means that a retry would fail in the same way.
	hopeless bool
	// gaveUp is the outcome that its script has chosen, if any.
	gaveUp *event.Outcome
	// held means that the user has suspended it.
	held bool
	// spared means that the user spared it when it was being pruned already.
	spared bool
	// frozenMemory is what it held when it was frozen.
	frozenMemory resources.Bytes
	// unjudged is its last report, if that came after its verdict.
	unjudged *event.Late
	// numbers are those not yet recorded, which they may be from measureAt on.
	numbers   []logs.Number
	measureAt time.Duration
	// stopped means that the backend was asked to end the job.
	stopped bool
	// ended waits here until the job's output has been read.
	ended *backend.Ended
	// killers are the requests that wait for the attempt to be over.
	killers []*killer
}

func (a *attempt) ref() Ref { return Ref{a.ID, a.lease} }

func (e *Engine) newAttempt(t *state.Trial) *attempt {
	a := &attempt{Trial: t, lease: e.nextLease(t), metricPath: e.metricPath(t), hasCPUs: true}
	e.leases++
	for _, other := range e.attempts {
		a.hadCompany, other.hadCompany = true, true
	}
	e.attempts[t.ID] = a
	return a
}

// start takes the resources for a trial, and has it prepared or thawed. It
// reports false if they are not to be had, as when another sweep has them.
func (e *Engine) start(next queued) bool {
	if a := e.attempts[next.ID]; a != nil {
		e.refusal = e.reclaim(a)
		return e.refusal == nil
	}
	demand := e.need(next)
	grant, refusal := e.allocator.Take(e.nextLease(next.Trial), demand)
	if e.refusal = refusal; refusal != nil {
		return false
	}
	e.queue.remove(next.ID)
	a := e.newAttempt(next.Trial)
	a.demand, a.cores, a.ownedGPUs = demand, grant.Cores, areWhole(grant.GPUs)
	launched := event.Launched{Of: of(a.Trial), Attempt: a.Attempt.Number + 1,
		Reserved: e.plan.Report.Site.Ask(demand).Total(), GPUs: grant.GPUs, Cores: grant.Cores}
	if e.plan.Sweep.InSegments() {
		launched.Until = e.scheduler.Until(&a.Trial.Trial)
	}
	e.streak.launched(a.ID)
	e.sizer.Started(a.lease, demand, e.clock.awake)
	e.do(Prepare{a.ref(), demand, launched})
	return true
}

func (e *Engine) launch(a *attempt, in Prepared) {
	switch {
	case in.Err != nil:
		e.end(event.BrokeOff, in.Err.Error())
	case in.Launched == nil:
		e.discard(a)
		e.endUnstarted(a.Trial, event.Failure(event.ReasonExit, "could not start: "+in.Failure))
		e.streak.ended(a.ID, event.StatusFailed, e.plan.Sweep.Limits.FailFast)
	default:
		a.launched = true
		delete(e.parents, a.ID)
		e.record(in.Launched)
		e.do(Launch{a.ref()})
	}
}

// callOffPreparations puts the trials that are being prepared back in the queue.
func (e *Engine) callOffPreparations() {
	for _, a := range e.sortedAttempts() {
		if !a.launched {
			e.discard(a)
			e.enqueue(a.Trial)
		}
	}
}

// abandon ends the run over an attempt that was recorded, but could not start.
func (e *Engine) abandon(a *attempt, err error) {
	e.discard(a)
	e.record(&event.Interrupted{Of: of(a.Trial), Detail: err.Error()})
	e.end(event.BrokeOff, err.Error())
}

// discard forgets an attempt. Its resources are free unless processes are stuck.
func (e *Engine) discard(a *attempt) {
	delete(e.attempts, a.ID)
	e.queue.remove(a.ID)
	e.sizer.Ended(a.lease, e.clock.awake, a.sizingEnd())
	e.announceSizing()
	if stuck := e.stuck[attemptID{a.ID, a.Attempt.Number}]; stuck.lease != a.lease {
		e.release(a.ref())
	}
}

// sizingEnd says how far an attempt's measurements are those of a whole, healthy trial.
func (a *attempt) sizingEnd() auto.Ending {
	switch {
	case a.lacked == resources.GPU:
		return auto.RanOutOfGPUMemory
	case a.lacked == resources.Memory:
		return auto.RanOutOfMemory
	case a.ended != nil && a.ended.Code == 0 && !a.ended.Stopped, a.Attempt.Verdict != nil && a.Reports > 0 && a.Attempt.Verdict.Status != event.StatusFailed:
		return auto.Finished
	}
	return auto.Failed
}

func (e *Engine) release(ref Ref) {
	e.allocator.Release(ref.Lease)
	e.do(Release{ref})
	e.endLoans()
}

// hear takes the backend's news of a job.
func (e *Engine) hear(update backend.Update) {
	if cleared, ok := update.(backend.Cleared); ok {
		e.clear(attemptID{cleared.TrialID(), cleared.Attempt})
		return
	}
	a := e.attempts[update.TrialID()]
	if a == nil || !a.launched || a.ended != nil {
		return
	}
	switch u := update.(type) {
	case backend.Waiting:
		if a.Phase == state.Starting {
			e.record(&event.Waiting{Of: of(a.Trial), Reason: u.Reason})
		}
	case backend.Started:
		e.record(&event.Started{Of: of(a.Trial), Keeper: u.Keeper, Root: u.Root, Place: u.Place})
		a.watchdog.start(e.clock.awake)
		if a.held {
			e.holdAttempt(a)
		}
	case backend.Unmarked:
		e.record(&event.Spawned{Of: of(a.Trial), Processes: u.Processes})
	case backend.Used:
		e.takeUsage(a, u)
	case backend.OverMemory:
		e.decide(a, event.Failure(event.ReasonOutOfMemory, fmt.Sprintf("it kept using %v, above its declared memory of %v", u.Used, a.Attempt.Reserved.Memory)))
	case backend.Frozen:
		e.noteFrozen(a, u)
	case backend.Ended:
		a.ended = &u
		e.queue.remove(a.ID)
		e.noteWait(a.Trial)
		if len(u.Receipt.Stuck) > 0 {
			e.stuck[attemptID{a.ID, a.Attempt.Number}] = stuckTree{a.lease, e.clock.awake}
		}
		e.do(Drain{a.ref(), u.Code == 0 && !u.Stopped})
	}
}

// clear frees the resources of an attempt whose last processes have died at last.
func (e *Engine) clear(which attemptID) {
	stuck, known := e.stuck[which]
	if !known {
		return
	}
	delete(e.stuck, which)
	if a := e.attempts[which.trial]; a == nil || a.lease != stuck.lease {
		e.release(Ref{which.trial, stuck.lease})
	}
	e.notice("the last processes of trial %d are gone", which.trial)
}

// decide fixes an attempt's outcome, unless it has one.
func (e *Engine) decide(a *attempt, outcome event.Outcome) {
	if a.Attempt.Verdict == nil {
		e.overrule(a, outcome)
	}
}

// overrule fixes an attempt's outcome, whatever it was.
func (e *Engine) overrule(a *attempt, outcome event.Outcome) {
	e.record(&event.Decided{Of: of(a.Trial), Outcome: outcome})
	e.enforce(a)
}

// enforce acts on a verdict. A complete trial may test and save its model.
func (e *Engine) enforce(a *attempt) {
	a.decidedAt, a.finalStep = e.clock.awake, a.Last.Step
	e.noteWait(a.Trial)
	switch limits := e.plan.Sweep.Limits; {
	case !a.isFinishing():
		e.stop(a, limits.KillGrace)
	case limits.HasFinish && limits.Finish == 0:
		e.cutShort(a, "limits.finish is 0")
	case a.Phase == state.Frozen:
		e.wake(a.Trial)
	}
}

func (a *attempt) isAtWork() bool { return a.Phase == state.Running && a.ended == nil }

func (a *attempt) isFrozen() bool { return a.Phase == state.Frozen && a.ended == nil }

func (a *attempt) isTraining() bool {
	return a.reported && a.ended == nil && a.Attempt.Verdict == nil
}

// leftToFinish is the verdict at a trial's last step.
var leftToFinish = event.Outcome{Status: event.StatusCompleted}

// isFinishing reports whether an attempt is past its last step, and left to come to its own end.
func (a *attempt) isFinishing() bool {
	verdict := a.Attempt.Verdict
	return verdict != nil && *verdict == leftToFinish
}

// cutShort ends an attempt that has its verdict. If it is complete, its detail says why it could not finish.
func (e *Engine) cutShort(a *attempt, why string) {
	if a.isFinishing() {
		e.noteCut(a, why)
	}
	e.stop(a, e.plan.Sweep.Limits.KillGrace)
}

func (e *Engine) noteCut(a *attempt, why string) {
	if a.ended == nil {
		e.record(&event.Decided{Of: of(a.Trial), Outcome: endedAfterLastStep(why)})
	}
}

func endedAfterLastStep(why string) event.Outcome {
	return event.Outcome{Status: event.StatusCompleted, Detail: "ended after its last step: " + why}
}

// stop has an attempt's tree ended. Only a grace of zero adds to an earlier stop.
func (e *Engine) stop(a *attempt, grace time.Duration) {
	if a.ended != nil || a.stopped && grace > 0 {
		return
	}
	if !a.stopped {
		a.stopped = true
		e.record(&event.Stopping{Of: of(a.Trial)})
		e.queue.remove(a.ID)
		e.noteWait(a.Trial)
	}
	e.do(Stop{a.ref(), grace})
}
