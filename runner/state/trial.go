package state

import (
	"fmt"
	"math"
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/event"
	"sweeptui/runner/text"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

// Trial is one trial as of the last event.
type Trial struct {
	sched.Trial
	Seed    int64
	Purpose event.Purpose
	Demand  resources.Demand

	// Outcome holds the present status, which need not be a final one.
	event.Outcome
	// Attempt is the latest, or zero before the first.
	Attempt Attempt
	Retries int
	// Ran is the time of the attempts that have ended.
	Ran time.Duration

	// History holds the values as they were reported, without the window.
	History []sched.Mark
	Numbers space.Point
	// Pruning is the ruling that stopped the trial.
	Pruning *sched.Ruling
}

// Attempt is one run of a trial's command.
type Attempt struct {
	*event.Launched
	Number               int
	LaunchedAt           time.Time
	StartedAt, EndedAt   time.Time
	ReportedAt           time.Time
	Keeper               proc.ID
	Processes            []proc.ID // those worth remembering for after a crash
	Boot, Place, Warning string
	Remote               bool
	// Verdict is the outcome that awaits the end of the processes.
	Verdict  *event.Outcome
	ExitCode *int
	Receipt  *proc.Receipt
}

// Runtime returns how long the trial has run in all, as of now.
func (t *Trial) Runtime(now time.Time) time.Duration {
	if t.Status.Live() && !t.Attempt.StartedAt.IsZero() {
		return t.Ran + now.Sub(t.Attempt.StartedAt)
	}
	return t.Ran
}

func (t *Trial) apply(r event.Record, s *Sweep) {
	a := &t.Attempt
	switch e := r.Event.(type) {
	case *event.Waiting:
		t.Detail = e.Reason
	case *event.Launched:
		*a = Attempt{Launched: e, Number: e.Attempt, LaunchedAt: r.Time, Boot: s.Run.Boot, Remote: s.Run.Remote}
		t.Outcome = event.Outcome{Status: event.StatusQueued, Detail: "starting"}
		t.Restart()
	case *event.Adopted:
		a.ReportedAt = time.Time{}
		t.Restart()
	case *event.Started:
		a.Keeper, a.Place, a.Processes = e.Keeper, e.Place, append(a.Processes, e.Root)
		if a.StartedAt.IsZero() {
			a.StartedAt = r.Time
		}
		if t.Status == event.StatusQueued {
			t.Outcome = event.Outcome{Status: event.StatusRunning}
		}
	case *event.Spawned:
		a.Processes = append(a.Processes, e.Processes...)
	case *event.Reported:
		t.report(e.Decision(), s)
		a.ReportedAt, a.Warning = r.Time, ""
	case *event.Measured:
		t.Numbers = e.Numbers
	case *event.Flagged:
		a.Warning = e.Text
	case *event.Decided:
		a.Verdict, t.Detail = &e.Outcome, e.Detail
	case *event.Stopping:
		t.Status = event.StatusStopping
	case *event.Interrupted:
		t.endAttempt(r.Time, e.Receipt, event.Outcome{Status: event.StatusInterrupted, Detail: e.Detail})
	case *event.Requeued:
		t.endAttempt(r.Time, nil, event.Outcome{Status: event.StatusQueued, Detail: e.Detail})
		if t.Retries++; !e.Retry {
			t.Retries = 0
		}
	case *event.Ended:
		t.endAttempt(r.Time, e.Receipt, e.Outcome)
		a.ExitCode = e.ExitCode
	}
}

func (t *Trial) report(d sched.Decision, s *Sweep) {
	// A new attempt starts afresh or from a checkpoint, and replaces what follows.
	if t.Attempt.ReportedAt.IsZero() {
		t.History = slices.DeleteFunc(t.History, func(m sched.Mark) bool { return m.Step >= d.Step })
	}
	if t.History = append(t.History, sched.Mark{Step: d.Step, Value: d.Value}); len(t.History) == s.mostHistory {
		t.History = thin(t.History)
	}
	s.Referee.Record(&t.Curve, d)
	switch {
	case d.Verdict == sched.Prune && d.Ruling != nil && d.Ruling.Cutoff != nil:
		t.Pruning = d.Ruling
		t.Attempt.Verdict = &event.Outcome{Status: event.StatusPruned, Detail: whyPruned(d)}
	case d.Verdict == sched.Complete:
		t.Attempt.Verdict = &event.Outcome{Status: event.StatusCompleted}
	}
}

// thin halves a history by dropping the points that lie closest to the one
// before, so that what is left stays spread over the whole run.
func thin(history []sched.Mark) []sched.Mark {
	last := history[len(history)-1]
	gap := (last.Step - history[0].Step) / float64(len(history)/2)
	kept := history[:1]
	for i, m := range history[1 : len(history)-1] {
		if len(kept) <= len(history)/2 && (gap > 0 && m.Step-kept[len(kept)-1].Step >= gap || gap <= 0 && i%2 == 1) {
			kept = append(kept, m)
		}
	}
	return append(kept, last)
}

func whyPruned(d sched.Decision) string {
	r := d.Ruling
	if math.IsNaN(d.Score) {
		return fmt.Sprintf("at rung %s: diverged to NaN", text.Number(r.Rung))
	}
	return fmt.Sprintf("at rung %s: %s missed the cutoff %s by %s, rank %d of %d", text.Number(r.Rung),
		text.Number(d.Score), text.Number(*r.Cutoff), text.Number(math.Abs(d.Score-*r.Cutoff)), r.Rank, r.Rivals+1)
}

func (t *Trial) endAttempt(at time.Time, receipt *proc.Receipt, outcome event.Outcome) {
	a := &t.Attempt
	if t.Status.Live() {
		t.Ran, a.EndedAt, a.Receipt = t.Runtime(at), at, receipt
	}
	a.Verdict, a.Warning, a.Processes, a.ExitCode = nil, "", nil, nil
	switch t.Outcome = outcome; outcome.Status {
	case event.StatusCompleted:
		t.Fate = sched.Finished
	case event.StatusFailed:
		t.Fate = sched.Failed
	case event.StatusQueued, event.StatusInterrupted:
		t.Fate = sched.Pending
	default:
		t.Fate = sched.Stopped
	}
}
