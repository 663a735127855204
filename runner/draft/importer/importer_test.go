package importer

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"sweeptui/runner/spec"
	"sweeptui/sched/search"
)

func convert(source string, o Options) (file string, sweep *spec.Sweep, err error) {
	converted, _, err := Convert("in.yaml", []byte(source), o)
	if err == nil {
		sweep, err = spec.Parse("out.toml", converted, ".")
	}
	return string(converted), sweep, err
}

func TestOtherPeoplesFilesGiveWhatIsExpected(t *testing.T) {
	const dir = "../../../../shared/rllib/files/"
	listing, err := os.ReadFile(dir + "expected.json")
	if err != nil {
		t.Skip(err)
	}
	type facts struct {
		Ray, Method, Metric, Mode string
		CPU, GPU, Grid            float64
		Params                    []string
	}
	var expected map[string]facts
	if err := json.Unmarshal(listing, &expected); err != nil {
		t.Fatal(err)
	}
	for name, want := range expected {
		source, _ := spec.ReadFile(dir + name)
		_, s, err := convert(string(source), Options{Ray: want.Ray})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := facts{Method: map[search.Algorithm]string{search.Grid: "grid", search.Default: "bayes"}[s.Search.Algorithm],
			Metric: s.Metric.Name, Mode: string(s.Rules.Mode), Params: slices.Sorted(slices.Values(s.Search.Space.Names()))}
		if demand, _ := s.Resources.Demand(s.Search.Space.Sample(rand.New(rand.NewPCG(1, 1)))); want.Ray != "" {
			got = facts{Ray: want.Ray, CPU: demand.Total().CPU.Float(), GPU: demand.Total().GPU.Float(), Grid: s.Search.Space.Size()}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

const (
	wandb = "program: train.py\nmethod: random\nmetric: {name: loss}\nparameters:\n  x: "
	ppo   = "a:\n  run: PPO\n  env: E\n  stop: {training_iteration: 9}\n"
)

var conversions = []struct{ name, source, want string }{
	{"log_uniform has logarithms for bounds", wandb + "{distribution: log_uniform, min: 0, max: 1}", "loguniform = [1.0, 2.718281828"},
	{"log_uniform_values has the values", wandb + "{distribution: log_uniform_values, min: 1e-4, max: 1e-2}", "loguniform = [0.0001, 0.01]"},
	{"inv_log_uniform inverts them", wandb + "{distribution: inv_log_uniform, min: 0, max: 1}", "loguniform = [0.367879441"},
	{"whole bounds mean whole numbers", wandb + "{min: 1, max: 4}", "int = [1, 4]"},
	{"q rounds to its multiples", wandb + "{distribution: q_uniform, min: 10, max: 100, q: 8}", "round = 8"},
	{"a normal has its defaults", wandb + "{distribution: normal}", "normal = [0"},
	{"probabilities are weights", wandb + "{values: [a, b], probabilities: [0.9, 0.1]}", "weights = [0.9, 0.1]"},
	{"a list as a constant stays one value", wandb + "{value: [1, 2]}", "x = [[1, 2]]"},
	{"an unknown distribution is a mistake", wandb + "{distribution: unifrom, min: 0, max: 1}", `in.yaml:5: `},
	{"a macro picks the style", wandb + "{value: 1}\ncommand: ['${env}', python, '${program}', '${args_no_hyphens}']", "hydra"},
	{"hyperband becomes ASHA", wandb + "{min: 1, max: 4}\nearly_terminate: {type: hyperband, max_iter: 27, s: 2}", "grace_period = 3  # max_iter / eta^s\n"},
	{"min_iter beside max_iter and s is named", wandb + "{min: 1, max: 4}\nearly_terminate: {type: hyperband, min_iter: 7, max_iter: 19, s: 2}", "min_iter (7) is not carried over"},
	{"a group may lack its key", wandb + "{a: {values: [1, 2]}, b: {value: {c: 1}}}", "x.a = [1, 2]\nx.b = [{ c = 1 }]"},
	{"a launcher and its subcommand are two words", wandb + "{value: 1}\ncommand: ['${env}', accelerate launch, a b.py]", "env accelerate launch 'a b.py'"},
	{"the last value ranks, and a target ends the sweep", strings.Replace(wandb, "loss", "loss, target: 0.1", 1) + "{value: 1}", "window = 1\ntarget = 0.1"},
	{"a duplicate key is named", wandb + "{value: 1}\nprogram: other.py", `# Line 6 there: duplicate key "program"`},
	{"a grid is found at any depth", ppo + "  config: {model: {a: {grid_search: [1, 2]}}}", "model.a = [1, 2]"},
	{"num_samples repeats the grid", ppo + "  num_samples: 3", "repeats = 3"},
	{"new Ray gets a driver", ppo, "rllib_driver.py"},
	{"several experiments need a choice", ppo + "b: {run: DQN, env: E}", "--experiment"},
	{"an alias bomb is refused", bomb(), "which is the limit"},
	{"broken YAML has its line", "a: 1\n\tb: 2", "in.yaml:2: "},
}

func bomb() string {
	source := "a0: &a0 [x]\n"
	for i := range 30 {
		source += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	return source
}

func TestConversions(t *testing.T) {
	for _, c := range conversions {
		file, _, err := convert(c.source, Options{})
		if err != nil {
			file = err.Error()
		}
		if !strings.Contains(file, c.want) || strings.Contains(file, "max_t =") {
			t.Errorf("%s: no %q in\n%s", c.name, c.want, file)
		}
	}
}

// FuzzConvert holds that what is written is TOML, whatever its values mean.
func FuzzConvert(f *testing.F) {
	for _, c := range conversions {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		var document map[string]any
		if file, _, err := Convert("in.yaml", []byte(source), Options{}); err == nil && toml.Unmarshal(file, &document) != nil {
			t.Errorf("%v in\n%s", toml.Unmarshal(file, &document), file)
		}
	})
}
