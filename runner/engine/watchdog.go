package engine

import (
	"cmp"
	"fmt"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// watchdog is an attempt's timeline, on the awake clock. Time spent frozen is
// taken out of it.
type watchdog struct {
	running, reported bool
	startedAt         time.Duration
	// progressedAt is the time of the last report, or of the start.
	progressedAt        time.Duration
	decidedAt, pausedAt time.Duration
	finalStep           float64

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
	w.running, w.startedAt, w.progressedAt, w.lookedAt = true, now, now, now
}

func (w *watchdog) progress(now time.Duration) {
	w.progressedAt, w.flagged, w.cause = now, false, ""
}

func (w *watchdog) pause(now time.Duration) { w.pausedAt = now }

// resume moves the timeline on by the pause. What happened during that counts
// as having happened at its end.
func (w *watchdog) resume(now time.Duration) {
	for _, at := range []*time.Duration{&w.startedAt, &w.progressedAt, &w.decidedAt} {
		*at = min(*at+now-w.pausedAt, now)
	}
}

// watch holds an attempt to its limits.
func (e *Engine) watch(a *attempt) {
	if !a.running || a.Phase != state.Running || a.ended != nil || a.examination != nil {
		return
	}
	now, limits := e.clock.awake, e.plan.Sweep.Limits
	if a.Attempt.Verdict != nil {
		if limits.HasFinish && now-a.decidedAt >= limits.Finish {
			e.cutShort(a, fmt.Sprintf("it took longer than limits.finish (%v)", limits.Finish))
		}
		return
	}
	quiet := now - a.progressedAt
	// A plain job has no progress but its output, and Ray may log why it waits.
	watched := e.sweep.Metric == "" || e.plan.Sweep.Resources.DeclaresCPUs && a.cause == ""
	if watched && !a.looking && quiet >= time.Second/2 && now-a.lookedAt >= time.Second {
		a.looking, a.lookedAt = true, now
		e.do(Look{a.ref()})
	}
	if e.isOverdue(a) || e.hasStalled(quiet) || !a.flagged && e.seemsHung(a, quiet) {
		a.examination = &silence{a.progressedAt, quiet}
		if e.sweep.Metric == "" {
			e.do(Look{a.ref()})
		}
		e.do(Examine{a.ref()})
	}
}

func (e *Engine) isOverdue(a *attempt) bool {
	timeout := e.plan.Sweep.Limits.Timeout
	return timeout > 0 && e.clock.awake-a.startedAt >= timeout
}

func (e *Engine) hasStalled(quiet time.Duration) bool {
	stall := e.plan.Sweep.Limits.Stall
	return stall > 0 && quiet >= stall
}

func (e *Engine) seemsHung(a *attempt, quiet time.Duration) bool {
	return quiet >= leastPatience && quiet >= e.pace.of(&a.watchdog).patience()
}

func (e *Engine) takeLook(a *attempt, in Looked) {
	a.looking = false
	if in.Grew && e.sweep.Metric == "" {
		a.progress(e.clock.awake)
	}
	if in.Cause != "" && a.cause == "" && a.Phase == state.Running {
		a.cause = in.Cause
		e.record(&event.Flagged{Of: of(a.Trial), Text: in.Cause})
	}
}

// takeFinding acts on what an attempt was found doing, unless it has stirred meanwhile.
func (e *Engine) takeFinding(a *attempt, in Examined) {
	examined := *a.examination
	a.examination = nil
	if a.Phase != state.Running || a.ended != nil || a.Attempt.Verdict != nil {
		return
	}
	if e.isOverdue(a) {
		detail := fmt.Sprintf("it ran longer than limits.timeout (%v)", e.plan.Sweep.Limits.Timeout)
		if cause := cmp.Or(a.cause, in.Cause); cause != "" {
			detail += "; " + cause
		}
		e.decide(a, event.Failure(event.ReasonTimeout, detail))
		return
	}
	if in.Behind || a.progressedAt != examined.since {
		return
	}
	finding, isNew := "no report for ", in.Cause != "" && a.cause == ""
	if e.sweep.Metric == "" {
		finding = "no output for "
	}
	finding += text.Duration(examined.length)
	if isNew {
		a.cause = in.Cause
	}
	if a.cause != "" {
		finding += "; " + a.cause
	}
	finding += "; " + in.Summary
	switch {
	case e.hasStalled(examined.length):
		e.decide(a, event.Failure(event.ReasonStalled, finding))
	case isNew || !a.flagged && e.seemsHung(a, examined.length):
		a.flagged = true
		e.record(&event.Flagged{Of: of(a.Trial), Text: "may be hung: " + finding, SilentSeconds: examined.length.Seconds()})
	}
}
