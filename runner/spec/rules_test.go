package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"sweeptui/runner/spec/command"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
)

func mustParse(t *testing.T, source string) *Sweep {
	t.Helper()
	s, err := Parse("sweep.toml", []byte(source), ".")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// explore runs a search on its own, and returns the points that it tried and
// why it ended.
func explore(s *Sweep, trials int, objective func(space.Point) float64) ([]space.Point, error) {
	settings := s.Search
	settings.Allowed, settings.Confirm = s.Satisfies, 0
	study := search.New(settings)
	var points []space.Point
	for id := 1; id <= trials; id++ {
		proposal, err := study.Ask(search.Budget{})
		if err != nil {
			return points, err
		}
		points = append(points, proposal.Point)
		study.Tell(sched.Trial{ID: id, Config: id, Point: proposal.Point, Fate: sched.Finished,
			Curve: score.Curve{Summary: score.Summary{Reports: 1}}, Last: sched.Mark{Step: 1, Value: objective(proposal.Point)}})
	}
	return points, nil
}

func flat(space.Point) float64 { return 0 }

func TestAGridHasEachConditionalPointOnce(t *testing.T) {
	s := mustParse(t, `command = "train {--nesterov} {arg:momentum} {arg:model} --n {n}"
search.algorithm = "grid"
[params]
nesterov  = { choice = [true, false], when = "momentum > 0" }
momentum  = { choice = [0, 0.9], when = "optimizer == 'sgd'" }
optimizer = ["sgd", "adam"]
model.k   = { int = [1, 2], when = "optimizer != 'sgd'" }
model.w   = { expr = "2 ** model.k" }
n         = { expr = "floor((model.w ?? 7) / 2)" }`)
	points, _ := explore(s, 100, flat)
	var got []string
	for _, p := range points {
		line, err := s.Command.Fill(command.Values{Style: s.Style, Point: p, Paths: s.Paths})
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, strings.Join(strings.Fields(line.Shell)[1:], " "))
	}
	want := []string{"--momentum=0 --n 3", "--nesterov --momentum=0.9 --n 3", "--momentum=0.9 --n 3",
		"--model.k=1 --model.w=2 --n 1", "--model.k=2 --model.w=4 --n 2"}
	if !slices.Equal(got, want) || s.Search.Space.Size() != 5 || s.GridSize(100) != 5 || len(s.Warnings) > 0 {
		t.Errorf("got %q of %v, and %v; want %q", got, s.Search.Space.Size(), s.Warnings, want)
	}
}

func TestEveryMethodKeepsToTheRulesAndModelsLearnThem(t *testing.T) {
	number := func(p space.Point, name string) float64 {
		v, _ := p.Get(name)
		x, _ := v.Number()
		return x
	}
	// The best lies two conditions deep.
	loss := func(p space.Point) float64 {
		if _, deep := p.Get("damping"); deep {
			return math.Abs(number(p, "damping") - 0.2)
		}
		return 2 - number(p, "momentum")
	}
	late := map[string]float64{}
	for _, algorithm := range []string{"random", "tpe", "gp"} {
		s := mustParse(t, head+`metric = { name = "loss", mode = "min" }
search = { algorithm = "`+algorithm+`", constraints = ["momentum < 0.9 and beta > 0.1"] }
[params]
optimizer = ["adam", "sgd", "lion"]
beta      = { uniform = [0, 1], when = "optimizer == 'adam'" }
momentum  = { uniform = [0, 1], when = "optimizer == 'sgd'" }
damping   = { uniform = [0, 1], when = "momentum > 0.5" }
twice     = { expr = "2 * momentum" }`)
		points, err := explore(s, 60, loss)
		if err != nil {
			t.Fatal(err)
		}
		for i, p := range points {
			optimizer, _ := p.Get("optimizer")
			want := map[string]string{"adam": "optimizer beta", "lion": "optimizer", "sgd": "optimizer momentum twice"}[optimizer.String()]
			if number(p, "momentum") > 0.5 {
				want = "optimizer momentum damping twice"
			}
			if strings.Join(p.Names(), " ") != want || number(p, "twice") != 2*number(p, "momentum") ||
				number(p, "momentum") >= 0.9 || optimizer.String() == "adam" && number(p, "beta") <= 0.1 {
				t.Errorf("%s tried %v", algorithm, space.Table(p))
			}
			if i >= 30 {
				late[algorithm] += loss(p)
			}
		}
	}
	if late["tpe"] > late["random"]*2/3 || late["gp"] > late["random"]*2/3 {
		t.Errorf("the losses of the late trials add up to %v", late)
	}
}

func TestAnInactiveParameterInAnExpression(t *testing.T) {
	const params = head + "params.on = [false, true]\nparams.x = { choice = [4], when = 'on' }\n"
	for constraint, want := range map[string]bool{
		"x < 3": true, "not (x > 3)": true, "x < 3 or on": true, "x < 3 and on": false, "on and x < 3": false,
		"not (x > 3 or !on)": false, "x != null": false, "(x ?? 1) > 3": false,
	} {
		s := mustParse(t, params+fmt.Sprintf("search.constraints = [%q]", constraint))
		if got := s.Satisfies(s.Search.Space.GridPoint(0)); got != want {
			t.Errorf("without x, %s is met: %v", constraint, got)
		}
	}
	s := mustParse(t, params+"resources.cpu = '1 + x'")
	for n, want := range []float64{1, 5} {
		if demand, err := s.Resources.Demand(s.Search.Space.GridPoint(n)); err != nil || demand.Total().CPU.Float() != want {
			t.Errorf("point %d needs %v (%v), want %v CPUs", n, demand, err, want)
		}
	}
}

func TestMistakesInRules(t *testing.T) {
	const conditional = "params.on = [true, false]\nparams.x = { choice = [1], when = 'on' }\n"
	for source, want := range map[string]string{
		head + "[params]\na = { expr = 'b' }\nb = { int = [1, 2], when = 'c > 1' }\nc = { expr = 'a' }": ":3: a depends on itself (a needs b needs c needs a)",
		head + "params.a = { int = [1, 2], when = 'a > 1' }":                                            ":2: a depends on itself",
		head + "params.size = 1\nparams.a = { expr = 'sise * 2' }":                                      `:3: params.a.expr: in "sise * 2": "sise" is not a parameter; did you mean "size"?`,
		head + "params.n = [1, 2]\nparams.a = { int = [1, 2], when = 'n' }":                             ":3: params.a.when: \"n\" gives",
		head + "params.n = [0, 1, 2]\nparams.a = { expr = '1 / n' }":                                    "(at n=0)",
		head + "params.n = [1, 2]\nparams.a = { value = 3, when = 'n > 1' }":                            ":3: params.a.when has no range to go with",
		head + "params.n = [1, 2]\nparams.a = { expr = 'n', step = 2 }":                                 `:3: unknown key "step"`,
		"command = 'train {x}'\n" + conditional:                                                         ":1: {x} has no value where that parameter is inactive; write {arg:x}",
		"command = 'train {y}'\nparams.y.expr = 'x + 1'\n" + conditional:                                ":1: {y} has no value",
		head + "env.X = '{x}'\n" + conditional:                                                          ":2: {x} has no value",
		head + "params.a = ['sgd', 'adam']\nparams.b = { int = [1, 2], when = \"a == 'SGD'\" }":         "b may never be active",
		head + "params.batch = { loguniform = [1, 100], round = 8 }":                                    ":2: params.batch rounds some draws to 0",
		head + "params.batch = { uniform = [8, 30], round = 8 }":                                        "rounds some draws to 32",
	} {
		s, err := Parse("sweep.toml", []byte(source), ".")
		if err == nil {
			err = s.Warnings
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", source, err, want)
		}
	}
}

func TestWhatIsDerivedFromConstantsIsAConstant(t *testing.T) {
	s := mustParse(t, "command = 'train {b}'\nsetup = 'make {b}'\nparams.b.expr = 'a * 2'\nparams.a = 3")
	if b, _ := s.Constants().GridPoint(0).Get("b"); b != space.Int(6) || len(s.Warnings) > 0 {
		t.Errorf("got %v and %v", b, s.Warnings)
	}
}

func TestAGridPassesOverWhatAConstraintRulesOut(t *testing.T) {
	s := mustParse(t, head+`trials = 5
params = { a.int = [1, 1000], b.int = [1, 1000], c.int = [1, 1000], d.int = [1, 1000] }
search = { algorithm = "grid", constraints = ["b + c + d > 0 and a > 900", "c == 7"] }`)
	points, err := explore(s, 2, flat)
	if err != nil || space.Table(points[1]).JSON() != `{"a":901,"b":1,"c":7,"d":2}` || s.GridSize(5) != 5 {
		t.Errorf("got %v and %v", points, err)
	}

	s = mustParse(t, head+`params = { a.int = [1, 6], b = { int = [1, 6], when = "a > 2" }, c.int = [1, 6] }
search = { algorithm = "grid", constraints = ["a != 4 and (b < a or c == 1)", "b % 2 == 0"] }`)
	// Without b, a is 1 or 2. For a of 3, 5 and 6, the even b below a take any c, and the others one.
	points, _ = explore(s, 1000, flat)
	if len(points) != 2*6+(6+2)+(12+1)+(12+1) || s.GridSize(1000) != len(points) {
		t.Errorf("the grid has %d points, and counts %d", len(points), s.GridSize(1000))
	}
}

func TestASearchSaysWhenItGivesUp(t *testing.T) {
	s := mustParse(t, head+"params.x.uniform = [0, 1]\nsearch.constraints = ['x < 1e-12']")
	if _, err := explore(s, 1, flat); err != search.ErrGaveUp {
		t.Errorf("got %v", err)
	}
}
