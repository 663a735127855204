package engine_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/control"
	"sweeptui/runner/engine/sim"
	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// ruler is a random choice of a metric's direction, scale and settings.
type ruler struct {
	sign, scale float64
	window      int
	share       float64
	best        bool
}

func anyRuler(rng *rand.Rand) ruler {
	r := ruler{sign: pick(rng, 1.0, -1), scale: pick(rng, 1, 1e-9, 1e12), best: rng.IntN(4) == 0}
	switch rng.IntN(4) {
	case 0:
		r.window = pick(rng, 1, 3, 20)
	case 1:
		r.share = pick(rng, 0.1, 0.5, 1)
	}
	return r
}

func (r ruler) String() string {
	line := "metric = { name = 'score', step = 'step', mode = " + map[float64]string{1: "'max'", -1: "'min'"}[r.sign]
	if r.window > 0 {
		line += fmt.Sprint(", window = ", r.window)
	}
	if r.share > 0 {
		line += fmt.Sprintf(", window = '%v%%'", 100*r.share)
	}
	if r.best {
		line += ", score = 'best'"
	}
	return line + " }\n"
}

// value turns a gain into what the script prints.
func (r ruler) value(gain float64) float64 { return r.sign * r.scale * gain }

// score works a score out the slow way, from the whole curve.
func (r ruler) score(curve []sched.Mark, noisy bool) float64 {
	window, share := max(r.window, 1), r.share
	if r.window == 0 && share == 0 && noisy && !r.best {
		share = 0.25
	}
	var scores []float64
	for end, last := range curve {
		sum, n := 0.0, 0.0
		for i, m := range curve[:end+1] {
			if share == 0 && i > end-window {
				sum, n = sum+m.Value, n+1
			} else if share > 0 && (i == end || m.Step > last.Step*(1-share)+1e-9) {
				// A report stands for the steps since the one before, and the first for as many as the second.
				steps := 1.0
				if len(curve) > 1 {
					steps = curve[max(i, 1)].Step - curve[max(i, 1)-1].Step
				}
				sum, n = sum+steps*m.Value, n+steps
			}
		}
		scores = append(scores, r.sign*sum/n)
	}
	if r.best {
		return r.sign * slices.Max(scores)
	}
	return r.sign * scores[len(scores)-1]
}

// cutAt ends a curve at a step that its last report is well beyond.
func (r ruler) cutAt(step float64, curve []sched.Mark) []sched.Mark {
	last := len(curve) - 1
	if r.window == 1 || last == 0 || curve[last].Step <= 1.05*step || curve[last-1].Step >= step {
		return curve
	}
	from, to := curve[last-1], curve[last]
	return append(curve[:last:last], sched.Mark{Step: step, Value: from.Value + (to.Value-from.Value)*(step-from.Step)/(to.Step-from.Step)})
}

// anyCurves returns learning curves on the same irregular steps. Their noise goes
// from none to overwhelming, and differs from curve to curve.
func anyCurves(rng *rand.Rand, r ruler, n int) [][]sched.Mark {
	steps, noises := []float64{1}, pick(rng, []float64{0}, []float64{0, 0.3}, []float64{0.01, 30})
	for range 5 + rng.IntN(30) {
		steps = append(steps, steps[len(steps)-1]+float64(1+rng.IntN(3)))
	}
	curves := make([][]sched.Mark, n)
	for i := range curves {
		height, noise := rng.Float64(), pick(rng, noises...)
		for _, step := range steps {
			curves[i] = append(curves[i], sched.Mark{Step: step, Value: r.value(height*step/(step+5) + noise*rng.NormFloat64())})
		}
	}
	return curves
}

// playing returns a sweep over the curves in a random order, with random timing,
// concurrency, failures that a retry makes good, crashes and a stop.
func playing(t *testing.T, rng *rand.Rand, settings string, curves [][]sched.Mark) sim.Scenario {
	order, salt := strings.ReplaceAll(fmt.Sprint(rng.Perm(len(curves))), " ", ", "), rng.Uint64()
	s := scenario(t, settings+"limits.retries = 1\nparams.curve = "+order, func(t *state.Trial) sim.Process {
		rng, curve := fixedBy(salt, t.ID, t.Attempt.Number), curves[int(number(t, "curve"))]
		p := sim.Process{Reports: curve, Startup: pick(rng, 0, 2*time.Second), Pace: pick(rng, time.Millisecond, 200*time.Millisecond), Lag: pick(rng, 0, time.Second)}
		// A later attempt may go on from a checkpoint.
		if from := slices.IndexFunc(curve, func(m sched.Mark) bool { return m.Step == t.Last.Step }); from > 0 {
			p.Reports = curve[rng.IntN(from+1):]
		}
		if t.Attempt.Number == 1 && rng.IntN(4) == 0 {
			p.Reports, p.ExitCode = curve[:rng.IntN(len(curve))], 1
		}
		return p
	})
	s.Host, s.Resumes = cpus(pick(rng, 1, 3, 8)), 1
	s.Crashes = pick(rng, []int{}, []int{20 + rng.IntN(40), 80 + rng.IntN(100)})
	s.Interventions = pick(rng, nil, []sim.Intervention{request(3*time.Second, control.Stop)})
	return s
}

func ranking(r *sim.Result) (curves []int) {
	for _, s := range r.Standings() {
		curves = append(curves, int(number(r.Trial(s.Config), "curve")))
	}
	return curves
}

func near(a, b, scale float64) bool { return math.Abs(a-b) <= 1e-9*scale }

func TestAllTrialsAreScoredByOneRuler(t *testing.T) {
	forSeeds(t, 80, func(rng *rand.Rand) {
		ruler := anyRuler(rng)
		curves := anyCurves(rng, ruler, 8)
		r := run(t, playing(t, rng, ruler.String()+pick(rng, "", "scheduler.reduction_factor = 2\n", "scheduler.type = 'auto'\n"), curves))
		for _, trial := range r.Trials {
			curve := curves[int(number(trial, "curve"))]
			upTo := func(step float64) []sched.Mark {
				return curve[:1+slices.IndexFunc(curve, func(m sched.Mark) bool { return m.Step >= step })]
			}
			if want := ruler.score(upTo(trial.Last.Step), r.Referee.Evidence.Noisy()); !near(trial.Last.Value, want, ruler.scale) {
				t.Errorf("%vtrial %d scores %v, want %v", ruler, trial.ID, trial.Last.Value, want)
			}
			for _, entry := range trial.Entries {
				// A report that is past two rungs enters the lower one with the next.
				wanted := func(m sched.Mark) bool {
					return m.Step >= entry.Step && near(entry.Value, ruler.score(ruler.cutAt(entry.Step, upTo(m.Step)), r.Referee.Evidence.Noisy()), ruler.scale)
				}
				if !slices.ContainsFunc(curve, wanted) || !slices.Contains(r.Referee.RungAt(&trial.Trial, entry.Step).Gains, ruler.sign*entry.Value) {
					t.Errorf("%vtrial %d stands at rung %v with %v", ruler, trial.ID, entry.Step, entry.Value)
				}
			}
		}
		if r.Referee.Rule.Smooth && ruler.window == 0 && ruler.share == 0 {
			wantText(t, r.Journal, "earlier ones too")
		}
	})
}

func TestACurveThatIsBetterAtEveryStepRanksHigher(t *testing.T) {
	forSeeds(t, 80, func(rng *rand.Rand) {
		ruler := anyRuler(rng)
		curves := anyCurves(rng, ruler, 7)
		curves[0] = slices.Clone(curves[1])
		for i := range curves[0] {
			curves[0][i].Value += ruler.value(1e-6 + rng.Float64()/1000)
		}
		r := run(t, playing(t, rng, ruler.String()+pick(rng, "", "scheduler.reduction_factor = 2\n", "scheduler.type = 'promote'\n"), curves))
		order := ranking(r)
		if better := slices.Index(order, 0); r.Standings()[better].Finished() && better > slices.Index(order, 1) {
			t.Errorf("%vthe order is %v", ruler, order)
		}
	})
}

func TestAConfigurationThatIsBetterOnEverySeedRanksHigher(t *testing.T) {
	forSeeds(t, 60, func(rng *rand.Rand) {
		ruler, salt, noise := anyRuler(rng), rng.Uint64(), pick(rng, 0, 1e-7, 1e-3, 0.1, 10)
		file := ruler.String() + "trials = 30\nparams.x = { uniform = [0, 1] }\n" +
			pick(rng, "search.algorithm = 'tpe'", "search.algorithm = 'random'", "search = { algorithm = 'tpe', confirm = 3 }", "search = { algorithm = 'tpe', repeats = 3 }")
		s := scenario(t, file, func(t *state.Trial) sim.Process {
			luck := noise * fixedBy(salt, t.Seed).Float64()
			return training(t, 3, func(float64) float64 { return ruler.value(luck - math.Pow(number(t, "x")-0.3, 2)) })
		})
		s.Host = cpus(pick(rng, 1, 4))
		standings := run(t, s).Standings()
		for i, higher := range standings {
			for _, lower := range standings[i+1:] {
				if gap := ruler.sign * (lower.Trials[len(lower.Trials)-1].Last.Value - higher.Trials[0].Last.Value); gap > noise*ruler.scale {
					t.Fatalf("%s\nwith noise %v, #%d is above #%d, whose worst run beats its best by %v", file, noise, higher.Config, lower.Config, gap/ruler.scale)
				}
			}
		}
	})
}

func TestTheSameCurvesRankTheSameHoweverTheyRun(t *testing.T) {
	forSeeds(t, 60, func(rng *rand.Rand) {
		ruler := anyRuler(rng)
		curves := anyCurves(rng, ruler, 7)
		first, second := run(t, playing(t, rng, ruler.String(), curves)), run(t, playing(t, rng, ruler.String(), curves))
		if !slices.Equal(ranking(first), ranking(second)) || first.Referee.Evidence.Noisy() != second.Referee.Evidence.Noisy() || len(ranking(first)) != len(curves) {
			t.Errorf("%vthe orders are %v and %v", ruler, ranking(first), ranking(second))
		}
	})
}

func TestOvershootingIsNoProgress(t *testing.T) {
	forSeeds(t, 40, func(rng *rand.Rand) {
		ruler, levels := anyRuler(rng), rng.Perm(6)
		// The best comes first, so that all others stop at the first rung, or else at the budget.
		levels[0] = 9
		ending := pick(rng, "scheduler = { grace_period = 1000, reduction_factor = 50 }", "limits.budget = '20s'")
		s := scenario(t, ruler.String()+"params.i = [0, 1, 2, 3, 4, 5]\n"+ending, func(t *state.Trial) sim.Process {
			p, episode := sim.Process{Pace: time.Second}, float64(100+fixedBy(levels, t.ID).IntN(30))
			for n := 1.0; n <= 40; n++ {
				p.Reports = append(p.Reports, sched.Mark{Step: n * episode, Value: ruler.value(float64(levels[t.ID-1]))})
			}
			return p
		})
		if strings.HasPrefix(ending, "limits") {
			s.Host = cpus(6)
		}
		r := run(t, s)
		byLevel := func(a, b *state.Trial) int { return levels[b.ID-1] - levels[a.ID-1] }
		if len(r.Standings()) != 6 || !slices.IsSortedFunc(r.Ranked(), byLevel) || r.Best().ID != 1 {
			t.Errorf("with %s and the levels %v:\n%s", ending, levels, asJSON(t, r.Sweep))
		}
	})
}

func TestNoBadRunDropsOutOfAMean(t *testing.T) {
	forSeeds(t, 60, func(rng *rand.Rand) {
		ruler, mishap, runs := anyRuler(rng), pick(rng, "poor", "fails", "diverges"), pick(rng, "repeats = 4", "across = ['fold']")
		ruler.best = false
		file := "command = 'train {args} {seed}'\n" + ruler.String() + "search." + runs + "\nparams.flaky = " + pick(rng, "[0, 1]", "[1, 0]") + "\n" +
			pick(rng, "", "scheduler = { max_t = 8, reduction_factor = 2 }\n", "scheduler = { type = 'promote', max_t = 8, reduction_factor = 2 }\n")
		if strings.HasPrefix(runs, "across") {
			file += "params.fold = [1, 2, 3, 4]"
		}
		s := scenario(t, file, func(t *state.Trial) sim.Process {
			unlucky := number(t, "flaky") == 1 && (t.Repeat+t.Task)%2 == 0
			p := training(t, 8, func(step float64) float64 {
				switch {
				case unlucky && mishap == "poor":
					return 0
				case unlucky && mishap == "diverges" && step > 1:
					return math.NaN()
				}
				return ruler.value(80 + 20*number(t, "flaky"))
			})
			if unlucky && mishap == "fails" {
				p.Reports, p.ExitCode = p.Reports[:3], 1
			}
			return p
		})
		s.Host = cpus(pick(rng, 1, 3))
		r := run(t, s)
		flaky := r.Standings()[slices.IndexFunc(r.Standings(), func(s *sched.Standing) bool { return number(r.Trial(s.Config), "flaky") == 1 })]
		// A scheduler may have pruned the steady one before the other showed its bad side.
		steadyFinished := slices.ContainsFunc(r.Standings(), func(s *sched.Standing) bool { return s.Config != flaky.Config && s.Finished() })
		if won := flaky.Config == r.Best().Config; won && (steadyFinished || doubtsOf(r) == "") || ruler.sign*flaky.Mean > 95*ruler.scale {
			t.Errorf("%s\nwhen a run %s, the mean is %v; doubts: %s", file, mishap, flaky.Mean, doubtsOf(r))
		}
	})
}

func TestTasksAreComparedOnlyWithThemselves(t *testing.T) {
	forSeeds(t, 30, func(rng *rand.Rand) {
		aggregate, offsets := pick(rng, "mean", "normalized", "worst"), []float64{1000, -1000, 0}
		file := scored + fmt.Sprintf("trials = 36\nseed = %d\nparams = { env = [0, 1, 2], x = { int = [1, 12] } }\n", rng.IntN(99)) +
			fmt.Sprintf("search = { across = ['env'], aggregate = %q, algorithm = %q }\n", aggregate, pick(rng, "grid", "random", "tpe", "gp")) +
			"scheduler = { max_t = 4, reduction_factor = 2 }"
		r := run(t, scenario(t, file, func(t *state.Trial) sim.Process {
			return training(t, 4, func(step float64) float64 { return offsets[t.Task] + number(t, "x")*step })
		}))
		highest, statuses := 0.0, map[int]event.Status{}
		for _, trial := range r.Trials {
			// Every task orders the configurations alike, so each has one fate on all of them.
			if status, seen := statuses[trial.Config]; seen && trial.Repeat == 1 && status != trial.Status {
				t.Errorf("%s\ntrial %d is %s, unlike its siblings", file, trial.ID, trial.Status)
			}
			if trial.ID == trial.Config {
				highest, statuses[trial.Config] = max(highest, number(trial, "x")), trial.Status
			}
		}
		want := map[string]float64{"mean": 4 * highest, "normalized": 1, "worst": 4*highest - 1000}[aggregate]
		if winner := r.Standings()[0]; number(r.Best(), "x") != highest || !near(winner.Mean, want, 1) || len(r.Trials)%3 != 0 {
			t.Errorf("%s\nthe winner is %+v, want x = %v with %v", file, winner, highest, want)
		}
	})
}

func TestEveryOutputGivesTheSameNumber(t *testing.T) {
	forSeeds(t, 30, func(rng *rand.Rand) {
		r := run(t, anyScenario(t, rng))
		replayed, _ := sim.Replay(r.Journal, state.Everything)
		view := &state.View{Sweep: replayed}
		column := func(write func(*bytes.Buffer) error, name string) (cells []string) {
			var out bytes.Buffer
			err := write(&out)
			rows, _ := csv.NewReader(&out).ReadAll()
			if err != nil || len(rows) == 0 {
				t.Fatalf("%v\n%s", err, &out)
			}
			for _, row := range rows[1:] {
				cells = append(cells, row[slices.Index(rows[0], name)])
			}
			return cells
		}
		values := column(func(out *bytes.Buffer) error { return results.WriteCSV(out, view) }, "value")
		means := column(func(out *bytes.Buffer) error { return results.WriteConfigurationsCSV(out, view) }, "mean")
		curves := func(out *bytes.Buffer) error { return results.WriteCurvesCSV(out, view) }
		lastScores := map[string]string{}
		trials := column(curves, "trial")
		for i, score := range column(curves, "score") {
			lastScores[trials[i]] = score
		}
		var parsed struct {
			Trials         []struct{ Value *float64 }
			Configurations []struct{ Mean float64 }
		}
		if err := json.Unmarshal([]byte(asJSON(t, replayed)), &parsed); err != nil {
			t.Fatal(err)
		}
		read := func(cell string) float64 {
			x, _ := strconv.ParseFloat(cell, 64)
			return x
		}
		for i, trial := range r.Trials {
			last, hasCurve := lastScores[strconv.Itoa(trial.ID)]
			if want := trial.Last.Value; trial.Scored() && (*parsed.Trials[i].Value != want || read(values[i]) != want || hasCurve && read(last) != want) {
				t.Errorf("trial %d scores %v, but JSON has %v, the table %s and its curve %s", trial.ID, want, *parsed.Trials[i].Value, values[i], last)
			}
		}
		for i, s := range r.Standings() {
			if parsed.Configurations[i].Mean != s.Mean || read(means[i]) != s.Mean || !strings.HasPrefix(results.Score(s), text.Number(s.Mean)) {
				t.Errorf("configuration %d has %v, but JSON has %v and the table %s", s.Config, s.Mean, parsed.Configurations[i].Mean, means[i])
			}
		}
	})
}
