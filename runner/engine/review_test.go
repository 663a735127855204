package engine_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"sweeptui/runner/engine/sim"
	"sweeptui/runner/logs"
	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

func TestASweepEndsOnceItHasWhatItWasAskedFor(t *testing.T) {
	t.Parallel()
	const values = "params.x = [1, 5, 4, 3, 9, 2, 6, 7, 8, 0]\n"
	for file, want := range map[string]int{
		"metric = { name = 'score', mode = 'max', target = 5 }\n" + values:   2,
		"metric = { name = 'score', mode = 'max', target = 5.5 }\n" + values: 5,
		scored + values + "limits.patience = 2":                              4,
		scored + values + "limits.patience = 3":                              8,
	} {
		r := run(t, scenario(t, file, rising(1)))
		if got := r.Counts[event.StatusCompleted]; got != want || r.Run.Finished.Outcome != event.Done {
			t.Errorf("%s\nran %d trials, want %d, and ended as %+v", file, got, want, r.Run.Finished)
		}
	}
}

func TestOneLuckyRunDoesNotHoldATarget(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, "command = 'train {x} {seed}'\nmetric = { name = 'score', mode = 'max', target = 5 }\ntrials = 12\nparams.x = { uniform = [0, 1] }",
		func(t *state.Trial) sim.Process {
			return training(t, 1, func(float64) float64 { return map[int]float64{2: 6}[t.ID] + number(t, "x") })
		}))
	if len(r.Trials) != 12 || r.Trial(3).Config != 2 {
		t.Errorf("it ran %d trials, and the third repeats %d", len(r.Trials), r.Trial(3).Config)
	}
}

// slowerIfBetter scores its x, and has as many milliseconds of latency.
func slowerIfBetter(t *state.Trial) sim.Process {
	p := rising(9)(t)
	p.Numbers = []logs.Number{{Name: "ms", Value: number(t, "x")}}
	return p
}

func TestAConfigurationThatBreaksALimitNeitherWinsNorPrunesThoseThatKeepIt(t *testing.T) {
	forSeeds(t, 20, func(rng *rand.Rand) {
		file := "metric = { name = 'score', mode = 'max', step = 'step', require = ['ms < 3'] }\nparams.x = [9, 8, 3, 1, 2]\n" +
			pick(rng, "", "scheduler.max_t = 9", "scheduler = { type = 'promote', max_t = 9 }")
		s := scenario(t, file, slowerIfBetter)
		s.Crashes = []int{10 + rng.IntN(60)}
		if r := run(t, s); number(r.Best(), "x") != 2 || r.Best().Status != event.StatusCompleted {
			t.Errorf("%s\nwas won by %v, which is %s", file, r.Best().Point, r.Best().Status)
		}
	})
}

func TestThereIsNoWinnerIfNoneKeepsTheLimit(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, "metric = { name = 'score', mode = 'max', require = ['ms <= 1'] }\nparams.x = [9, 2, 5]", slowerIfBetter))
	lines := results.Headline(r.Sweep, r.Standings())
	if r.Best() != nil || r.Run.Finished.ExitCode == 0 || len(lines) != 4 {
		t.Fatalf("exit code %d: %q", r.Run.Finished.ExitCode, lines)
	}
	wantText(t, lines[1], "#2", "ms 2")
}

func TestTheFrontHoldsJustWhatNothingBeatsOnAllCounts(t *testing.T) {
	forSeeds(t, 30, func(rng *rand.Rand) {
		var gains, costs [10]float64
		for i := range gains {
			gains[i], costs[i] = float64(rng.IntN(5)), float64(rng.IntN(5))
		}
		r := run(t, scenario(t, scored+inOrder(rng, len(gains))+"[[objective]]\nname = 'ms'\nmode = 'min'", func(t *state.Trial) sim.Process {
			i := int(number(t, "i"))
			p := training(t, 1, func(float64) float64 { return gains[i] })
			p.Numbers = []logs.Number{{Name: "ms", Value: costs[i]}}
			return p
		}))
		for place, i := range orderOf(r) {
			beaten := slices.ContainsFunc(orderOf(r), func(j int) bool {
				return gains[j] >= gains[i] && costs[j] <= costs[i] && (gains[j] > gains[i] || costs[j] < costs[i])
			})
			if onFront := r.Standings()[place].OnFront; onFront == beaten || place == 0 && !onFront {
				t.Errorf("of %v and %v, number %d is on the front: %v", gains, costs, i, onFront)
			}
		}
	})
}
