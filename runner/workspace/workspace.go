// Package workspace sees to it that each trial finds the files that its command
// would find by hand, and keeps those that it writes.
//
// A sweep begins with a snapshot of the project. Trials run in the project itself
// while that is harmless, and otherwise each in a tree of its own that is made from
// the snapshot: of copies where that is cheap, and of links where it is not. A
// watcher looks at whatever trials share, and sharing.go acts on what it finds.
package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
)

// Listener hears what a workspace has found. It is called with the workspace
// locked, so that it hears of a disturbed attempt before Finish returns for it.
type Listener interface {
	// Repeat says that all that a trial has done is void.
	Repeat(trial int, reason string)
	Notice(text string)
	// Warn is for what the results must carry.
	Warn(text string)
}

// Workspace serves one run of a sweep. Its methods may be called concurrently.
type Workspace struct {
	folder   folder.Folder
	listener Listener

	mu sync.Mutex
	memory
	// realFolder is folder without links in its path.
	realFolder string
	// sweep is that of the latest attempt. It and the next are set by the first
	// Prepare, since setup may change the project.
	sweep    *spec.Sweep
	config   *spec.Config
	snapshot *snapshot
	// pattern is nil while it is to be made anew.
	pattern  *pattern
	editable []string
	// outdated says that the snapshot is to be taken anew.
	outdated bool

	watcher *watcher
	guards  map[string]*guard
	// attempts are those that have run at some time since the last look.
	attempts []*Attempt
	finished int
	lookedAt time.Time
	lookTook time.Duration
	// conflicted says that trials have left files in the project that would disturb others.
	conflicted bool
	// repeats counts for each trial how often it was repeated.
	repeats map[int]int
	said    map[string]bool
}

// New returns a workspace. With retake, it takes on the edits that the project
// has had since an earlier run. It touches nothing yet.
func New(f folder.Folder, listener Listener, retake Retake) *Workspace {
	w := &Workspace{folder: f, realFolder: resolve(string(f)), listener: listener, memory: recall(f),
		guards: map[string]*guard{}, repeats: map[int]int{}, said: map[string]bool{}}
	w.outdated = retake == Always || retake == UnlessBorrowed && !w.Borrowed
	return w
}

// Folder returns the sweep's folder.
func (w *Workspace) Folder() folder.Folder { return w.folder }

// Attempt is one run of a trial's command.
type Attempt struct {
	Sweep *spec.Sweep
	command.Values
	// Clean says that it has ended by itself, and without an error. Finish reads it.
	Clean bool

	began time.Time
	// marks are what it may name files after, and assigned are the paths that its command gives to it alone.
	marks, assigned []string
	// links holds the paths through which it reaches the project, or is nil if it runs there.
	links map[string]bool
	// surrounded is the snapshot's Surrounded when it began.
	surrounded bool
	// repeats is how often its trial had been repeated when it began.
	repeats int
	// finishedBefore is how many attempts had finished by then.
	finishedBefore int
	over           atomic.Bool
}

// Leave says that an attempt has no processes, and will have none. It never blocks.
func (a *Attempt) Leave() { a.over.Store(true) }

// Place says where and on what an attempt runs.
type Place struct {
	Dir      string
	Isolated bool
	// Code is the same text for trials that run the same code.
	Code string
	// Env holds NAME=value entries that come after the sweep file's.
	Env []string

	redirector redirector
}

// Redirect returns a word or a line of a command, with those absolute paths that
// the trial must have to itself leading into its tree.
func (p Place) Redirect(text string) string { return p.redirector.text(text) }

// Prepare writes what an attempt needs into its trial's folder, which must exist.
func (w *Workspace) Prepare(a *Attempt) (Place, error) {
	p, config, err := w.admit(a)
	if err != nil {
		return Place{}, fmt.Errorf("taking a snapshot of the project: %w", err)
	}
	place := Place{Dir: a.Sweep.Dir, Code: p.id(), Isolated: a.links != nil}
	if place.Isolated {
		if place.Dir, err = p.populate(a.TrialDir); err != nil {
			return place, fmt.Errorf("making a folder for the trial: %w", err)
		}
		place.Env, place.redirector = pythonEnv(p.Dir, place.Dir, p.editable, a.pythonPath()), p.redirector(place.Dir)
	}
	if config == nil {
		return place, nil
	}
	base, file := relative(p.Dir, a.Sweep.Config.Base), ConfigFile(a.Sweep, a.TrialDir)
	content, err := config.Fill(a.Values)
	if err != nil {
		return place, err
	}
	info, err := os.Stat(p.savedAt(base))
	if err != nil {
		return place, err
	}
	os.Remove(file) // so that it gets the mode of the base
	return place, os.WriteFile(file, place.redirector.bytes(content), info.Mode()|0o600)
}

// admit decides whether an attempt is isolated, by all that is known at this moment.
func (w *Workspace) admit(a *Attempt) (*pattern, *spec.Config, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sweep == a.Sweep && (w.finished < alwaysLookedAt || time.Since(w.lookedAt) > lookShare*w.lookTook) {
		w.look()
	}
	if w.sweep != a.Sweep || w.outdated {
		if err := w.open(a.Sweep); err != nil {
			w.sweep = nil
			return nil, nil, err
		}
	}
	w.enter(a, w.isolated())
	return w.currentPattern(), w.config, nil
}

func (w *Workspace) enter(a *Attempt, isolated bool) {
	if isolated {
		a.links, a.surrounded = w.currentPattern().links, w.snapshot.Surrounded
	}
	a.marks, a.assigned = marksOf(a, w.snapshot.words), assignedTo(a)
	a.began, a.repeats, a.finishedBefore = time.Now(), w.repeats[a.Trial], w.finished
	w.attempts = append(w.attempts, a)
}

// Adopt takes on an attempt that an earlier runner started in dir.
func (w *Workspace) Adopt(a *Attempt, dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sweep != nil || w.load(a.Sweep) == nil {
		w.enter(a, dir != a.Sweep.Dir)
	}
}

// Looks take at most one part in lookShare of the time, once so many attempts
// have finished that the script's habits are known.
const lookShare, alwaysLookedAt = 20, 64

// Finish comes when an attempt's processes are gone. It finds out whether the
// attempt was disturbed, and keeps what it has written in the project.
func (w *Workspace) Finish(a *Attempt) {
	w.mu.Lock()
	defer w.mu.Unlock()
	a.Leave()
	w.finished++
	if w.sweep == nil || w.finished > alwaysLookedAt && time.Since(a.began) < lookShare*w.lookTook {
		return
	}
	w.look()
	var err error
	if a.repeats == w.repeats[a.Trial] {
		err = w.keepFiles(a)
	}
	if !a.Clean && a.repeats == w.repeats[a.Trial] && (w.isolated() || !w.sweep.Isolate.Off) {
		w.noteBlocking(a)
	}
	if w.conflicted && a.links == nil {
		w.noteLeftovers()
	}
	if w.conflicted && a.links != nil {
		err = cmp.Or(err, w.removeLeftovers())
	}
	if w.conflicted && a.links == nil || err != nil {
		w.persist(err)
	}
}

// Look is to be called several times a second, so that a disturbed attempt is
// stopped early, and a write to a guarded file does not wait long.
func (w *Workspace) Look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sweep != nil && time.Since(w.lookedAt) > 10*lookShare*w.lookTook {
		w.look()
	} else {
		w.answerGuards()
	}
}

// Close lets go of the project.
func (w *Workspace) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for path := range w.guards {
		w.release(path)
	}
}

func (w *Workspace) isolated() bool {
	return IsolatesAtOnce(w.sweep) || w.Borrowed || w.Isolated && !w.sweep.Isolate.Off
}

// IsolatesAtOnce reports whether a sweep file has even the first trial isolated.
func IsolatesAtOnce(s *spec.Sweep) bool { return s.Isolate.On || s.Config != nil && s.Config.InPlace }

func (w *Workspace) currentPattern() *pattern {
	if w.pattern == nil {
		w.pattern = newPattern(w.snapshot)
		w.pattern.editable = w.editable
	}
	return w.pattern
}

// repeat does nothing for an attempt that is void already.
func (w *Workspace) repeat(a *Attempt, reason string) {
	if a.repeats == w.repeats[a.Trial] {
		w.repeats[a.Trial]++
		w.listener.Repeat(a.Trial, reason)
	}
}

func (w *Workspace) notice(text string) {
	if !w.said[text] {
		w.said[text] = true
		w.listener.Notice(text)
	}
}

// warn speaks only of a file that the trials are likely to read.
func (w *Workspace) warn(text, path string) {
	if !w.said[text] && !recordName.MatchString(path) {
		w.said[text] = true
		w.listener.Warn(text)
	}
}

func (a *Attempt) pythonPath() string {
	if i := slices.IndexFunc(a.Sweep.Env, func(v spec.Variable) bool { return v.Name == "PYTHONPATH" }); i >= 0 {
		return a.Sweep.Env[i].Value.Text(a.Values)
	}
	return os.Getenv("PYTHONPATH")
}

const configStem = "sweeptui-config"

// ConfigFile returns the path of a trial's copy of config.base, or "".
func ConfigFile(sweep *spec.Sweep, trialDir string) string {
	switch {
	case sweep.Config == nil:
		return ""
	case sweep.Config.InPlace:
		return filepath.Join(trialDir, WorkFolder, relative(sweep.Dir, sweep.Config.Base))
	}
	return filepath.Join(trialDir, configStem+filepath.Ext(sweep.Config.Base))
}

// IsConfigFile reports whether a name in a trial's folder is ConfigFile's.
func IsConfigFile(name string) bool {
	return strings.TrimSuffix(name, filepath.Ext(name)) == configStem
}
