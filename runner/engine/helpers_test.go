package engine_test

import (
	"bytes"
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/control"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/results"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

var (
	effort   = flag.Int("effort", 1, "try so many times the usual number of random sweeps")
	onlySeed = flag.Int("seed", -1, "try only the random sweep with this seed")
)

// forSeeds runs a property, and says how to repeat the first failure.
func forSeeds(t *testing.T, seeds int, property func(*rand.Rand)) {
	t.Parallel()
	for seed := range seeds * *effort {
		if *onlySeed >= 0 && seed != *onlySeed {
			continue
		}
		func() {
			passed := false
			defer func() {
				if !passed {
					t.Logf("repeat with: -run %s -effort %d -seed %d", t.Name(), *effort, seed)
				}
			}()
			property(rand.New(rand.NewPCG(uint64(seed), 0)))
			passed = !t.Failed()
		}()
		if t.Failed() {
			return
		}
	}
}

func pick[T any](rng *rand.Rand, options ...T) T { return options[rng.IntN(len(options))] }

// fixedBy returns randomness that depends only on the given things, so that a
// trial behaves the same whenever it runs.
func fixedBy(things ...any) *rand.Rand {
	hash := fnv.New64()
	fmt.Fprintln(hash, things...)
	return rand.New(rand.NewPCG(hash.Sum64(), 1))
}

func cpus(n int) resources.Size {
	return resources.Size{CPU: resources.Amount(n) * resources.One, Memory: 16 * resources.GiB}
}

// scenario returns a sweep on one CPU whose journal is kept. A file without a
// command gets a plain one.
func scenario(t *testing.T, file string, script func(*state.Trial) sim.Process) sim.Scenario {
	t.Helper()
	if !strings.Contains(file, "command =") {
		file = "command = 'train {args}'\n" + file
	}
	sweep, err := spec.Parse("sweep.toml", []byte(file), ".")
	if err != nil {
		t.Fatalf("%v\n%s", err, file)
	}
	return sim.Scenario{File: sweep, Host: cpus(1), Script: script, Watches: true, Crashes: []int{}}
}

const (
	scored    = "metric = { name = 'score', mode = 'max', step = 'step' }\n"
	segmented = "command = 'train {args} {until} {checkpoint_dir}'\n"
)

func run(t *testing.T, s sim.Scenario) *sim.Result {
	t.Helper()
	result, err := s.Run()
	if err != nil && result == nil {
		t.Fatalf("%v\n%s", err, s.File.Source)
	} else if err != nil {
		t.Fatalf("%v\n%s\n%+v\n%s", err, s.File.Source, s.Interventions, result.Journal[max(len(result.Journal)-6000, 0):])
	}
	return result
}

// training reports a curve at the steps from 1 to last, one a second. In
// segments it goes on from its checkpoint, and stops where it is told to.
func training(t *state.Trial, last int, curve func(step float64) float64) sim.Process {
	p, end := sim.Process{Pace: time.Second}, float64(last)
	if t.Attempt.Until > 0 {
		end = t.Attempt.Until
	}
	for step := t.Checkpoint + 1; step <= end; step++ {
		p.Reports = append(p.Reports, sched.Mark{Step: step, Value: curve(step)})
	}
	return p
}

// rising is a script whose score is its x times the step.
func rising(last int) func(*state.Trial) sim.Process {
	return func(t *state.Trial) sim.Process {
		return training(t, last, func(step float64) float64 { return number(t, "x") * step })
	}
}

func number(t *state.Trial, name string) float64 {
	value, _ := t.Point.Get(name)
	x, _ := value.Number()
	return x
}

func request(at time.Duration, action control.Action, trials ...int) sim.Intervention {
	return sim.Intervention{At: at, Request: control.Request{Action: action, Trials: trials}}
}

func records(t *testing.T, r *sim.Result) (all []event.Record) {
	for line := range bytes.Lines(r.Journal) {
		record, err := event.Parse(line)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, record)
	}
	return all
}

// timesOf returns how long after the sweep's start a trial had each event of a type.
func timesOf[E interface{ TrialID() int }](t *testing.T, r *sim.Result, trial int) (times []time.Duration) {
	for _, record := range records(t, r) {
		if e, ok := record.Event.(E); ok && e.TrialID() == trial {
			times = append(times, record.Time.Sub(r.OpenedAt))
		}
	}
	return times
}

func wantStatuses(t *testing.T, r *sim.Result, want string) {
	t.Helper()
	var got []string
	for _, trial := range r.Trials {
		got = append(got, strings.TrimSuffix(fmt.Sprint(trial.Status, ":", trial.Reason), ":"))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the statuses are %v, want %s\n%s", got, want, r.Journal)
	}
}

func wantText(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text := fmt.Sprintf("%s", got); !strings.Contains(text, want) {
			t.Errorf("no %q in: %s", want, text)
		}
	}
}

func asJSON(t *testing.T, sweep *state.Sweep) string {
	var out strings.Builder
	if err := results.WriteJSON(&out, &state.View{Sweep: sweep}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func doubtsOf(r *sim.Result) string {
	return strings.Join(results.Doubts(&state.View{Sweep: r.Sweep}, r.Standings()), " ")
}
