package runner

import (
	"sweeptui/runner/adapter"
	"sweeptui/runner/engine"
	"sweeptui/runner/logs"
	"sweeptui/runner/store/event"
)

// adapt loads the sweep's adapter, if it has one, into a job that is complete otherwise.
func (j *job) adapt(launched *event.Launched) {
	adapter.Equip(&j.work.Job, j.plan.Sweep, string(j.home), launched.Code)
}

func (j *job) adaptReading(query logs.Query, source logs.Source) (logs.Query, logs.Source) {
	return adapter.Reading(j.plan.Sweep, j.values.TrialDir, query, source)
}

// heedScript tells the engine what the script has decided in a job that has ended.
func (r *Runner) heedScript(j *job) {
	if !j.plan.Sweep.Adapter.PassesParams() {
		return
	}
	if reason, given := adapter.Pruned(j.values.TrialDir); given {
		r.step(engine.GaveUp{Ref: j.ref, Detail: reason})
	}
	if reason, given := adapter.Enough(string(j.home)); given {
		r.step(engine.Enough{Reason: reason})
	}
}
