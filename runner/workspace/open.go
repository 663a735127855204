package workspace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
)

// Names within a sweep's folder.
const (
	codeFolder = "code"
	memoryFile = codeFolder + "/workspace.json"
)

// memory is what a workspace keeps from one run of its sweep to the next.
type memory struct {
	// Code names the snapshot that trials run on.
	Code string `json:"code"`
	// Isolated says that the sweep has had to isolate its trials.
	Isolated bool `json:"isolated,omitempty"`
	// Borrowed says that the snapshot is an earlier sweep's.
	Borrowed bool `json:"borrowed,omitempty"`
	// Leftovers are the files that trials have left in the project.
	Leftovers map[string]stamp `json:"leftovers,omitempty"`
}

func recall(f folder.Folder) memory {
	m := memory{Leftovers: map[string]stamp{}}
	_ = json.Unmarshal(head(f.File(memoryFile), 1<<30), &m) // a new sweep has none
	return m
}

// HasIsolated reports whether a sweep has found that its trials cannot run in the project.
func HasIsolated(f folder.Folder) bool { return recall(f).Isolated }

func (m memory) write(f folder.Folder) error {
	data, err := json.Marshal(m)
	return cmp.Or(err, os.MkdirAll(f.File(codeFolder), 0o777), replace(f.File(memoryFile), data))
}

// persist records the present state, and warns if that or the step before it failed.
func (w *Workspace) persist(err error) {
	if err := cmp.Or(err, w.snapshot.write(), w.memory.write(w.folder)); err != nil {
		w.warn(fmt.Sprintf("Some files of the project or of a trial could not be kept: %v.", err), "")
	}
}

// Retake says whether a run takes a new snapshot, if its sweep has one.
type Retake int

const (
	// Never keeps all trials on the same code.
	Never Retake = iota
	// UnlessBorrowed is for a sweep without results, whose code may have been mended.
	UnlessBorrowed
	// Always is for running the failed trials again.
	Always
)

// project describes the project of the present sweep file.
func (w *Workspace) project() project {
	s := w.sweep
	p := project{dir: resolve(s.Dir), sweep: w.realFolder, text: s.Source, words: s.Command.Words(), empty: s.Isolate.Paths, leftovers: w.Leftovers}
	if s.Config != nil {
		p.base = relative(p.dir, s.Config.Base)
	}
	if dir := metricFolder(s.Metric.From); filepath.IsAbs(dir) {
		p.metricFile = dir
	} else if dir != "" {
		p.own = []string{dir}
	}
	return p
}

// metricFolder returns the folders of metric.from that come before its
// first placeholder or wildcard.
func metricFolder(from *command.Template) string {
	if from == nil {
		return ""
	}
	path := filepath.Clean(from.Escaped(command.Values{Style: command.Style{Args: command.DefaultArgStyle}}, func(string) string { return "*" }))
	for strings.ContainsAny(path, "*?[{") {
		path = filepath.Dir(path)
	}
	return path
}

// open readies the workspace for a sweep file: the first, or an edited one.
func (w *Workspace) open(sweep *spec.Sweep) error {
	if err := w.load(sweep); err != nil {
		return err
	}
	// With isolate = false, the first look may find edits.
	if w.outdated {
		return w.load(sweep)
	}
	return nil
}

func (w *Workspace) load(sweep *spec.Sweep) (err error) {
	w.sweep, w.pattern = sweep, nil
	p, before := w.project(), w.snapshot
	if w.snapshot == nil && w.Code != "" {
		if w.snapshot, err = readSnapshot(filepath.Join(w.folder.File(codeFolder), w.Code)); err != nil {
			return err
		}
		w.snapshot.learnWords()
	}
	if w.snapshot == nil || w.outdated || !w.snapshot.serves(p) {
		err = w.retake(p, before != nil)
	} else {
		err = w.snapshot.extend(p)
	}
	if w.config = sweep.Config; err == nil && w.config != nil {
		w.config, err = w.config.From(w.snapshot.savedAt(p.base))
	}
	if err != nil {
		return err
	}
	if w.snapshot != before {
		for path := range w.guards {
			w.release(path)
		}
		w.editable, w.watcher = editableRoots(p.dir, p.words), newWatcher(w.snapshot, w.realFolder)
		w.look()
		if w.isolated() || !sweep.Isolate.Off {
			w.watcher.guardFiles(w.guards)
		}
	}
	return w.memory.write(w.folder)
}

// retake takes a new snapshot. Of the last one, it keeps the files that trials
// have overwritten since, and within a run also config.base.
func (w *Workspace) retake(p project, withinRun bool) error {
	p.pinned = map[string]string{}
	if old := w.snapshot; old != nil && old.Dir == p.dir {
		for path, e := range old.Entries {
			if e.Saved && (p.isLeftover(path, stat(old.inProject(path))) || path == p.base && withinRun) {
				p.pinned[path] = old.savedAt(path)
			}
		}
	}
	s, err := take(p, w.folder.File(codeFolder))
	if err != nil {
		return err
	}
	w.snapshot, w.Code, w.outdated = s, s.id(), false
	return nil
}

// serves reports whether a snapshot has the programs that a sweep file needs.
func (s *snapshot) serves(p project) bool {
	return s.Dir == p.dir && slices.Equal(s.Empty, p.empty) && !slices.ContainsFunc(p.named(), func(path string) bool {
		_, known := s.Entries[path]
		return !known && programName.MatchString(path) && s.linkAbove(path) == ""
	})
}

var pathInText = regexp.MustCompile(`[\pL\pN_./-]+`)

// extend adds the files that an edited sweep file names, and that have come into the project since.
func (s *snapshot) extend(p project) error {
	s.words.add(p.text)
	l := newLayout(s, p.sweep, p.isLeftover)
	for _, dir := range p.own {
		l.open(dir)
	}
	for _, word := range append(pathInText.FindAllString(string(p.text), -1), p.base) {
		for _, path := range slices.Backward(slices.Collect(upward(filepath.Clean("./" + word)))) {
			if _, known := s.Entries[path]; !known && s.Entries[filepath.Dir(path)].Kind == ownFolder && !slices.Contains(p.empty, filepath.Dir(path)) &&
				filepath.Ext(word) != "" && stat(s.inProject(word)) != nil && !isModel(path) {
				l.add(path)
			}
		}
	}
	if p.base == "" || s.Entries[p.base].Saved {
		return nil
	}
	l.open(filepath.Dir(p.base))
	s.Entries[p.base] = entry{Kind: outside, Code: true}
	if filepath.IsLocal(p.base) {
		s.Entries[p.base] = entry{Kind: ownCopy, Code: true}
	}
	return cmp.Or(s.save(p.base, s.inProject(p.base)), s.write())
}
