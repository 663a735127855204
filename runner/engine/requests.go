package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"sweeptui/runner/control"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

var errStopping = errors.New("the sweep is stopping")

// obey carries out a user's request.
func (e *Engine) obey(in Request) {
	if err := e.Vet(in.Request); err != nil {
		e.refuse(in.Call, err)
		return
	}
	var trials []*state.Trial
	for _, id := range slices.Compact(slices.Sorted(slices.Values(in.Trials))) {
		trials = append(trials, e.sweep.Trial(id))
	}
	var lines []string
	switch in.Action {
	case control.Kill:
		e.kill(in, trials)
		return
	case control.Stop:
		// The end of the run answers this one.
		e.end(event.Stopped, "stopped on request")
		e.stopAll(e.graceOf(in))
		return
	case control.Throttle:
		e.throttle(event.Throttled{Paused: in.Paused, MaxConcurrent: max(in.MaxConcurrent, 0), Suspended: e.sweep.Run.Throttle.Suspended})
	case control.Hangup:
		e.notice("the terminal that showed the sweep was lost; the sweep goes on")
	case control.Again:
		lines = each(trials, e.runAgain)
	case control.Spare:
		lines = each(trials, e.spare)
	case control.Add:
		lines = e.add(in.Request)
	case control.Extend:
		lines = e.extend(in.MoreTrials, in.MoreTime)
	case control.Suspend:
		lines = e.suspendForUser(trials)
	case control.Continue:
		lines = e.continueForUser(trials)
	}
	e.do(Reply{in.Call, control.Reply{Lines: lines}})
}

// obeyFirst carries out the request for which a finished sweep was started again.
func (e *Engine) obeyFirst(in Request) {
	// The earlier budget is spent, so the new run has only the time that is added.
	if in.Action == control.Extend && in.MoreTime > 0 && in.MoreTrials == 0 {
		e.recordPlan(in.MoreTime.Seconds())
		e.do(Reply{in.Call, control.Reply{Lines: []string{fmt.Sprintf("the sweep goes on for up to %v", in.MoreTime)}}})
		return
	}
	e.obey(in)
}

func (e *Engine) graceOf(in Request) time.Duration {
	if in.Now {
		return 0
	}
	return e.plan.Sweep.Limits.KillGrace
}

func (e *Engine) refuse(call int, err error) { e.do(Reply{call, control.Reply{Refusal: err.Error()}}) }

func each(trials []*state.Trial, do func(*state.Trial) string) (lines []string) {
	for _, t := range trials {
		lines = append(lines, do(t))
	}
	return lines
}

// Vet says why a request would be refused, if it would. It changes nothing.
func (e *Engine) Vet(r control.Request) error {
	for _, id := range r.Trials {
		if e.sweep.Trial(id) == nil {
			return fmt.Errorf("there is no trial %d; the sweep has trials 1 to %d", id, len(e.sweep.Trials))
		}
	}
	switch r.Action {
	case control.Kill, control.Stop, control.Throttle, control.Hangup:
		return nil
	case control.Again, control.Spare, control.Continue, control.Suspend, control.Add, control.Extend, control.Apply:
		if e.ending != nil {
			return errStopping
		}
		return e.vetSteering(r)
	}
	return fmt.Errorf("this sweep's runner does not know the request %q", r.Action)
}

func (e *Engine) throttle(to event.Throttled) {
	e.record(&to)
	if to.Paused || to.Suspended {
		e.callOffPreparations()
	}
}

// killer is a request to kill, which is answered once all its trees are gone.
type killer struct {
	call, trials int
	lines        []string
}

func (e *Engine) answerKiller(k *killer, line string) {
	k.lines = append(k.lines, line)
	if len(k.lines) == k.trials {
		e.do(Reply{k.call, control.Reply{Lines: k.lines}})
	}
}

func (e *Engine) kill(in Request, trials []*state.Trial) {
	killed := event.Outcome{Status: event.StatusKilled, Detail: "killed on request"}
	k := &killer{call: in.Call, trials: len(trials)}
	if len(trials) == 0 {
		e.do(Reply{Call: in.Call})
	}
	for _, t := range trials {
		if a := e.attempts[t.ID]; a != nil && !a.launched {
			e.discard(a)
		}
		switch a := e.attempts[t.ID]; {
		case a != nil:
			a.killers, a.spared = append(a.killers, k), false
			// A failure that is under way must not be retried.
			if verdict := t.Attempt.Verdict; verdict == nil || verdict.Status == event.StatusFailed || isRepeat(verdict) {
				e.record(&event.Decided{Of: of(t), Outcome: killed})
			} else if a.isFinishing() {
				e.noteCut(a, "it was killed on request")
			}
			e.stop(a, e.graceOf(in))
		case t.Phase == state.Ended:
			e.answerKiller(k, fmt.Sprintf("#%d had already ended: %s", t.ID, t.Status))
		case t.Attempt.Number > 0:
			e.endUnstarted(t, killed)
			e.answerKiller(k, fmt.Sprintf("killed #%d: it had no process", t.ID))
		default:
			e.endUnstarted(t, killed)
			e.answerKiller(k, fmt.Sprintf("killed #%d before it started", t.ID))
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
