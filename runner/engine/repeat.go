package engine

import (
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

// repeat voids all that a trial has done, and has it run again from its start.
func (e *Engine) repeat(t *state.Trial, reason string) {
	a := e.attempts[t.ID]
	if a != nil && !a.launched {
		e.discard(a)
		e.enqueue(t)
		a = nil
	}
	switch verdict := t.Attempt.Verdict; {
	case t.Attempt.Number == 0, t.Status == event.StatusKilled, t.Status == event.StatusInfeasible:
	case a == nil:
		e.queue.remove(t.ID)
		e.startAfresh(t, reason)
	case verdict == nil || verdict.Status != event.StatusKilled && !isRepeat(verdict):
		// As a verdict, the repeat is in the journal and outlasts a crash.
		e.overrule(a, event.Outcome{Status: event.StatusQueued, Detail: reason})
		e.stop(a, 0)
	}
}

func isRepeat(verdict *event.Outcome) bool {
	return verdict != nil && verdict.Status == event.StatusQueued
}

func (e *Engine) startAfresh(t *state.Trial, reason string) {
	e.requeue(t, &event.Requeued{Of: of(t), Afresh: true, Detail: reason})
	e.noteWait(t)
	e.planner.study = nil // it may have been told of the void result
}
