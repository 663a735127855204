package engine

import (
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// awaitLock deals with an attempt that waits for another's lock.
func (e *Engine) awaitLock(waiter, holder *attempt) {
	waiter.stirredAt, waiter.workedAt = e.clock.awake, e.clock.awake
	if holder.Phase != state.Frozen || waiter.Phase != state.Running || e.ending != nil || e.sweep.Run.Throttle.Suspended {
		return
	}
	e.sharesLock = true
	if holder.held {
		holder.held = false
		e.notice("trial %d is no longer suspended, since trial %d waits for its lock", holder.ID, waiter.ID)
	}
	e.unblock(waiter, holder)
}

// unblock has a frozen attempt pruned, or else thawed at once. It needs no CPUs
// of its own, since the one that waits for it leaves its own unused.
func (e *Engine) unblock(waiter, holder *attempt) {
	if e.isWaiting(holder.Trial) {
		e.evict([]*sched.Trial{&holder.Trial.Trial})
	}
	if holder.isFrozen() && holder.WaitsAt == 0 && e.reclaim(holder) != nil {
		holder.cores, holder.borrows = waiter.cores, true
		e.thaw(holder)
	}
}

// endLoans gives free CPUs to the attempts that run on borrowed ones, before
// another trial can start on them.
func (e *Engine) endLoans() {
	for _, a := range e.sortedAttempts() {
		if !a.borrows || !a.isAtWork() {
			continue
		}
		if grant, wait := e.allocator.Take(a.lease, a.demand); wait == nil {
			a.cores, a.borrows = grant.Cores, false
			e.do(Thaw{Ref: a.ref(), Cores: a.cores})
		}
	}
}

// evict has the scheduler promote or prune one of some trials that wait.
func (e *Engine) evict(waiting []*sched.Trial) {
	situation := e.situation()
	situation.Waiting, situation.Crowded, situation.Room = waiting, true, false
	e.carryOut(e.scheduler.Decide(situation))
}

// clearTheWay sees to it that no trial waits long for one that a scheduler has frozen.
func (e *Engine) clearTheWay(next wait, attempts []*attempt) {
	frozen := slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return !a.isFrozen() || a.held })
	// A tree that is being ended may free all that is needed.
	isLeaving := func(a *attempt) bool { return a.stopped }
	if len(frozen) == 0 || e.ending != nil || e.sweep.Run.Throttle.Suspended || slices.ContainsFunc(attempts, isLeaving) {
		return
	}
	// Not every kind of lock shows, so an unusual rest is put down to the trial that was frozen last.
	if i := slices.IndexFunc(attempts, e.restsUnusually); i >= 0 {
		attempts[i].evictions++
		e.unblock(attempts[i], slices.MaxFunc(frozen, func(a, b *attempt) int { return int(a.pausedAt - b.pausedAt) }))
		return
	}
	var waiting []*sched.Trial
	for _, a := range frozen {
		if e.isWaiting(a.Trial) {
			waiting = append(waiting, &a.Trial.Trial)
		}
	}
	runsAlone := func(a *attempt) bool { return a.Alone == resources.Memory && a.hasCPUs }
	if len(waiting) > 0 && (next.Obstacle == event.ByMemory || slices.ContainsFunc(attempts, runsAlone) || e.allocator.Wanted()) {
		e.evict(waiting)
	}
}

// restsUnusually grows more patient with each eviction, so that a trial that has
// simply hung costs only a few frozen ones their places.
func (e *Engine) restsUnusually(a *attempt) bool {
	const least = 5 * time.Second
	return a.measured && a.Phase == state.Running && e.clock.awake-a.stirredAt >= max(least, 2*e.pace.longestRest)<<a.evictions
}
