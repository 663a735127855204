package state

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/text"
)

// Trial is one trial as of the last event.
type Trial struct {
	sched.Trial
	Seed    int64
	Purpose event.Purpose
	Demand  resources.Demand
	// Repeat counts its configuration's runs on its task, from 1.
	Repeat int
	// Parent is the trial whose checkpoint this one went on from, or 0, and
	// ForkedAt the step of that checkpoint.
	Parent   int
	ForkedAt float64

	Phase Phase
	// Recounted says that a later attempt counted its reports from 1 again.
	Recounted bool
	// Outcome says how the trial ended. Until then, it has the status that goes
	// with the phase, and says what the trial waits for.
	event.Outcome
	// Attempt is the latest, or zero before the first.
	Attempt Attempt
	Retries int
	// Alone is what it shares with no other trial, since it has run out of it.
	Alone resources.Resource
	// Ran is the time that it has run, up to its latest start or thaw.
	Ran time.Duration
	// Spells are the stretches for which it ran. A Brief sweep keeps none.
	Spells []Spell

	Curves
	// Pruning is the ruling that stopped the trial.
	Pruning *sched.Ruling
	// Unjudged is the last report that it made after that, if any.
	Unjudged *event.Late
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

	// counted is how much of the time since StartedAt is in Trial.Ran already,
	// or was spent frozen.
	counted time.Duration
	flag    *flag
}

// flag is a silence, as long as it was at some time.
type flag struct {
	silence time.Duration
	at      time.Time
	finding string
}

// Code is the same text for trials whose latest attempts ran the same code. It
// is empty if that is unknown.
func (t *Trial) Code() string {
	if t.Attempt.Launched == nil {
		return ""
	}
	return t.Attempt.Code
}

// Runtime returns how long the trial has run in all, as of now.
func (t *Trial) Runtime(now time.Time) time.Duration {
	if t.Status.Live() && !t.Attempt.StartedAt.IsZero() {
		return t.Ran + now.Sub(t.Attempt.StartedAt) - t.Attempt.counted
	}
	return t.Ran
}

// settleTime brings Ran up to date. It comes before any change of phase.
func (t *Trial) settleTime(now time.Time) {
	if !t.Attempt.StartedAt.IsZero() {
		t.Ran, t.Attempt.counted = t.Runtime(now), now.Sub(t.Attempt.StartedAt)
	}
}

// skipTime takes a stretch in which nothing ran out of the trial's running time.
func (t *Trial) skipTime(from, to time.Time) {
	if t.Status.Live() && !t.Attempt.StartedAt.IsZero() {
		t.settleTime(from)
		t.Attempt.counted += to.Sub(from)
		if last := len(t.Spells) - 1; last >= 0 {
			t.Spells[last].To = from
			t.Spells = append(t.Spells, Spell{From: to})
		}
	}
}

func (t *Trial) apply(r event.Record, s *Sweep) {
	a := &t.Attempt
	t.Seconds = t.Runtime(r.Time).Seconds()
	switch e := r.Event.(type) {
	case *event.Reported:
		t.report(e.Decision(), s)
		a.ReportedAt, a.Warning = r.Time, ""
	case *event.Waiting:
		t.Detail = e.Reason
	case *event.Revised:
		t.Config, t.Point = e.Config, s.intern(e.Params)
		s.countRepeat(t)
	case *event.Spared:
		t.Spared = true
	case *event.Launched:
		*a = Attempt{Launched: own(e), Number: e.Attempt, LaunchedAt: r.Time, Boot: s.Run.Boot, Remote: s.Run.Remote}
		t.move(Starting, "starting")
		t.Stated = ""
		t.Restart()
	case *event.Adopted:
		a.ReportedAt = time.Time{}
		t.Restart()
	case *event.Started:
		t.start(e, r.Time)
	case *event.Resized:
		a.Reserved, a.GPUs = e.Reserved, e.GPUs
	case *event.Spawned:
		a.Processes = append(a.Processes, e.Processes...)
	case *event.Measured:
		s.note(t, e.Numbers)
	case *event.Sampled:
		s.sample(t, e.Name, score.Report{Step: e.Step, Value: float64(e.Value), Seconds: t.Seconds})
	case *event.StoppedEarly:
		t.Stated = e.Because
	case *event.Flagged:
		a.Warning, a.flag = e.Text, nil
		if e.Finding != "" {
			a.flag = &flag{seconds(e.SilentSeconds), r.Time, e.Finding}
		}
	case *event.Suspended:
		t.suspend(e, r.Time, s)
	case *event.Promoted:
		t.promote(e, s)
	case *event.Continued:
		t.settleTime(r.Time)
		t.move(Running, "")
	case *event.Decided:
		a.Verdict, t.Detail, t.WaitsAt = &e.Outcome, e.Detail, 0
	case *event.Stopping:
		t.settleTime(r.Time)
		t.move(Stopping, t.Detail)
	case *event.Interrupted:
		t.endAttempt(r.Time, e.Receipt)
		t.move(Interrupted, e.Detail)
	case *event.Requeued:
		t.requeue(e, r.Time)
		if e.Reason != "" || e.Retry || e.Afresh {
			s.Repeats = append(s.Repeats, Repeat{r.Time, *e})
		}
		if e.Afresh {
			t.forget(s)
		}
	case *event.Ended:
		t.endAttempt(r.Time, e.Receipt)
		t.end(e.Outcome)
		a.ExitCode, t.Unjudged = own(e.ExitCode), e.Unjudged
		s.timeNamed(t)
		s.show(t)
		s.Referee.End(&t.Trial)
	}
}

// own copies a value that a trial keeps for good. The original may be a field of
// something larger, which would then never be freed.
func own[T any](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}

func (t *Trial) start(e *event.Started, at time.Time) {
	a := &t.Attempt
	a.Keeper, a.Place, a.Processes = e.Keeper, e.Place, append(a.Processes, e.Root)
	if a.StartedAt.IsZero() {
		a.StartedAt = at
	}
	if t.Phase == Starting {
		t.move(Running, "")
	}
}

func (t *Trial) report(d sched.Decision, s *Sweep) {
	if t.Attempt.ReportedAt.IsZero() && t.Reports > 0 && s.Step == "" && d.Step == 1 {
		t.Recounted = true
	}
	d.Seconds = t.Seconds
	s.Referee.Record(&t.Trial, d)
	s.remember(t, d.Report)
	switch {
	case d.Verdict == sched.Prune && d.Ruling != nil && d.Ruling.Cutoff != nil:
		t.Pruning, t.WaitsAt = d.Ruling, 0
		t.Attempt.Verdict = &event.Outcome{Status: event.StatusPruned, Detail: whyPruned(d)}
	case d.Verdict == sched.Suspend && d.Ruling != nil:
		t.WaitsAt = d.Ruling.Rung
	case d.Verdict == sched.Complete:
		t.Attempt.Verdict, t.WaitsAt = &event.Outcome{Status: event.StatusCompleted}, 0
	}
}

func whyPruned(d sched.Decision) string {
	r := d.Ruling
	if math.IsNaN(d.Score) {
		return fmt.Sprintf("at rung %s: diverged to NaN", text.Number(r.Rung))
	}
	return fmt.Sprintf("at rung %s: %s missed the cutoff %s by %s, rank %d of %d", text.Number(r.Rung),
		text.Number(d.Score), text.Number(*r.Cutoff), text.Number(math.Abs(d.Score-*r.Cutoff)), r.Rank, r.Rivals+1)
}

func (t *Trial) suspend(e *event.Suspended, at time.Time, s *Sweep) {
	t.WaitsAt = e.At
	if e.Keeps == event.KeepsProcesses {
		t.settleTime(at)
		t.move(Frozen, e.Detail)
		t.Attempt.Warning = ""
		return
	}
	t.endAttempt(at, e.Receipt)
	t.move(Parked, e.Detail)
	if e.Keeps == event.KeepsCheckpoint {
		t.Checkpoint = e.At
		if t.Reports > 0 {
			s.Referee.Arrive(&t.Trial, e.At)
		}
	}
}

func (t *Trial) promote(e *event.Promoted, s *Sweep) {
	s.Referee.Promote(&t.Trial, t.WaitsAt)
	t.WaitsAt, t.Spared, t.Detail = 0, t.Spared || e.ToEnd, ""
	if t.Phase == Parked {
		t.move(Queued, "")
	}
}

func (t *Trial) requeue(e *event.Requeued, at time.Time) {
	// A crash of the runner gives a trial no new retries; the user's wish does.
	if e.Retry {
		t.Retries++
	} else if t.Phase == Ended {
		t.Retries = 0
	}
	t.endAttempt(at, nil)
	t.move(Queued, e.Detail)
	t.Alone = cmp.Or(e.Alone, t.Alone)
	t.Pruning, t.Unjudged, t.WaitsAt = nil, nil, 0
}

// forget makes a trial like one that has never run, but for the count of its attempts.
func (t *Trial) forget(s *Sweep) {
	s.Referee.Forget(&t.Trial)
	t.Curves, t.Recounted = Curves{}, false
	t.Checkpoint, t.ForkedAt, t.Ran = 0, 0, 0
}

func (t *Trial) endAttempt(at time.Time, receipt *proc.Receipt) {
	a := &t.Attempt
	if t.Status.Live() || t.Phase == Frozen {
		t.settleTime(at)
		a.EndedAt, a.Receipt = at, own(receipt)
	}
	a.Verdict, a.Warning, a.Processes, a.ExitCode = nil, "", nil, nil
}
