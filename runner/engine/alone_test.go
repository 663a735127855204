package engine_test

import (
	"bytes"
	"testing"
	"time"

	"sweeptui/runner/engine/sim"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched/score"
)

func TestAutoFreezesNoScriptAndOneThatGivesUpDoesNotWin(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, scored+"params.x = [1, 6, 5, 4, 3, 2]\nscheduler = { type = 'auto', max_t = 20 }\nlimits.budget = '35s'", func(t *state.Trial) sim.Process {
		p := rising(20)(t)
		if t.ID == 1 {
			p.Reports, p.Ending = p.Reports[:3], score.OutOfPatience
		}
		return p
	}))
	if best := r.Best(); best.ID != 2 || best.Last.Step != 20 || bytes.Contains(r.Journal, []byte(`"suspended"`)) {
		t.Errorf("trial %d wins at step %v:\n%s", best.ID, best.Last.Step, r.Journal)
	}
}

func TestTheEndOfABudgetPrunesNoMemberOfAPopulation(t *testing.T) {
	t.Parallel()
	file := segmented + scored + "params.x = { uniform = [1, 9] }\nscheduler = { type = 'pbt', population = 4, interval = 2, max_t = 6 }\nlimits.budget = '20s'"
	r := run(t, scenario(t, file, func(t *state.Trial) sim.Process {
		p := rising(6)(t)
		if t.ID == 3 {
			p.Startup = time.Hour
		}
		return p
	}))
	if r.Counts[event.StatusPruned] > 0 || r.Trial(1).Status.Over() || r.Trial(1).Last.Step != 2 {
		t.Errorf("the first member is %s at step %v, among %v", r.Trial(1).Status, r.Trial(1).Last.Step, r.Counts)
	}
}
