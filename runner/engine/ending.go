package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// The exit codes of a run. After a signal, the code is 128 plus its number.
const (
	ExitDone   = 0
	ExitFailed = 1
)

// ending is a run's way out.
type ending struct {
	event.Finished
	// void says that no running trial is to be judged any more.
	void bool
	// closes says that the Closing hook is yet to run.
	closes bool
	// abandonAt, if not 0, is when to stop waiting for a site that does not answer.
	abandonAt time.Duration
}

// end launches nothing more and stops the trees. When the sweep has run its
// course, trials that are past their last step may finish. The first reason stands.
func (e *Engine) end(outcome event.Ending, detail string) {
	if e.ending != nil {
		return
	}
	e.ending = &ending{Finished: event.Finished{Outcome: outcome, Detail: detail}, closes: e.plan.Sweep.Adapter.PassesParams()}
	if outcome == event.Stopped || outcome == event.BrokeOff {
		e.stopAll(e.plan.Sweep.Limits.KillGrace)
		return
	}
	e.cancelHook()
	// A population goes on after a resume. No other trial that waits will be promoted now.
	if outcome == event.Done || !e.sweep.Schedule.Traits().Forks {
		why := "it still waited when the sweep ended"
		if outcome == event.OutOfBudget {
			why = "it still waited when the budget was spent"
		}
		for _, t := range slices.Clone(e.waiting) {
			e.drop(e.sweep.Trial(t.ID), why)
		}
	}
	e.callOffPreparations()
	for _, a := range e.sortedAttempts() {
		if !a.isFinishing() || a.Phase != state.Running {
			e.stop(a, e.plan.Sweep.Limits.KillGrace)
		}
	}
}

// enough starts no further trial, and ends the sweep once none runs.
func (e *Engine) enough(reason string) {
	e.sufficed = cmp.Or(e.sufficed, reason)
	e.callOffPreparations()
}

func (e *Engine) stopAll(grace time.Duration) {
	e.ending.closes = false
	e.cancelHook()
	e.callOffPreparations()
	for _, a := range e.sortedAttempts() {
		e.stop(a, grace)
	}
}

func (e *Engine) breakOff(in Broke) {
	e.end(event.BrokeOff, in.Err.Error())
	e.stopAll(e.plan.Sweep.Limits.KillGrace)
	e.ending.void = e.ending.void || in.Void
}

func (e *Engine) isVoid() bool { return e.ending != nil && e.ending.void }

func (e *Engine) interrupt(in Signal) {
	if e.ending != nil {
		const lastWait = 15 * time.Second
		e.stopAll(0)
		e.ending.abandonAt = cmp.Or(e.ending.abandonAt, e.clock.awake+lastWait)
	}
	detail := "stopped by " + unix.SignalName(in.Signal)
	if in.Signal == unix.SIGHUP {
		detail += ": the terminal was lost; a sweep survives that with the screen, or under nohup"
	}
	e.end(event.Stopped, detail)
	e.ending.ExitCode = 128 + int(in.Signal)
}

// finishIfOver finishes a run that has nothing left to wait for.
func (e *Engine) finishIfOver() {
	if e.ending == nil {
		e.endIfIdle()
	}
	switch {
	case e.ending == nil:
	case e.ending.abandonAt > 0 && e.clock.awake > e.ending.abandonAt:
		e.finish()
	case len(e.attempts) > 0 || e.hook != noHook:
	case e.ending.closes:
		e.ending.closes = false
		e.runHook(Closing)
	default:
		e.finish()
	}
}

// endIfIdle ends a run in which nothing runs, and nothing more can start.
func (e *Engine) endIfIdle() {
	if e.hook != noHook || e.countAttempts(func(a *attempt) bool { return a.hasCPUs || a.stopped }) > 0 {
		return
	}
	switch {
	case e.sufficed != "":
		e.end(event.Done, e.sufficed)
	case len(e.attempts)+len(e.queue)+len(e.waiting) == 0 && e.planner.exhausted():
		e.explainShortfall()
		e.end(event.Done, "")
	case e.streak.broken():
		e.end(event.BrokeOff, fmt.Sprintf("%s in a row failed, so the rest are kept for resume (limits.fail_fast)", text.Count(e.streak.length, "trial")))
	case e.isStuck():
		e.end(event.BrokeOff, "processes that cannot be ended hold what the remaining trials need")
	}
}

func (e *Engine) isStuck() bool {
	const patience = time.Minute
	for _, stuck := range e.stuck {
		if e.clock.awake-stuck.since <= patience {
			return false
		}
	}
	return len(e.stuck) > 0 && e.hold() == "" && e.planner.asked == nil && e.countAttempts(func(a *attempt) bool { return a.held }) == 0
}

func (e *Engine) finish() {
	last := e.ending.Finished
	if len(e.attempts) > 0 {
		last.Detail += fmt.Sprintf("; %s may still run, and resume takes them over", text.Count(len(e.attempts), "job"))
	}
	if last.ExitCode == ExitDone && (last.Outcome == event.BrokeOff || !e.sweep.HasResult()) {
		last.ExitCode = ExitFailed
	}
	e.atWork = false
	e.recordIdleness()
	e.record(new(last))
	e.do(Finish{last})
}
