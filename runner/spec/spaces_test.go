package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"sweeptui/runner/spec/command"
	"sweeptui/sched/space"
)

// commandsOf returns what a search of the file would run.
func commandsOf(t *testing.T, s *Sweep) (lines []string) {
	points, _ := explore(s, 200, flat)
	for _, p := range points {
		line, err := s.Command.Fill(command.Values{Style: s.Style, Point: p, Paths: s.Paths})
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, strings.Join(strings.Fields(line.Shell), " "))
	}
	return lines
}

func TestZippedListsMoveTogether(t *testing.T) {
	for lists, want := range map[string]string{
		"a = ['x', 'y', 'z'], b = [3, 2, 1]": "x3,y2,z1",
		"a = ['x', 'y', 'z'], b = [1, 1, 2]": "x1,y1,z2",
		"a = ['x', 'x', 'z'], b = [3, 2, 1]": "x3,x2,z1",
		"a = ['x', 'x', 'z'], b = [1, 2, 1]": "x1,x2,z1",
		"a = 'x', b = [1]":                   "x1",
	} {
		s := mustParse(t, "command = 'run {a}{b}'\nsearch.zip = [['a', 'b']]\nparams = { "+lists+" }")
		if got := strings.ReplaceAll(strings.Join(commandsOf(t, s), ","), "run ", ""); got != want || len(s.Warnings) > 0 {
			t.Errorf("%s ran %s (%v), want %s", lists, got, s.Warnings, want)
		}
	}
}

func TestZippedListsGoWithBaselinesTasksAndReruns(t *testing.T) {
	s := mustParse(t, head+`metric = { name = "acc", mode = "max" }
params = { model = ["s", "l"], batch = [64, 16], classes = [10, 100], data = ["a", "b"] }
search = { zip = [["model", "batch"], ["classes", "data"]], across = ["data"], baseline = { model = "l", batch = 16 } }`)
	if got := space.Table(s.Search.Baseline).JSON(); got != `{"model":"l","batch":16,"classes":10,"data":"a"}` || s.Search.Scoring.Tasks != 2 {
		t.Errorf("the baseline is %s, on %d tasks", got, s.Search.Scoring.Tasks)
	}
	file := s.Rewrite()
	if err := file.Fix([]space.Point{s.Search.Baseline}); err != nil {
		t.Fatal(err)
	}
	again := mustParse(t, string(file.Bytes())).Search.Space
	if got := space.Table(again.GridPoint(1)).JSON(); got != `{"model":"l","batch":16,"classes":100,"data":"b"}` || again.Size() != 2 {
		t.Errorf("the rerun has %v points, with %s", again.Size(), got)
	}
	if _, err := s.Assign(s.Search.Baseline, []string{"model=xl"}); err == nil {
		t.Error("a model without a batch size was taken")
	}
}

func TestSharesSumToOne(t *testing.T) {
	shares := func(domain, algorithm string) *Sweep {
		return mustParse(t, fmt.Sprintf("command = 'run {a} {b} {c}'\nsearch = { algorithm = '%s', constraints = ['a + b + c == 1'] }\nparams = { a = %s, b = %[2]s, c = %[2]s }", algorithm, domain))
	}
	if got := commandsOf(t, shares("{ uniform = [0, 1], step = 0.1 }", "grid")); len(got) != 66 || !slices.Contains(got, "run 0.7 0.2 0.1") {
		t.Errorf("the grid has %d mixtures: %q", len(got), got)
	}
	drawn := commandsOf(t, shares("{ uniform = [0.1, 1] }", "random"))
	for _, line := range drawn {
		var a, b, c float64
		if _, err := fmt.Sscanf(line, "run %f %f %f", &a, &b, &c); err != nil || math.Abs(a+b+c-1) > 1e-12 || c < 0.1 || len(line) > 30 {
			t.Errorf("drew %s", line)
		}
	}
	if len(drawn) != 200 {
		t.Errorf("drew only %d mixtures", len(drawn))
	}
}

func TestAnOptionIsSpelledAsItsPlaceholderIs(t *testing.T) {
	const params = `
[params]
on = [false, true]
weight_decay = { choice = [0.1], when = "on" }
use_amp = { choice = [true], when = "on" }`
	got := commandsOf(t, mustParse(t, "command = 'run {arg:weight-decay} {--use-amp} {arg:weight_decay}'"+params))
	if want := []string{"run", "run --weight-decay=0.1 --use-amp --weight_decay=0.1"}; !slices.Equal(got, want) {
		t.Errorf("ran %q", got)
	}
	if _, err := Parse("sweep.toml", []byte("command = 'run --weight-decay {weight_decay}'"+params), "."); err == nil || !strings.Contains(err.Error(), "write {arg:weight-decay}") {
		t.Errorf("got %v", err)
	}
}

func TestAListThatKeepsDoublingIsRefused(t *testing.T) {
	source := head + "[params]\nblock0.uniform = [0, 1]\n"
	for i := range 30 {
		source += fmt.Sprintf("block%d.expr = '[block%d, block%[2]d]'\n", i+1, i)
	}
	if _, err := Parse("sweep.toml", []byte(source), "."); err == nil || !strings.Contains(err.Error(), "more than 2048 items") {
		t.Errorf("got %v", err)
	}
}
