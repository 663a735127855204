package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sweeptui/runner/spec/command"
)

const takesConfig = "command = 'train --config {config_file} --fold {fold}'\nparams.fold = 0\nconfig.base = 'c.yaml'\n"

func parseBeside(t *testing.T, source string) (*Sweep, error) {
	dir := t.TempDir()
	if err := os.Mkdir(dir+"/configs", 0o777); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"c.yaml": "\ufeffseed: 1\r\nout: x\r\noptim:\r\n  lr: 0.1\r\n  momentum: 0.5\r\nsize: &size 4\r\nwidth: *size\r\n", "c.toml": "lr = 1", "c.py": "lr = 1",
		"configs/base.yaml": "{seed: 0, trainer: {out_dir: x}, optim: {lr: 1}}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Parse("sweep.toml", []byte(source), dir)
}

func TestEachTrialGetsItsOwnConfig(t *testing.T) {
	s, err := parseBeside(t, takesConfig+`config.set = { seed = "{seed}", out = "{trial_dir}/m", width = ["{optim.lr}"] }
params.optim.lr = [1e-5, 1.0]
params."optim.momentum" = { choice = [0.9], when = "optim.lr > 0.5" }`)
	if err != nil || len(s.Warnings) > 0 {
		t.Fatal(err, s)
	}
	for n, optim := range []string{"0.00001\n  momentum: 0.5\nsize: 4\nwidth:\n  - 0.00001\n", "1.0\n  momentum: 0.9\nsize: 4\nwidth:\n  - 1.0\n"} {
		got, err := s.Config.Fill(command.Values{Point: s.Search.Space.GridPoint(n), Paths: s.Paths, Seed: 7, TrialDir: "/t: 1"})
		if want := "seed: 7\nout: \"/t: 1/m\"\noptim:\n  lr: " + optim; string(got) != want {
			t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
		}
	}
}

func TestMistakesAndWarningsOfConfigAndIsolate(t *testing.T) {
	for source, want := range map[string]string{
		takesConfig + "params.optim.momentun = [1, 2]":                                              `:4: c.yaml has no optim.momentun, so it is added to each copy; did you mean "optim.momentum"?`,
		takesConfig + "params.lr = [1, 2]":                                                          `did you mean "optim.lr"?`,
		takesConfig + "config.set.outt = 1":                                                         `:4: c.yaml has no outt`,
		takesConfig + "params.size = [1, 2]":                                                        "has an alias of size",
		takesConfig + "params.seed.a = [1, 2]":                                                      ":3: in c.yaml, seed.a cannot be set",
		takesConfig + "params.out = '{trial_dir}'":                                                  ":4: a parameter's value is passed as it is written, so {trial_dir} in out is not filled in; put it in config.set",
		takesConfig + "params.out = 1\nconfig.set.out = 2":                                          "both a parameter and set here",
		takesConfig + "config.set.out = '{trail_dir}'":                                              `did you mean "trial_dir"?`,
		"command = 'train {config_file}'":                                                           ":1: {config_file} is a copy of config.base",
		"command = 'train'\nconfig.base = 'c.yaml'\nisolate = false":                                ":2: with isolate = false, the script would never see",
		"command = 'train {config_file}'\nconfig.base = 'none.yaml'":                                ":2: config.base is ",
		"command = 'train {config_file}'\nconfig.base = 'c.toml'\nparams.lr = [1, { null = true }]": "TOML has no null",
		"command = 'train'\nconfig.base = 'c.py'\nparams.lr_ = [1, 2]":                              `:3: c.py assigns no lr_, so it cannot be set; did you mean "lr"?`,
		"command = 'train'\nisolate = ['../out']":                                                   `:2: isolate lists "../out"`,
	} {
		s, err := parseBeside(t, source)
		if err == nil {
			err = s.Warnings
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", source, err, want)
		}
	}
}

func TestTheReferencesExampleOfConfigIsRight(t *testing.T) {
	page, _ := os.ReadFile("../../docs/sweep-file.md")
	_, example, _ := strings.Cut(string(page), "```TOML\n")
	example, _, _ = strings.Cut(example, "```")
	if s, err := parseBeside(t, example); err != nil || len(s.Warnings) > 0 || s.Config == nil {
		t.Errorf("got %v and %v from\n%s", s, err, example)
	}
}

func TestACopyStandsInPlaceUnlessTheScriptIsPassedIt(t *testing.T) {
	for source, want := range map[string]bool{
		"command = 'train'\nconfig.base = 'c.yaml'":                                 true,
		"command = 'train {config_file}'\nconfig.base = 'c.yaml'":                   false,
		"command = 'train {config_file}'\nconfig.base = 'c.py'":                     true,
		"command = 'train {config_file}'\nconfig.base = 'c.py'\nisolate = false":    false,
		"command = 'train {config_file}'\nconfig.base = '../c.py'\ndir = 'configs'": false,
	} {
		if s, err := parseBeside(t, source); err != nil || s.Config.InPlace != want {
			t.Errorf("%s\ngave %v and %+v", source, err, s)
		}
	}
}

func TestWhatAProgramComputesFromAnOptionIsLeftAlone(t *testing.T) {
	const script = "lr = 0.1\nbatch = args.batch // 2\n"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "t.py"), []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	s, err := Parse("sweep.toml", []byte("command = 'python t.py --batch {batch}'\nconfig.base = 't.py'\nparams = { lr = 0.5, batch = 8 }"), dir)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := s.Config.Fill(command.Values{Point: s.Search.Space.Resolve(nil)}); string(got) != strings.Replace(script, "0.1", "0.5", 1) {
		t.Errorf("the copy is %q", got)
	}
}
