package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"sweeptui/sched"
	"sweeptui/sched/space"
)

// earlierSweep ranks random points of a space by a score.
func earlierSweep(from space.Space, n int, seed int64, score func(space.Point, int) float64) []Prior {
	rng, priors := rand.New(rand.NewPCG(uint64(seed), 7)), make([]Prior, n)
	for i := range priors {
		priors[i].Point = from.Sample(rng)
	}
	for i, p := range priors {
		for _, other := range priors {
			if score(other.Point, 0) < score(p.Point, 0) {
				priors[i].Quantile += 1 / float64(n-1)
			}
		}
	}
	return priors
}

// meanRegret is how far the first trials of some sweeps are from the bowl's best.
func meanRegret(s Settings, priors func(seed int64) []Prior) (regret float64) {
	const sweeps, trials = 6, 6
	for s.Seed = range int64(sweeps) {
		s.Priors = priors(s.Seed)
		for _, t := range sweep(New(s), nil, trials, bowl) {
			regret -= t.Last.Value / (sweeps * trials)
		}
	}
	return regret
}

func noPriors(int64) []Prior { return nil }

func TestPriorsSteerTheFirstTrials(t *testing.T) {
	narrower := slices.Clone(mixed)
	narrower[1].Domain = space.Range{Shape: space.LogUniform, A: 1e-4, B: 0.1}
	for name, priors := range map[string]func(int64) []Prior{
		"the same space":  func(seed int64) []Prior { return earlierSweep(mixed, 30, seed, bowl) },
		"a long sweep":    func(seed int64) []Prior { return earlierSweep(mixed, 300, seed, bowl) },
		"a changed range": func(seed int64) []Prior { return earlierSweep(narrower, 30, seed, bowl) },
		"a missing parameter": func(seed int64) []Prior {
			priors := earlierSweep(mixed, 30, seed, bowl)
			for i := range priors {
				priors[i].Point = priors[i].Point.Only([]string{"x", "lr", "kind"})
			}
			return priors
		},
	} {
		for _, a := range models {
			with, without := meanRegret(settings(a, mixed), priors), meanRegret(settings(a, mixed), noPriors)
			if with > without/2 {
				t.Errorf("%s, %s: regret %.3f with priors, and %.3f without", a, name, with, without)
			}
		}
	}
}

func TestMisleadingPriorsFade(t *testing.T) {
	upsideDown := func(seed int64) []Prior {
		return earlierSweep(mixed, 40, seed, func(p space.Point, id int) float64 { return -bowl(p, id) })
	}
	regret := func(a Algorithm) (sum float64) {
		for s := settings(a, mixed); s.Seed < 4; s.Seed++ {
			s.Priors = upsideDown(s.Seed)
			sum -= slices.MinFunc(sweep(New(s), nil, 55, bowl), func(a, b sched.Trial) int { return s.Mode.Compare(&a, &b) }).Last.Value
		}
		return sum
	}
	for _, a := range models {
		if misled, random := regret(a), regret(Random); misled > random/2 {
			t.Errorf("%s ends with regret %.3f, and random draws with %.3f", a, misled, random)
		}
	}
}

func TestPriorsAreNoTrials(t *testing.T) {
	// Every point of the space has a prior, and still each one runs, once.
	for _, a := range models {
		s := settings(a, mixed[2:])
		score := func(p space.Point, _ int) float64 { return number(p, 0) }
		s.Priors = earlierSweep(s.Space, 100, 1, score)
		trials := sweep(New(s), nil, 40, score)
		if distinct := slices.Compact(slices.Sorted(slices.Values(keys(trials)))); len(trials) != 15 || len(distinct) != 15 {
			t.Errorf("%s ran %d trials on %d points", a, len(trials), len(distinct))
		}
	}
}

func TestPriorsSteerASearchAcrossTasks(t *testing.T) {
	for _, a := range models {
		s := settings(a, append(slices.Clone(mixed), space.Param{Name: "fold", Domain: choices(0, 1)}))
		s.Scoring = sched.Scoring{Across: []string{"fold"}, Tasks: 2}
		regret := func(priors func(int64) []Prior) (sum float64) {
			for s.Seed = range int64(10) {
				s.Priors = priors(s.Seed)
				first, _ := New(s).Ask(Budget{})
				sum -= bowl(first.Point, 0)
			}
			return sum
		}
		with := regret(func(seed int64) []Prior { return earlierSweep(mixed, 30, seed, bowl) })
		s.Algorithm = Random
		without := regret(noPriors)
		if with > without/2 {
			t.Errorf("%s: regret %.3f with priors, and %.3f without", a, with, without)
		}
	}
}
