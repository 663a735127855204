package spec

import (
	"fmt"
	"strings"
	"testing"

	"sweeptui/runner/spec/command"
)

// thirdRun spells what a configuration's third run is given, and the seed shown for it.
func thirdRun(t *testing.T, s *Sweep) string {
	v := s.Seeded(command.Values{Style: s.Style, Point: s.Search.Space.GridPoint(0), Repeat: s.FirstRepeat + 2, Seed: 7, ConfigFile: "c"})
	line, err := s.Command.Fill(v)
	if err != nil {
		t.Fatal(err)
	}
	given := line.Shell
	for _, variable := range s.Env {
		given += " $" + variable.Value.Text(v)
	}
	if s.Config != nil {
		copied, _ := s.Config.Fill(v)
		given += " " + strings.SplitN(string(copied), "\n", 2)[0]
	}
	return fmt.Sprint(given, " -> ", s.Seeding.Of(v.Point, 7, 3))
}

func TestAFixedSeedCountsUpFromRunToRun(t *testing.T) {
	for source, want := range map[string]string{
		"command = 'run --seed 42 --torch-seed=1 --split-seed 5 --n 3'": "run --seed 44 --torch-seed=3 --split-seed 5 --n 3 -> 44",
		"command = 'SEED=1 run +train.seed=0 out/seed=9 seed=9/x'":      "SEED=3 run +train.seed=2 out/seed=9 seed=9/x -> 3",
		"command = ['run', '--seed', 42]\nsearch.first_repeat = 4":      "run --seed 47 -> 47",
		"command = 'run {args}'\nparams.seed = 42":                      "run --seed=44 -> 44",
		"command = 'run --seed {s}'\nparams.s = 42":                     "run --seed 44 -> 44",
		"command = 'run'\nenv.SEED = '5'":                               "run $7 -> 7",
		"command = 'run {config_file}'\nconfig.base = 'c.yaml'":         "run c seed: 3 -> 3",
		"command = 'run'\nconfig = { base = 'c.yaml', set.seed = 10 }":  "run seed: 12 -> 12",
		"command = 'run --seed {seed} --np-seed 1'":                     "run --seed 7 --np-seed 1 -> 7",
		"command = 'run {args} --np-seed 1'\nparams.seed = [5, 6]":      "run --seed=5 --np-seed 1 -> 5",
		"command = 'run --seed -1'":                                     "run --seed -1 -> 7",
	} {
		s, err := parseBeside(t, source)
		if err != nil {
			t.Fatal(err)
		}
		if got := thirdRun(t, s); got != want {
			t.Errorf("%s\ngave %s, want %s", source, got, want)
		}
	}
}
