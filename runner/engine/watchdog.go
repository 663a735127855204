package engine

import (
	"cmp"
	"fmt"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
)

// lookEvery is how often the logs of an attempt are looked at between its reports.
const lookEvery = 3 * time.Second

// watchdog is an attempt's timeline, on the awake clock. Time spent frozen is
// taken out of it.
type watchdog struct {
	running, reported bool
	startedAt         time.Duration
	// progressedAt is the time of the last report, or of the start. workedAt is that
	// of the last sign of useful work, and stirredAt of the last sign of life.
	progressedAt, workedAt, stirredAt time.Duration
	decidedAt, pausedAt               time.Duration
	finalStep                         float64

	// usage is the last measurement, and busyAt the time of the last that showed activity.
	measured bool
	usage    resources.Usage
	busyAt   time.Duration
	// evictions counts the frozen trials that were moved in case they caused the present rest.
	evictions int

	lookedAt time.Duration
	looking  bool
	// examination is the silence that is being examined, if any.
	examination *silence
	// flagged and cause are about the present silence.
	flagged bool
	cause   string
}

type silence struct{ since, length time.Duration }

func (w *watchdog) start(now time.Duration) {
	w.running, w.startedAt, w.lookedAt = true, now, now
	w.progressedAt, w.workedAt, w.stirredAt = now, now, now
}

func (w *watchdog) pause(now time.Duration) { w.pausedAt = now }

// resume moves the timeline on by the pause. What happened during that counts
// as having happened at its end.
func (w *watchdog) resume(now time.Duration) {
	for _, at := range []*time.Duration{&w.startedAt, &w.progressedAt, &w.workedAt, &w.stirredAt, &w.decidedAt} {
		*at = min(*at+now-w.pausedAt, now)
	}
}

func (a *attempt) isWatched() bool {
	return a.running && a.isAtWork() && a.examination == nil
}

// watch holds an attempt to its limits.
func (e *Engine) watch(a *attempt) {
	if !a.isWatched() {
		return
	}
	now, limits := e.clock.awake, e.plan.Sweep.Limits
	if a.isFinishing() && limits.HasFinish && now-a.decidedAt >= limits.Finish {
		e.cutShort(a, fmt.Sprintf("it took longer than limits.finish (%v)", limits.Finish))
		return
	}
	quiet := now - a.progressedAt
	if a.flagged && e.mayAwaitAnother(a) {
		a.stirredAt, a.workedAt = now, now
	}
	needsExamining := e.isOverdue(a) || e.hasStalled(a, quiet) || !a.flagged && e.seemsHung(a, quiet) || e.isHung(a) && e.holdsUp(a)
	// A plain job has no progress but its output, so that is watched more closely.
	every := lookEvery
	if e.sweep.Metric == "" {
		every = time.Second
	}
	if needsExamining || !a.looking && quiet >= every/2 && now-a.lookedAt >= every {
		a.looking, a.lookedAt = true, now
		e.do(Look{a.ref()})
	}
	if needsExamining {
		e.examine(a)
	}
}

func (e *Engine) examine(a *attempt) {
	a.examination = &silence{a.progressedAt, e.clock.awake - a.progressedAt}
	e.do(Examine{a.ref()})
}

func (e *Engine) isOverdue(a *attempt) bool {
	timeout := e.plan.Sweep.Limits.Timeout
	return timeout > 0 && a.Attempt.Verdict == nil && e.clock.awake-a.startedAt >= timeout
}

func (e *Engine) hasStalled(a *attempt, quiet time.Duration) bool {
	stall := e.plan.Sweep.Limits.Stall
	return stall > 0 && a.Attempt.Verdict == nil && quiet >= stall
}

func (e *Engine) seemsHung(a *attempt, quiet time.Duration) bool {
	return quiet >= leastPatience && quiet >= e.pace.of(a).patience()
}

func (e *Engine) takeLook(a *attempt, in Looked) {
	a.looking = false
	if in.Grew {
		e.takeOutput(a)
	}
	if in.Suspect && a.isWatched() {
		e.examine(a)
	}
}

// endStarved ends an attempt whose own Ray waits for more than it will ever have.
func (e *Engine) endStarved(a *attempt, lack resources.Shortfall, cause string) {
	switch {
	case a.isFinishing():
		e.cutShort(a, cause)
	case e.sizer.Starved(lack):
		e.decide(a, event.Outcome{Status: event.StatusInterrupted, Detail: "its Ray asks for " + lack.Resource.Quantity(lack.Need) + ", which it now gets"})
	default:
		a.hopeless = true
		e.decide(a, event.Failure(event.ReasonStalled, cause))
	}
}

// takeFinding acts on what an attempt was found doing, unless it has stirred meanwhile.
func (e *Engine) takeFinding(a *attempt, in Examined) {
	examined := *a.examination
	a.examination = nil
	if !a.isAtWork() {
		return
	}
	isNew := in.Cause != "" && a.cause == ""
	cause := cmp.Or(a.cause, in.Cause)
	if e.isOverdue(a) {
		e.decide(a, event.Failure(event.ReasonTimeout, join(fmt.Sprintf("it ran longer than limits.timeout (%v)", e.plan.Sweep.Limits.Timeout), cause)))
		return
	}
	if in.Behind || a.progressedAt != examined.since {
		return
	}
	a.cause = cause
	finding := join(cause, in.Summary)
	switch {
	case in.Starved != nil:
		e.endStarved(a, *in.Starved, in.Cause)
	case e.hasStalled(a, examined.length) || e.isHung(a) && e.holdsUp(a):
		e.endHung(a, examined.length, finding)
	case isNew || !a.flagged && e.seemsHung(a, examined.length):
		a.flagged = true
		e.record(&event.Flagged{Of: of(a.Trial), Text: "may be hung: " + e.sweep.Silence(examined.length, finding),
			SilentSeconds: examined.length.Seconds(), Finding: finding})
	}
}

func (e *Engine) endHung(a *attempt, length time.Duration, finding string) {
	if e.plan.Report.Site.Divided() {
		e.idleness.add(event.ByHang, e.shareOf(a.demand.Total()), length)
	}
	if detail := e.sweep.Silence(length, finding); a.isFinishing() {
		e.cutShort(a, "it hung: "+detail)
	} else {
		e.decide(a, event.Failure(event.ReasonStalled, detail))
	}
}

// join puts a semicolon between two parts, unless one is empty.
func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}
