package engine

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"sweeptui/runner/logs"
	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/score"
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
	e.sample(a, b.Samples, &b)
	if b.Ending != "" && a.Attempt.Verdict == nil {
		e.record(&event.StoppedEarly{Of: of(a.Trial), Because: b.Ending})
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
	for _, report := range b.Reports {
		e.sample(a, report.Beside, &b)
		report.Step = e.stepOf(a, report.Step, &b)
		e.judge(a, report)
	}
	if !a.reported && e.countAttempts((*attempt).isTraining) > 0 {
		e.pace.sideBySide = true
	}
	e.pace.note(&a.watchdog, len(b.Reports), e.clock.awake)
	e.planner.note(a.Trial)
	if b.Stepless && e.isNews("stepless") {
		e.notice("trial %d reports no %q, so its reports are counted 1, 2, 3; check metric.step", a.ID, e.sweep.Step)
	}
}

func (e *Engine) isTimed() bool { return e.sweep.Step == sched.Seconds }

// stepOf turns a step as it was read into the trial's.
func (e *Engine) stepOf(a *attempt, read float64, b *logs.Batch) float64 {
	switch {
	case e.isTimed():
		return a.Runtime(e.now).Seconds()
	case e.sweep.Step == "" || b.Stepless:
		// A segment's reports are counted on from those before it.
		return read + a.Checkpoint
	}
	return read
}

func (e *Engine) judge(a *attempt, report logs.Report) {
	if a.Attempt.Verdict != nil && !e.goesOnWithLastStep(a, report) {
		e.takeLate(a, report)
		return
	}
	if e.solves(report.Reached) && a.Stated != score.Solved {
		e.record(&event.StoppedEarly{Of: of(a.Trial), Because: score.Solved})
	}
	if !report.Measured {
		e.decide(a, event.Outcome{Status: event.StatusCompleted})
		a.finalStep = report.Step
		return
	}
	// One that was spared may have lost its checkpoint to clean.
	startsOver := a.Attempt.ReportedAt.IsZero() && report.Step < a.Checkpoint-1 && report.Step <= a.Last.Step
	if startsOver && !a.Spared && e.isNews("segments") {
		e.warn(fmt.Sprintf("Trial %d went back to step %s, though its checkpoint was at step %s. A script must load from {checkpoint_dir}, and count its steps on from there.",
			a.ID, text.Number(report.Step), text.Number(a.Checkpoint)))
	}
	decision := e.scheduler.Judge(&a.Trial.Trial, score.Report{Step: report.Step, Value: report.Value, Seconds: a.Runtime(e.now).Seconds()}, e.pauseOf(a))
	if report.Reached != "" || a.Attempt.Verdict != nil {
		decision.Verdict, decision.Ruling = sched.Complete, nil
	}
	e.record(event.ReportOf(a.ID, decision))
	if decision.Ruling != nil {
		e.announceOpenRung(a.Trial, decision.Ruling.Rung)
	}
	switch {
	case a.Attempt.Verdict != nil:
		e.enforce(a)
		a.finalStep = report.Step
	case decision.Verdict == sched.Suspend:
		e.suspendAtRung(a, decision.Ruling)
	}
}

// goesOnWithLastStep reports whether a complete trial evaluates once more within
// its last step, as it would have if it had run alone.
func (e *Engine) goesOnWithLastStep(a *attempt, report logs.Report) bool {
	return a.Attempt.Verdict.Status == event.StatusCompleted && a.Stated != score.Solved && !a.Attempt.ReportedAt.IsZero() &&
		report.Measured && report.Step == a.finalStep
}

// solves reports whether a goal in [stop] is an achievement, and no mere length of training.
func (e *Engine) solves(goal string) bool {
	if goal == "" || goal == e.sweep.Step {
		return false
	}
	_, isMeasure := vocab.Direction(goal)
	return goal == e.sweep.Metric || isMeasure && vocab.StepRank(vocab.UsualWords(goal)) == 0 && !timeName.MatchString(vocab.Snake(goal))
}

var timeName = regexp.MustCompile(`(^|_)(time|seconds|elapsed)(_|$)`)

// takeLate takes a report that comes after the verdict, and so counts for no score.
func (e *Engine) takeLate(a *attempt, report logs.Report) {
	// A complete trial that trains on is not saving its model.
	if report.Step > a.finalStep {
		e.cutShort(a, "it trained on")
	}
	if !report.Measured {
		return
	}
	a.unjudged = &event.Late{Step: report.Step, Value: event.Float(report.Value)}
	// An adopted attempt's reports are all read again, and go back for that reason alone.
	complete := a.Attempt.Verdict.Status == event.StatusCompleted && !a.Attempt.ReportedAt.IsZero()
	if complete && report.Step < a.finalStep && e.isNews("late steps") {
		e.warn(fmt.Sprintf("The steps of #%d went back after it was complete, as they do when one script runs several folds, so only the first pass has a score. Run one fold in each trial with search.across.", a.ID))
	}
}

// announceRule says when the curves have changed how all trials are scored.
func (e *Engine) announceRule(before score.Rule) {
	rule := e.sweep.Referee.Rule
	if rule == before || !e.isNews(fmt.Sprint(rule)) {
		return
	}
	switch {
	case rule.Race:
		e.notice("trials stop once they have solved their task, so the one that takes the fewest steps wins; metric.score sets this")
	case rule.Statistic == score.Best:
		e.notice("the script stops by patience, so all trials, earlier ones too, are now scored by their best value; metric.score sets this")
	case rule.Smooth:
		e.notice("the curves are noisy, so all trials, earlier ones too, are now scored by their mean over the last %s%% of their steps; metric.window sets this",
			text.Number(100*score.AdaptiveShare))
	default:
		e.notice("all trials are scored by their last value again, since further curves have changed the picture; metric.window sets this")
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
