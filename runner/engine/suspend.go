package engine

import (
	"fmt"
	"strings"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// pauseOf says how a scheduler could have an attempt wait.
func (e *Engine) pauseOf(a *attempt) sched.Pause {
	switch traits := e.sweep.Schedule.Traits(); {
	case traits.Waits && a.Attempt.Until > 0:
		return sched.Segments
	case !traits.Freezes:
		return sched.NoPause
	}
	obstacle := e.obstacleToFreezing(a)
	if obstacle == "" {
		return sched.Freezing
	}
	if e.isNews("no freezing") {
		e.notice("%s, so poor trials are stopped at rungs instead of waiting; with {until} and {checkpoint_dir} in the command they could wait", obstacle)
	}
	return sched.NoPause
}

// obstacleToFreezing says why an attempt must not be frozen at a rung, if so.
func (e *Engine) obstacleToFreezing(a *attempt) string {
	switch {
	case !e.plan.Freezes:
		return fmt.Sprint("jobs cannot be frozen under ", e.sweep.Run.Backend)
	case a.Attempt.Reserved.GPU > 0:
		return "a frozen trial would keep its GPU"
	case e.plan.Sweep.Metric.Shared:
		return "all trials log to the same metric.from"
	case e.sharesLock:
		return "a frozen trial would keep a lock that the others need"
	}
	return ""
}

func (e *Engine) suspendAtRung(a *attempt, ruling *sched.Ruling) {
	e.freeze(a, fmt.Sprintf("waits at rung %s, where it ranked %d of %d on arrival", text.Number(ruling.Rung), ruling.Rank, ruling.Rivals+1))
}

// holdAttempt freezes an attempt for the user, or will once it has started.
func (e *Engine) holdAttempt(a *attempt) {
	a.held = true
	e.queue.remove(a.ID)
	if a.Phase == state.Running {
		e.freeze(a, "suspended on request")
	}
}

// freeze does nothing to an attempt that is over but for its last reports.
func (e *Engine) freeze(a *attempt, detail string) {
	if a.ended != nil || a.stopped {
		return
	}
	if a.Phase != state.Frozen {
		a.watchdog.pause(e.clock.awake)
		e.do(Freeze{a.ref()})
	}
	e.record(&event.Suspended{Of: of(a.Trial), At: a.WaitsAt, Keeps: event.KeepsProcesses, Detail: detail})
	e.queue.remove(a.ID)
	e.noteWait(a.Trial)
}

// noteFrozen frees an attempt's CPUs, now that its processes have stopped.
func (e *Engine) noteFrozen(a *attempt, frozen backend.Frozen) {
	if a.Phase != state.Frozen {
		return
	}
	a.frozenMemory, a.hasCPUs, a.borrows = frozen.Memory, false, false
	e.allocator.Take(a.lease, a.demand.WithoutCPUs()) // to take less never fails
	if len(frozen.Unstopped) > 0 && e.isNews("unstopped") {
		e.notice("trial %d is suspended, but some of its processes would not stop: %s", a.ID, strings.Join(frozen.Unstopped, ", "))
	}
}

// wake lets a suspended trial go on, unless the user or a scheduler still has it wait.
func (e *Engine) wake(t *state.Trial) {
	switch a := e.attempts[t.ID]; {
	case a == nil:
		e.enqueue(t)
	case !a.isFrozen() || a.held || t.WaitsAt > 0:
	case a.hasCPUs:
		e.thaw(a)
	default:
		e.queue.insert(queued{t, a.demand})
	}
}

// reclaim takes back a frozen attempt's CPUs and thaws it, or says why it has to wait.
func (e *Engine) reclaim(a *attempt) *resources.Wait {
	grant, wait := e.allocator.Take(a.lease, a.demand)
	if wait == nil {
		a.cores, a.borrows = grant.Cores, false
		e.thaw(a)
	}
	return wait
}

func (e *Engine) thaw(a *attempt) {
	e.queue.remove(a.ID)
	a.hasCPUs = true
	a.watchdog.resume(e.clock.awake)
	e.record(&event.Continued{Of: of(a.Trial)})
	e.do(Thaw{a.ref(), a.cores, a.borrows})
}

// parkWithoutProcesses keeps a trial's place at its rung. Running it again now
// would only bring it back there.
func (e *Engine) parkWithoutProcesses(t *state.Trial, receipt *proc.Receipt) {
	e.record(&event.Suspended{Of: of(t), At: t.WaitsAt, Keeps: event.KeepsNothing, Receipt: receipt,
		Detail: fmt.Sprintf("waits at rung %s; its processes are gone, so it starts over if it is promoted", text.Number(t.WaitsAt))})
}
