package runner

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"sweeptui/runner/engine"
	"sweeptui/runner/workspace"
	"sweeptui/runner/workspace/cleanup"
)

// files is what a run needs to look after its trials' files.
type files struct {
	*workspace.Workspace
	// locks keep two goroutines out of one trial's folder. Trials share them, by number.
	locks [64]sync.Mutex
	// cleaned holds the trials whose files keep has given up, and doomed those of
	// them that are yet to be deleted.
	cleaned  map[int]bool
	doomed   sync.Map
	deleting sync.WaitGroup
}

func (f *files) lock(trial int) (unlock func()) {
	lock := &f.locks[trial%len(f.locks)]
	lock.Lock()
	return lock.Unlock
}

func (r *Runner) openFiles() {
	retake := workspace.Never
	// Whoever runs the failures again, or goes on without any result, has mended the script.
	if r.plan.Failed {
		retake = workspace.Always
	} else if !r.sweep.HasResult() {
		retake = workspace.UnlessBorrowed
	}
	r.files.Workspace, r.files.cleaned = workspace.New(r.folder, fileNews{r}, retake), map[int]bool{}
}

// voidMark in a trial's folder says that its next attempt starts without its files.
const voidMark = ".void"

// fileNews passes the workspace's findings on to the engine.
type fileNews struct{ *Runner }

func (n fileNews) Notice(text string) { n.send(engine.Notice{Text: text}) }
func (n fileNews) Warn(text string)   { n.send(engine.Doubt{Text: text}) }

func (n fileNews) Repeat(trial int, reason string) {
	// If this fails, so does all else that writes there.
	_ = os.WriteFile(filepath.Join(n.files.Folder().Trial(trial), voidMark), nil, 0o666)
	n.send(engine.Repeat{Trial: trial, Reason: reason})
}

func (r *Runner) watchFiles() {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for {
		select {
		case <-r.done:
			return
		case <-ticker.C:
			r.files.Look()
		}
	}
}

func (r *Runner) adoptFiles(j *job) {
	j.attempt = &workspace.Attempt{Sweep: j.plan.Sweep, Values: j.values}
	go r.files.Adopt(j.attempt, j.work.Dir)
}

// reviewFiles comes before the engine hears that an attempt's output has ended,
// so that it knows by then whether the attempt counts.
func (r *Runner) reviewFiles(j *job) { r.files.Finish(j.attempt) }

func (r *Runner) releaseFiles(j *job) {
	if j != nil {
		j.attempt.Leave()
	}
	r.deleteLosers()
}

func (r *Runner) closeFiles() {
	r.files.Close()
	r.deleteLosers()
	r.files.deleting.Wait()
}

// deleteLosers carries out keep, in the background.
func (r *Runner) deleteLosers() {
	sweep, f := r.plan.Sweep, &r.files
	if sweep.Keep == 0 {
		return
	}
	// If further runs have brought a loser to the top, the others' models are all that is left.
	if best := r.sweep.Best(); best != nil && r.folder.WasCleaned(best.ID) {
		return
	}
	cleaner := cleanup.NewCleaner(r.folder, sweep)
	for _, id := range cleanup.Sort(r.sweep, sweep, sweep.Keep).Losers {
		if f.cleaned[id] {
			continue
		}
		f.cleaned[id] = true
		f.doomed.Store(id, true)
		f.deleting.Go(func() {
			defer f.lock(id)()
			if _, stillDoomed := f.doomed.LoadAndDelete(id); !stillDoomed {
				return
			}
			if err := cleaner.Delete(id); err != nil {
				r.send(engine.Notice{Text: "keep: " + err.Error()})
			}
		})
	}
}

// spare keeps the files of a trial that runs again after all.
func (f *files) spare(trial int) {
	delete(f.cleaned, trial)
	f.doomed.Delete(trial)
}
