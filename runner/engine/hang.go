package engine

import (
	"time"

	"sweeptui/runner/backend"
	"sweeptui/runner/store/state"
)

// The least times after which a trial is hung: if it rests, and if it spins.
const (
	leastRest = time.Minute
	leastSpin = time.Hour
)

// takeUsage notes what a measurement shows of an attempt.
func (e *Engine) takeUsage(a *attempt, u backend.Used) {
	now := e.clock.awake
	if u.TransfersSince(a.usage) {
		a.workedAt = now
	}
	if !a.measured || !u.IdleSince(a.usage) {
		e.pace.stir(&a.watchdog, now)
		a.busyAt = now
	}
	a.usage, a.measured = u.Usage, true
	if holder := e.attempts[u.WaitsFor]; holder != nil && holder != a {
		e.awaitLock(a, holder)
	}
	if demand, changed := e.sizer.Used(a.lease, u.Usage); changed && a.Phase == state.Running {
		e.resize(a, demand)
	}
	e.announceSizing()
}

// takeOutput notes that an attempt has printed something, since the look before.
func (e *Engine) takeOutput(a *attempt) {
	now := e.clock.awake
	if e.sweep.Metric == "" {
		e.pace.progress(&a.watchdog, now)
		return
	}
	e.pace.stir(&a.watchdog, now)
	// Output with no work behind it may be a heartbeat, or the same warning again and again.
	if !a.measured || now-a.busyAt <= 2*lookEvery {
		a.workedAt = now
	}
}

// isHung reports whether an attempt has rested far longer than any was ever
// silent, or has spun far longer than any trial took. A limits.stall replaces
// this rule up to the last step.
func (e *Engine) isHung(a *attempt) bool {
	limits, now := e.plan.Sweep.Limits, e.clock.awake
	if limits.NoStall || limits.Stall > 0 && a.Attempt.Verdict == nil || now-a.workedAt < leastRest {
		return false
	}
	patience := max(leastRest, limits.Stall, e.pace.of(a).patience(), 3*e.pace.longestSilence)
	rests := a.measured && now-a.stirredAt >= patience
	spins := e.pace.longestTrial > 0 && now-a.workedAt >= max(leastSpin, patience, 10*e.pace.longestTrial)
	return rests || spins
}

// holdsUp reports whether other trials, or the sweep's end, wait for an attempt.
func (e *Engine) holdsUp(a *attempt) bool {
	if e.ending == nil && e.sufficed == "" && (len(e.queue)+len(e.waiting) > 0 || !e.planner.exhausted()) {
		return true
	}
	return e.countAttempts(func(other *attempt) bool { return other.hasCPUs && !e.isHung(other) }) == 0
}

// mayAwaitAnother reports whether an attempt that has yet to report may be in line
// for a lock which the system does not show, such as a folder. That is so while
// trials take turns, and those that began around it have not had theirs.
func (e *Engine) mayAwaitAnother(a *attempt) bool {
	return !a.reported && !e.pace.sideBySide && e.countAttempts(func(other *attempt) bool {
		return other.reported && !other.flagged && other.ID <= a.ID+len(e.attempts)
	}) > 0
}
