package engine_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/control"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// anyFile combines the features of a sweep file at random.
func anyFile(rng *rand.Rand) string {
	kind := pick(rng, append(sched.Types(), "", sched.Promoting)...)
	var lines []string
	if kind == "pbt" || kind != "" && rng.IntN(3) == 0 {
		lines = append(lines, segmented)
	}
	lines = append(lines, pick(rng, "", "", "setup = 'true'"), fmt.Sprint("seed = ", rng.IntN(100)), scored,
		"params.size = "+pick(rng, "1", "[1, 2, 3]", "[1, 4, 9]"), "params.fold = [0, 1]",
		"resources = { cpu = 'size'"+pick(rng, "", "", ", gpu = 0.5", ", memory = '5GiB'")+" }",
		fmt.Sprintf("limits = { retries = %d, fail_fast = %d, stall = '30s'%s }", rng.IntN(2), pick(rng, 0, 5),
			pick(rng, "", "", ", max_concurrent = 2", ", timeout = '12s'", ", budget = '25s'")))
	search := pick(rng, "", "repeats = 2, ", "across = ['fold'], ", "confirm = 1, ")
	switch {
	case kind == "pbt":
		lines = append(lines, "params.x = { uniform = [1, 2] }", "scheduler = { type = 'pbt', max_t = 9, interval = 3, population = 5 }")
	case rng.IntN(2) == 0:
		lines = append(lines, "params.x = [1, 3, 2]", "search = { "+search+"algorithm = 'grid' }")
	default:
		lines = append(lines, "params.x = { uniform = [1, 2] }", "trials = 14", "search = { "+search+"algorithm = "+pick(rng, "'random'", "'tpe'")+" }")
	}
	if kind != "" && kind != "pbt" {
		lines = append(lines, fmt.Sprintf("scheduler = { type = %q, max_t = 9, reduction_factor = 3 }", kind))
	}
	return strings.Join(lines, "\n")
}

// anyScript has attempts that start slowly, fail, diverge, hang, are read late
// and leave stuck children.
func anyScript(salt uint64) func(*state.Trial) sim.Process {
	return func(t *state.Trial) sim.Process {
		rng := fixedBy(salt, t.ID, t.Attempt.Number)
		noise := pick(fixedBy(salt), 0.0, 5)
		p := training(t, 9, func(step float64) float64 { return number(t, "x")*step + noise*rng.NormFloat64() })
		p.Startup, p.Pace = pick(rng, 0, 3*time.Second), pick(rng, time.Millisecond, 700*time.Millisecond, time.Second)
		p.Lag, p.Linger = pick(rng, 0, 0, 1500*time.Millisecond), pick(rng, 0, 10*time.Millisecond, 2*time.Second)
		p.Memory = pick(rng, resources.MiB, 3*resources.GiB)
		switch cut := rng.IntN(len(p.Reports) + 1); rng.IntN(24) {
		case 0, 1:
			p.Reports, p.ExitCode = p.Reports[:cut], 1
		case 2:
			p.Reports, p.Hangs = p.Reports[:cut], true
		case 3:
			for i := range p.Reports[cut:] {
				p.Reports[cut+i].Value = math.NaN()
			}
		case 4:
			p.Stuck = 5 * time.Second
		case 5:
			p.Reports = nil
		}
		return p
	}
}

// anyInterventions ends by undoing any pause, as often as a resume could miss that.
func anyInterventions(rng *rand.Rand, file string) (all []sim.Intervention) {
	for range rng.IntN(8) {
		at, trial := time.Duration(rng.IntN(20_000))*time.Millisecond, 1+rng.IntN(8)
		all = append(all, pick(rng,
			request(at, control.Kill, trial), request(at, control.Again, trial), request(at, control.Spare, trial),
			request(at, control.Suspend, trial), request(at, control.Continue, trial), request(at, control.Suspend), request(at, control.Continue),
			request(at, control.Stop), sim.Intervention{At: at, Signal: syscall.SIGTERM},
			sim.Intervention{At: at, Request: control.Request{Action: control.Throttle, Paused: true}},
			sim.Intervention{At: at, Request: control.Request{Action: control.Add, Params: []string{"x=1.5"}}},
			sim.Intervention{At: at, Request: control.Request{Action: control.Extend, MoreTrials: 2}},
			sim.Intervention{At: at, Request: control.Request{Action: control.Apply, Source: strings.Replace(file, "[1, 3, 2]", "[1, 3, 4]", 1)}}))
	}
	return append(all, request(21*time.Second, control.Continue), request(21*time.Second, control.Throttle))
}

func anyScenario(t *testing.T, rng *rand.Rand) sim.Scenario {
	s := scenario(t, anyFile(rng), anyScript(rng.Uint64()))
	s.Host = resources.Size{CPU: pick[resources.Amount](rng, 4, 7) * resources.One, GPU: 2 * resources.One, Memory: 16 * resources.GiB}
	s.Delay, s.Resumes = pick(rng, 0, 300*time.Millisecond), 100
	s.Interventions = anyInterventions(rng, string(s.File.Source))
	for at := 0; len(s.Crashes) < 4 && rng.IntN(2) == 0; s.Crashes = append(s.Crashes, at) {
		at += 2 + rng.IntN(120)
	}
	return s
}

func TestAnySweepEndsWithinTheHostAndReplaysToItsLiveState(t *testing.T) {
	forSeeds(t, 250, func(rng *rand.Rand) {
		s := anyScenario(t, rng)
		r := run(t, s)
		if r.Run.Finished.Outcome != event.Done || slices.ContainsFunc(r.Trials, func(t *state.Trial) bool { return !t.Status.Over() }) {
			t.Errorf("the sweep ended as %+v, with %v", r.Run.Finished, r.Counts)
		}
		if r.Peak.CPU > s.Host.CPU || r.Peak.Memory > s.Host.Memory || r.PeakShare > resources.One {
			t.Errorf("the processes held %v of %v, and %v of one GPU\n%s", r.Peak, s.Host, r.PeakShare, s.File.Source)
		}
		replayed, err := sim.Replay(r.Journal, state.Brief)
		if err != nil {
			t.Fatal(err)
		}
		if live, read := asJSON(t, r.Sweep)+fmt.Sprint(r.Referee.Brackets), asJSON(t, replayed)+fmt.Sprint(replayed.Referee.Brackets); live != read {
			t.Errorf("the runner has\n%s\nand a reader\n%s", live, read)
		}
		checkEachTrialEndsOnce(t, r)
	})
}

// checkEachTrialEndsOnce lets only the user bring back a trial that has ended.
func checkEachTrialEndsOnce(t *testing.T, r *sim.Result) {
	ended, entered := map[int]event.Status{}, map[[2]float64]bool{}
	for _, record := range records(t, r) {
		about, ok := record.Event.(interface{ TrialID() int })
		if !ok {
			continue
		}
		id := about.TrialID()
		switch e := record.Event.(type) {
		case *event.Spared:
			delete(ended, id)
		case *event.Reported:
			if e.Ruling != nil && entered[[2]float64{float64(id), e.Rung}] {
				t.Errorf("trial %d counts twice at rung %v", id, e.Rung)
			} else if e.Ruling != nil {
				entered[[2]float64{float64(id), e.Rung}] = true
			}
		}
		if status, over := ended[id]; over && status != event.StatusInfeasible {
			t.Errorf("trial %d had ended as %s before %T", id, status, record.Event)
		}
		if e, ends := record.Event.(*event.Ended); ends {
			ended[id] = e.Status
		}
	}
}

func TestTheSameInputsGiveTheSameEvents(t *testing.T) {
	forSeeds(t, 40, func(rng *rand.Rand) {
		s := anyScenario(t, rng)
		if first, second := run(t, s), run(t, s); !bytes.Equal(first.Journal, second.Journal) {
			t.Errorf("two runs differ:\n%s", s.File.Source)
		}
	})
}

func TestACrashAtAnyEventChangesNoFinishedResult(t *testing.T) {
	forSeeds(t, 2, func(rng *rand.Rand) {
		s := scenario(t, anyFile(rng), anyScript(rng.Uint64()))
		s.Host, s.Resumes = resources.Size{CPU: 4 * resources.One, GPU: resources.One, Memory: 16 * resources.GiB}, 100
		whole := run(t, s)
		lines := slices.Collect(bytes.Lines(whole.Journal))
		for crash := 2; crash < len(lines) && !t.Failed(); crash++ {
			before, _ := sim.Replay(slices.Concat(lines[:crash]...), state.Brief)
			s.Crashes = []int{crash}
			after := run(t, s)
			for _, was := range before.Trials {
				is := after.Trial(was.ID)
				if was.Status.Over() && (is.Outcome != was.Outcome || is.Attempt.Number != was.Attempt.Number || is.Digest != was.Digest) {
					t.Errorf("after a crash at event %d, trial %d went from %+v to %+v", crash, was.ID, was.Outcome, is.Outcome)
				}
			}
		}
	})
}

func TestALargeTrialWaitsOnlyForOlderOnes(t *testing.T) {
	forSeeds(t, 40, func(rng *rand.Rand) {
		large := 2 + rng.IntN(30)
		s := scenario(t, fmt.Sprintf("params.i = { int = [1, 80] }\nsearch.algorithm = 'grid'\nresources.cpu = 'i == %d ? 4 : 1'", large),
			func(*state.Trial) sim.Process {
				return sim.Process{Startup: time.Duration(1+rng.IntN(5000)) * time.Millisecond}
			})
		s.Host = cpus(4)
		r := run(t, s)
		var olderEnd time.Time
		for _, older := range r.Trials[:large-1] {
			if older.Attempt.EndedAt.After(olderEnd) {
				olderEnd = older.Attempt.EndedAt
			}
		}
		// A younger trial may fill a gap while older ones are in the way, and then has to end.
		if waited := r.Trial(large).Attempt.StartedAt.Sub(olderEnd); waited > 5*time.Second {
			t.Errorf("trial %d started %v after the last older one had ended", large, waited)
		}
	})
}

func BenchmarkSimulatedSweep(b *testing.B) {
	s := anyScenario(new(testing.T), rand.New(rand.NewPCG(0, 0)))
	for b.Loop() {
		if _, err := s.Run(); err != nil {
			b.Fatal(err)
		}
	}
}

func TestASweepRunsAllTheTrialsThatItWasGiven(t *testing.T) {
	forSeeds(t, 60, func(rng *rand.Rand) {
		file := scored + fmt.Sprintf("trials = 12\nparams.x = { uniform = [1, 2] }\nsearch = { algorithm = 'tpe'%s }\n", pick(rng, "", ", confirm = 2", ", repeats = 2")) +
			pick(rng, "", "scheduler.max_t = 9", "scheduler = { type = 'promote', max_t = 9 }")
		s := scenario(t, file+"\nlimits = { stall = '30s', fail_fast = 0 }", anyScript(rng.Uint64()))
		s.Host, s.Delay = cpus(1+rng.IntN(4)), pick(rng, 0, 300*time.Millisecond)
		if r := run(t, s); len(r.Trials) != 12 {
			t.Errorf("%s\nran %d trials: %q", file, len(r.Trials), r.Run.Notices)
		}
	})
}
