package runner

import (
	"fmt"
	"slices"

	"sweeptui/runner/control"
	"sweeptui/runner/event"
	"sweeptui/runner/state"
)

// obey carries out a request from the control socket.
func (r *Runner) obey(call control.Call) {
	var trials []*state.Trial
	for _, id := range slices.Compact(slices.Sorted(slices.Values(call.Trials))) {
		if trials = append(trials, r.sweep.Trial(id)); r.sweep.Trial(id) == nil {
			call.Answer(control.Reply{Refusal: fmt.Sprintf("there is no trial %d; the sweep has trials 1 to %d", id, len(r.sweep.Trials))})
			return
		}
	}
	switch call.Action {
	case control.Kill:
		r.kill(call, trials)
	case control.Stop:
		// The closing of the socket answers this one.
		if r.end(event.Stopped, "stopped on request"); call.Now {
			r.stopAll(0)
		}
	case control.Again:
		call.Answer(r.runAgain(trials))
	case control.Throttle:
		r.record(&event.Throttled{Paused: call.Paused, MaxConcurrent: max(call.MaxConcurrent, 0)})
		r.commit()
		call.Answer(control.Reply{})
	default:
		call.Answer(control.Reply{Refusal: fmt.Sprintf("this sweep's runner does not know the request %q", call.Action)})
	}
}

// kill answers once all the trees are gone.
func (r *Runner) kill(call control.Call, trials []*state.Trial) {
	killed := event.Outcome{Status: event.StatusKilled, Detail: "killed on request"}
	grace := r.plan.Sweep.Limits.KillGrace
	if call.Now {
		grace = 0
	}
	var reply control.Reply
	answer := func(line string) {
		if reply.Lines = append(reply.Lines, line); len(reply.Lines) == len(trials) {
			r.commit()
			call.Answer(reply)
		}
	}
	for _, t := range trials {
		switch a := r.attempts[t.ID]; {
		case a != nil:
			a.onEnd = append(a.onEnd, func() { answer(receiptOf(t)) })
			// A failure that is under way must not be retried.
			if verdict := t.Attempt.Verdict; verdict == nil || verdict.Status == event.StatusFailed {
				r.record(&event.Decided{Of: of(t), Outcome: killed})
			}
			r.stop(a, grace)
		case t.Status.Over():
			answer(fmt.Sprintf("#%d had already ended: %s", t.ID, t.Status))
		default:
			r.endUnstarted(t, killed)
			answer(fmt.Sprintf("killed #%d before it started", t.ID))
		}
	}
}

func receiptOf(t *state.Trial) string {
	line := fmt.Sprintf("%s #%d", t.Status, t.ID)
	receipt := t.Attempt.Receipt
	switch {
	case receipt == nil:
		return line + ": it had no process left"
	case len(receipt.Stuck) > 0:
		return fmt.Sprintf("%s: %v", line, receipt)
	}
	return fmt.Sprintf("%s: %v; %v free", line, receipt, t.Attempt.Reserved)
}

func (r *Runner) runAgain(trials []*state.Trial) (reply control.Reply) {
	if r.ending != nil {
		return control.Reply{Refusal: "the sweep is stopping"}
	}
	for _, t := range trials {
		reply.Lines = append(reply.Lines, fmt.Sprintf("#%d runs again as #%d, on a fresh seed", t.ID, r.create(t.Point, event.Again).ID))
	}
	return reply
}
