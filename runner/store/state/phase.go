package state

import (
	"sweeptui/runner/store/event"
	"sweeptui/sched"
)

// Phase is where a trial is. How it ended is its event.Outcome.
type Phase uint8

// The phases. docs/architecture.md has the diagram.
const (
	Queued      Phase = iota
	Starting          // handed to the backend
	Running           // its processes run
	Stopping          // its processes are being ended
	Frozen            // suspended, with its processes
	Parked            // suspended, without processes
	Interrupted       // its attempt was cut off, and resume starts another
	Ended
)

// statuses gives the word that users see for each phase but Ended.
var statuses = [...]event.Status{
	Queued: event.StatusQueued, Starting: event.StatusQueued, Running: event.StatusRunning, Stopping: event.StatusStopping,
	Frozen: event.StatusSuspended, Parked: event.StatusSuspended, Interrupted: event.StatusInterrupted,
}

func (p Phase) hasAttempt() bool {
	return p == Starting || p == Running || p == Stopping || p == Frozen
}

// move puts a trial in a phase that is not its last.
func (t *Trial) move(to Phase, detail string) {
	t.Phase, t.Outcome = to, event.Outcome{Status: statuses[to], Detail: detail}
	t.Fate, t.Withdrawn, t.Interrupted = sched.Pending, false, to == Interrupted
}

func (t *Trial) end(outcome event.Outcome) {
	t.Phase, t.Outcome, t.WaitsAt, t.Interrupted = Ended, outcome, 0, false
	switch outcome.Status {
	case event.StatusCompleted:
		t.Fate = sched.Finished
	case event.StatusFailed:
		t.Fate = sched.Failed
	default:
		t.Fate, t.Withdrawn = sched.Stopped, outcome.Status != event.StatusPruned
	}
}
