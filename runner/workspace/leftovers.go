package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sweeptui/runner/store/folder"
)

// removedFolder in a sweep's code folder holds the leftovers that no trial has a copy of.
const removedFolder = "leftovers"

// noteLeftovers remembers what trials have left in the project, so that a later
// snapshot does not hand it to other trials.
func (w *Workspace) noteLeftovers() {
	for path, f := range w.watcher.files {
		byTrial := len(f.authors) > 0 && (!f.original && !isData(path) || isModel(path))
		if byTrial || !f.original && (f.contested || f.isFolder && outputName.MatchString(filepath.Base(path))) {
			w.Leftovers[path] = f.stamp
		}
	}
}

// removeLeftovers takes out of the project what the first trials could not share,
// once none runs there. The next sweep, or a run by hand, would go on from it.
func (w *Workspace) removeLeftovers() (err error) {
	if slices.ContainsFunc(w.attempts, func(a *Attempt) bool { return a.links == nil && !a.over.Load() }) {
		return nil
	}
	for path, left := range w.Leftovers {
		f := w.watcher.files[path]
		if f != nil && f.stamp == left && left != (stamp{}) && !f.isFolder && w.isSpent(path, f) {
			err = cmp.Or(err, w.removeLeftover(path, f))
		}
	}
	return err
}

// isSpent reports whether no trial needs a file in the project any more: its author
// has a copy, or runs again.
func (w *Workspace) isSpent(path string, f *watched) bool {
	counts := func(a *Attempt) bool { return a.links != nil || a.repeats == w.repeats[a.Trial] }
	return len(f.authors) > 0 && (f.contested || isModel(path)) && (f.kept || !slices.ContainsFunc(f.authors, counts)) &&
		(!f.original || w.snapshot.Entries[path].Saved)
}

func (w *Workspace) removeLeftover(path string, f *watched) error {
	at, removed := w.snapshot.inProject(path), filepath.Join(w.folder.File(codeFolder), removedFolder)
	if info := stat(at); !f.kept && info != nil {
		if err := copyAside(at, info, filepath.Join(removed, at)); err != nil {
			return err
		}
	}
	w.notice(fmt.Sprintf("what the first trials saved in the project was moved to their own folders, or to %s if they ran again", folder.Short(removed)))
	delete(w.Leftovers, path)
	if f.original {
		err := copyFile(w.snapshot.savedAt(path), at, w.snapshot.Entries[path].Mode)
		*f = watched{stamp: stampOf(stat(at)), original: true}
		return err
	}
	delete(w.watcher.files, path)
	if err := os.Remove(at); err != nil {
		return err
	}
	for dir := range upward(filepath.Dir(path)) {
		if made := w.watcher.files[dir]; made == nil || made.original || os.Remove(w.snapshot.inProject(dir)) != nil {
			break
		}
	}
	return nil
}
