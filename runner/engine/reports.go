package engine

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"sweeptui/runner/logs"
	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// read takes what an attempt has written.
func (e *Engine) read(a *attempt, b logs.Batch) {
	if e.isVoid() {
		b = logs.Batch{Last: b.Last}
	}
	if len(b.Reports) > 0 {
		e.judgeAll(a, b)
	}
	for _, notice := range b.Notices {
		// Trials tend to give the same notice, with other numbers in it.
		if e.isNews(strings.Join(strings.FieldsFunc(notice, unicode.IsDigit), "")) {
			e.notice("trial %d: %s", a.ID, notice)
		}
	}
	if b.Err != nil {
		e.refuseLog(a, b.Err)
	}
	e.measure(a, b)
	if b.Last {
		e.settle(a)
	}
}

func (e *Engine) judgeAll(a *attempt, b logs.Batch) {
	rescored, step := e.sweep.Referee.Rescored, e.plan.Sweep.Metric.Step
	for _, report := range b.Reports {
		// A segment's reports are counted on from those before it.
		if step == "" || b.Stepless {
			report.Step += a.Checkpoint
		}
		e.judge(a, report)
	}
	e.pace.note(&a.watchdog, len(b.Reports), e.clock.awake)
	e.planner.note(a.Trial)
	if b.Stepless && e.isNews("stepless") {
		e.notice("trial %d reports no %q, so its reports are counted 1, 2, 3; check metric.step", a.ID, step)
	}
	if e.sweep.Referee.Rescored != rescored {
		e.announceRescoring()
	}
}

func (e *Engine) judge(a *attempt, report logs.Report) {
	if a.Attempt.Verdict != nil {
		e.takeLate(a, report)
		return
	}
	if !report.Measured {
		e.decide(a, event.Outcome{Status: event.StatusCompleted})
		a.finalStep = report.Step
		return
	}
	// One that was spared may have lost its checkpoint to clean.
	startsOver := a.Attempt.ReportedAt.IsZero() && report.Step < a.Checkpoint-1 && report.Step <= a.Last.Step
	if startsOver && !a.Spared && e.isNews("segments") {
		e.doubt(fmt.Sprintf("Trial %d went back to step %s, though its checkpoint was at step %s. A script must load from {checkpoint_dir}, and count its steps on from there.",
			a.ID, text.Number(report.Step), text.Number(a.Checkpoint)))
	}
	decision := e.scheduler.Judge(&a.Trial.Trial, sched.Mark{Step: report.Step, Value: report.Value}, e.pauseOf(a))
	if report.Reached != "" {
		decision.Verdict, decision.Ruling = sched.Complete, nil
	}
	e.record(event.ReportOf(a.ID, decision))
	if decision.Ruling != nil {
		e.announceOpenRung(a.Trial, decision.Ruling.Rung)
	}
	switch {
	case a.Attempt.Verdict != nil:
		e.enforce(a)
	case decision.Verdict == sched.Suspend:
		e.suspendAtRung(a, decision.Ruling)
	}
}

// takeLate takes a report that comes after the verdict, and so counts for no score.
func (e *Engine) takeLate(a *attempt, report logs.Report) {
	// A complete trial that trains on is not saving its model.
	if report.Step > a.finalStep {
		e.stop(a, e.plan.Sweep.Limits.KillGrace)
	}
	if !report.Measured {
		return
	}
	a.unjudged = &event.Late{Step: report.Step, Value: event.Float(report.Value)}
	// An adopted attempt's reports are all read again, and go back for that reason alone.
	complete := a.Attempt.Verdict.Status == event.StatusCompleted && !a.Attempt.ReportedAt.IsZero()
	if complete && report.Step < a.finalStep && e.isNews("late steps") {
		e.doubt(fmt.Sprintf("The steps of #%d went back after it was complete, as they do when one script runs several folds, so only the first pass has a score. Run one fold in each trial with search.across.", a.ID))
	}
}

func (e *Engine) announceRescoring() {
	if e.sweep.Referee.Smooths() && e.isNews("smoothed") {
		e.notice("the curves are noisy, so all trials, earlier ones too, are now scored by their mean over the last %s%% of their steps; metric.window sets this",
			text.Number(100*sched.AdaptiveShare))
	} else if !e.sweep.Referee.Smooths() && e.isNews("unsmoothed") {
		e.notice("the curves are smooth after all, so all trials are scored by their last value again; metric.window sets this")
	}
}

// refuseLog fails a trial whose log cannot be read right. An ambiguous name is
// the sweep file's fault, and would spoil every other trial too.
func (e *Engine) refuseLog(a *attempt, err error) {
	failure := event.Failure(event.ReasonNoMetric, err.Error())
	if _, ambiguous := errors.AsType[*logs.AmbiguousError](err); !ambiguous {
		e.decide(a, failure)
		return
	}
	e.overrule(a, failure)
	e.end(event.BrokeOff, fmt.Sprintf("trial %d prints more than one series under the metric's name, so no score could be trusted", a.ID))
}

// measure records the other numbers that a trial prints. They can be many, so
// the longer it has run, the less often; the last ones always are.
func (e *Engine) measure(a *attempt, b logs.Batch) {
	const longestPause = 5 * time.Minute
	if len(b.Numbers) > 0 {
		a.numbers = b.Numbers
	}
	now := e.clock.awake
	if a.numbers == nil || !b.Last && now < a.measureAt {
		return
	}
	e.record(&event.Measured{Of: of(a.Trial), Numbers: pointOf(a.numbers)})
	a.numbers, a.measureAt = nil, now+min((now-a.startedAt)/10, longestPause)
}

func pointOf(numbers []logs.Number) space.Point {
	point := make(space.Point, len(numbers))
	for i, n := range numbers {
		point[i].Name = n.Name
		switch {
		case n.Value == math.Trunc(n.Value) && math.Abs(n.Value) < 1<<53:
			point[i].Value = space.Int(int64(n.Value))
		case !math.IsNaN(n.Value) && !math.IsInf(n.Value, 0):
			point[i].Value = space.Float(n.Value)
		}
	}
	return point
}
