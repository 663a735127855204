package adapter

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/spec"
)

// trialVariables differ from trial to trial, and a worker can change them as it runs.
var trialVariables = []string{"SWEEPTUI_TRIAL", "SWEEPTUI_TRIAL_DIR", "SWEEPTUI_SEED", "SWEEPTUI_ATTEMPT",
	"SWEEPTUI_UNTIL", "SWEEPTUI_CHECKPOINT_DIR", "MASTER_PORT", "PET_MASTER_PORT"}

// workerKey is the same for jobs whose start-up would be the same. Other
// arguments, devices, threads or code call for a new process.
func workerKey(job keeper.Job, sweep *spec.Sweep, code string) string {
	job.Dir, job.Stdout, job.Stderr = "", "", ""
	job.Env = slices.DeleteFunc(slices.Clone(job.Env), func(change string) bool {
		name, _, _ := strings.Cut(change, "=")
		return slices.Contains(trialVariables, name)
	})
	described, _ := json.Marshal(job) // it holds only texts and numbers
	return fmt.Sprintf("%x", sha256.Sum256(slices.Concat(described, sweep.Source, []byte(code))))
}

// shellReadsTrial reports whether the command, or a shell script that it names,
// mentions a trial's variables. A worker would hand those on as the first trial had them.
func shellReadsTrial(sweep *spec.Sweep) bool {
	const prefix = "SWEEPTUI_"
	return slices.ContainsFunc(sweep.Command.Words(), func(word string) bool {
		if filepath.Ext(word) != ".sh" {
			return strings.Contains(word, prefix)
		}
		if !filepath.IsAbs(word) {
			word = filepath.Join(sweep.Dir, word)
		}
		script, _ := os.ReadFile(word) // one that cannot be read cannot be run
		return bytes.Contains(script, []byte(prefix))
	})
}
