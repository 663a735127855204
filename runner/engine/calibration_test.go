package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"sweeptui/runner/engine/sim"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// luck draws what a seed adds to a score. Its mean is 0.
type luck func(rng *rand.Rand, x float64) float64

func normal(rng *rand.Rand, _ float64) float64 { return rng.NormFloat64() }

// heavyTails is Student's t with three degrees of freedom.
func heavyTails(rng *rand.Rand, _ float64) float64 {
	return rng.NormFloat64() / math.Hypot(rng.NormFloat64(), math.Hypot(rng.NormFloat64(), rng.NormFloat64()))
}

// uneven makes some configurations ten times as steady as others.
func uneven(rng *rand.Rand, x float64) float64 {
	return rng.NormFloat64() * math.Pow(10, math.Mod(37*x, 1)-0.5)
}

// poorIsShaky makes the best configurations a hundred times as steady as the middling.
func poorIsShaky(rng *rand.Rand, x float64) float64 {
	return rng.NormFloat64() * math.Pow(1e4, 0.5-max(x, 0.5))
}

// subject is a script whose true mean is known: x, from 0 to 1.
type subject struct {
	name string
	luck luck
	// jitter is the noise from one report to the next, and grain the step between a coarse metric's values.
	jitter, grain float64
}

var subjects = []subject{
	{name: "smooth", luck: normal},
	{name: "jagged", luck: normal, jitter: 1},
	{name: "coarse", luck: normal, grain: 1},
	{name: "heavy tails", luck: heavyTails},
	{name: "uneven", luck: uneven},
	{name: "shaky baseline", luck: poorIsShaky},
}

func (s subject) script(salt uint64, noise float64) func(*state.Trial) sim.Process {
	return func(t *state.Trial) sim.Process {
		rng, x := fixedBy(salt, t.Seed), number(t, "x")
		level := x + noise*s.luck(rng, x)
		return training(t, 6, func(float64) float64 {
			value := level + noise*s.jitter*rng.NormFloat64()
			if grain := s.grain * noise; grain > 0 {
				// As on a test set, rounding up is as likely as the part that is left over.
				return grain * math.Floor(value/grain+rng.Float64())
			}
			return value
		})
	}
}

// share counts how often something holds.
type share struct{ held, of int }

func (s *share) count(holds bool) {
	if s.of++; holds {
		s.held++
	}
}

func (s share) value() float64 { return float64(s.held) / float64(s.of) }
func (s share) String() string { return fmt.Sprintf("%.1f%% of %d", 100*s.value(), s.of) }

func TestIntervalsCoverTheTruthAndClearLeadsAreReal(t *testing.T) {
	t.Parallel()
	const head = "command = 'train {x} {seed}'\n" + scored
	designs := []string{
		"params.x = [0.1, 0.3, 0.5, 0.62, 0.7, 0.81, 0.9, 1.0]\nsearch = { baseline = { x = 0.5 }, repeats = 2 }",
		"params.x = [0.1, 0.3, 0.5, 0.62, 0.7, 0.81, 0.9, 1.0]\nsearch = { baseline = { x = 0.5 }, repeats = 5 }",
		"params.x = { uniform = [0, 1] }\nsearch = { baseline = { x = 0.5 }, algorithm = 'random' }\ntrials = 6",
		"params.x = { uniform = [0, 1] }\nsearch = { baseline = { x = 0.5 }, algorithm = 'random' }\ntrials = 40",
	}
	for _, subject := range subjects {
		var winners, others, gains, wrongLeads share
		for seed := range 80 * *effort {
			rng := rand.New(rand.NewPCG(uint64(seed), 0))
			s := scenario(t, fmt.Sprintf("seed = %d\n%s%s", seed, head, designs[seed%len(designs)]), subject.script(rng.Uint64(), pick(rng, 1e-3, 0.03, 0.2, 5)))
			s.Host, s.Crashes = cpus(4), nil
			r := run(t, s)
			standings := r.Standings()
			truth := func(s *sched.Standing) float64 { return number(r.Trial(s.Config), "x") }
			for i, s := range standings {
				if margin := s.Margin(); i == 0 && margin > 0 {
					winners.count(math.Abs(s.Mean-truth(s)) <= margin)
				} else if margin > 0 {
					others.count(math.Abs(s.Mean-truth(s)) <= margin)
				}
			}
			if gain, margin := r.Rules.Mode.GainOver(standings, state.Baseline(standings)); margin > 0 {
				gains.count(math.Abs(gain-(truth(standings[0])-0.5)) <= margin)
			}
			wrongLeads.count(standings[0].Clear && slices.ContainsFunc(standings, func(s *sched.Standing) bool { return truth(s) > truth(standings[0]) }))
		}
		t.Logf("%s: covered are winners %v, others %v, gains %v; wrongly clear %v", subject.name, winners, others, gains, wrongLeads)
		// Few sweeps measure a share roughly, so the limits allow for two standard errors.
		for _, covered := range []share{winners, others, gains} {
			if !(covered.value() >= 0.93-2*math.Sqrt(0.05/float64(covered.of))) {
				t.Errorf("%s: only %v of intervals cover the truth", subject.name, covered)
			}
		}
		if wrongLeads.value() > 0.05 {
			t.Errorf("%s: a lead is wrongly called clear in %v sweeps", subject.name, wrongLeads)
		}
	}
}

func TestTheBaselineRunsAgainSoThatTheGainHasAnInterval(t *testing.T) {
	forSeeds(t, 10, func(rng *rand.Rand) {
		file := fmt.Sprintf("seed = %d\ncommand = 'train {x} {seed}'\nparams.x = { uniform = [0, 1] }\nsearch.baseline.x = 0.1\n%s", rng.IntN(1000), scored)
		r := run(t, scenario(t, file, subjects[0].script(rng.Uint64(), 0.02)))
		baseline := state.Baseline(r.Standings())
		if gain, margin := r.Rules.Mode.GainOver(r.Standings(), baseline); !(margin < gain) || baseline.Seeds > 3 {
			t.Errorf("the gain is %v ± %v, from %d runs of the baseline", gain, margin, baseline.Seeds)
		}
	})
}

func TestAPoorBaselineDoesNotCountTowardTheLeadersSpread(t *testing.T) {
	file := "command = 'train {x} {seed}'\nparams.x = { uniform = [0.9, 1] }\nsearch.baseline.x = 0.9\n" + scored
	r := run(t, scenario(t, file, func(t *state.Trial) sim.Process {
		level := number(t, "x") + fixedBy(t.Seed).Float64()/1e4
		if t.Config == 1 {
			level -= float64(t.Repeat)
		}
		return training(t, 3, func(float64) float64 { return level })
	}))
	if baseline, spread := state.Baseline(r.Standings()), r.Rules.Mode.Noise(r.Standings()).Spread; baseline.Seeds < 2 || spread > 1e-4 {
		t.Errorf("the leaders' spread is %v, with %d runs of the baseline", spread, baseline.Seeds)
	}
}
