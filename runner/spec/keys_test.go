package spec

import (
	"reflect"
	"strings"
	"testing"

	"sweeptui/sched"
)

const plainSweep = head + "metric.name = 'acc'\nmetric.mode = 'max'\nparams = { x = [1, 2], y = [3, 4, 5], z.uniform = [0, 1] }\n"

func TestWhatIsUnsetIsToldFromZero(t *testing.T) {
	for source, holds := range map[string]func(*Sweep) bool{
		"": func(s *Sweep) bool {
			return !s.Isolate.On && !s.Isolate.Off && s.Resources.AutoGPU && !s.Resources.AutoCPU && !s.Limits.NoStall && !s.Limits.HasFinish && s.Search.Scoring.Statistic == ""
		},
		"isolate = false":              func(s *Sweep) bool { return s.Isolate.Off },
		"resources.gpu = 0":            func(s *Sweep) bool { return !s.Resources.AutoGPU && s.Resources.DeclaresGPUs },
		"resources.cpu = ' Auto'":      func(s *Sweep) bool { return s.Resources.AutoCPU && !s.Resources.DeclaresCPUs },
		"env.CUDA_VISIBLE_DEVICES = 1": func(s *Sweep) bool { return !s.Resources.AutoGPU },
		"limits.stall = 'none'":        func(s *Sweep) bool { return s.Limits.NoStall },
		"limits.finish = '0s'":         func(s *Sweep) bool { return s.Limits.HasFinish && s.Limits.Finish == 0 },
		"metric.target = 0":            func(s *Sweep) bool { return s.Search.Scoring.Target != nil },
	} {
		if s := mustParse(t, plainSweep+source); !holds(s) {
			t.Errorf("%q gave %+v", source, s)
		}
	}
}

func TestRequirementsAndObjectivesAreRead(t *testing.T) {
	s := mustParse(t, plainSweep+"metric.require = [' val/ms<=1e3 ']\n[[objective]]\nname = '@seconds'\n[[objective]]\nname = 'f1'\nmode = 'Max'").Search.Scoring
	if !reflect.DeepEqual(s.Require, []sched.Requirement{{Name: "val/ms", Operator: "<=", Limit: 1000}}) ||
		!reflect.DeepEqual(s.Objectives, []sched.Objective{{Name: sched.Seconds, Mode: sched.Min}, {Name: "f1", Mode: sched.Max}}) {
		t.Errorf("got %+v", s)
	}
}

func TestKeysThatDoNotGoTogether(t *testing.T) {
	for source, want := range map[string]string{
		head + "keep = 3":                                                      ":2: keep has nothing to judge trials by",
		plainSweep + "metric.score = 'reach'":                                  ":5: score = \"reach\" needs the value",
		plainSweep + "metric.require = ['ms = 3']":                             ":5: metric.require cannot hold",
		plainSweep + "[[objective]]\nname = 'acc'\n[[objective]]\nname = 'ms'": ":5: acc is an objective already",
		plainSweep + "search.compare = 'z'":                                    "whose values cannot be listed",
		plainSweep + "search = { compare = 'x', across = ['x'] }":              "in both search.compare and search.across",
		plainSweep + "search.zip = [['x', 'y']]":                               ":5: search.zip joins x, which lists 2, and y, which lists 3",
		plainSweep + "search.zip = [['x', 'xx']]":                              "which is not a parameter",
		plainSweep + "search.zip = [['x', 'x']]":                               "names x twice",
		plainSweep + "metric.score = 'rate'\nresources.cpu = 'auto'":           ":6: resources.cpu = \"auto\" gives trials unequal shares",
		plainSweep + "env.CUDA_VISIBLE_DEVICES = 0\nresources.gpu = 1":         ":5: this sets CUDA_VISIBLE_DEVICES",
		"command = 'CUDA_VISIBLE_DEVICES=0 train'\nresources.gpu = 'auto'":     ":1: this sets CUDA_VISIBLE_DEVICES",
	} {
		if _, err := Parse("sweep.toml", []byte(source), "."); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", source, err, want)
		}
	}
}

func TestAnEditHasTheEffectOfItsKey(t *testing.T) {
	const before = head + "metric.name = 'loss'\nparams.x = [1, 2]\n"
	for edit, want := range map[string]Effect{
		"limits.timeout = '1h'":         Harmless,
		"metric.mode = 'min'":           Harmless, // as it was guessed
		"arg_style = 'equals'":          Harmless,
		"arg_style = 'space'":           ChangesTraining,
		"ENV.A = 1":                     ChangesTraining,
		"metric.step = 'epoch'":         ChangesReading,
		"metric.mode = 'max'":           ChangesRanking,
		"scheduler.max_t = 8":           ChangesRanking,
		"objective = [{ name = 'ms' }]": ChangesRanking,
	} {
		added, removed := Changes([]byte(before), []byte(before+edit)), Changes([]byte(before+edit), []byte(before))
		if len(added) != 1 || added[0].Effect != want || len(removed) != 1 || removed[0].Effect != want {
			t.Errorf("%s gave %+v, and undoing it %+v", edit, added, removed)
		}
	}
}
