package insight

import (
	"compress/gzip"
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/runner/store/state/statetest"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

func unbroken() []state.Spell { return []state.Spell{{From: time.Unix(0, 0)}} }

// inOrder returns the evidence of configurations that had these scores, one after the other.
func inOrder(scores ...float64) Evidence {
	next := -1
	return search(func([]float64) float64 { next++; return scores[next] }, 1, len(scores), atRandom, 1)
}

func TestTheOutlookFollowsTheCourseOfTheSearch(t *testing.T) {
	for _, c := range []struct {
		name, want string
		noise      float64
		scores     []float64
	}{
		{"few configurations", "too early", 0, []float64{1, 2, 3}},
		{"a steady climb", "still improving, so more trials may well help: the last 6 of 12 configurations took the best from 6 to 12", 0, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
		{"a short plateau", "it takes 20", 0, []float64{1, 2, 3, 4, 5, 20, 19.9, 20.1, 3, 19.8, 2, 1}},
		{"a plateau", "unlikely to help much: the last 10 of 20 configurations gained only 0.1", 0, []float64{1, 2, 3, 4, 5, 1, 2, 3, 4, 20, 19.9, 20.1, 3, 19.8, 2, 1, 5, 4, 3, 2}},
		{"a climb within the noise", "as a lucky seed could", 4, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
		{"a lone best", "few come near the best, 50; the third has 5", 0, []float64{1, 50, 3, 4, 5, 6, 1, 2, 3, 4, 1, 2}},
	} {
		e := inOrder(c.scores...)
		e.noise = c.noise
		if got := e.Analyse().Outlook.String(); !strings.Contains(got, c.want) {
			t.Errorf("%s: %q lacks %q", c.name, got, c.want)
		}
	}
}

func TestAGridIsJudgedByWhatIsLeftOfIt(t *testing.T) {
	for values, want := range map[int]string{3: "every configuration has been tried", 4: "covers all 4 configurations", 5: "too early"} {
		e := inOrder(1, 2, 3)
		e.params[0].Count, e.planned = values, 4
		if got := e.Analyse().Outlook.String(); !strings.Contains(got, want) {
			t.Errorf("with 3 of %d values tried: %q", values, got)
		}
	}
}

func TestFinishersThatAllComeLateSayNothingOfTheTrend(t *testing.T) {
	e := inOrder(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 9, 8.9, 8.8)
	for i := range e.configs[3:] {
		e.configs[3+i].Finished = false
	}
	if got := e.Analyse().Outlook.String(); !strings.Contains(got, "too early") {
		t.Error(got)
	}
}

func TestRecordsEndAtTheBestOnAClockOfTrialTime(t *testing.T) {
	e := inOrder(3, 1, 5, math.NaN(), 9, 7)
	for i, c := range e.configs {
		if c.ID > 3 {
			e.configs[i].ended = c.ended.Add(24 * time.Hour)
		}
	}
	e.spells = []state.Spell{{From: time.Unix(3, 0).Add(24 * time.Hour)}, {From: time.Unix(0, 0), To: time.Unix(3, 0)}, {From: time.Unix(1, 0), To: time.Unix(2, 0)}}
	var got [][2]float64
	for _, c := range e.Analyse().Records {
		got = append(got, [2]float64{c.Spent.Seconds(), c.Score})
	}
	if want := [][2]float64{{1, 3}, {4, 5}, {6, 9}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// table is a file of real results: each configuration's curve for each seed.
type table struct {
	Mode  string
	Space map[string]struct {
		Kind      string
		Low, High float64
	}
	Configs []space.Point
	Curves  [][][]*float64
}

func readTable(b *testing.B, path string) (t table) {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&t)
	}
	if err != nil {
		b.Fatal(err)
	}
	return t
}

func (t table) evidence(tried []int, seed int) Evidence {
	e := Evidence{spells: unbroken(), mode: map[string]sched.Mode{"max": sched.Max, "min": sched.Min}[t.Mode]}
	for _, name := range slices.Sorted(maps.Keys(t.Space)) {
		domain := t.Space[name]
		p := event.Param{Name: name, Log: strings.HasPrefix(domain.Kind, "log")}
		if domain.Kind != "choice" {
			p.Bounds = []float64{domain.Low, domain.High}
		}
		e.params = append(e.params, p)
	}
	for i, row := range tried {
		c := Config{ID: i + 1, Point: t.Configs[row], Score: math.NaN(), Finished: true, Feasible: true, ended: time.Unix(int64(i+1), 0)}
		if curve := t.Curves[row][seed%len(t.Curves[row])]; curve[len(curve)-1] != nil {
			c.Score = *curve[len(curve)-1]
		}
		e.configs = append(e.configs, c)
	}
	e.rank()
	return e
}

// BenchmarkFindingsOnRealTasks measures how often the findings after 40 random
// configurations hold up: the leading parameter against 200 configurations, and
// the outlook against what 40 more gain.
func BenchmarkFindingsOnRealTasks(b *testing.B) {
	const folder, runs = "../../../shared/curves", 10
	first, _ := filepath.Glob(folder + "/*.json.gz")
	more, _ := filepath.Glob(folder + "/more/*.json.gz")
	if len(first) == 0 {
		b.Skip("no tables in ", folder)
	}
	cases, hits := map[string]float64{}, map[string]float64{}
	count := func(name string, hit bool) {
		cases[name]++
		if hit {
			hits[name]++
		}
	}
	for _, path := range append(first, more...) {
		t, rng := readTable(b, path), rand.New(rand.NewPCG(1, 2))
		whole := t.evidence(rng.Perm(len(t.Configs))[:200], 0).Analyse()
		worthwhile := math.Abs(whole.Configs[0].Score-whole.Configs[100].Score) / 20
		for seed := range runs {
			order := rng.Perm(len(t.Configs))
			f, later := t.evidence(order[:40], seed).Analyse(), t.evidence(order[:80], seed)
			count("weighed", f.Weighed)
			if f.Weighed {
				count("leader-in-top-two", f.Params[0].Name == whole.Params[0].Name || f.Params[0].Name == whole.Params[1].Name)
			}
			verdict := "gain-after-may-help"
			if f.Outlook.Verdict == Levelled {
				verdict = "gain-after-unlikely"
			}
			count(verdict, later.mode.Gain(later.configs[0].Score-f.Configs[0].Score) > worthwhile)
		}
	}
	for name := range cases {
		b.ReportMetric(100*hits[name]/cases[name], "%"+name)
	}
}

func TestAWaitingTrialCountsAllTheWayToItsPruning(t *testing.T) {
	v := statetest.Sweep(t, 14, 3)
	of, pruned := event.Of{Trial: 12}, event.Outcome{Status: event.StatusPruned}
	want := len(Gather(v.Sweep, v.Trials, v.Standings()).configs) + 1
	for _, e := range []event.Event{
		&event.Suspended{Of: of, At: 8, Keeps: event.KeepsProcesses},
		&event.Decided{Of: of, Outcome: pruned},
		&event.Stopping{Of: of},
		&event.Ended{Of: of, Outcome: pruned},
	} {
		if err := v.Apply(event.Record{Time: v.LastEvent, Event: e}); err != nil {
			t.Fatal(err)
		}
		if got := len(Gather(v.Sweep, v.Trials, v.Standings()).configs); got != want {
			t.Errorf("after %T there are %d configurations, want %d", e, got, want)
		}
	}
}
