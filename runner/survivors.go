package runner

import (
	"fmt"

	"sweeptui/resources/proc"
	"sweeptui/runner/backend/local"
	"sweeptui/runner/control"
)

// endSurvivors ends the processes that have outlived both an earlier runner and
// its keepers. One that finished may have died during on_finish.
func (r *Runner) endSurvivors() {
	for _, earlier := range r.earlier {
		// A runner that is still alive works on the folder that this one is a copy of.
		if earlier.Marker == "" || earlier.Boot != r.sweep.Run.Boot || earlier.Runner.Alive() {
			continue
		}
		control.Remove(earlier.Socket)
		var recorded []proc.ID
		for _, t := range r.sweep.Active {
			if t.Attempt.Boot == earlier.Boot {
				recorded = append(append(recorded, t.Attempt.Keeper), t.Attempt.Processes...)
			}
		}
		if receipt := local.EndSurvivors(recorded, earlier.Marker, r.plan.Sweep.Limits.KillGrace); receipt.Processes > 0 {
			r.notice(fmt.Sprint("left by the runner that died: ", receipt))
		}
	}
}
