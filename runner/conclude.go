package runner

import (
	"fmt"

	"sweeptui/runner/backend"
	"sweeptui/runner/diagnose"
	"sweeptui/runner/event"
)

// conclude ends an attempt whose processes are gone and whose output is read.
func (r *Runner) conclude(a *attempt) {
	delete(r.attempts, a.ID)
	if _, stuck := r.stuck[a.ID]; !stuck {
		r.backend.Release(a.ID)
	}
	// At a shutdown the trials get their signal along with the runner's.
	if len(r.signals) > 0 {
		r.interrupt(<-r.signals)
	}
	receipt := &a.ended.Receipt
	if receipt.Processes == 0 {
		receipt = nil
	}
	retries := r.plan.Sweep.Limits.Retries
	switch outcome := r.outcome(a); {
	case outcome.Status == event.StatusInterrupted && r.ending != nil:
		r.record(&event.Interrupted{Of: of(a.Trial), Detail: outcome.Detail, Receipt: receipt})
	case outcome.Status == event.StatusInterrupted:
		r.record(&event.Requeued{Of: of(a.Trial), Detail: outcome.Detail})
		r.enqueue(a.Trial)
	case outcome.Status == event.StatusFailed && outcome.Reason != event.ReasonNoMetric && a.Retries < retries:
		r.record(&event.Requeued{Of: of(a.Trial), Retry: true, Detail: fmt.Sprintf("retry %d of %d, after: %s", a.Retries+1, retries, outcome.Detail)})
		r.enqueue(a.Trial)
	default:
		e := &event.Ended{Of: of(a.Trial), Outcome: outcome, Receipt: receipt}
		if a.ended.Cause == nil && !a.Attempt.StartedAt.IsZero() || a.ended.Unstarted != "" {
			e.ExitCode = &a.ended.Code
		}
		r.record(e)
		r.streak.ended(a.ID, outcome.Status, r.plan.Sweep.Limits.FailFast)
		r.planner.noteEnd(a.Trial)
	}
	r.commit()
	for _, tell := range a.onEnd {
		tell()
	}
}

func (r *Runner) outcome(a *attempt) event.Outcome {
	exit, metric := a.ended.Exit, r.plan.Sweep.Metric.Name
	succeeded := exit.Code == 0 && !exit.Stopped && a.ended.Cause == nil
	switch verdict := a.Attempt.Verdict; {
	case verdict != nil && verdict.Status == event.StatusCompleted && exit.Code != 0 && !exit.Stopped:
		return event.Outcome{Status: verdict.Status, Detail: "after its last step: " + diagnose.Failure(exit, a.logs, a.Attempt.Reserved.GPU).Detail}
	case verdict != nil:
		return *verdict
	case a.stopped && !succeeded:
		return event.Outcome{Status: event.StatusInterrupted, Detail: "the sweep was stopped"}
	case a.ended.Cause != nil:
		return outcomeOf(*a.ended.Cause)
	case exit.Stopped:
		return event.Failure(event.ReasonSignal, "its keeper process was told to end it")
	case !succeeded:
		return diagnose.Failure(exit, a.logs, a.Attempt.Reserved.GPU)
	case metric != "" && a.Reports == 0:
		return diagnose.NoMetric(metric, a.Numbers.Names(), a.from)
	}
	return event.Outcome{Status: event.StatusCompleted}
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

// clear frees the resources of a trial whose last processes have died at last.
func (r *Runner) clear(id int) {
	delete(r.stuck, id)
	if r.attempts[id] == nil {
		r.backend.Release(id)
	}
	r.notice("the last processes of trial %d are gone", id)
}
