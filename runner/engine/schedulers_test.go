package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/control"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

const nineTrials = scored + "params.x = [1, 2, 3, 4, 5, 6, 7, 8, 9]\nscheduler = { type = 'promote', max_t = 9, reduction_factor = 3 }\n"

func TestPromotionSpendsLessThanStoppingWhenTheBestComeLast(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"", segmented} {
		r := run(t, scenario(t, command+nineTrials, rising(9)))
		var steps []float64
		for _, trial := range r.Trials {
			steps = append(steps, trial.Last.Step)
		}
		// From the third on, each leads its rung on arrival; stopping would finish all nine.
		if want := []float64{1, 1, 3, 3, 9, 9, 9, 9, 9}; !slices.Equal(steps, want) || r.Best().ID != 9 {
			t.Errorf("with %q the trials got to %v, want %v", command, steps, want)
		}
	}
}

func TestASchedulerThatSuspendsAlwaysHasAFinishedWinner(t *testing.T) {
	forSeeds(t, 60, func(rng *rand.Rand) {
		file := pick(rng, "", segmented) + scored + fmt.Sprintf("seed = %d\nparams.x = { uniform = [1, 2] }\nsearch.algorithm = 'random'\n", rng.IntN(999)) +
			pick(rng, "trials = 2\n", "trials = 7\n", "limits.budget = '40s'\n", "limits.budget = '90s'\n") +
			fmt.Sprintf("scheduler = { type = %q, max_t = 27 }", pick(rng, "promote", "auto"))
		s := scenario(t, file, rising(27))
		s.Host = cpus(pick(rng, 1, 4))
		r := run(t, s)
		if !r.Standings()[0].Finished() || r.Counts[event.StatusSuspended] > 0 {
			t.Errorf("%s\nended with %v", file, r.Counts)
		}
	})
}

func TestFrozenTrialsKeepToHalfOfTheMemory(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, scored+"params.x = [9, 3, 1, 2, 4]\nscheduler = { type = 'promote', max_t = 9, reduction_factor = 9 }", func(t *state.Trial) sim.Process {
		p := rising(9)(t)
		p.Memory = 3 * resources.GiB
		return p
	}))
	var order []float64
	for _, record := range records(t, r) {
		if ended, ok := record.Event.(*event.Ended); ok {
			order = append(order, number(r.Trial(ended.Trial), "x"))
		}
	}
	// Two fit in 8 GiB, so each newcomer pushes out the worst, until the best goes on.
	if want := []float64{1, 2, 9}; !slices.Equal(order[:3], want) {
		t.Errorf("the trials ended in the order %v, want %v", order, want)
	}
}

func TestGPUTrialsAreStoppedRatherThanFrozen(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = [2, 1]\nresources.gpu = 1\nscheduler = { type = 'promote', max_t = 4 }", rising(4))
	s.Host.GPU = resources.One
	r := run(t, s)
	wantStatuses(t, r, "completed pruned")
	wantText(t, r.Run.Notices, "would keep its GPU")
	if times := timesOf[*event.Suspended](t, r, 2); times != nil {
		t.Errorf("it was suspended at %v", times)
	}
}

func TestATrialKeepsItsPlaceAtARungThroughAStop(t *testing.T) {
	t.Parallel()
	s := scenario(t, nineTrials, rising(9))
	s.Interventions = []sim.Intervention{request(2500*time.Millisecond, control.Stop)}
	if r := run(t, s); r.Counts[event.StatusSuspended] != 2 || len(r.Active) != 0 {
		t.Errorf("after the stop: %v", r.Counts)
	}
	s.Resumes = 1
	if r := run(t, s); r.Trial(1).Attempt.Number != 1 || r.Trial(1).Status != event.StatusPruned || r.Best().ID != 9 {
		t.Errorf("after the resume, trial 1 is %+v", r.Trial(1))
	}
}

// The best rate falls as training goes on, so only a schedule can do well.
func TestPBTFindsAScheduleThatBeatsEveryFixedSetting(t *testing.T) {
	progress := func(rate, step float64) float64 { return math.Exp(-math.Pow(math.Log(rate)+step/30, 2) * 4) }
	fixed := 0.0
	for rate := 0.01; rate <= 1; rate += 0.01 {
		sum := 0.0
		for step := 1.0; step <= 100; step++ {
			sum += progress(rate, step)
		}
		fixed = max(fixed, sum)
	}
	forSeeds(t, 3, func(rng *rand.Rand) {
		file := segmented + scored + fmt.Sprintf("seed = %d\nparams.x = { loguniform = [0.01, 1] }\n", rng.IntN(99)) +
			"scheduler = { type = 'pbt', max_t = 100, interval = 5, population = 16 }"
		checkpoints := map[[2]float64]float64{}
		s := scenario(t, file, func(t *state.Trial) sim.Process {
			from := t.ID
			if t.Parent != 0 && t.Checkpoint == t.ForkedAt {
				from = t.Parent
			}
			learnt := checkpoints[[2]float64{float64(from), t.Checkpoint}]
			p := training(t, 100, func(step float64) float64 {
				learnt += progress(number(t, "x"), step)
				return learnt
			})
			checkpoints[[2]float64{float64(t.ID), t.Attempt.Until}] = learnt
			return p
		})
		s.Host = cpus(4)
		r := run(t, s)
		best, lineage, replayed := r.Best(), r.Lineage(r.Best()), 0.0
		for step := 1.0; step <= 100; step++ {
			for len(lineage) > 1 && lineage[1].ForkedAt < step {
				lineage = lineage[1:]
			}
			replayed += progress(number(lineage[0], "x"), step)
		}
		if best.Last.Value <= fixed || !near(best.Last.Value, replayed, 1) {
			t.Errorf("the winner has %v, its schedule gives %v, and the best fixed rate %v", best.Last.Value, replayed, fixed)
		}
		// A quarter is replaced at each of 19 intervals.
		if r.Counts[event.StatusCompleted] != 16 || r.Counts[event.StatusPruned] != 19*4 {
			t.Errorf("the trials ended as %v", r.Counts)
		}
		for _, trial := range r.Trials {
			if !s.File.Contains(trial.Point) {
				t.Errorf("trial %d has left the range: %v", trial.ID, trial.Point)
			}
			// A checkpoint is copied before its owner trains on.
			if parent := trial.Parent; parent != 0 {
				segment := int((trial.ForkedAt - r.Trial(parent).ForkedAt) / 5)
				if timesOf[*event.Launched](t, r, parent)[segment] < timesOf[*event.Launched](t, r, trial.ID)[0] {
					t.Errorf("trial %d started after its parent had gone on", trial.ID)
				}
				break
			}
		}
	})
}

func TestASegmentThatStopsByItselfCompletesItsTrial(t *testing.T) {
	forSeeds(t, 100, func(rng *rand.Rand) {
		// The script counts from 0 or from 1, and reports at every step or at every third.
		offset, every, last := float64(rng.IntN(2)), pick(rng, 1, 3), pick(rng, 81, 15+3*rng.IntN(3), 42+3*rng.IntN(10))
		file := segmented + scored + "params.x = [1, 2, 3]\nscheduler = { type = 'promote', max_t = 81, grace_period = 9, reduction_factor = 3 }"
		r := run(t, scenario(t, file, func(t *state.Trial) sim.Process {
			p := sim.Process{Pace: time.Millisecond}
			for step := int(t.Checkpoint) + 1; step <= min(int(t.Attempt.Until), last); step++ {
				if step%every == 0 {
					p.Reports = append(p.Reports, sched.Mark{Step: float64(step) - offset, Value: number(t, "x")})
				}
			}
			return p
		}))
		wantAttempts := 3
		if last < 27 {
			wantAttempts = 2
		}
		if best := r.Best(); best.Status != event.StatusCompleted || best.Last.Step != float64(last)-offset || best.Attempt.Number != wantAttempts {
			t.Errorf("with steps less %v, every %d up to %d, the winner is %s at step %v after %d segments", offset, every, last, best.Status, best.Last.Step, best.Attempt.Number)
		}
	})
}
