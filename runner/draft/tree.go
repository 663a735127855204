package draft

import (
	"os"
	"path/filepath"
	"time"

	"sweeptui/runner/workspace/code"
	"sweeptui/runner/workspace/isolate"
)

// layTree makes a throw-away copy of the project under scratch, so that a run
// cannot overwrite the user's files. It returns the folder to run in, and a
// function that lists what has been written there since.
func layTree(scratch string, argv []string) (workDir string, written func() []string, err error) {
	here, err := os.Getwd()
	if err != nil {
		return "", nil, err
	}
	workDir = filepath.Join(scratch, "tree")
	if _, err := isolate.Freeze(isolate.Project{Dir: here, Sweep: scratch, Named: code.Named(here, argv)}, workDir); err != nil {
		return "", nil, err
	}
	// The clock that stamps files lags by up to a tick.
	sources, since := code.Scan(workDir), time.Now()
	time.Sleep(20 * time.Millisecond)
	return workDir, func() []string { return isolate.Outputs(workDir, since, sources) }, nil
}
