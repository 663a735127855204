package engine_test

import (
	"strings"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/control"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// secondIs is a script of three steps, whose second trial is changed.
func secondIs(change func(*sim.Process)) func(*state.Trial) sim.Process {
	return func(t *state.Trial) sim.Process {
		p := rising(3)(t)
		if t.ID == 2 {
			change(&p)
		}
		return p
	}
}

func wantAbout(t *testing.T, what string, got, want time.Duration) {
	t.Helper()
	if got < want || got > want+want/20+8*time.Second {
		t.Errorf("%s: %v, want %v or a little more", what, got, want)
	}
}

func TestAHungTrialIsEndedAndASlowOneNever(t *testing.T) {
	t.Parallel()
	const slow = 2 * time.Hour
	for name, c := range map[string]struct {
		change func(*sim.Process)
		limits string
		want   string
		after  time.Duration
	}{
		"idle":                      {func(p *sim.Process) { p.Hangs = true }, "", "failed:stalled", time.Minute},
		"idle before any report":    {func(p *sim.Process) { p.Hangs, p.Reports = true, nil }, "", "failed:stalled", time.Minute},
		"spinning":                  {func(p *sim.Process) { p.Hangs, p.Spins = true, true }, "", "failed:stalled", time.Hour},
		"idle, with a heartbeat":    {func(p *sim.Process) { p.Hangs, p.Chatters = true, true }, "", "failed:stalled", time.Hour},
		"a long compile":            {func(p *sim.Process) { p.Startup = 50 * time.Minute }, "", "completed", 50 * time.Minute},
		"a long download":           {func(p *sim.Process) { p.Startup, p.Activity = slow, sim.Downloads }, "", "completed", slow},
		"a long test with a bar":    {func(p *sim.Process) { p.Closing, p.Chatters = slow, true }, "", "completed", slow},
		"a sleep that is allowed":   {func(p *sim.Process) { p.Closing, p.Activity = slow, sim.Sleeps }, "stall = 'none'", "completed", slow},
		"the user's own patience":   {func(p *sim.Process) { p.Hangs = true }, "stall = '5m'", "failed:stalled", 5 * time.Minute},
		"a Ray that lacks its CPUs": {func(p *sim.Process) { p.Hangs, p.Starved = true, &resources.Shortfall{Need: 3, Have: 1} }, "retries = 3", "failed:stalled", 0},
	} {
		r := run(t, scenario(t, scored+"params.x = [1, 2, 3]\n[limits]\n"+c.limits, secondIs(c.change)))
		wantStatuses(t, r, "completed "+c.want+" completed")
		wantAbout(t, name, r.Trial(2).Ran, c.after)
	}
}

func TestPatienceWithAHangIsTenMinutesWhileNothingHasBeenSeen(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, scored, func(*state.Trial) sim.Process { return sim.Process{Hangs: true} }))
	wantAbout(t, "it ran", r.Trial(1).Ran, 10*time.Minute)
}

func TestASilenceThatAnotherTrialCameOutOfIsNoHang(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, scored+"params.x = [1, 2]", func(t *state.Trial) sim.Process {
		p := rising(3)(t)
		p.Activity, p.Closing = sim.Sleeps, time.Duration(t.ID)*50*time.Second
		return p
	}))
	wantStatuses(t, r, "completed completed")
}

func TestAHungTrialThatHoldsUpNothingIsLeftToBeLookedAt(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = [1, 2]", func(t *state.Trial) sim.Process {
		p := rising(600 / (1 + 199*(t.ID-1)))(t)
		p.Hangs = t.ID == 2
		return p
	})
	s.Host = cpus(2)
	r := run(t, s)
	wantStatuses(t, r, "completed failed:stalled")
	wantAbout(t, "it ran", r.Trial(2).Ran, 10*time.Minute)
}

func TestATrialThatWaitsItsTurnAtALockIsNotHung(t *testing.T) {
	t.Parallel()
	for _, lock := range []sim.Lock{sim.VisibleLock, sim.HiddenLock} {
		s := scenario(t, scored+"params.x = [1, 2, 3]", func(t *state.Trial) sim.Process {
			p := rising(300)(t)
			p.Lock = lock
			return p
		})
		s.Host = cpus(2)
		wantStatuses(t, run(t, s), "completed completed completed")
	}
}

func TestATrialThatNeverReportsIsHungOnceOthersTrainSideBySide(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = [1, 2, 3, 4, 5]", func(t *state.Trial) sim.Process {
		if t.ID == 2 {
			return sim.Process{Hangs: true}
		}
		return rising(300)(t)
	})
	s.Host = cpus(3)
	r := run(t, s)
	wantStatuses(t, r, "completed failed:stalled completed completed completed")
	wantAbout(t, "it ran", r.Trial(2).Ran, time.Minute)
}

func TestAScriptMayFinishAfterItsLastStep(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change         func(*sim.Process)
		limits, detail string
		ran            time.Duration
	}{
		"a long closing test":  {func(p *sim.Process) { p.Closing = 30 * time.Minute }, "", "", 30 * time.Minute},
		"a spent budget":       {func(p *sim.Process) { p.Closing = time.Minute }, "budget = '20s'", "", time.Minute},
		"a timeout":            {func(p *sim.Process) { p.Closing = time.Minute }, "timeout = '20s'", "", time.Minute},
		"the user's own limit": {func(p *sim.Process) { p.Closing = time.Hour }, "finish = '2m'", "limits.finish (2m", 2 * time.Minute},
		"a hang":               {func(p *sim.Process) { p.Hangs = true }, "", "it hung", time.Minute},
		"more training":        {func(p *sim.Process) { p.Reports, p.Hangs = append(p.Reports, sched.Mark{Step: 4, Value: 8}), true }, "", "trained on", 4 * time.Second},
	} {
		r := run(t, scenario(t, scored+"params.x = [1, 2]\nscheduler = { max_t = 3, grace_period = 2, type = 'auto' }\n[limits]\n"+c.limits, secondIs(c.change)))
		wantStatuses(t, r, "completed completed")
		wantAbout(t, name, r.Trial(2).Ran, c.ran)
		if detail := r.Trial(2).Detail; !strings.Contains(detail, c.detail) || strings.HasPrefix(detail, "ended") != (c.detail != "") {
			t.Errorf("%s: the detail is %q", name, detail)
		}
	}
}

func TestATrialThatWasCutOffWhileSavingRunsAgain(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = 1\nscheduler.max_t = 3", func(t *state.Trial) sim.Process {
		p := rising(3)(t)
		p.Closing = time.Minute
		return p
	})
	s.Interventions = []sim.Intervention{request(10*time.Second, control.Stop)}
	wantStatuses(t, run(t, s), "interrupted")
	s.Resumes = 1
	r := run(t, s)
	wantStatuses(t, r, "completed")
	wantAbout(t, "both attempts", r.Trial(1).Ran, 73*time.Second)
}

func TestTheRecordOfTheNightSaysWhatWentWrongAndWhatItCost(t *testing.T) {
	t.Parallel()
	s := scenario(t, scored+"params.x = [1, 2, 3]\nlimits = { retries = 1, max_concurrent = 1 }", secondIs(func(p *sim.Process) { p.Hangs = true }))
	s.Host = cpus(2)
	r := run(t, s)
	wantText(t, results.Night(&state.View{Sweep: r.Sweep}), "#2 hung, and was tried again", "#2 hung, and was ended", "% of the machine stood idle", "under max_concurrent", "under hung trials")
	// One of two CPUs was never used, and the other was held for a minute by each hang.
	wantAbout(t, "idle under hung trials", r.Idle[event.ByHang], time.Minute)

	flagged := state.New(state.Brief)
	for _, record := range records(t, r) {
		_ = flagged.Apply(record) // the simulator has applied them all
		if _, ok := record.Event.(*event.Flagged); ok {
			break
		}
	}
	wantText(t, results.Night(&state.View{Sweep: flagged, Running: true}), "#2 may be hung")

	if quiet := results.Night(&state.View{Sweep: run(t, scenario(t, scored+"params.x = [1, 2]", rising(600))).Sweep}); quiet != nil {
		t.Errorf("a quiet night has a record: %q", quiet)
	}
}
