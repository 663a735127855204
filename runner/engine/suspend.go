package engine

import (
	"fmt"
	"strings"

	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// pauseOf says how a scheduler could have an attempt wait.
func (e *Engine) pauseOf(a *attempt) sched.Pause {
	var obstacle string
	switch {
	case !e.sweep.Schedule.Traits().Waits:
		return sched.NoPause
	case a.Attempt.Until > 0:
		return sched.Segments
	case !e.sweep.Schedule.Traits().Freezes:
		return sched.NoPause
	case !e.plan.Freezes:
		obstacle = "jobs cannot be frozen under " + e.sweep.Run.Backend
	case a.Attempt.Reserved.GPU > 0:
		obstacle = "a frozen trial would keep its GPU"
	case e.plan.Sweep.Metric.Shared:
		obstacle = "all trials log to the same metric.from"
	default:
		return sched.Freezing
	}
	if e.isNews(obstacle) {
		e.notice("%s, so poor trials are stopped at rungs instead of waiting; with {until} and {checkpoint_dir} in the command they could wait", obstacle)
	}
	return sched.NoPause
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
	a.frozenMemory = frozen.Memory
	e.lend(a)
	if len(frozen.Unstopped) > 0 && e.isNews("unstopped") {
		e.notice("trial %d is suspended, but some of its processes would not stop: %s", a.ID, strings.Join(frozen.Unstopped, ", "))
	}
}

func (e *Engine) lend(a *attempt) {
	a.hasCPUs = false
	e.allocator.releaseCPUs(a.lease)
	e.do(Lend{a.ref()})
}

// wake lets a suspended trial go on, unless the user or a scheduler still has it wait.
func (e *Engine) wake(t *state.Trial) {
	switch a := e.attempts[t.ID]; {
	case a == nil:
		e.enqueue(t)
	case t.Phase != state.Frozen || a.held || t.WaitsAt > 0 || a.ended != nil || a.reclaiming:
	case a.hasCPUs:
		e.thaw(a)
	default:
		e.queue.insert(queued{t, onlyCPUs(a.demand)})
	}
}

func (e *Engine) reclaim(a *attempt) {
	a.hasCPUs, a.reclaiming = true, true
	e.allocator.reserveCPUs(a.lease, a.demand)
	e.do(Reclaim{a.ref(), a.demand})
}

// thaw continues an attempt that has its CPUs, unless it is to wait again.
func (e *Engine) thaw(a *attempt) {
	a.reclaiming = false
	switch {
	case a.Phase != state.Frozen || a.ended != nil:
	case a.held || a.WaitsAt > 0:
		e.lend(a)
	default:
		a.watchdog.resume(e.clock.awake)
		e.record(&event.Continued{Of: of(a.Trial)})
		e.do(Thaw{a.ref()})
	}
}

// parkWithoutProcesses keeps a trial's place at its rung. Running it again now
// would only bring it back there.
func (e *Engine) parkWithoutProcesses(t *state.Trial, receipt *proc.Receipt) {
	e.record(&event.Suspended{Of: of(t), At: t.WaitsAt, Keeps: event.KeepsNothing, Receipt: receipt,
		Detail: fmt.Sprintf("waits at rung %s; its processes are gone, so it starts over if it is promoted", text.Number(t.WaitsAt))})
}
