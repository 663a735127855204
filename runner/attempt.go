package runner

import (
	"fmt"
	"math"
	"time"

	"sweeptui/runner/backend"
	"sweeptui/runner/diagnose"
	"sweeptui/runner/event"
	"sweeptui/runner/metric"
	"sweeptui/runner/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

// attempt is what only the present runner knows of a trial that it runs.
type attempt struct {
	*state.Trial
	logs     diagnose.Logs
	from     string
	follower *metric.Follower
	vigil

	// stopped means that the backend was asked to end the job.
	stopped bool
	// ended waits here for the follower's last batch.
	ended *backend.Ended
	// onEnd are told when the attempt is over.
	onEnd []func()
}

type batch struct {
	metric.Batch
	attempt *attempt
}

// newAttempt must be called before the job starts, to tell its log files from
// those that were there at the given time.
func (r *Runner) newAttempt(t *state.Trial, since time.Time) *attempt {
	sweep := r.plan.Sweep
	a := &attempt{Trial: t, from: r.metricPath(t), logs: diagnose.Logs{Paths: r.folder.Logs(t.ID), Offsets: t.Attempt.Offsets}}
	source := metric.Source{From: a.from, Stale: since}
	for i, path := range a.logs.Paths {
		source.Streams = append(source.Streams, metric.Stream{Path: path, Offset: a.logs.Offsets[i]})
	}
	a.follower = metric.NewFollower(metric.Query{Name: sweep.Metric.Name, Step: sweep.Metric.Step, Pattern: sweep.Metric.Pattern, Goals: sweep.Stop}, source)
	return a
}

func (r *Runner) follow(a *attempt) {
	r.attempts[a.ID] = a
	go a.follower.Run(func(b metric.Batch) { r.batches <- batch{b, a} })
}

// hear takes the backend's news of a job.
func (r *Runner) hear(update backend.Update) {
	id := update.TrialID()
	a := r.attempts[id]
	if _, cleared := update.(backend.Cleared); cleared {
		r.clear(id)
		return
	} else if a == nil || a.ended != nil {
		return
	}
	switch u := update.(type) {
	case backend.Waiting:
		if a.Status == event.StatusQueued {
			r.record(&event.Waiting{Of: of(a.Trial), Reason: u.Reason})
		}
	case backend.Started:
		r.record(&event.Started{Of: of(a.Trial), Keeper: u.Keeper, Root: u.Root, Place: u.Place})
		a.begin(r.clock.awake)
	case backend.Unmarked:
		r.record(&event.Spawned{Of: of(a.Trial), Processes: u.Processes})
	case backend.OverMemory:
		r.decide(a, event.Failure(event.ReasonOutOfMemory, fmt.Sprintf("it kept using %v, above its declared memory of %v", u.Used, a.Attempt.Reserved.Memory)))
	case backend.Ended:
		if a.ended = &u; len(u.Receipt.Stuck) > 0 {
			r.stuck[id] = r.clock.awake
		}
		a.follower.End(u.Code == 0 && !u.Stopped)
	}
}

// judge takes what an attempt has written.
func (r *Runner) judge(b batch) {
	a := b.attempt
	for _, report := range b.Reports {
		r.judgeReport(a, report)
	}
	if len(b.Reports) > 0 {
		r.pace.note(&a.vigil, len(b.Reports), r.clock.awake)
		r.planner.note(a.Trial)
	}
	if b.Stepless && len(b.Reports) > 0 && !r.warnedOfStep {
		r.warnedOfStep = true
		r.notice("trial %d reports no %q, so its reports are counted 1, 2, 3; check metric.step", a.ID, r.plan.Sweep.Metric.Step)
	}
	if b.Err != nil {
		r.decide(a, event.Failure(event.ReasonNoMetric, b.Err.Error()))
	}
	if len(b.Numbers) > 0 {
		r.record(&event.Measured{Of: of(a.Trial), Numbers: pointOf(b.Numbers)})
	}
	if b.Last {
		r.conclude(a)
	}
}

func (r *Runner) judgeReport(a *attempt, report metric.Report) {
	if a.Attempt.Verdict != nil {
		// A complete trial that trains on is not saving its model.
		if report.Step > a.finalStep {
			r.stop(a, r.plan.Sweep.Limits.KillGrace)
		}
		return
	}
	if report.Measured {
		decision := r.sweep.Referee.Judge(&a.Curve, report.Step, report.Value)
		if report.Reached != "" {
			decision.Verdict, decision.Ruling = sched.Complete, nil
		}
		r.record(event.ReportOf(a.ID, decision))
	} else {
		r.record(&event.Decided{Of: of(a.Trial), Outcome: event.Outcome{Status: event.StatusCompleted}})
	}
	if a.Attempt.Verdict != nil {
		r.enforce(a)
		a.finalStep = report.Step
	}
}

// decide fixes an attempt's outcome, unless it has one.
func (r *Runner) decide(a *attempt, outcome event.Outcome) {
	if a.Attempt.Verdict == nil {
		r.record(&event.Decided{Of: of(a.Trial), Outcome: outcome})
		r.enforce(a)
	}
}

// enforce acts on a verdict. A complete trial gets time to save its model.
func (r *Runner) enforce(a *attempt) {
	a.decidedAt, a.finalStep = r.clock.awake, a.Last.Step
	if limits := r.plan.Sweep.Limits; a.Attempt.Verdict.Status != event.StatusCompleted || limits.Finish == 0 {
		r.stop(a, limits.KillGrace)
	}
}

// stop has an attempt's tree ended. Only a grace of zero adds to an earlier stop.
func (r *Runner) stop(a *attempt, grace time.Duration) {
	if a.ended != nil || a.stopped && grace > 0 {
		return
	}
	if !a.stopped {
		a.stopped = true
		r.record(&event.Stopping{Of: of(a.Trial)})
	}
	_ = r.flush() // a tree is stopped even if that cannot be recorded
	r.backend.Stop(a.ID, grace)
}

func pointOf(numbers []metric.Number) space.Point {
	point := make(space.Point, len(numbers))
	for i, n := range numbers {
		switch point[i].Name = n.Name; {
		case n.Value == math.Trunc(n.Value) && math.Abs(n.Value) < 1<<53:
			point[i].Value = space.Int(int64(n.Value))
		case !math.IsNaN(n.Value) && !math.IsInf(n.Value, 0):
			point[i].Value = space.Float(n.Value)
		}
	}
	return point
}
