package runner

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"sweeptui/runner/event"
	"sweeptui/runner/text"
)

// The exit codes of a run. After a signal, the code is 128 plus its number.
const (
	ExitDone   = 0
	ExitFailed = 1
)

// ending is a run's way out.
type ending struct {
	event.Finished
	// abandonAt, if not 0, is when to stop waiting for a site that does not answer.
	abandonAt time.Duration
}

// end launches nothing more and stops all trees. The first reason stands.
func (r *Runner) end(outcome event.Ending, detail string) {
	if r.ending != nil {
		return
	}
	r.ending = &ending{Finished: event.Finished{Outcome: outcome, Detail: detail}}
	if r.cancelSetup != nil {
		r.cancelSetup()
	}
	r.stopAll(r.plan.Sweep.Limits.KillGrace)
}

func (r *Runner) stopAll(grace time.Duration) {
	for _, id := range slices.Sorted(maps.Keys(r.attempts)) {
		r.stop(r.attempts[id], grace)
	}
}

func (r *Runner) interrupt(s os.Signal) {
	signal, _ := s.(syscall.Signal)
	if r.ending != nil {
		const lastWait = 15 * time.Second
		r.stopAll(0)
		r.ending.abandonAt = cmp.Or(r.ending.abandonAt, r.clock.awake+lastWait)
	}
	r.end(event.Stopped, "stopped by "+unix.SignalName(signal))
	r.ending.ExitCode = 128 + int(signal)
}

// over reports whether the run has nothing left to wait for.
func (r *Runner) over() bool {
	if r.ending != nil && r.ending.abandonAt > 0 && r.clock.awake > r.ending.abandonAt {
		r.ending.Detail += fmt.Sprintf("; %s may still run, and resume takes them over", text.Count(len(r.attempts), "job"))
		return true
	}
	if len(r.attempts) > 0 || r.cancelSetup != nil {
		return false
	}
	const stuckPatience = time.Minute
	switch {
	case len(r.queue) == 0 && r.planner.exhausted():
		r.end(event.Done, "")
	case r.streak.broken():
		r.end(event.BrokeOff, fmt.Sprintf("%s in a row failed, so the rest are kept for resume (limits.fail_fast)", text.Count(r.streak.length, "trial")))
	case len(r.stuck) > 0 && r.hold() == "" && !r.planner.asking && r.clock.awake-slices.Max(slices.Collect(maps.Values(r.stuck))) > stuckPatience:
		r.end(event.BrokeOff, "processes that cannot be ended hold what the remaining trials need")
	}
	return r.ending != nil
}

// finish records the end, and closes the books.
func (r *Runner) finish() event.Finished {
	last := r.ending.Finished
	if last.ExitCode == ExitDone && (last.Outcome == event.BrokeOff || !r.sweep.HasResult()) {
		last.ExitCode = ExitFailed
	}
	r.record(new(last))
	err := cmp.Or(r.flush(), r.saveResults())
	if err != nil {
		last = event.Finished{Outcome: event.BrokeOff, Detail: err.Error(), ExitCode: ExitFailed}
	}
	r.runOnFinish(last)
	if err := r.close(); err != nil {
		last = event.Finished{Outcome: event.BrokeOff, Detail: err.Error(), ExitCode: ExitFailed}
	}
	return last
}
