package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sweeptui/runner/spec"
)

// byPrecedence puts those that search before those that only log, since a Ray
// or Optuna script often logs to one of the others.
var byPrecedence = []spec.Adapter{spec.Ray, spec.Optuna, spec.WandB, spec.MLflow, spec.TensorBoard}

// Probe is the scratch folder of one run of a command with every adapter loaded.
// Each adapter that the command sets to work leaves its reports there, and
// perhaps its Findings.
type Probe string

// Prepare returns the changes to the environment for a run that is stopped at
// the given time.
func (p Probe) Prepare(until time.Time) ([]string, error) {
	var all []string
	for _, adapter := range byPrecedence {
		all = append(all, string(adapter))
	}
	dir := p.file(modulesFolder)
	return []string{
		adapterVariable + "=" + strings.Join(all, ","),
		"SWEEPTUI_PROBE_DIR=" + string(p),
		fmt.Sprintf("SWEEPTUI_PROBE_UNTIL=%.3f", float64(until.UnixMilli())/1000),
		pythonPath(dir, nil),
	}, writeModules(dir)
}

func (p Probe) file(name string) string { return filepath.Join(string(p), name) }

// Active returns the adapter that fits the command so far, if any, and the path
// of its reports.
func (p Probe) Active() (adapter spec.Adapter, reports string) {
	for _, adapter := range byPrecedence {
		reports := p.file(string(adapter) + ".jsonl")
		if _, err := os.Stat(reports); err == nil {
			return adapter, reports
		}
	}
	return "", ""
}

// Imported reports whether the command has imported an adapter's library.
func (p Probe) Imported(adapter spec.Adapter) bool {
	_, err := os.Stat(p.file(string(adapter) + ".imported"))
	return err == nil
}

// Findings returns what the active adapter has learned of the script. It fails
// if a sweep could not give the answer that the script gives by itself.
func (p Probe) Findings() (Findings, error) {
	adapter, _ := p.Active()
	found := Findings{Adapter: adapter}
	data, err := os.ReadFile(p.file(string(adapter) + ".json"))
	switch {
	case errors.Is(err, fs.ErrNotExist) && found.HasSearch():
		return Findings{}, fmt.Errorf("time ran out while the %s adapter was reading the script's search; allow more with --probe", adapter)
	case errors.Is(err, fs.ErrNotExist):
		return found, nil
	case err == nil:
		err = json.Unmarshal(data, &found)
	}
	if len(found.Refusals) > 0 {
		return Findings{}, errors.New("a sweep would not give what this script gives by itself: " + strings.Join(found.Refusals, "\n  "))
	}
	return found, err
}
