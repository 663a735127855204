package runner

import (
	"maps"
	"slices"

	"sweeptui/resources/proc"
	"sweeptui/runner/control"
	"sweeptui/runner/event"
	"sweeptui/runner/state"
)

// takeOver deals with all that earlier runners have left. A new sweep takes
// the same path, and finds nothing.
func (r *Runner) takeOver() {
	for _, crashed := range r.sweep.Crashed {
		r.endSurvivors(crashed)
	}
	for _, id := range slices.Sorted(maps.Keys(r.sweep.Active)) {
		r.settle(r.sweep.Trial(id))
	}
	for _, t := range r.sweep.Trials {
		r.planner.note(t)
		if r.attempts[t.ID] == nil && r.isDue(t) {
			if t.Status != event.StatusQueued {
				r.record(&event.Requeued{Of: of(t)})
			}
			r.enqueue(t)
		}
	}
}

func (r *Runner) isDue(t *state.Trial) bool {
	switch t.Status {
	case event.StatusFailed:
		return r.plan.Failed
	case event.StatusInfeasible:
		return r.plan.Report.Fits(t.Point)
	}
	return !t.Status.Over()
}

// endSurvivors ends the processes that outlived both a runner and its keepers.
func (r *Runner) endSurvivors(crashed event.Began) {
	// A runner that is still alive works on the folder that this one is a copy of.
	if crashed.Boot != r.sweep.Run.Boot || crashed.Runner.Alive() {
		return
	}
	control.Remove(crashed.Socket)
	var recorded []proc.ID
	for _, t := range r.sweep.Active {
		if t.Attempt.Boot == crashed.Boot {
			recorded = append(append(recorded, t.Attempt.Keeper), t.Attempt.Processes...)
		}
	}
	if receipt := proc.Survivors(recorded, crashed.Marker).End(r.plan.Sweep.Limits.KillGrace); receipt.Processes > 0 {
		r.notice("left by the runner that died: %v", receipt)
	}
}

// settle adopts or closes an attempt whose runner is gone.
func (r *Runner) settle(t *state.Trial) {
	switch verdict := t.Attempt.Verdict; {
	case t.Attempt.Remote && r.adopt(t):
	case verdict != nil:
		r.record(&event.Ended{Of: of(t), Outcome: *verdict})
	default:
		r.record(&event.Interrupted{Of: of(t), Detail: "its runner died"})
	}
}

func of(t *state.Trial) event.Of { return event.Of{Trial: t.ID} }
