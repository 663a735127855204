package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/engine/sim"
	"sweeptui/runner/results"
	"sweeptui/runner/store/state"
)

func curve(last int, value func(t *state.Trial, x, step float64) float64) func(*state.Trial) sim.Process {
	return func(t *state.Trial) sim.Process {
		return training(t, last, func(step float64) float64 { return value(t, number(t, "x"), step) })
	}
}

func TestEachDoubtIsSpokenOnceWithItsRemedy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file   string
		script func(*state.Trial) sim.Process
		remedy string
	}{
		"all score the same": {"params.x = [1, 2, 3]", curve(3, func(*state.Trial, float64, float64) float64 { return 1 }), "metric.name"},
		"a curve turns back": {"params.x = [1, 2]", curve(10, func(_ *state.Trial, x, step float64) float64 {
			return x * (10 - math.Abs(step-5)*x)
		}), `metric.score = "best"`},
		"slow starters end best": {"params.x = [4, 3, 2, 1, 5]\nscheduler = { max_t = 8, reduction_factor = 8 }", curve(8, func(_ *state.Trial, x, step float64) float64 {
			return x*(step-2) + 9*step
		}), "scheduler.grace_period = 5"},
		"the best is at an edge": {"params.x = { uniform = [1, 2] }\nsearch.algorithm = 'tpe'", rising(2), "x near 2"},
		"it is so beside another parameter": {"trials = 30\nparams = { x = { loguniform = [1, 9] }, y = { uniform = [0, 1] } }\nsearch.algorithm = 'tpe'",
			curve(1, func(t *state.Trial, x, _ float64) float64 { return -x - math.Pow(number(t, "y")-0.5, 2) }), "(x near 1)"},
		"one task has a large scale": {"params = { x = [1, 2], env = [0, 1, 2] }\nsearch.across = ['env']", curve(1, func(t *state.Trial, x, _ float64) float64 {
			return x * []float64{100, -1, -1}[t.Task]
		}), `search.aggregate = "normalized"`},
		"seeds overlap": {"params.x = [1, 2]\nsearch.repeats = 3", curve(1, func(t *state.Trial, x, _ float64) float64 { return x + 10*float64(t.Repeat) }), "sweeptui again 6 3"},
		"one noisy run": {"params.x = [1, 2]", curve(12, func(_ *state.Trial, x, step float64) float64 { return x + math.Mod(step, 2) }), "lucky seed"},
		"a rival was pruned on one task": {"params = { x = [1, 2], env = [0, 1] }\nsearch.across = ['env']\nscheduler.max_t = 9", curve(9, func(t *state.Trial, x, step float64) float64 {
			return step * (10 + x*[]float64{2, -1}[t.Task])
		}), "sweeptui spare 4"},
		"steps go back": {"params.x = [1, 2]", func(t *state.Trial) sim.Process {
			p := rising(3)(t)
			p.Reports = append(p.Reports, p.Reports...)
			return p
		}, "search.across"},
		"the budget ends before any trial": {"params.x = [1, 2]\nlimits.budget = '3s'", rising(9), "No trial has run to its end"},
		"the budget ends a better trial":   {"params.x = [1, 9]\nlimits.budget = '7s'", rising(4), "#2 was ahead"},
		"the budget ends before a task":    {"params = { x = 1, env = [0, 1] }\nsearch.across = ['env']\nlimits.budget = '3s'", rising(3), "lacks 1 of 2"},
		"the winner failed once": {"params.x = [9, 1]\nsearch.repeats = 5", func(t *state.Trial) sim.Process {
			p := rising(1)(t)
			if t.ID == 2 {
				p.ExitCode = 1
			}
			return p
		}, "resume --failed"},
		"the winner fails after its last step": {"params.x = [9, 1]\nscheduler = { max_t = 2, grace_period = 1.5 }", func(t *state.Trial) sim.Process {
			p := rising(2)(t)
			p.ExitCode = 1
			return p
		}, "saved its model"},
		"the winner crashes and exits with 0": {"params.x = [1, 2, 3, 9]", func(t *state.Trial) sim.Process {
			return training(t, []int{8, 8, 8, 2}[t.ID-1], func(float64) float64 { return number(t, "x") })
		}, "#4 ended at step 2, though the others ran to about step 8"},
		"the best fails after its last step": {"params.x = [1, 9]", func(t *state.Trial) sim.Process {
			p := rising(2)(t)
			p.ExitCode = t.ID - 1
			return p
		}, "#2 failed, but had already reached 18"},
		"a rival diverged on one fold": {"params = { x = [1, 2], fold = [0, 1, 2] }\nsearch.across = ['fold']", curve(1, func(t *state.Trial, x, _ float64) float64 {
			return x * math.Sqrt(3-x*float64(t.Task))
		}), "diverged to NaN in 1 run, which ranks it behind the configurations that did not"},
		"a fold is tuned": {"params = { x = 1, fold = [0, 1] }", curve(1, func(t *state.Trial, _, _ float64) float64 { return number(t, "fold") }), "search.across"},
		"folds follow the last step": {"params.x = [1, 2]\nscheduler.max_t = 3", func(t *state.Trial) sim.Process {
			p := rising(3)(t)
			p.Reports = append(p.Reports, p.Reports...)
			return p
		}, "only the first pass"},
		"a buffered log shows a pruned trial to be best": {"params.x = [1, 2]\nscheduler.max_t = 9", func(t *state.Trial) sim.Process {
			p := training(t, 9, func(step float64) float64 { return number(t, "x") * (step - 2) })
			p.Lag = time.Minute / 4
			return p
		}, "sweeptui spare 2"},
		"a segment starts over": {segmented + "params.x = [1, 2]\nscheduler = { type = 'promote', max_t = 9, grace_period = 3 }", func(t *state.Trial) sim.Process {
			forgetful := *t
			forgetful.Checkpoint = 0
			return rising(9)(&forgetful)
		}, "{checkpoint_dir}"},
	} {
		r := run(t, scenario(t, scored+c.file, c.script))
		if doubts := results.Doubts(&state.View{Sweep: r.Sweep}, r.Standings()); len(doubts) != 1 || !strings.Contains(doubts[0], c.remedy) {
			t.Errorf("%s: got %q, want one that names %s", name, doubts, c.remedy)
		}
	}
}

func TestACleanSweepHasNoDoubts(t *testing.T) {
	forSeeds(t, 60, func(rng *rand.Rand) {
		ruler := anyRuler(rng)
		file := ruler.String() + fmt.Sprintf("seed = %d\n", rng.IntN(999)) +
			pick(rng, "params.x = [0.1, 0.4, 0.9]\n", "params.x = [0.9, 0.4]\nsearch.repeats = 2\n", "params = { x = { uniform = [0, 1] }, idle = { uniform = [0, 1] } }\nsearch.algorithm = 'tpe'\n") +
			pick(rng, "", "scheduler.max_t = 12", "scheduler.type = 'auto'", "scheduler = { type = 'promote', max_t = 12 }")
		s := scenario(t, file, curve(12, func(_ *state.Trial, x, step float64) float64 {
			return ruler.value((1 - math.Pow(x-0.45, 2)) * step / (step + 3))
		}))
		s.Host = cpus(pick(rng, 1, 4))
		if doubts := doubtsOf(run(t, s)); doubts != "" {
			t.Errorf("%s\n%s", file, doubts)
		}
	})
}

func TestAWinnerByItsBestValueIsDoubtedIfItDiverged(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, ruler{sign: 1, best: true}.String()+"params.x = [1, 2]", curve(4, func(_ *state.Trial, x, step float64) float64 {
		return x * math.Sqrt(5-x*step)
	})))
	wantText(t, doubtsOf(r), "diverged to NaN")
}

func TestTrialsMayEndAtDifferentStepsForGoodReason(t *testing.T) {
	t.Parallel()
	for _, params := range []string{"x = [5, 7, 9, 12, 15, 20]", "x = [2, 8]\nepochs = { expr = 'x' }", "x = [2, 8]\nbatch_size = { expr = '16 / x' }"} {
		r := run(t, scenario(t, scored+"[params]\n"+params, func(t *state.Trial) sim.Process {
			return training(t, int(number(t, "x")), func(float64) float64 { return -number(t, "x") })
		}))
		if doubts := doubtsOf(r); doubts != "" {
			t.Errorf("%s: %s", params, doubts)
		}
	}
}

func TestAScoreThatTheFileAsksForIsNotSecondGuessed(t *testing.T) {
	t.Parallel()
	folds := curve(4, func(_ *state.Trial, x, step float64) float64 {
		return [][]float64{{5, 5, 5, 5}, {9, 2, 1, 4}}[int(x)][int(step)-1]
	})
	for asked, suggests := range map[string]bool{", score = 'last'": false, "": true} {
		file := fmt.Sprintf("metric = { name = 'value', mode = 'max', step = 'step', window = 1%s }\nparams.x = [0, 1]", asked)
		if doubts := doubtsOf(run(t, scenario(t, file, folds))); strings.Contains(doubts, "metric.score") != suggests {
			t.Errorf("%s: %q", file, doubts)
		}
	}
}
