package draft

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sweeptui/runner"
	"sweeptui/runner/adapter"
	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/backend/local"
	"sweeptui/runner/logs/diagnose"
	"sweeptui/runner/workspace"
)

// briefRun is one run of a command, contained like a trial, in a copy of the project.
type briefRun struct {
	scratch, workDir string
	logs             diagnose.Logs
	tree             *workspace.Scratch
}

func newBriefRun(argv []string) (*briefRun, error) {
	scratch, err := os.MkdirTemp("", "sweeptui-init-")
	if err != nil {
		return nil, err
	}
	r := &briefRun{scratch: scratch, logs: diagnose.Logs{Paths: [2]string{scratch + "/stdout.log", scratch + "/stderr.log"}}}
	if err = os.Mkdir(r.trialDir(), 0o777); err == nil {
		r.tree, err = workspace.NewScratch(argv, scratch)
	}
	if err != nil {
		os.RemoveAll(scratch)
		return nil, err
	}
	r.workDir = r.tree.Dir
	return r, nil
}

// remove leaves the folder if it has the only copy of one of the project's files.
func (r *briefRun) remove() {
	if err := r.tree.Close(); err != nil {
		fmt.Fprintf(os.Stderr, "warning: the command wrote to a file of the project's, which could not be put back from %s: %v\n", r.scratch, err)
		return
	}
	os.RemoveAll(r.scratch)
}

func (r *briefRun) probe() adapter.Probe { return adapter.Probe(r.scratch) }
func (r *briefRun) trialDir() string     { return filepath.Join(r.scratch, "trial") }

// outputPath fills in the path that outputIn gave.
func (r *briefRun) outputPath(path string) string {
	return strings.Replace(path, trialDir, r.trialDir(), 1)
}

// run returns when the command has ended, or has been ended because ctx has, or
// because enough, which is asked now and then, has said so. The adapters are told
// that they have the given time.
func (r *briefRun) run(ctx context.Context, argv []string, adapterTime time.Duration, enough func() bool) (keeper.Exit, error) {
	env, err := r.probe().Prepare(time.Now().Add(adapterTime))
	if err != nil {
		return keeper.Exit{}, err
	}
	env, err = listenToPython(r.scratch, r.workDir, append(env, "PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1"))
	if err != nil {
		return keeper.Exit{}, err
	}
	argv = keepingPythonPath(argv, env)
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watching.Go(func() {
		const leastPause, mostOutput = 50 * time.Millisecond, 16 << 20
		for pause := leastPause; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			asked := time.Now()
			if sizes := r.logs.Sizes(); sizes[0]+sizes[1] > mostOutput || enough() {
				stop()
			}
			// Reading a long log again must not take the command's CPU.
			pause = max(leastPause, 10*time.Since(asked))
		}
	})
	job := keeper.Job{Argv: argv, Dir: r.workDir, Env: env, Stdout: r.logs.Paths[0], Stderr: r.logs.Paths[1], Grace: 2 * time.Second}
	return local.RunAlone(ctx, runner.NewMarker(), job, nil)
}

// keepingPythonPath adds the listening modules to a path that the command sets for
// itself, as in "env PYTHONPATH=src python -m train".
func keepingPythonPath(argv, env []string) []string {
	const setting = "PYTHONPATH="
	sets := func(word string) bool { return strings.HasPrefix(word, setting) }
	argv = slices.Clone(argv)
	if i := slices.IndexFunc(argv, sets); i >= 0 {
		for _, change := range env {
			if sets(change) {
				argv[i] = change + ":" + strings.TrimPrefix(argv[i], setting)
			}
		}
	}
	return argv
}
