package workspace

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"sweeptui/runner/store/folder"
)

// A file that is too large to copy for each trial is guarded by a lease instead.
// Whoever would write to it waits, while it is saved and made each trial's own.

// guard is an open file of the project. It can be read even after it is replaced.
type guard struct {
	*os.File
	// awaited are the attempts that must end before the file is let go, since they would write to it.
	awaited []*Attempt
	saved   bool
}

// isWorthGuarding leaves out what is too large to copy for each trial even if
// they do write to it, such as a database that is merely opened for writing.
func isWorthGuarding(path string, size int64) bool {
	const largestModel, largestOther = 16 << 30, 1 << 30
	return (size <= largestOther || isModel(path) && size <= largestModel) && !isSecret(path, nil) && !bookkeeping.MatchString(path)
}

// guardFiles takes leases on those of the watched files that trials are likeliest to write to.
func (w *watcher) guardFiles(guards map[string]*guard) {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // then nothing is guarded
	var paths []string
	for path, f := range w.files {
		e := w.Entries[path]
		if f.original && !f.isFolder && !e.Saved && (e.Kind != ownCopy || isModel(path)) && isWorthGuarding(path, f.Size) {
			paths = append(paths, path)
		}
	}
	rank := func(path string) string {
		return fmt.Sprint(!w.words.mentions(path), !isModel(path), isData(path), path)
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, path := range paths[:min(uint64(len(paths)), 500, limit.Cur/8)] {
		// A pipe must not block this, nor the lease of another sweep that is being broken.
		file, err := os.OpenFile(w.inProject(path), os.O_RDONLY|unix.O_NONBLOCK, 0)
		if err == nil && lease(file) {
			guards[path] = &guard{File: file}
		} else if err == nil {
			file.Close()
		}
	}
}

// answerGuards deals with all that have tried to write to a guarded file.
func (w *Workspace) answerGuards() {
	for _, path := range slices.Sorted(maps.Keys(w.guards)) {
		g := w.guards[path]
		if !isWanted(g.File) {
			continue
		}
		if !g.saved {
			w.intercept(path, g)
		}
		if !slices.ContainsFunc(g.awaited, func(a *Attempt) bool { return !a.over.Load() }) {
			w.release(path)
		}
	}
}

// intercept lets a trial in the project's folder write, as it would by hand, but
// not one that has a link to the file.
func (w *Workspace) intercept(path string, g *guard) {
	writers := heldUp()
	byTrial := len(writers) == 0 || slices.ContainsFunc(writers, func(environment []byte) bool {
		return bytes.Contains(environment, []byte(w.folder.File("trials")))
	})
	g.saved = true
	if !byTrial && !w.snapshot.words.mentions(path) {
		delete(w.watcher.files, path)
		return
	}
	w.rescue(path)
	for _, a := range w.sharers(path) {
		// A writer that does not wait has been refused, and may have failed of it.
		if byTrial && a.links != nil || len(writers) == 0 {
			w.repeat(a, "it was about to change "+path+" in the project")
			g.awaited = append(g.awaited, a)
		}
	}
}

// rescue saves a guarded file as it was, and gives each later trial a copy.
func (w *Workspace) rescue(path string) {
	g := w.guards[path]
	if g == nil || w.snapshot.Entries[path].Saved {
		return
	}
	w.unshare(path)
	w.snapshot.Entries[path] = entry{}
	w.persist(w.snapshot.save(path, fmt.Sprint("/proc/self/fd/", g.Fd())))
}

// putBack undoes what an isolated trial has done to one of the project's files
// through a linked folder. No lease holds up a rename or a removal.
func (w *Workspace) putBack(c change) {
	at, saved := w.snapshot.inProject(c.path), w.snapshot.savedAt(c.path)
	note := fmt.Sprintf("the project's %s changed under an isolated trial, and was put back", c.path)
	var err error
	// It may have been the user who replaced it.
	if info := stat(at); info != nil {
		err = copyAside(at, info, saved+".replacement")
		note += "; what had replaced it is kept as " + folder.Short(saved+".replacement")
	}
	if err == nil {
		err = copyFile(saved, at, w.snapshot.Entries[c.path].Mode)
	}
	c.stamp, c.head = stampOf(stat(at)), nil
	w.persist(err)
	w.notice(note)
}

func (w *Workspace) release(path string) {
	if g := w.guards[path]; g != nil {
		g.Close()
		delete(w.guards, path)
	}
}
