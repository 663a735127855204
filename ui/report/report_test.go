package report

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot/plotter"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/runner/store/state/statetest"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/ui/scale"
)

func TestTenThousandTrialsStayUnderFiveMegabytes(t *testing.T) {
	page, err := Render(statetest.Sweep(t, 10_000, 20))
	if rows := strings.Count(string(page), "<tr>"); err != nil || len(page) > 5_000_000 || rows < 10_000 {
		t.Errorf("%d bytes and %d rows (%v)", len(page), rows, err)
	}
}

// reported returns a sweep of which each trial has made the given reports and completed.
func reported(t *testing.T, mode sched.Mode, curves ...[]sched.Mark) *state.View {
	v := &state.View{Sweep: state.New(state.Everything)}
	events := []event.Event{&event.Opened{Metric: "loss", Rules: sched.Rules{Mode: mode, Window: 1}, Params: []event.Param{{Name: "x", Varies: true}}}, &event.Began{}}
	for i, curve := range curves {
		of := event.Of{Trial: i + 1}
		events = append(events, &event.Created{Of: of, Config: i + 1, Params: space.Point{{Name: "x", Value: space.Float(curve[0].Step + float64(i))}}},
			&event.Launched{Of: of, Attempt: 1}, &event.Started{Of: of})
		for _, mark := range curve {
			events = append(events, &event.Reported{Of: of, Step: mark.Step, Value: event.Float(mark.Value)})
		}
		events = append(events, &event.Ended{Of: of, Outcome: event.Outcome{Status: event.StatusCompleted}})
	}
	for i, e := range events {
		if err := v.Apply(event.Record{Time: time.Unix(int64(1e9+i), 0), Event: e}); err != nil {
			t.Fatal(err)
		}
	}
	return v
}

func render(t *testing.T, v *state.View) string {
	t.Helper()
	page, err := Render(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestNoCommandIsOfferedForASchedule(t *testing.T) {
	v := reported(t, sched.Min, []sched.Mark{{Step: 1, Value: 1}})
	v.Trial(1).Attempt.NeedsRunner = true
	for schedule, want := range map[sched.Type]bool{sched.Promoting: true, sched.PBT: false} {
		v.Schedule.Type = schedule
		if strings.Contains(render(t, v), "sweeptui rerun") != want {
			t.Errorf("under %s, a command is offered: %v", schedule, !want)
		}
	}
}

// A step may be a time stamp, and a lone one has no range at all.
func TestStepsAndValuesOfAnySizeDraw(t *testing.T) {
	odd := []float64{0, 7, 1e17, -1e308, 1e308, 1e-320}
	notFinite := regexp.MustCompile(`(NaN|Inf)[, ]\d|\d[, ][+-]?(NaN|Inf)`)
	for i, x := range odd {
		other := odd[(i+1)%len(odd)]
		for _, curves := range [][][]sched.Mark{
			{{{Step: x, Value: 0.9}}},
			{{{Step: 1, Value: x}}, {{Step: 1, Value: math.Nextafter(x, 1)}}},
			{{{Step: x, Value: x}, {Step: math.Nextafter(x, math.MaxFloat64), Value: other}}, {{Step: other, Value: -x}}},
		} {
			if page := render(t, reported(t, sched.Min, curves...)); notFinite.MatchString(page) || !strings.Contains(page, "Each curve is") {
				t.Errorf("the curves %v are not drawn, or at %q", curves, notFinite.FindString(page))
			}
		}
	}
}

func TestLossesThatSpanDecadesOpenOnALogScale(t *testing.T) {
	falling := func(to float64) []sched.Mark { return []sched.Mark{{Step: 1, Value: 10}, {Step: 2, Value: to}} }
	for want, v := range map[string]*state.View{
		`id="logarithmic" checked`: reported(t, sched.Min, falling(0.01), falling(0.02)),
		`id="linear" checked`:      reported(t, sched.Min, falling(8), falling(9)),
	} {
		if !strings.Contains(render(t, v), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if strings.Contains(render(t, reported(t, sched.Min, falling(-1))), `id="logarithmic"`) {
		t.Error("a log scale is offered for negative values")
	}
}

func TestACurveThatLeavesThePlotIsMarkedAndNotFlattened(t *testing.T) {
	p := newPanel("", "", scale.Of(false, 0, 10), scale.Of(false, 0, 10))
	p.curve(plotter.XYs{{X: 0, Y: 5}, {X: 2, Y: 1e6}, {X: 4, Y: 1e6}, {X: 6, Y: 1e6}, {X: 8, Y: 5}}, line(blue, 1), "")
	// Two pieces of line, and a triangle where each meets the edge.
	svg := string(figure{panels: []*panel{p}}.forPage().SVG)
	if lines, glyphs := strings.Count(svg, "stroke:#0072B2"), strings.Count(svg, "fill:#0072B2"); lines != 2 || glyphs != 2 {
		t.Errorf("%d lines and %d glyphs", lines, glyphs)
	}
}

func TestABandIsTheIntervalOfTheMeanOfAllSeeds(t *testing.T) {
	got := bandOf([]plotter.XYs{{{X: 0, Y: 0}, {X: 1, Y: 1}, {X: 2, Y: 2}, {X: 4, Y: 4}}, {{X: 1, Y: 3}, {X: 3, Y: 9}}})
	if want := (plotter.XYs{{X: 1, Y: 2}, {X: 2, Y: 4}, {X: 4, Y: 6.5}}); !slices.Equal(got.mean, want) {
		t.Fatalf("got %v, want %v", got.mean, want)
	}
	const student = 12.7062 // for two seeds
	for i, standardError := range []float64{1, 2, 2.5} {
		if margin := student * standardError; math.Abs(got.high[i].Y-got.mean[i].Y-margin) > 1e-3 || math.Abs(got.mean[i].Y-got.low[i].Y-margin) > 1e-3 {
			t.Errorf("around %v the band is from %v to %v", got.mean[i], got.low[i].Y, got.high[i].Y)
		}
	}
}

func TestAScatterKeepsPrunedScoresOutOfThePlot(t *testing.T) {
	m, _ := newMaker(statetest.Sweep(t, 30, 2))
	p, inStrip := m.finalScatters().panels[0], 0
	for _, tip := range p.tips {
		aside := tip.points[0].Y < p.y.Low
		if strings.HasPrefix(tip.text, "configuration") == aside {
			t.Errorf("%q is at %v", tip.text, tip.points)
		}
		if aside {
			inStrip++
		}
	}
	if want := m.Counts[event.StatusPruned] + m.Counts[event.StatusFailed]; inStrip != want {
		t.Errorf("the strip has %d marks, want %d", inStrip, want)
	}
}

func TestStartUpIsNotCountedAsSaved(t *testing.T) {
	// Each trial takes 90 s to start, and then 1 s for each of 10 steps.
	sweep := state.New(state.Brief)
	for _, steps := range []int{10, 10, 1, 1, 3} {
		trial := &state.Trial{Ran: time.Duration(90+steps) * time.Second, Outcome: event.Outcome{Status: event.StatusPruned}}
		if steps == 10 {
			trial.Status = event.StatusCompleted
		}
		sweep.Trials = append(sweep.Trials, trial)
		sweep.Counts[trial.Status]++
	}
	if got := savings(sweep); !strings.Contains(got, "saved about 25s") {
		t.Errorf("25 steps were skipped: %s", got)
	}
}

func TestTrialsThatWaitedTakeNoRowToBeEnded(t *testing.T) {
	v, pruned := reported(t, sched.Min), event.Outcome{Status: event.StatusPruned}
	var turns, stops, ends []event.Event
	for id := 1; id <= 5; id++ {
		of := event.Of{Trial: id}
		turns = append(turns, &event.Created{Of: of, Config: id, Params: space.Point{{Name: "x", Value: space.Int(int64(id))}}},
			&event.Launched{Of: of, Attempt: 1}, &event.Started{Of: of}, &event.Reported{Of: of, Step: 1, Value: 1},
			&event.Suspended{Of: of, At: 1, Keeps: event.KeepsProcesses})
		stops = append(stops, &event.Decided{Of: of, Outcome: pruned}, &event.Stopping{Of: of})
		ends = append(ends, &event.Ended{Of: of, Outcome: pruned})
	}
	for _, e := range slices.Concat(turns, stops, ends) {
		if err := v.Apply(event.Record{Time: v.LastEvent.Add(time.Second), Event: e}); err != nil {
			t.Fatal(err)
		}
	}
	if got := regexp.MustCompile(`At most \d+`).FindString(render(t, v)); got != "At most 1" {
		t.Errorf("they ran one after the other, and the page says %q", got)
	}
}
