package insight

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

var seeds = flag.Int("seeds", 2, "how many searches to make of each function")

// function is a score to maximise over the unit cube.
type function func(x []float64) float64

// sampler proposes the next point, given the best so far.
type sampler func(rng *rand.Rand, tried int, best []float64) []float64

func atRandom(rng *rand.Rand, _ int, best []float64) []float64 {
	x := make([]float64, len(best))
	for d := range x {
		x[d] = rng.Float64()
	}
	return x
}

// narrowing tries ten points at random, and then only ones close to the best.
func narrowing(rng *rand.Rand, tried int, best []float64) []float64 {
	x := atRandom(rng, tried, best)
	if tried >= 10 {
		for d := range x {
			x[d] = min(max(best[d]+0.08*rng.NormFloat64(), 0), 1)
		}
	}
	return x
}

// search returns the evidence of a search over parameters named a, b, c and so on.
func search(f function, dimensions, trials int, next sampler, seed uint64) Evidence {
	e, rng := Evidence{mode: sched.Max, spells: unbroken()}, rand.New(rand.NewPCG(seed, 7))
	for d := range dimensions {
		e.params = append(e.params, event.Param{Name: string(rune('a' + d)), Varies: true, Bounds: []float64{0, 1}})
	}
	best, bestScore := make([]float64, dimensions), math.Inf(-1)
	for i := range trials {
		x := next(rng, i, best)
		c := Config{ID: i + 1, Score: f(x), Finished: true, Feasible: true, ended: time.Unix(int64(i+1), 0)}
		for d, p := range e.params {
			c.Point = append(c.Point, space.Setting{Name: p.Name, Value: space.Float(x[d])})
		}
		if c.Score > bestScore {
			best, bestScore = x, c.Score
		}
		e.configs = append(e.configs, c)
	}
	e.rank()
	return e
}

func (e Evidence) rank() {
	slices.SortStableFunc(e.configs, func(a, b Config) int { return cmp.Compare(e.mode.Gain(b.Score), e.mode.Gain(a.Score)) })
}

// percents lists the shares in the order of the parameters' names.
func percents(f *Findings) (shares []float64) {
	for _, p := range slices.SortedFunc(slices.Values(f.Params), func(a, b Param) int { return strings.Compare(a.Name, b.Name) }) {
		shares = append(shares, float64(p.Percent))
	}
	return shares
}

func step(x, at float64) float64 {
	if x > at {
		return 1
	}
	return 0
}

func TestSharesMatchTheKnownTotalEffects(t *testing.T) {
	noise := rand.New(rand.NewPCG(3, 3))
	for _, c := range []struct {
		name   string
		f      function
		trials int
		next   sampler
		// want are the total Sobol indices, scaled to add up to 100.
		want      []float64
		tolerance float64
	}{
		{"a sum: 9 to 4 to 1", func(x []float64) float64 { return 3*x[0] + 2*x[1] + x[2] }, 40, atRandom, []float64{64, 29, 7, 0}, 4},
		{"a peak in the middle", func(x []float64) float64 { return -math.Abs(x[1] - 0.5) }, 40, atRandom, []float64{0, 100, 0, 0}, 5},
		{"a product, with no effect alone", func(x []float64) float64 { return (x[0] - 0.5) * (x[2] - 0.5) }, 60, atRandom, []float64{50, 0, 50, 0}, 5},
		{"Ishigami's function", func(x []float64) float64 {
			a, b, c := math.Pi*(2*x[0]-1), math.Pi*(2*x[1]-1), math.Pi*(2*x[2]-1)
			return math.Sin(a) + 7*math.Pow(math.Sin(b), 2) + 0.1*math.Pow(c, 4)*math.Sin(a)
		}, 400, atRandom, []float64{45, 36, 19, 0}, 10},
		{"a sum under noise", func(x []float64) float64 { return 2*x[0] + x[1] + 0.3*noise.NormFloat64() }, 100, atRandom, []float64{80, 20, 0, 0}, 10},
		{"a cliff that the search has left behind", func(x []float64) float64 { return 400*step(x[0], 0.4) + 100*x[1] + 10*noise.NormFloat64() }, 40, narrowing, []float64{98, 2, 0, 0}, 20},
		{"a bowl that the search has closed in on", func(x []float64) float64 { return -3*math.Pow(x[0]-0.5, 2) - math.Pow(x[1]-0.5, 2) }, 60, narrowing, []float64{90, 10, 0, 0}, 8},
		{"a few runs that diverge", func(x []float64) float64 { return x[0] - 1e9*step(noise.Float64(), 0.99) }, 100, atRandom, []float64{100, 0, 0, 0}, 20},
		{"failures in one region", func(x []float64) float64 { return []float64{1, math.NaN()}[int(step(x[3], 0.6))] }, 40, atRandom, []float64{0, 0, 0, 100}, 5},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(*seeds) {
				f := search(c.f, len(c.want), c.trials, c.next, seed).Analyse()
				if got := percents(f); !f.Weighed || !floats.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) <= c.tolerance }) {
					t.Errorf("with seed %d: got %v, want %v. %s", seed, got, c.want, f.Basis)
				}
			}
		})
	}
}

// pruned returns the evidence of a random search in which a third go on from each of the rungs 1, 3 and 9.
func pruned(curve func(x []float64, step float64) float64, dimensions, trials int, seed uint64) Evidence {
	e := search(func([]float64) float64 { return 0 }, dimensions, trials, atRandom, seed)
	for step, going := 1.0, trials; step <= 27; step, going = 3*step, going/3 {
		for i := range e.configs[:going] {
			c := &e.configs[i]
			var x []float64
			for _, s := range c.Point {
				value, _ := s.Value.Number()
				x = append(x, value)
			}
			if c.Score, c.Finished = curve(x, step), step == 27; !c.Finished {
				c.entries = append(c.entries, sched.Mark{Step: step, Value: c.Score})
			}
		}
		Evidence{mode: e.mode, configs: e.configs[:going]}.rank()
	}
	return e
}

func TestSharesAreThoseOfTheFinalScoreAlthoughMostTrialsArePruned(t *testing.T) {
	noise := rand.New(rand.NewPCG(5, 5))
	sum := func(x []float64) float64 { return 3*x[0] + 2*x[1] + x[2] }
	for _, c := range []struct {
		name      string
		curve     func(x []float64, step float64) float64
		trials    int
		want      []float64
		tolerance float64
	}{
		{"gaps that grow", func(x []float64, at float64) float64 { return sum(x) * at / (at + 9) }, 54, []float64{64, 29, 7, 0}, 5},
		{"a loss that starts far above its end", func(x []float64, at float64) float64 { return sum(x) - 100/at }, 54, []float64{64, 29, 7, 0}, 5},
		{"noisy curves", func(x []float64, at float64) float64 { return sum(x)*at/(at+3) + 0.1*noise.NormFloat64() }, 81, []float64{64, 29, 7, 0}, 12},
		{"a bowl", func(x []float64, at float64) float64 {
			return -(1 + 1/at) * (2*math.Pow(x[0]-0.5, 2) + math.Pow(x[3]-0.5, 2))
		}, 54, []float64{80, 0, 0, 20}, 8},
		{"a parameter that tells only after the first rung", func(x []float64, at float64) float64 { return x[0] + x[1]*step(at, 2) }, 54, []float64{50, 50, 0, 0}, 12},
		{"one that tells only after the second", func(x []float64, at float64) float64 { return x[0] + x[1]*step(at, 5) }, 108, []float64{50, 50, 0, 0}, 15},
		{"a ceiling that all who go on reach", func(x []float64, at float64) float64 { return min(x[2]*at, 1) * step(x[2], 0.3) }, 81, []float64{0, 0, 100, 0}, 5},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(*seeds) {
				f := pruned(c.curve, len(c.want), c.trials, seed).Analyse()
				if got := percents(f); !f.Weighed || !floats.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) <= c.tolerance }) {
					t.Errorf("with seed %d: got %v, want %v. %s", seed, got, c.want, f.Basis)
				}
			}
		})
	}
}

func TestNoSharesAreGivenForTooFewConfigurations(t *testing.T) {
	for trials, want := range map[int]bool{21: false, 22: true} {
		if f := search(func(x []float64) float64 { return x[0] }, 4, trials, atRandom, 1).Analyse(); f.Weighed != want {
			t.Errorf("with %d configurations: %s", trials, f.Basis)
		}
	}
}

func TestAStageHoldsOnlyScoresFromItsOwnStep(t *testing.T) {
	f := pruned(func(x []float64, step float64) float64 { return step + x[0]/2 }, 1, 54, 1).Analyse()
	for i, c := range f.Configs {
		if early, final := f.Early.Scores[i], f.Final.Scores[i]; int(early) != 1 || c.Finished != (final >= 27) || !c.Finished && !math.IsNaN(final) {
			t.Errorf("%+v has %v at the first rung and %v at the end", c, early, final)
		}
	}
}

func TestPureNoiseIsSeldomTakenForAnEffect(t *testing.T) {
	const runs = 30
	noise, told := rand.New(rand.NewPCG(4, 4)), 0
	for seed := range uint64(runs) {
		if search(func([]float64) float64 { return noise.NormFloat64() }, 4, 22+int(seed)/3, atRandom, seed).Analyse().Weighed {
			told++
		}
	}
	if told > runs/10 {
		t.Errorf("shares were given in %d of %d searches", told, runs)
	}
}

func TestAChoiceKeepsTheCreditForWhatItSwitchesOff(t *testing.T) {
	// Parameter b becomes a choice that matters, and c is active for only one of its values.
	e := search(func(x []float64) float64 { return step(x[1], 0.5) + x[0]/2 }, 3, 40, atRandom, 1)
	e.params[1].Bounds = nil
	for i, c := range e.configs {
		b, _ := c.Point[1].Value.Number()
		c.Point[1].Value = space.Text("adam")
		if b <= 0.5 {
			c.Point[1].Value, e.configs[i].Point = space.Text("sgd"), c.Point[:2]
		}
	}
	// The variances are 1/48 and 1/4.
	if got := percents(e.Analyse()); math.Abs(got[0]-8) > 3 || math.Abs(got[1]-92) > 3 || got[2] > 1 {
		t.Errorf("got %v, want about 8, 92 and 0", got)
	}
}

func TestTheModeAndTheUnitsChangeNothing(t *testing.T) {
	e := search(func(x []float64) float64 { return 2*x[0] + x[1] }, 3, 30, atRandom, 1)
	want := percents(e.Analyse())
	e.mode = sched.Min
	for i := range e.configs {
		e.configs[i].Score *= -1e300
	}
	if got := percents(e.Analyse()); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
