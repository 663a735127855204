package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/control"
	"sweeptui/runner/engine"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// using is a script of ten steps whose x is the GiB that it takes, of the host or of its card.
func using(r resources.Resource) func(*state.Trial) sim.Process {
	return func(t *state.Trial) sim.Process {
		p, size := rising(10)(t), resources.BytesOf(number(t, "x")*float64(resources.GiB))
		if r == resources.GPU {
			p.GPUMemory = size
		} else {
			p.Memory = size
		}
		return p
	}
}

func withGPU(s sim.Scenario) sim.Scenario {
	s.Host = cpus(8)
	s.Host.GPU = resources.One
	return s
}

// mostAtOnce counts the trials that ran together.
func mostAtOnce(t *testing.T, r *sim.Result) (most int) {
	sweep := state.New(state.Brief)
	for _, record := range records(t, r) {
		_ = sweep.Apply(record) // the simulator has applied them all
		most = max(most, sweep.Counts[event.StatusRunning])
	}
	return most
}

func TestATrialThatRunsOutOfMemoryBesideOthersIsTriedAlone(t *testing.T) {
	t.Parallel()
	const params = scored + "params.x = [5, 5.1, 15.5, 5.2, 5.3, 25]\n"
	onHost := scenario(t, params, using(resources.Memory))
	onHost.Host = cpus(3)
	onCard := withGPU(scenario(t, params+"resources.gpu = 0.3", using(resources.GPU)))
	for _, s := range []sim.Scenario{onHost, onCard} {
		r := run(t, s)
		wantStatuses(t, r, "completed completed completed completed completed failed:out_of_memory")
		if large := r.Trial(3); large.Attempt.Number != 2 || large.Retries != 0 || r.Trial(6).Attempt.Number > 2 {
			t.Errorf("the large trial took %d attempts, and the one that never fits %d", large.Attempt.Number, r.Trial(6).Attempt.Number)
		}
	}
}

func TestAutoFillsACardAndLosesNoTrialToMemory(t *testing.T) {
	t.Parallel()
	r := run(t, withGPU(scenario(t, scored+"params.x = 5\nparams.i = { int = [1, 20] }\nsearch.algorithm = 'grid'", using(resources.GPU))))
	if most := mostAtOnce(t, r); most != 4 || r.Counts[event.StatusCompleted] != 20 || len(r.Repeats) > 0 {
		t.Errorf("%d ran at once, with %v and %d repeats: %q", most, r.Counts, len(r.Repeats), r.Run.Notices)
	}
	r = run(t, withGPU(scenario(t, scored+"params.i = [1, 2, 3, 4]\nparams.x = [2, 2.1, 20, 4]", using(resources.GPU))))
	if r.Counts[event.StatusCompleted] != 16 {
		t.Errorf("with sizes that differ tenfold: %v", r.Counts)
	}
}

func TestTrialsThatLeaveTheCardAloneStopReservingIt(t *testing.T) {
	t.Parallel()
	r := run(t, withGPU(scenario(t, scored+"params.x = { int = [1, 30] }\nsearch.algorithm = 'grid'", rising(10))))
	if most, last := mostAtOnce(t, r), r.Trial(30).Attempt.Reserved; most != 8 || last.GPU > 0 {
		t.Errorf("%d ran at once, and the last reserved %v: %q", most, last, r.Run.Notices)
	}
}

func TestOnlyTrialsThatDeclareWholeCPUsArePinned(t *testing.T) {
	t.Parallel()
	for declared, want := range map[string]string{"cpu = 2": "[0 1] [2 3]", "cpu = 1.5": "[] []", "": "[] []", "cpu = 2\npin = false": "[] []"} {
		s := scenario(t, scored+"params.x = [1, 2]\n[resources]\n"+declared, rising(2))
		s.Host = cpus(4)
		r := run(t, s)
		if got := fmt.Sprint(r.Trial(1).Attempt.Cores, r.Trial(2).Attempt.Cores); got != want {
			t.Errorf("with %q the cores are %s, want %s", declared, got, want)
		}
	}
}

func TestWaitingForAnotherSweepCostsNoBudget(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = [1, 2, 3]\nlimits.budget = '8s'", rising(3))
	s.Neighbour.HasAllUntil = 5 * time.Minute
	r := run(t, s)
	wantStatuses(t, r, "completed completed interrupted")
	wantText(t, r.Journal, "next door")
	wantAbout(t, "idle", r.Idle[event.ByOtherSweep], 299*time.Second)
}

const promoted = scored + "scheduler = { type = 'promote', grace_period = 2, max_t = 8 }\n"

func TestNoTrialWaitsLongForAFrozenOnesLock(t *testing.T) {
	t.Parallel()
	for _, lock := range []sim.Lock{sim.VisibleLock, sim.HiddenLock} {
		r := run(t, scenario(t, promoted+"params.x = [2, 3, 1]", func(t *state.Trial) sim.Process {
			p := rising(8)(t)
			p.Lock = lock
			return p
		}))
		if best := r.Best(); best.ID != 2 || best.Last.Step != 8 || r.Counts[event.StatusFailed] > 0 || r.Elapsed() > time.Minute {
			t.Errorf("with lock %d, trial %d wins at step %v after %v, with %v", lock, best.ID, best.Last.Step, r.Elapsed(), r.Counts)
		}
	}
}

func TestASuspendedTrialIsThawedForItsLock(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = [1, 2]", func(t *state.Trial) sim.Process {
		p := rising(8)(t)
		p.Lock = sim.VisibleLock
		return p
	})
	s.Interventions = []sim.Intervention{request(3*time.Second, control.Suspend, 1)}
	r := run(t, s)
	wantStatuses(t, r, "completed completed")
	wantText(t, r.Run.Notices, "waits for its lock")
}

func TestAFrozenTrialMakesWayForMemoryAndIsPrunedOnlyIfBehind(t *testing.T) {
	t.Parallel()
	own := scenario(t, promoted+"params.x = [3, 2, 1]\nresources.memory = '9GiB'", rising(8))
	others := scenario(t, promoted+"params.x = [3, 2, 1]\nresources.memory = '1GiB'", rising(8))
	others.Neighbour.WantsMemory = true
	for _, s := range []sim.Scenario{own, others} {
		r := run(t, s)
		wantStatuses(t, r, "completed pruned pruned")
		if frozen, pruned := timesOf[*event.Suspended](t, r, 2), timesOf[*event.Ended](t, r, 2); pruned[0]-frozen[0] > 2*time.Second {
			t.Errorf("trial 2 was frozen at %v, and kept its memory until %v", frozen, pruned)
		}
	}
}

func TestASegmentWithoutAReportIsNeitherAFailureNorAnEnding(t *testing.T) {
	t.Parallel()
	for name, reports := range map[string]func(step float64) bool{
		"after a warm-up":     func(step float64) bool { return step >= 5 },
		"every tenth step":    func(step float64) bool { return int(step)%10 == 0 },
		"only at its last":    func(step float64) bool { return step == 20 },
		"early, and then not": func(step float64) bool { return step <= 2 || step > 16 },
	} {
		r := run(t, scenario(t, segmented+scored+"params.x = [2, 4, 3, 1]\nscheduler = { type = 'promote', max_t = 20, grace_period = 2, reduction_factor = 2 }", func(t *state.Trial) sim.Process {
			p := rising(20)(t)
			p.Reports = slices.DeleteFunc(p.Reports, func(m sched.Mark) bool { return !reports(m.Step) })
			return p
		}))
		if best := r.Best(); best.ID != 2 || best.Last.Step != 20 || r.Counts[event.StatusFailed] > 0 {
			t.Errorf("%s: trial %d wins at step %v, with %v", name, best.ID, best.Last.Step, r.Counts)
		}
	}
}

func TestADisturbedTrialIsRepeatedAndKeepsNothingOfItsFirstRun(t *testing.T) {
	t.Parallel()
	for _, at := range []time.Duration{2500 * time.Millisecond, 5 * time.Second} {
		s := scenario(t, scored+"params.x = [1, 2]", func(t *state.Trial) sim.Process {
			if t.ID == 1 && t.Attempt.Number == 1 {
				return training(t, 4, func(float64) float64 { return 99 })
			}
			return rising(3)(t)
		})
		disturbed := sim.Intervention{At: at, Input: engine.Repeat{Trial: 1, Reason: "its checkpoint was overwritten"}}
		s.Interventions = []sim.Intervention{disturbed, disturbed}
		r := run(t, s)
		if first := r.Trial(1); first.Attempt.Number != 2 || first.Reports != 3 || first.Ran != 3*time.Second || r.Best().ID != 2 {
			t.Errorf("disturbed at %v, it has %d reports after %d attempts and %v", at, first.Reports, first.Attempt.Number, first.Ran)
		}
	}
}

func TestASweepThatHasEnoughLetsItsRunningTrialsFinish(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = [1, 2, 3]", rising(4))
	s.Interventions = []sim.Intervention{{At: 5 * time.Second, Input: engine.Enough{Reason: "the script said so"}}}
	r := run(t, s)
	wantStatuses(t, r, "completed completed queued")
	if want := (event.Finished{Outcome: event.Done, Detail: "the script said so"}); *r.Run.Finished != want {
		t.Errorf("it ended as %+v", r.Run.Finished)
	}
}
