package engine

import (
	"fmt"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// settle works out how an attempt has ended, once its processes are gone and its
// output is read. Some endings need a look at the logs first.
func (e *Engine) settle(a *attempt) {
	exit, verdict := a.ended.Exit, a.Attempt.Verdict
	succeeded := exit.Code == 0 && !exit.Stopped && a.ended.Cause == nil
	if succeeded {
		e.pace.noteExit(a, e.clock.awake)
	}
	switch {
	case e.isVoid():
		e.conclude(a, event.Outcome{Status: event.StatusInterrupted, Detail: e.ending.Detail})
	case a.isFinishing() && a.ended.Cause != nil:
		e.conclude(a, outcomeOf(*a.ended.Cause))
	case a.isFinishing() && exit.Stopped && e.ending != nil:
		e.conclude(a, event.Outcome{Status: event.StatusInterrupted, Detail: "the sweep was stopped after its last step, before it had finished"})
	case a.isFinishing() && exit.Code != 0 && !exit.Stopped:
		e.do(Diagnose{a.ref(), exit})
	case verdict != nil:
		e.conclude(a, *verdict)
	case a.gaveUp != nil:
		e.conclude(a, *a.gaveUp)
	case a.stopped && !succeeded:
		e.conclude(a, event.Outcome{Status: event.StatusInterrupted, Detail: "the sweep was stopped"})
	case a.ended.Cause != nil:
		e.conclude(a, outcomeOf(*a.ended.Cause))
	case exit.Stopped:
		e.conclude(a, event.Failure(event.ReasonSignal, "its keeper process was told to end it"))
	case !succeeded, e.sweep.Metric != "" && a.Reports == 0 && !e.hasLaterSegment(a):
		e.do(Diagnose{a.ref(), exit})
	default:
		e.conclude(a, e.outcomeOfSuccess(a))
	}
}

// outcomeOfSuccess is for an attempt that has exited with 0, and has no verdict.
func (e *Engine) outcomeOfSuccess(a *attempt) event.Outcome {
	until, silent := a.Attempt.Until, e.sweep.Metric != "" && a.Attempt.ReportedAt.IsZero()
	// A script that finds its training done may rightly say nothing. After a
	// failure, it may as well have refused a folder that was not empty.
	end := e.planner.firstEnd
	mayBeDone := a.Retries == 0 && !e.plan.Failed || end > 0 && a.Last.Step >= end
	switch {
	case silent && until == 0 && mayBeDone:
		return event.Outcome{Status: event.StatusCompleted, Detail: fmt.Sprintf("attempt %d had nothing more to report", a.Attempt.Number)}
	case silent && until == 0:
		return event.Failure(event.ReasonNoMetric, fmt.Sprintf("attempt %d exited without reporting %q; the score at step %s is from an earlier attempt, and does not count",
			a.Attempt.Number, e.sweep.Metric, text.Number(a.Last.Step)))
	// A silent segment shows nothing: its script may evaluate only now and then.
	case !silent && until > 0 && a.StopsShortOf(until):
		return event.Outcome{Status: event.StatusCompleted, Detail: "it stopped by itself before step " + text.Number(until)}
	case e.hasLaterSegment(a):
		return event.Outcome{Status: event.StatusSuspended}
	}
	return event.Outcome{Status: event.StatusCompleted}
}

func (e *Engine) hasLaterSegment(a *attempt) bool {
	return a.Attempt.Until > 0 && a.Attempt.Until < e.sweep.Rules.ASHA.MaxT
}

func outcomeOf(cause backend.Cause) event.Outcome {
	switch cause.Kind {
	case backend.TimeLimit:
		return event.Failure(event.ReasonTimeout, cause.Detail)
	case backend.MemoryLimit:
		return event.Failure(event.ReasonOutOfMemory, cause.Detail)
	case backend.Cancelled:
		return event.Outcome{Status: event.StatusKilled, Detail: cause.Detail}
	case backend.Untraced:
		return event.Outcome{Status: event.StatusInterrupted, Detail: cause.Detail}
	}
	return event.Failure(event.ReasonSignal, cause.Detail)
}

// conclude ends an attempt, and with it the trial, unless that is to go on.
func (e *Engine) conclude(a *attempt, outcome event.Outcome) {
	outcome = e.reconsider(a, outcome)
	e.discard(a)
	receipt := &a.ended.Receipt
	if receipt.Processes == 0 {
		receipt = nil
	}
	t, retries := a.Trial, e.plan.Sweep.Limits.Retries
	switch status := outcome.Status; {
	case isRepeat(t.Attempt.Verdict):
		e.startAfresh(t, t.Attempt.Verdict.Detail)
	case a.lacked != "" && (status == event.StatusFailed || a.isFinishing()):
		e.requeue(t, &event.Requeued{Of: of(t), Reason: event.ReasonOutOfMemory, Alone: a.lacked, Detail: describeLack(a.lacked)})
	case status == event.StatusSuspended:
		e.record(&event.Suspended{Of: of(t), At: t.Attempt.Until, Keeps: event.KeepsCheckpoint, Receipt: receipt,
			Detail: "waits at step " + text.Number(t.Attempt.Until)})
		if t.Reports == 0 {
			e.requeue(t, &event.Requeued{Of: of(t), Detail: "it has yet to report, so it goes on"})
		} else {
			e.streak.ended(t.ID, status, e.plan.Sweep.Limits.FailFast)
		}
	case status == event.StatusInterrupted && t.WaitsAt > 0:
		e.parkWithoutProcesses(t, receipt)
	case status == event.StatusInterrupted && e.ending != nil:
		e.record(&event.Interrupted{Of: of(t), Detail: outcome.Detail, Receipt: receipt})
	case status == event.StatusInterrupted:
		e.requeue(t, &event.Requeued{Of: of(t), Detail: outcome.Detail})
	case status == event.StatusPruned && a.spared:
		e.requeue(t, &event.Requeued{Of: of(t), Detail: "spared"})
	case status == event.StatusFailed && outcome.Reason != event.ReasonNoMetric && !a.hopeless && t.Retries < retries:
		e.requeue(t, &event.Requeued{Of: of(t), Retry: true, Reason: outcome.Reason, Detail: fmt.Sprintf("retry %d of %d, after: %s", t.Retries+1, retries, outcome.Detail)})
	default:
		ended := &event.Ended{Of: of(t), Outcome: outcome, Receipt: receipt}
		if a.ended.Cause == nil && !t.Attempt.StartedAt.IsZero() || a.ended.Unstarted != "" {
			ended.ExitCode = &a.ended.Code
		}
		if status == event.StatusPruned {
			ended.Unjudged = a.unjudged
		}
		e.record(ended)
		e.streak.ended(t.ID, status, e.plan.Sweep.Limits.FailFast)
		e.planner.noteEnd(t)
		e.pace.noteTrial(t)
	}
	e.noteWait(t)
	for _, k := range a.killers {
		e.answerKiller(k, receiptOf(t))
	}
}

func describeLack(r resources.Resource) string {
	if r == resources.GPU {
		return "it ran out of memory on a shared GPU, so it gets the card to itself"
	}
	return "it ran out of memory beside other trials, so it gets the machine to itself"
}

// reconsider weighs an outcome against a verdict, which may have been reached
// while the exit was being diagnosed.
func (e *Engine) reconsider(a *attempt, outcome event.Outcome) event.Outcome {
	switch verdict := a.Attempt.Verdict; {
	case verdict == nil || e.isVoid():
		return outcome
	case a.isFinishing() && outcome.Status == event.StatusInterrupted:
		return outcome
	case a.isFinishing() && a.ended.Cause != nil:
		return endedAfterLastStep(outcome.Detail)
	case verdict.Status == event.StatusCompleted && outcome.Status == event.StatusFailed:
		return event.Outcome{Status: event.StatusCompleted, Detail: "after its last step: " + outcome.Detail}
	default:
		return *verdict
	}
}

func (e *Engine) requeue(t *state.Trial, requeued *event.Requeued) {
	e.record(requeued)
	e.planner.note(t)
	e.enqueue(t)
}
