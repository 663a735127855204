package compare

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

// The scores of two methods by task. The wanted values below are SciPy 1.18's.
var (
	good = [][]float64{{.62, .71, .55, .93, .68, .74, .59}, {.21, .48, .35, .35, .02, .41, .30}, {.88, .97, .91, .45, .85, .99, .90}}
	poor = [][]float64{{.51, .66, .55, .43, .70, .38, .60}, {.33, .35, .12, .27, .44, .19, .25}, {.72, .80, .95, .61, .77, .69, .83}}
)

func opened(name string, tasks ...string) *event.Opened {
	o := &event.Opened{Format: event.NewestFormat, Name: name, Metric: "acc", Rules: sched.Rules{Mode: sched.Max, Window: 1}, Scoring: sched.Scoring{Tasks: len(tasks)},
		Params: []event.Param{{Name: "algo", Varies: true}}}
	for _, task := range tasks {
		o.Tasks = append(o.Tasks, space.Point{{Name: "env", Value: space.Text(task)}})
	}
	return o
}

// played returns a sweep with a configuration for each of some methods, named
// a, b and so on. Each run takes two seconds.
func played(t *testing.T, o *event.Opened, methods ...[][]float64) *state.View {
	v, events, id := &state.View{Sweep: state.New(state.Brief), Folder: folder.Folder("/" + o.Name)}, []event.Event{o, &event.Began{}}, 0
	for i, tasks := range methods {
		config := id + 1
		for task, runs := range tasks {
			for _, value := range runs {
				id++
				of := event.Of{Trial: id}
				events = append(events, &event.Created{Of: of, Config: config, Task: task, Params: space.Point{{Name: "algo", Value: space.Text(string(rune('a' + i)))}}},
					&event.Launched{Of: of, Attempt: 1}, &event.Started{Of: of}, &event.Reported{Of: of, Step: 1, Value: event.Float(value)},
					&event.Ended{Of: of, Outcome: event.Outcome{Status: event.StatusCompleted}})
			}
		}
	}
	for i, e := range events {
		if err := v.Apply(event.Record{Time: time.Unix(int64(1e9+i), 0), Event: e}); err != nil {
			t.Fatal(err)
		}
	}
	return v
}

func compared(t *testing.T, views ...*state.View) (*Comparison, []rowJSON) {
	t.Helper()
	c, err := New(views...)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	var all comparisonJSON
	if err := c.WriteJSON(&out); err != nil || json.Unmarshal(out.Bytes(), &all) != nil {
		t.Fatalf("%v: %s", err, &out)
	}
	return c, all.Rows
}

func wantNear(t *testing.T, what string, got valueJSON, tolerance float64, want ...float64) {
	t.Helper()
	near := func(a event.Float, b float64) bool { return math.Abs(float64(a)-b) <= tolerance }
	if !slices.EqualFunc(append([]event.Float{got.Value}, got.Interval...), want, near) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestTheWinnerComesFirstWithItsLeadInEitherMode(t *testing.T) {
	for mode, first := range map[sched.Mode]string{sched.Max: "good", sched.Min: "poor"} {
		a, b := opened("poor"), opened("good")
		a.Rules.Mode, b.Rules.Mode = mode, mode
		_, rows := compared(t, played(t, a, poor[:1]), played(t, b, good[:1]))
		if rows[0].Name != first || rows[0].Difference != nil || math.Abs(*rows[1].Improvement-0.80612245) > 1e-6 || rows[0].Seconds != 14 || rows[0].Configurations != 1 {
			t.Errorf("under %s: %+v", mode, rows)
		}
		wantNear(t, "the difference", *rows[1].Difference, 1e-6, 0.14142857, -0.00011251, 0.28296966)
		if mode == sched.Max {
			wantNear(t, "the mean", valueJSON(rows[0].meanJSON), 1e-6, 0.68857143, 0.57214507, 0.80499779)
		}
	}
}

func TestTasksAreMatchedByTheirValuesAndJoinedByTheIQM(t *testing.T) {
	_, rows := compared(t, played(t, opened("good", "x", "y", "z"), good), played(t, opened("poor", "z", "x", "y"), [][]float64{poor[2], poor[0], poor[1]}))
	wantNear(t, "the first IQM", *rows[0].IQM, 0.005, 0.6327, 0.5427, 0.7136)
	wantNear(t, "the second IQM", *rows[1].IQM, 0.005, 0.5382, 0.4818, 0.5927)
	wantNear(t, "their difference", *rows[1].IQMDifference, 0.005, 0.0945, -0.0109, 0.1936)
	if math.Abs(*rows[1].Improvement-0.73129252) > 1e-6 {
		t.Errorf("the probability of improvement is %v", *rows[1].Improvement)
	}
}

func TestGroupsHaveTheMeansOfTheirSweepsRanking(t *testing.T) {
	o := opened("both", "x", "y", "z")
	o.Scoring.Compare, o.Scoring.Aggregate = "algo", sched.Normalized
	v := played(t, o, poor, good)
	_, rows := compared(t, v)
	for i, s := range v.Standings() {
		if rows[i].Name != []string{"b", "a"}[i] || math.Abs(float64(rows[i].Value)-s.Mean) > 1e-12 || rows[i].Seconds != 42 {
			t.Errorf("row %d is %+v, and the ranking has %v", i, rows[i], s.Mean)
		}
	}
}

func TestOneSeedGivesNoInterval(t *testing.T) {
	c, _ := compared(t, played(t, opened("one"), [][]float64{{2}}), played(t, opened("two"), [][]float64{{1, 1.5}}))
	if cells := c.Cells(); cells[1][1] != "2.000" || cells[2][1] != "1.250 ± 3.177" || cells[2][2] != "0.7500" {
		t.Errorf("got %q", cells)
	}
}

func TestSweepsThatMeasureDifferentThingsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*event.Opened){
		`different metrics, "acc" (max) and "loss" (max)`: func(o *event.Opened) { o.Metric = "loss" },
		`"acc" (max) and "acc" (min)`:                     func(o *event.Opened) { o.Rules.Mode = sched.Min },
		"score trials differently":                        func(o *event.Opened) { o.Scoring.Statistic = score.Best },
		"[env=x, env=y] and [env=x, env=z]":               func(o *event.Opened) { o.Tasks[1][0].Value = space.Text("z") },
	} {
		other := opened("other", "x", "y")
		change(other)
		if _, err := New(played(t, opened("one", "x", "y"), good[:2]), played(t, other, poor[:2])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNamesStayTextInEveryFormat(t *testing.T) {
	const name = `=a_b|c & 5%\x`
	c, _ := compared(t, played(t, opened(name), good[:1]), played(t, opened("poor"), poor[:1]))
	var out bytes.Buffer
	_ = c.WriteCSV(&out)
	if rows, err := csv.NewReader(&out).ReadAll(); err != nil || rows[1][0] != "'"+name {
		t.Errorf("the CSV is %q (%v)", rows, err)
	}
	for table, want := range map[string]string{c.Markdown(): `| =a\_b\|c \& 5%\\x | 0.6886 ± 0.1164 |`, c.LaTeX(): `{=a\_b\textbar{}c \& 5\%\textbackslash{}x} & 0.6886 $\pm$ 0.1164 &`} {
		if !strings.Contains(table, want) {
			t.Errorf("no %s in:\n%s", want, table)
		}
	}
}
