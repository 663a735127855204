package adapter

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/logs"
	"sweeptui/runner/spec"
)

func parse(t *testing.T, source string) *spec.Sweep {
	t.Helper()
	sweep, err := spec.Parse("sweep.toml", []byte("command = 'true'\n"+source), ".")
	if err != nil {
		t.Fatal(err)
	}
	return sweep
}

// python runs in an empty folder, and returns all that it printed.
func python(t *testing.T, env []string, args ...string) (string, error) {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	cmd := exec.Command("python3", args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// trialWith returns the environment of a trial whose own PYTHONPATH holds one module.
func trialWith(t *testing.T, adapter, module, source string) []string {
	sweep, sweepDir, own := parse(t, "adapter = '"+adapter+"'"), t.TempDir(), t.TempDir()
	if err := Install(sweep, sweepDir); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(own, module), []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	job := keeper.Job{Dir: sweep.Dir, Env: []string{"SWEEPTUI_TRIAL_DIR=" + sweepDir, "PYTHONPATH=" + own}}
	Equip(&job, sweep, sweepDir, "")
	return job.Env
}

func TestTheUsersSitecustomizeStillRuns(t *testing.T) {
	env := trialWith(t, "optuna", "sitecustomize.py", "print('once'); answer = 42")
	output, err := python(t, env, "-c", "import sys, sitecustomize; print(sitecustomize.answer, 'sweeptui_adapter' in sys.modules)")
	if want := "once\n42 True\n"; err != nil || output != want {
		t.Errorf("got %q and %v, want %q", output, err, want)
	}
}

func TestALibraryThatLacksSomethingIsNamed(t *testing.T) {
	t.Parallel()
	for adapter, library := range map[string]string{"optuna": "optuna", "wandb": "wandb", "mlflow": "mlflow", "tensorboard": "tensorboardX"} {
		env := trialWith(t, adapter, library+".py", "__version__ = '0.1'")
		output, err := python(t, env, "-c", "try: import "+library+"\nexcept Exception: pass")
		if want := library + " 0.1 lacks something that sweeptui's adapter relies on"; err == nil || !strings.Contains(output, want) {
			t.Errorf("got %q and %v, want a failure with %q", output, err, want)
		}
	}
}

func TestOtherLibrariesAreLeftAlone(t *testing.T) {
	if output, err := python(t, trialWith(t, "optuna", "wandb.py", ""), "-c", "import wandb"); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestConditionsMatchRandomBranches(t *testing.T) {
	t.Parallel()
	env, err := Probe(t.TempDir()).Prepare(time.Now().Add(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	script, _ := filepath.Abs("testdata/random_branches.py")
	if output, err := python(t, env, script); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestGoalsAreThoseThatCountUp(t *testing.T) {
	sweep := parse(t, `adapter = "ray"
metric = { name = "loss", mode = "min", step = "epoch" }
scheduler.max_t = 8
stop = { loss = 0.1, epoch = 20, samples = 500 }`)
	if got, want := string(settingsOf(sweep)), `"goals":{"epoch":8,"samples":500},"rungs":[1,4]`; !strings.Contains(got, want) {
		t.Errorf("no %s in %s", want, got)
	}
}

func TestAWandBProgramMayPrintOnlyIfItGetsItsParameters(t *testing.T) {
	for keys, mayPrint := range map[string]bool{
		"params.x = [1, 2]":                          false,
		"params.x = [1, 2]\nenv.SEED = '{seed}'":     false,
		"params.x = [1, 2]\nenv.X = '{x}'":           true,
		"params.x = [1, 2]\nenv.X = '{params_file}'": true,
		"params.x = 1":                               true,
	} {
		_, source := Reading(parse(t, "adapter = 'wandb'\n"+keys), "/trial", logs.Query{}, logs.Source{})
		if got := source.From == ""; got != mayPrint || source.From+source.Preferred != "/trial/reports.jsonl" {
			t.Errorf("with %q, the source is %+v", keys, source)
		}
	}
}

func TestTheSweepFileMaySayWhereTheMetricIs(t *testing.T) {
	for keys, want := range map[string]string{"": `/a\[1\]/reports.jsonl`, "line = 'eval'": "", "pattern = 'is (.*)'": ""} {
		sweep := parse(t, "adapter = 'optuna'\n[metric]\nname = 'loss'\n"+keys)
		if _, got := Reading(sweep, "/a[1]", logs.Query{}, logs.Source{}); got.From != want {
			t.Errorf("with %q, the metric comes from %q, want %q", keys, got.From, want)
		}
	}
}
