package adapter

import (
	"os"
	"path/filepath"

	"sweeptui/runner/spec"
)

// A script leaves these files for the runner. sweep.py and trial.py write them.
const (
	// In the folder of the modules:
	searchedFile = "searched"
	enoughFile   = "enough"
	// In a trial's folder:
	prunedFile = ".pruned"
)

// Enough returns the script's reason for wanting no further trial, if it has
// given one since the last call.
func Enough(sweepDir string) (reason string, given bool) {
	return take(filepath.Join(sweepDir, modulesFolder, enoughFile))
}

// Pruned does the same for a script that has pruned its own trial.
func Pruned(trialDir string) (reason string, given bool) {
	return take(filepath.Join(trialDir, prunedFile))
}

func take(path string) (string, bool) {
	text, err := os.ReadFile(path)
	return string(text), err == nil && os.Remove(path) == nil
}

// Closing returns the changes to the environment for the script's closing run,
// which follow the earlier ones. It returns nil unless the script has a search
// whose results it is waiting for.
func Closing(sweep *spec.Sweep, sweepDir string, earlier []string) []string {
	if _, err := os.Stat(filepath.Join(sweepDir, modulesFolder, searchedFile)); err != nil || sweep.Adapter == "" || isRerun(sweep) {
		return nil
	}
	return append(loading(sweep, sweepDir, earlier), "SWEEPTUI_CLOSING=1")
}
