package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"sweeptui/runner/engine/sim"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched/score"
)

const drawn = scored + "params.x = { uniform = [0, 1] }\nsearch = { algorithm = 'random', confirm = 0 }\n"

func TestAutoFindsTheLastStepAndCutsNoTrialShortAtIt(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, scored+"params.x = [5, 1, 2, 9]\nscheduler.type = 'auto'", func(t *state.Trial) sim.Process {
		return rising(27 + 3*(t.ID-1))(t)
	}))
	wantStatuses(t, r, "completed pruned pruned completed")
	wantText(t, r.Run.Notices, "auto:", "27")
	if first, last := r.Trial(1), r.Trial(4); len(first.Entries) != len(r.Referee.Ladder()) || last.Last.Step != 36 {
		t.Errorf("the first entered the rungs as %v, and the last got to step %v", first.Entries, last.Last.Step)
	}
}

func TestAutoTakesNoLastStepFromATrialThatEndedEarly(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		cpus   int
		change func(*sim.Process)
	}{
		"it diverged":         {1, func(p *sim.Process) { p.Reports[1].Value = math.NaN() }},
		"it says so":          {1, func(p *sim.Process) { p.Ending = score.OutOfPatience }},
		"another got further": {2, func(p *sim.Process) { p.Pace *= 3 }},
	} {
		s := scenario(t, scored+"params.x = [1, 2, 3]\nscheduler.type = 'auto'", func(t *state.Trial) sim.Process {
			p := rising(20)(t)
			if t.ID == 1 {
				p.Reports = p.Reports[:2]
				c.change(&p)
			}
			return p
		})
		s.Host = cpus(c.cpus)
		if ladder := run(t, s).Referee.Ladder(); !slices.Equal(ladder, []float64{7}) {
			t.Errorf("%s, and the rungs are at %v", name, ladder)
		}
	}
}

func TestAutoPlacesRungsByTheLastStepAndTheBudget(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		budget, scheduler string
		want              []float64
	}{
		{"limits.budget = '1s'", "max_t = 48", []float64{1, 4, 16}},
		{"limits.budget = '1s'", "max_t = 19200", []float64{100, 400, 1600, 6400}},
		{"limits.budget = '1s'", "max_t = 10", []float64{1, 3}},
		{"limits.budget = '1s'", "max_t = 48, grace_period = 3", []float64{4, 16}},
		{"limits.budget = '1s'", "max_t = 48, grace_period = 40", []float64{40}},
		{"trials = 2", "max_t = 48", []float64{16}},
		{"trials = 64", "max_t = 48", []float64{4, 16}},
	} {
		r := run(t, scenario(t, drawn+c.budget+"\nscheduler = { type = 'auto', "+c.scheduler+" }", rising(2)))
		if got := r.Referee.Ladder(); !slices.Equal(got, c.want) {
			t.Errorf("with %s and %s the rungs are at %v, want %v", c.budget, c.scheduler, got, c.want)
		}
	}
}

func TestAutoOpensOnlyARungThatSaysNothing(t *testing.T) {
	forSeeds(t, 5, func(rng *rand.Rand) {
		file := drawn + fmt.Sprintf("seed = %d\ntrials = 100\nscheduler = { type = 'auto', max_t = 4, grace_period = 2 }", rng.IntN(999))
		// Up to the rung, the order is that of the end, or else its reverse.
		sweep := func(early float64) *sim.Result {
			return run(t, scenario(t, file, func(t *state.Trial) sim.Process {
				return training(t, 4, func(step float64) float64 {
					if step <= 2 {
						return early * number(t, "x")
					}
					return 2 + number(t, "x")
				})
			}))
		}
		telling, misleading := sweep(1), sweep(-1)
		wantText(t, misleading.Run.Notices, "step 2", "all trials go on")
		if slices.ContainsFunc(misleading.Trials[50:], func(t *state.Trial) bool { return t.Status != event.StatusCompleted }) {
			t.Errorf("%s\nstill pruned in its second half", file)
		}
		if n := telling.Counts[event.StatusCompleted]; n > 50 {
			t.Errorf("%s\nran %d trials to their end", file, n)
		}
	})
}
