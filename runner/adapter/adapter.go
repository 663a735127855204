// Package adapter lets a script that was written for Optuna, Ray Tune, W&B,
// MLflow or TensorBoard run unchanged as a sweep. The work is done by the Python
// modules embedded here, which the script's interpreter finds on PYTHONPATH.
//
// The script runs in three ways: once as a probe for init, as a worker that takes
// trial after trial, and once more as the closing run. For each trial a worker
// reads params.json and appends to reports.jsonl. It learns of verdicts and of
// other workers' trials from the journal.
package adapter

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/logs"
	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
)

//go:embed python/*.py python/sweeptui_adapter/*.py
var modules embed.FS

const (
	modulesFolder = "adapter"
	reportsFile   = "reports.jsonl"

	adapterVariable = "SWEEPTUI_ADAPTER"
)

// Install writes the Python modules, and what they must know of the sweep file, into
// the folder of a sweep that has an adapter.
func Install(sweep *spec.Sweep, sweepDir string) error {
	if sweep.Adapter == "" {
		return nil
	}
	dir := filepath.Join(sweepDir, modulesFolder)
	if err := writeModules(dir); err != nil {
		return err
	}
	return writeIfChanged(filepath.Join(dir, settingsFile), settingsOf(sweep))
}

func writeModules(dir string) error {
	if strings.ContainsRune(dir, os.PathListSeparator) {
		return fmt.Errorf("PYTHONPATH cannot name %s, which has a colon; an adapter needs a folder without one", dir)
	}
	return fs.WalkDir(modules, "python", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, strings.TrimPrefix(name, "python"))
		if err != nil || entry.IsDir() {
			return cmp.Or(err, os.MkdirAll(path, 0o777))
		}
		source, err := modules.ReadFile(name)
		if err != nil {
			return err
		}
		return writeIfChanged(path, source)
	})
}

// writeIfChanged never shows half a file, since a job that runs may be reading it.
func writeIfChanged(path string, content []byte) error {
	if present, _ := os.ReadFile(path); bytes.Equal(present, content) {
		return nil
	}
	if err := os.WriteFile(path+".new", content, 0o666); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Equip loads the adapter into a trial's job, which must be complete otherwise.
// code is the same text for trials that run the same code.
func Equip(job *keeper.Job, sweep *spec.Sweep, sweepDir, code string) {
	if sweep.Adapter == "" {
		// A sweep inside another's trial must not inherit its adapter.
		if os.Getenv(adapterVariable) != "" {
			job.Env = append(job.Env, adapterVariable)
		}
		return
	}
	job.Env = append(job.Env, loading(sweep, sweepDir, job.Env)...)
	if job.Dir != sweep.Dir {
		job.Env = append(job.Env, "SWEEPTUI_ISOLATED=1")
	}
	if sweep.Adapter.PassesParams() && !shellReadsTrial(sweep) {
		job.Worker = workerKey(*job, sweep, code)
	}
}

// loading returns the changes to the environment that load the adapter.
func loading(sweep *spec.Sweep, sweepDir string, earlier []string) []string {
	return []string{adapterVariable + "=" + string(sweep.Adapter), pythonPath(filepath.Join(sweepDir, modulesFolder), earlier)}
}

// pythonPath puts dir before whichever PYTHONPATH the changes leave.
func pythonPath(dir string, changes []string) string {
	rest := os.Getenv("PYTHONPATH")
	for _, change := range changes {
		if name, value, _ := strings.Cut(change, "="); name == "PYTHONPATH" {
			rest = value
		}
	}
	if rest == "" {
		return "PYTHONPATH=" + dir
	}
	return "PYTHONPATH=" + dir + string(os.PathListSeparator) + rest
}

// Reading points an attempt's reader at the adapter's reports. What the script
// prints is then not read, so that nothing is counted twice.
func Reading(sweep *spec.Sweep, trialDir string, query logs.Query, source logs.Source) (logs.Query, logs.Source) {
	// An objective that has returned is complete, even if its last step is a rung.
	if sweep.Adapter == spec.Optuna && readsReports(sweep) {
		query.Goals = append(slices.Clip(query.Goals), logs.Goal{Field: "returned", Value: 1})
	}
	switch reports := filepath.Join(trialDir, reportsFile); {
	case !readsReports(sweep):
	case sweep.Adapter == spec.WandB && !needsAdapterForParams(sweep):
		// Every imported W&B sweep has this adapter, though its program may only print.
		source.Preferred, source.Exact = reports, true
	default:
		source.From, source.Exact = logs.EscapeGlob(reports), true
	}
	return query, source
}

// readsReports is false where the sweep file itself says where the metric is.
func readsReports(sweep *spec.Sweep) bool {
	return sweep.Adapter != "" && sweep.Metric.From == nil && sweep.Metric.Pattern == nil && sweep.Metric.Line == ""
}

// needsAdapterForParams reports whether the trials differ only through the
// adapter. Where that never acts, they are all the same run, and none may count.
func needsAdapterForParams(sweep *spec.Sweep) bool {
	placeholders := sweep.Command.Names()
	for _, variable := range sweep.Env {
		placeholders = append(placeholders, variable.Value.Names()...)
	}
	passesParams := func(name string) bool {
		return command.PassesAll(name) || name == command.ConfigFile || !slices.Contains(command.Builtins(), name)
	}
	return len(sweep.Search.Space.Varying()) > 0 && !slices.ContainsFunc(placeholders, passesParams)
}

var awaitedCalls = map[spec.Adapter]string{
	spec.Optuna:      "study.optimize",
	spec.Ray:         "Tuner.fit or tune.run",
	spec.WandB:       "wandb.init",
	spec.MLflow:      "log_metric or log_metrics",
	spec.TensorBoard: "add_scalar",
}

// Hint returns what to add to the explanation of a trial that gave no metric.
func Hint(sweep *spec.Sweep, trialDir string) string {
	if _, err := os.Stat(filepath.Join(trialDir, reportsFile)); err == nil || !readsReports(sweep) {
		return ""
	}
	return fmt.Sprintf("; the %s adapter saw no call of %s: if the script makes one, the command must keep PYTHONPATH, and run Python without -I, -E or -S",
		sweep.Adapter, awaitedCalls[sweep.Adapter])
}
