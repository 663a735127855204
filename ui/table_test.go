package ui

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/runner/store/state/statetest"
	"sweeptui/sched/space"
	"sweeptui/text"
	"sweeptui/ui/insight"
)

func number(t *state.Trial, name string) float64 {
	value, active := t.Point.Get(name)
	if x, _ := value.Number(); active {
		return x
	}
	return math.NaN()
}

func TestFiltersKeepExactlyTheRowsThatTheyDescribe(t *testing.T) {
	for filter, keeps := range map[string]func(*state.Trial) bool{
		"p1>0.5":           func(t *state.Trial) bool { return number(t, "p1") > 0.5 },
		"P1 <= 5e-1":       func(t *state.Trial) bool { return number(t, "p1") <= 0.5 },
		"p2>0.2 p2<0.7":    func(t *state.Trial) bool { return number(t, "p2") > 0.2 && number(t, "p2") < 0.7 },
		"pruned score>=25": func(t *state.Trial) bool { return t.Status == event.StatusPruned && t.Last.Value >= 25 },
		"reward<30":        func(t *state.Trial) bool { return t.Reports > 0 && t.Last.Value < 30 },
		"step=2":           func(t *state.Trial) bool { return t.Last.Step == 2 },
		"模型!=small":        func(t *state.Trial) bool { return t.Point[0].Value != space.Text("small") },
		"time>1m":          func(t *state.Trial) bool { return t.Reports > 20 || t.ID == 12 },
		"p1=0.03004":       func(t *state.Trial) bool { return t.ID == 12 },
		"valueerror":       func(t *state.Trial) bool { return t.ID == 2 },
	} {
		s := testScreen(t, 14, 120, 36)
		s.Trial(3).Point = s.Trial(3).Point[:2] // p2 is inactive there
		typeIn(s, "/"+filter+"\r")
		want := idsOf(slices.DeleteFunc(slices.Clone(s.Trials), func(t *state.Trial) bool { return !keeps(t) }))
		if got := slices.Sorted(slices.Values(idsOf(s.trials.rows))); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q keeps %v, want %v", filter, got, want)
		}
	}
}

func TestAFilterWithAMistakeSaysSoAndIsNotKept(t *testing.T) {
	for filter, want := range map[string]string{"rewrd>1": `did you mean "reward"?`, "p1>big": `"big" is not a number`, "p1<": "needs a value"} {
		s := testScreen(t, 14, 120, 36)
		typeIn(s, "/"+filter+"\r")
		wantShown(t, s, want, "enter: keep")
	}
}

func TestEveryColumnSortsBothWaysWithMissingValuesLast(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	s.Trial(3).Point = s.Trial(3).Point[:2]
	values := map[string]func(*state.Trial) float64{
		"#":    func(t *state.Trial) float64 { return float64(t.ID) },
		"time": func(t *state.Trial) float64 { return -t.Runtime(s.now).Seconds() },
		"p1":   func(t *state.Trial) float64 { return number(t, "p1") },
		"p2":   func(t *state.Trial) float64 { return number(t, "p2") },
		"reward": func(t *state.Trial) float64 {
			return map[bool]float64{true: -t.Last.Value, false: math.NaN()}[t.Reports > 0]
		},
	}
	for range s.trialColumns() {
		typeIn(s, ">")
		value := values[s.trials.sortedBy]
		if value == nil {
			continue
		}
		delete(values, s.trials.sortedBy)
		for _, way := range []float64{1, -1} {
			key := func(t *state.Trial) float64 { return -way * value(t) } // cmp puts NaN first
			if !slices.IsSortedFunc(s.trials.rows, func(a, b *state.Trial) int { return cmp.Compare(key(b), key(a)) }) {
				t.Errorf("not sorted by %s:\n%s", s.trials.sortedBy, shown(s))
			}
			typeIn(s, "S")
		}
	}
	if len(values) > 0 {
		t.Errorf("never sorted by %v", values)
	}
}

func TestEveryParameterCanBeScrolledToAndThoseThatMatterComeFirst(t *testing.T) {
	view := statetest.Sweep(t, 14, 20)
	s := newScreen(view, lipgloss.NewRenderer(io.Discard), view.LastEvent)
	s.findings = &insight.Findings{Params: []insight.Param{{Name: "p17", Percent: 80}}}
	s.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	heading := func() string {
		_, after, _ := strings.Cut(shown(s), " status ")
		line, _, _ := strings.Cut(after, "\n")
		return line
	}
	if !strings.Contains(heading(), "time  p17 ") {
		t.Errorf("the heading is %q", heading())
	}
	var seen string
	for range 30 {
		seen += heading()
		typeIn(s, "l")
	}
	for i := 1; i < 20; i++ {
		if !strings.Contains(seen, fmt.Sprintf(" p%d ", i)) {
			t.Errorf("p%d never showed", i)
		}
	}
	if !strings.Contains(heading(), "reward‹") || strings.Contains(heading(), "›") {
		t.Errorf("at the right end, the heading is %q", heading())
	}
}

func TestTheHeadersBestIsTheFirstConfigurationAndRerunsAreMarked(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	best, again := s.Best(), event.Of{Trial: 15}
	s.happen(t, &event.Created{Of: again, Config: best.Config, Params: best.Point, Seed: 99, Purpose: event.Again})
	s.happen(t, &event.Launched{Of: again, Attempt: 1})
	s.happen(t, &event.Started{Of: again})
	s.happen(t, &event.Reported{Of: again, Step: 32, Value: event.Float(best.Last.Value + 20)})
	s.happen(t, completion(s.Trial(15)))
	wantShown(t, s, "↻15  completed")
	typeIn(s, "2")
	mean := fmt.Sprint(best.Last.Value + 10)
	wantShown(t, s, "best "+results.Score(s.Standings()[0])+" (#6 ↻15)", "best "+mean, ">    1  completed     "+mean+"  "+text.Number(s.standings[0].Margin())+"      2")
}

func TestADeadRunsTrendIsFlat(t *testing.T) {
	s := testScreen(t, 14, 120, 36)
	of := event.Of{Trial: 14}
	s.happen(t, &event.Launched{Of: of, Attempt: 1})
	s.happen(t, &event.Started{Of: of})
	for step := 1.0; step < 32; step++ {
		s.happen(t, &event.Reported{Of: of, Step: step, Value: event.Float(20 + step/100)})
	}
	trend := s.trendColumn()
	if dead, learning := trend.cell(s.Trial(14)), trend.cell(s.Best()); strings.Trim(dead, "▁") != "" || len(dead) == 0 || !strings.HasSuffix(learning, "▇") {
		t.Errorf("a dead run is %q, and the best %q", dead, learning)
	}
}
