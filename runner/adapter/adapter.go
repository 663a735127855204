// Package adapter lets a script that was written for Optuna, Ray Tune, W&B,
// MLflow or TensorBoard run unchanged as a trial. The work is done by the Python
// modules embedded here, which the trial's interpreter finds on PYTHONPATH. They
// read the trial's params.json, and append its reports to a file of JSON lines.
package adapter

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
)

//go:embed python/*.py python/sweeptui_adapter/*.py
var modules embed.FS

const (
	modulesFolder = "adapter"
	reportsFile   = "reports.jsonl"
)

// Install writes the Python modules into the folder of a sweep that has an adapter.
func Install(sweep *spec.Sweep, sweepDir string) error {
	if sweep.Adapter == "" {
		return nil
	}
	return writeModules(filepath.Join(sweepDir, modulesFolder))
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
		// On resume, a job that still runs may be importing the file.
		if present, _ := os.ReadFile(path); err != nil || bytes.Equal(present, source) {
			return err
		}
		return os.WriteFile(path, source, 0o666)
	})
}

// Environment adds what loads the adapter to a trial's other changes to the
// environment, where NAME=value sets a variable and a bare NAME removes one.
func Environment(sweep *spec.Sweep, sweepDir string, changes []string) []string {
	if sweep.Adapter == "" {
		// A sweep inside another's trial must not inherit its adapter.
		if os.Getenv("SWEEPTUI_ADAPTER") != "" {
			changes = append(changes, "SWEEPTUI_ADAPTER")
		}
		return changes
	}
	return append(changes,
		"SWEEPTUI_ADAPTER="+string(sweep.Adapter),
		"SWEEPTUI_GOALS="+goals(sweep),
		pythonPath(filepath.Join(sweepDir, modulesFolder), changes))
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

// goals returns, as JSON, the values at which a trial is complete. With them the
// Ray adapter ends a trainable at once, and not only after a further iteration.
func goals(sweep *spec.Sweep) string {
	rising := map[string]float64{}
	for _, goal := range sweep.Stop {
		if !goal.Falling {
			rising[goal.Field] = goal.Value
		}
	}
	if asha, step := sweep.Rules.ASHA, sweep.Metric.Step; asha != nil && asha.MaxT > 0 && step != "" {
		rising[step] = min(asha.MaxT, cmp.Or(rising[step], asha.MaxT))
	}
	text, _ := json.Marshal(rising) // the sweep file admits only finite numbers
	return string(text)
}

// Source points an attempt's reader at the adapter's reports. What the script
// prints is then not read, so that nothing is counted twice.
func Source(sweep *spec.Sweep, trialDir string, source logs.Source) logs.Source {
	switch reports := filepath.Join(trialDir, reportsFile); {
	case !readsReports(sweep):
	case sweep.Adapter == spec.WandB && !needsAdapterForParams(sweep):
		// Every imported W&B sweep has this adapter, though its program may only print.
		source.Preferred, source.Exact = reports, true
	default:
		source.From, source.Exact = logs.EscapeGlob(reports), true
	}
	return source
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
