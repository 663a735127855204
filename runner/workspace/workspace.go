// Package workspace readies the files that a trial runs with: its working
// folder, its copy of the script's configuration, and the record of its code.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/workspace/code"
	"sweeptui/runner/workspace/isolate"
	"sweeptui/text"
)

// Names within a sweep's folder.
const (
	codeFolder   = "code"
	frozenFolder = "source"
)

// Names within a trial's folder.
const (
	workFolder = "work"
	// stampFile says which frozen source the working folder was made from.
	stampFile  = ".source"
	configStem = "sweeptui-config"
)

// Dir returns the folder that a trial runs in.
func Dir(sweep *spec.Sweep, trialDir string) string {
	if sweep.Isolate.On {
		return filepath.Join(trialDir, workFolder)
	}
	return sweep.Dir
}

// ConfigFile returns the path of a trial's copy of config.base, or "".
func ConfigFile(sweep *spec.Sweep, trialDir string) string {
	if sweep.Config == nil {
		return ""
	}
	return filepath.Join(trialDir, configStem+filepath.Ext(sweep.Config.Base))
}

// IsConfigFile reports whether a name in a trial's folder is ConfigFile's.
func IsConfigFile(name string) bool {
	return strings.TrimSuffix(name, filepath.Ext(name)) == configStem
}

// DescribeCode says in words what a trial's code was, and returns a shell
// command that brings it back. Both are empty if there is no record of it.
func DescribeCode(f folder.Folder, id string) (what, restore string) {
	return code.Describe(f.File(codeFolder), id)
}

// EditedSince returns the files that the project now has otherwise than the
// code with this name had them.
func EditedSince(f folder.Folder, id string) []string {
	return code.EditedSince(f.File(codeFolder), id)
}

// Thaw drops a sweep's frozen source, so that its next trial freezes the project
// as it is then.
func Thaw(f folder.Folder) error { return os.RemoveAll(f.File(frozenFolder)) }

// Workspace serves one run of a sweep. Its methods may be called concurrently.
type Workspace struct {
	sweep  *spec.Sweep
	folder folder.Folder
	// frozen is where the frozen source lies, if the sweep has one.
	frozen string

	mu sync.Mutex
	// These are set by the first Prepare, since setup may change the project.
	recorder *code.Recorder
	config   *spec.Config
	shared   *isolate.Shared
	// frozenAt tells this frozen source from an earlier one.
	frozenAt string
}

// New returns a workspace. It touches nothing yet.
func New(sweep *spec.Sweep, f folder.Folder) *Workspace {
	return &Workspace{sweep: sweep, folder: f, frozen: filepath.Join(f.File(frozenFolder), layoutName(sweep))}
}

// Prepared is what Prepare has found.
type Prepared struct {
	// Code is the same text for trials that run the same code.
	Code    string
	Notices []string
}

// Prepare writes what a trial needs into v.TrialDir, which must exist.
func (w *Workspace) Prepare(v command.Values) (Prepared, error) {
	p, err := w.look()
	if err != nil {
		return p, err
	}
	if w.config != nil {
		content, err := w.config.Fill(v)
		if err == nil {
			err = os.WriteFile(ConfigFile(w.sweep, v.TrialDir), content, 0o666)
		}
		if err != nil {
			return p, err
		}
	}
	if w.sweep.Isolate.On {
		err = w.populate(v.TrialDir)
	}
	return p, err
}

func (w *Workspace) look() (p Prepared, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.recorder == nil {
		p.Notices, err = w.open()
		if err != nil {
			return p, err
		}
	}
	var changed []string
	p.Code, changed, err = w.recorder.Current()
	if len(changed) > 0 {
		p.Notices = append(p.Notices, fmt.Sprintf("the code has changed during the sweep (%s), so later trials may not compare with earlier ones", text.List(changed, 3)))
	}
	return p, err
}

// Overwritten returns a doubt for each path that isolated trials share and
// that has been written to since it was last asked. It takes a few milliseconds.
func (w *Workspace) Overwritten() (doubts []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shared == nil {
		return nil
	}
	for _, path := range w.shared.Written() {
		doubts = append(doubts, fmt.Sprintf("%s has been written to in your project, since all trials share it, so it may hold any trial's results. If they save there, list it in isolate.", path))
	}
	return doubts
}

func (w *Workspace) open() (notices []string, err error) {
	s := w.sweep
	project := code.Project{Dir: s.Dir, Words: s.Command.Words()}
	w.config = s.Config
	if s.Isolate.On {
		project.Frozen = w.frozen
		notices, err = w.freeze(project)
		if err != nil {
			return nil, fmt.Errorf("isolate: %w", err)
		}
	}
	if w.config != nil {
		project.Pinned = map[string][]byte{s.Config.Base: w.config.Source}
	}
	w.recorder = code.NewRecorder(w.folder.File(codeFolder), project)
	return notices, nil
}

// Attempt is one run of a trial.
type Attempt struct{}
