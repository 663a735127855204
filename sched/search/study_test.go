package search

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

var models = []Algorithm{TPE, GP}

func choices(values ...int64) space.Choice {
	var c space.Choice
	for _, v := range values {
		c.Values = append(c.Values, space.Int(v))
	}
	return c
}

var mixed = space.Space{
	{Name: "x", Domain: space.Range{Shape: space.Uniform, A: 0, B: 1}},
	{Name: "lr", Domain: space.Range{Shape: space.LogUniform, A: 1e-5, B: 1}},
	{Name: "n", Domain: space.Range{Shape: space.Uniform, A: 0, B: 20, Step: 5, Integer: true}},
	{Name: "kind", Domain: choices(3, 1, 2)},
}

func number(p space.Point, i int) float64 {
	x, _ := p[i].Value.Number()
	return x
}

// bowl is 0 at its best.
func bowl(p space.Point, _ int) float64 {
	return -math.Pow(number(p, 0)-0.3, 2) - math.Pow(math.Log10(number(p, 1))+3, 2)/25 - math.Abs(number(p, 3)-1)/10
}

func settings(a Algorithm, s space.Space) Settings {
	return Settings{Algorithm: a, Space: s, Mode: sched.Max, Repeats: 1, Allowed: func(space.Point) bool { return true }}
}

// sweep runs trials one at a time, until there are n. A score of -Inf is a failure.
func sweep(s *Study, trials []sched.Trial, n int, objective func(p space.Point, id int) float64) []sched.Trial {
	referee := sched.NewReferee(sched.Rules{Mode: s.Mode, Window: 1}, sched.Scoring{}, sched.Schedule{})
	configs := map[string]int{}
	for _, t := range trials {
		configs[t.Point.Key()] = t.Config
	}
	for len(trials) < n {
		p, err := s.Ask(Budget{Trials: n - len(trials)})
		if err != nil {
			break
		}
		t := sched.Trial{ID: len(trials) + 1, Point: p.Point, Fate: sched.Finished, Exempt: p.Confirms}
		t.Config = cmp.Or(configs[p.Point.Key()], t.ID)
		configs[p.Point.Key()] = t.Config
		if value := objective(p.Point, t.ID); math.IsInf(value, -1) {
			t.Fate = sched.Failed
		} else {
			referee.Record(&t, referee.Judge(&t, score.Report{Step: 1, Value: value}))
		}
		s.Tell(t)
		trials = append(trials, t)
	}
	return trials
}

func keys(trials []sched.Trial) (keys []string) {
	for _, t := range trials {
		keys = append(keys, t.Point.Key())
	}
	return keys
}

func count(trials []sched.Trial, is func(sched.Trial) bool) int {
	return len(slices.DeleteFunc(slices.Clone(trials), func(t sched.Trial) bool { return !is(t) }))
}

func reruns(t sched.Trial) bool { return t.Exempt }

func TestGridStartsAtTheBaselineAndRunsEachPointOnEverySeed(t *testing.T) {
	s := settings(Grid, space.Space{{Name: "a", Domain: choices(1, 2)}, {Name: "b", Domain: choices(3, 4)}})
	s.Baseline, s.Repeats, s.Confirm = s.Space.GridPoint(2), 2, Adaptive
	got := ""
	for _, trial := range sweep(New(s), nil, 100, func(_ space.Point, id int) float64 { return float64(id) }) {
		got += fmt.Sprint(trial.Point[0].Value, "", trial.Point[1].Value, " ")
	}
	if want := "23 23 13 13 14 14 24 24 "; got != want {
		t.Errorf("got %s", got)
	}
}

func TestModelsBeatRandomDraws(t *testing.T) {
	regret := func(a Algorithm) (sum float64) {
		for seed := range 6 {
			s := settings(a, mixed)
			s.Seed = int64(seed)
			sum -= slices.MaxFunc(sweep(New(s), nil, 50, bowl), func(a, b sched.Trial) int { return s.Mode.Compare(&b, &a) }).Last.Value
		}
		return sum
	}
	for _, a := range models {
		if got, random := regret(a), regret(Random); got > random/2 {
			t.Errorf("%s has regret %v, and random %v", a, got, random)
		}
	}
}

func TestModelsKeepToStepsAndConstraintsAndAvoidFailures(t *testing.T) {
	for _, a := range models {
		s := settings(a, mixed)
		s.Allowed = func(p space.Point) bool { return number(p, 2) != 10 }
		trials := sweep(New(s), nil, 70, func(p space.Point, id int) float64 {
			switch {
			case number(p, 0) > 0.75:
				return math.Inf(-1)
			case number(p, 0) > 0.5:
				return math.NaN()
			}
			return bowl(p, id)
		})
		if n := count(trials, func(t sched.Trial) bool { return !slices.Contains([]float64{0, 5, 15, 20}, number(t.Point, 2)) }); n > 0 {
			t.Errorf("%s proposed %d points that are not allowed", a, n)
		}
		if n := count(trials[30:], func(t sched.Trial) bool { return t.Broke() }); n > 10 {
			t.Errorf("%s still broke %d of its last 40 trials", a, n)
		}
	}
}

func TestModelsDoNotTakeAnEarlyValueForAFinalOne(t *testing.T) {
	// The metric falls with time, so a pruned trial's last value beats any final one.
	for _, a := range models {
		s, referee := New(settings(a, mixed[:1])), sched.NewReferee(sched.Rules{Mode: sched.Max, Window: 1, ASHA: sched.DefaultASHA(8)}, sched.Scoring{}, sched.Schedule{})
		near := 0
		for id := 1; id <= 40; id++ {
			p, _ := s.Ask(Budget{})
			trial, miss := sched.Trial{ID: id, Config: id, Point: p.Point}, math.Abs(number(p.Point, 0)-0.3)
			for step := 1.0; trial.Fate == sched.Pending; step++ {
				d := referee.Judge(&trial, score.Report{Step: step, Value: -miss - step})
				referee.Record(&trial, d)
				trial.Fate = map[sched.Verdict]sched.Fate{sched.Prune: sched.Stopped, sched.Complete: sched.Finished}[d.Verdict]
			}
			if s.Tell(trial); id > 8 && miss < 0.15 {
				near++
			}
		}
		if near < 16 {
			t.Errorf("%s put only %d of its last 32 trials near the best", a, near)
		}
	}
}

func TestSmallSpace(t *testing.T) {
	for a, want := range map[Algorithm]int{TPE: 15, GP: 15, Random: 40} {
		trials := sweep(New(settings(a, mixed[2:])), nil, 40, func(p space.Point, _ int) float64 { return number(p, 0) })
		if distinct := slices.Compact(slices.Sorted(slices.Values(keys(trials[:15])))); len(trials) != want || len(distinct) != 15 {
			t.Errorf("%s ran %d trials, with %d distinct among the first 15", a, len(trials), len(distinct))
		}
	}
}

func TestRunningTrialsAreNotProposedAgain(t *testing.T) {
	for _, a := range models {
		s := New(settings(a, mixed))
		trials := sweep(s, nil, 20, bowl)
		for range 12 {
			p, _ := s.Ask(Budget{})
			if slices.Contains(keys(trials), p.Point.Key()) {
				t.Errorf("%s proposed %v twice", a, p.Point)
			}
			trials = append(trials, sched.Trial{ID: len(trials) + 1, Point: p.Point})
			s.Tell(trials[len(trials)-1])
		}
	}
}

func TestSearchRepeatsUnderItsSeedAndAcrossARestart(t *testing.T) {
	for _, a := range append(models, Random) {
		s := settings(a, mixed)
		whole := sweep(New(s), nil, 30, bowl)
		restarted := New(s)
		for _, trial := range whole[:18] {
			restarted.Tell(trial)
		}
		if !slices.Equal(keys(whole), keys(sweep(restarted, slices.Clone(whole[:18]), 30, bowl))) {
			t.Errorf("%s went another way after a restart", a)
		}
		if s.Seed++; slices.Equal(keys(whole), keys(sweep(New(s), nil, 30, bowl))) {
			t.Errorf("%s ignores its seed", a)
		}
	}
}

func TestRerunsFollowTheNoise(t *testing.T) {
	noisy := func(p space.Point, id int) float64 {
		return bowl(p, id) + rand.New(rand.NewPCG(1, uint64(id))).NormFloat64()/10
	}
	for name, c := range map[string]struct {
		confirm     int
		score       func(space.Point, int) float64
		least, most int
	}{
		"noise earns re-runs":           {Adaptive, noisy, 6, 14},
		"they stop once identical":      {Adaptive, bowl, 1, 1},
		"none if asked for none":        {0, noisy, 0, 0},
		"finalists that were asked for": {3, noisy, 3, 6},
	} {
		s := settings(Default, mixed)
		s.Confirm = c.confirm
		trials := sweep(New(s), nil, 40, c.score)
		if n := count(trials, reruns); n < c.least || n > c.most || len(trials) != 40 {
			t.Errorf("%s: %d re-runs in %d trials", name, n, len(trials))
		}
	}
}

func TestRerunsGoWhereTheyCanChangeTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		runnerUp float64
		reruns   bool
	}{"a close runner-up runs again": {9.9, true}, "a distant one does not": {5, false}} {
		s, rng := New(settings(Random, mixed)), rand.New(rand.NewPCG(1, 1))
		finish := func(point space.Point, config int, gain float64) {
			id := len(s.trials) + 1
			s.Tell(sched.Trial{ID: id, Config: config, Point: point, Fate: sched.Finished,
				Exempt: id != config, Curve: score.Curve{Summary: score.Summary{Reports: 1, Digest: uint64(id)}}, Last: sched.Mark{Step: 1, Value: s.Mode.Gain(gain)}})
		}
		s.Confirm = Adaptive
		for i, score := range []float64{10, c.runnerUp, 0, 0, 0, 0, 0, 0} {
			finish(mixed.Sample(rng), i+1, score)
		}
		finish(s.trials[0].Point, 1, 9)
		got, err := s.Ask(Budget{Spent: 0.9})
		if err != nil || got.Confirms != c.reruns || c.reruns && got.Point.Key() != s.trials[1].Point.Key() {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestFinalistsAreNamedOnlyOnceAllHaveRun(t *testing.T) {
	config := settings(Random, mixed)
	config.Confirm = 1
	s := New(config)
	s.Tell(sched.Trial{ID: 1, Point: mixed.Sample(rand.New(rand.NewPCG(1, 1)))})
	if _, err := s.Ask(Budget{Trials: 1}); !errors.Is(err, ErrWait) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkSuggestion times the worst case, in which the model is fitted anew.
func BenchmarkSuggestion(b *testing.B) {
	var wide space.Space
	for i := range 10 {
		wide = append(wide, space.Param{Name: fmt.Sprint(i), Domain: mixed[i%len(mixed)].Domain})
	}
	for _, n := range []int{200, 5000} {
		trials := sweep(New(settings(Random, wide)), nil, n, bowl)
		for _, a := range models {
			b.Run(fmt.Sprintf("%s/%d", a, n), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					s := New(settings(a, wide))
					for _, t := range trials {
						s.Tell(t)
					}
					b.StartTimer()
					if _, err := s.Ask(Budget{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestPointsOutsideASmallSpaceDoNotUseItUp(t *testing.T) {
	flat := func(space.Point, int) float64 { return 0 }
	for _, a := range []Algorithm{Random, TPE, GP} {
		before := sweep(New(settings(a, space.Space{{Name: "x", Domain: choices(1, 2, 3)}})), nil, 3, flat)
		edited := New(settings(a, space.Space{{Name: "x", Domain: choices(3, 4, 5)}}))
		for _, trial := range before {
			edited.Tell(trial)
		}
		after := sweep(edited, before, 5, flat)
		if len(after) != 5 || number(after[3].Point, 0)*number(after[4].Point, 0) != 4*5 {
			t.Errorf("%s went on with %v", a, after[3:])
		}
	}
}

func TestTheModelProposesNoNearDuplicatesAtTheEdgeOfARange(t *testing.T) {
	s, rng := settings(GP, mixed[:1]), rand.New(rand.NewPCG(1, 2))
	var tried []float64
	for _, trial := range sweep(New(s), nil, 24, func(p space.Point, _ int) float64 { return number(p, 0) + 0.05*rng.NormFloat64() }) {
		tried = append(tried, number(trial.Point, 0))
	}
	slices.Sort(tried)
	if best := tried[len(tried)-1]; best < 0.97 {
		t.Errorf("got only to %v", best)
	}
	for i := len(tried) / 2; i < len(tried); i++ {
		if tried[i]-tried[i-1] < 0.005 {
			t.Errorf("tried both %v and %v", tried[i-1], tried[i])
		}
	}
}

func TestEveryThirdTrialIsDrawnAtRandomWhilePoorOnesCostLittle(t *testing.T) {
	for lastStep, want := range map[float64]bool{1: false, 10: true} {
		model, random := New(settings(GP, mixed)), New(settings(Random, mixed))
		for _, trial := range sweep(New(settings(GP, mixed)), nil, 12, bowl) {
			if trial.ID == 1 {
				trial.Last.Step = lastStep
			}
			model.Tell(trial)
			random.Tell(trial)
		}
		drawn, _ := random.Ask(Budget{})
		byTime, _ := model.Ask(Budget{})
		byCount, _ := model.Ask(Budget{Trials: 50})
		if (byTime.Point.Key() == drawn.Point.Key()) != want || byCount.Point.Key() == drawn.Point.Key() {
			t.Errorf("with a last step of %v, a random draw is %v and the proposals are %v and %v", lastStep, drawn, byTime, byCount)
		}
	}
}
