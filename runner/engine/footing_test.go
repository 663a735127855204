package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/control"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// inOrder returns a parameter i that takes the numbers below n in a random order.
func inOrder(rng *rand.Rand, n int) string {
	return "params.i = " + strings.ReplaceAll(fmt.Sprint(rng.Perm(n)), " ", ", ") + "\n"
}

func orderOf(r *sim.Result) (order []int) {
	for _, s := range r.Standings() {
		order = append(order, int(number(r.Trial(s.Config), "i")))
	}
	return order
}

// evenly reports a curve every so many steps, until it is at or beyond an end.
func evenly(gap, end float64, curve func(step float64) float64) (p sim.Process) {
	p.Pace = time.Second
	for step := gap; step-gap < end; step += gap {
		p.Reports = append(p.Reports, sched.Mark{Step: step, Value: curve(step)})
	}
	return p
}

func TestOvershootingTheLastStepGainsAndCostsNothing(t *testing.T) {
	forSeeds(t, 30, func(rng *rand.Rand) {
		ruler, salt := ruler{sign: pick(rng, 1.0, -1), scale: 1}, rng.Uint64()
		r := run(t, scenario(t, ruler.String()+inOrder(rng, 5)+"scheduler = { type = 'none', max_t = 100 }", func(t *state.Trial) sim.Process {
			slope := math.Pow(0.9, number(t, "i"))
			return evenly(pick(fixedBy(salt, t.ID), 10.0, 30, 45, 90), 300, func(step float64) float64 { return ruler.value(slope * step) })
		}))
		if !slices.IsSorted(orderOf(r)) || !near(r.Best().Last.Value, ruler.value(100), 1) {
			t.Errorf("the order is %v, and the best scores %v", orderOf(r), r.Best().Last.Value)
		}
	})
}

func TestAWindowWeighsStepsAndNotReports(t *testing.T) {
	forSeeds(t, 6, func(rng *rand.Rand) {
		// Each holds 1 for nine steps in ten, and 0 for the rest, in which it reports more or less often.
		file := "metric = { name = 'score', mode = 'max', step = 'step', " + pick(rng, "window = '50%'", "score = 'mean'") + " }\n" + inOrder(rng, 4)
		r := run(t, scenario(t, file, func(t *state.Trial) (p sim.Process) {
			bursts := math.Pow(2, number(t, "i"))
			for from := 0.0; from < 8000; from += 80 {
				p.Reports = append(p.Reports, sched.Mark{Step: from + 72, Value: 1})
				for n := 1.0; n <= bursts; n++ {
					p.Reports = append(p.Reports, sched.Mark{Step: from + 72 + 8*n/bursts})
				}
			}
			return p
		}))
		for _, trial := range r.Trials {
			if math.Abs(trial.Last.Value-0.9) > 0.01 {
				t.Errorf("%strial %d scores %v", file, trial.ID, trial.Last.Value)
			}
		}
	})
}

func TestTrialsThatOneTimeLimitEndedRankByTheirScores(t *testing.T) {
	forSeeds(t, 20, func(rng *rand.Rand) {
		salt := rng.Uint64()
		s := scenario(t, scored+inOrder(rng, 4)+"limits.budget = '20s'", func(t *state.Trial) sim.Process {
			gap := pick(fixedBy(salt, t.ID), 1.0, 10, 300)
			return evenly(gap, 100*gap, func(float64) float64 { return -number(t, "i") })
		})
		s.Host = cpus(4)
		if order := orderOf(run(t, s)); !slices.IsSorted(order) || len(order) != 4 {
			t.Errorf("the order is %v", order)
		}
	})
}

func TestTheLastEvaluationWithinTheLastStepCounts(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, scored+"scheduler = { type = 'none', max_t = 2 }", func(*state.Trial) sim.Process {
		return sim.Process{Pace: time.Second, Reports: []sched.Mark{{Step: 1, Value: 1}, {Step: 2, Value: 2}, {Step: 2, Value: 3}, {Step: 3, Value: 4}}}
	}))
	if got := r.Best().Last; got != (sched.Mark{Step: 2, Value: 3}) {
		t.Errorf("got %v", got)
	}
}

func TestTimeIsATrialsOwn(t *testing.T) {
	forSeeds(t, 20, func(rng *rand.Rand) {
		// A trial with a higher i takes longer for each step. All are queued, and frozen for a while.
		script := func(t *state.Trial) sim.Process {
			p := evenly(10, 400, func(step float64) float64 { return step })
			p.Pace = time.Duration(1+number(t, "i")) * time.Second
			return p
		}
		for settings, want := range map[string]func(pace float64) float64{
			"step = 'step', score = 'rate' }\n":                                func(pace float64) float64 { return 10 / pace },
			"step = '@seconds', score = 'reach', target = 300 }\n":             func(pace float64) float64 { return 30 * pace },
			"step = '@seconds' }\nscheduler = { type = 'none', max_t = 36 }\n": func(pace float64) float64 { return 360 / pace },
		} {
			s := scenario(t, "metric = { name = 'score', mode = 'max', "+settings+inOrder(rng, 3), script)
			at := time.Duration(5+rng.IntN(20))*time.Second + time.Millisecond
			s.Interventions = []sim.Intervention{request(at, control.Suspend), request(at+time.Hour/10, control.Continue)}
			r := run(t, s)
			for _, trial := range r.Trials {
				// The simulator begins a step anew after a thaw.
				if want := want(1 + number(trial, "i")); math.Abs(trial.Last.Value/want-1) > 0.1 || !slices.IsSorted(orderOf(r)) {
					t.Errorf("%strial %d scores %v, want %v; the order is %v", settings, trial.ID, trial.Last.Value, want, orderOf(r))
				}
			}
		}
	})
}

func TestAScriptThatStopsByPatienceIsJudgedByItsBestEpoch(t *testing.T) {
	forSeeds(t, 40, func(rng *rand.Rand) {
		ruler, patience, salt := ruler{sign: pick(rng, 1.0, -1), scale: 1}, float64(2+rng.IntN(5)), rng.Uint64()
		s := scenario(t, ruler.String()+inOrder(rng, 5), func(t *state.Trial) sim.Process {
			// The better its peak, the faster it overfits.
			i := number(t, "i")
			peak := 3 + 2*i + float64(fixedBy(salt, t.ID).IntN(2))
			return training(t, int(peak+patience), func(step float64) float64 { return ruler.value(-i - math.Abs(step-peak)*(6-i)) })
		})
		s.Host = cpus(pick(rng, 1, 3))
		r := run(t, s)
		if !slices.IsSorted(orderOf(r)) || r.Best().Last.Value != 0 || doubtsOf(r) != "" {
			t.Errorf("the order is %v, and the best scores %v; doubts: %s", orderOf(r), r.Best().Last.Value, doubtsOf(r))
		}
	})
}

func TestTheSoonestToSolveItsTaskWins(t *testing.T) {
	forSeeds(t, 40, func(rng *rand.Rand) {
		ruler, salt := ruler{sign: pick(rng, 1.0, -1), scale: 1}, rng.Uint64()
		s := scenario(t, ruler.String()+inOrder(rng, 5), func(t *state.Trial) sim.Process {
			// The last never gets to 100. The others stop there, and the slower they are, the more they overshoot.
			i, rng := number(t, "i"), fixedBy(salt, t.ID)
			end := 8 + 5*i
			return training(t, int(end), func(step float64) float64 {
				if step == end && i < 4 {
					return ruler.value(100 + 10*i)
				}
				return ruler.value(80*step/end + 19*rng.Float64())
			})
		})
		s.Host = cpus(pick(rng, 1, 3))
		if order := orderOf(run(t, s)); !slices.IsSorted(order) {
			t.Errorf("the order is %v", order)
		}
	})
}

func TestCurvesThatMerelyEndAtDifferentStepsKeepTheirRule(t *testing.T) {
	forSeeds(t, 40, func(rng *rand.Rand) {
		salt, noise := rng.Uint64(), pick(rng, 0, 0.01, 1)
		r := run(t, scenario(t, scored+inOrder(rng, 12), func(t *state.Trial) sim.Process {
			rng := fixedBy(salt, t.ID)
			height := rng.Float64()
			return training(t, 20+rng.IntN(20), func(step float64) float64 { return height*step/(step+5) + noise*rng.NormFloat64() })
		}))
		if rule := r.Referee.Rule; rule.Race || rule.Statistic != "last" {
			t.Errorf("with noise %v the rule is %+v", noise, rule)
		}
	})
}

func TestASearchRunsItsLeaderOnASecondSeed(t *testing.T) {
	forSeeds(t, 40, func(rng *rand.Rand) {
		salt := rng.Uint64()
		file := fmt.Sprintf("command = 'train {x} {seed}'\n%strials = %d\nparams.x = { uniform = [0, 1] }\nsearch.algorithm = 'tpe'\n", scored, 3+rng.IntN(25))
		s := scenario(t, file+pick(rng, "", "scheduler = { type = 'auto', max_t = 9 }"), func(t *state.Trial) sim.Process {
			level := number(t, "x") + 0.1*fixedBy(salt, t.Seed).NormFloat64()
			return training(t, 9, func(step float64) float64 { return level * step })
		})
		s.Host = cpus(pick(rng, 1, 4, 32))
		r := run(t, s)
		winner := r.Standings()[0]
		if r.Rules.Mode.Noise(r.Standings()).Spread == 0 || winner.Seeds == 1 && !winner.Clear && !strings.Contains(doubtsOf(r), "again") {
			t.Errorf("%son %v, the winner has %d seeds; doubts: %s", file, s.Host.CPU, winner.Seeds, doubtsOf(r))
		}
	})
}

func TestAScriptThatRepeatsItselfIsNotRunAThirdTime(t *testing.T) {
	t.Parallel()
	r := run(t, scenario(t, scored+"params.x = [1, 2]\nsearch.repeats = 3", rising(3)))
	wantStatuses(t, r, "completed completed pruned completed pruned pruned")
	wantText(t, results.Headline(r.Sweep, r.Standings()), "identical")
}

func TestTheBaselineRunsToItsEndAndTheGainIsOverIt(t *testing.T) {
	forSeeds(t, 20, func(rng *rand.Rand) {
		ruler := ruler{sign: pick(rng, 1.0, -1), scale: 1}
		file := ruler.String() + "params.x = [1, 2, 3, 4, 5]\nsearch.baseline.x = 1\nscheduler = { max_t = 9, type = " + pick(rng, "'asha'", "'promote'", "'auto'") + " }"
		s := scenario(t, file, func(t *state.Trial) sim.Process {
			p := training(t, 9, func(step float64) float64 { return ruler.value(number(t, "x") * step) })
			// It comes last to each rung.
			p.Startup = time.Duration(6-number(t, "x")) * time.Second
			return p
		})
		s.Host = cpus(5)
		r := run(t, s)
		if gain, _ := r.Rules.Mode.GainOver(r.Standings(), state.Baseline(r.Standings())); r.Trial(1).Status != event.StatusCompleted || gain != 36 {
			t.Errorf("%s\nthe baseline is %s, and the gain %v", file, r.Trial(1).Status, gain)
		}
	})
}
