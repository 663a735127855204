package workspace

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Scratch is a tree of a project for one throw-away run of a command.
type Scratch struct {
	// Dir is the folder to run in.
	Dir string

	top string
	// overwritten gives the project's files that the run has written to through
	// links, each with the path of a copy, once stop is closed.
	overwritten chan map[string]string
	stop        chan struct{}
}

// NewScratch lays out the current folder's tree in the empty folder into. words are the command's.
func NewScratch(words []string, into string) (*Scratch, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s, err := take(project{dir: resolve(dir), sweep: resolve(into), text: []byte(strings.Join(words, "\n")), words: words, private: true}, filepath.Join(into, codeFolder))
	if err != nil {
		return nil, err
	}
	// Not every file can be guarded, and one copy is affordable.
	for path, e := range s.Entries {
		if e.Kind == shared && (filepath.IsLocal(path) || e.Size < 1<<30) && isModel(filepath.Base(path)) && s.words.mentions(path) && stat(s.inProject(path)).Mode().IsRegular() {
			e.Kind = ownCopy
			s.Entries[path] = e
		}
	}
	// A file that was written a moment ago, as by "> sweep.toml", would pass for the run's.
	time.Sleep(clockLag)
	work, err := newPattern(s).populate(into)
	if err != nil {
		return nil, err
	}
	scratch, guards := &Scratch{Dir: work, top: into, overwritten: make(chan map[string]string), stop: make(chan struct{})}, map[string]*guard{}
	w := newWatcher(s, resolve(into))
	w.look()
	w.guardFiles(guards)
	go scratch.answer(guards)
	return scratch, nil
}

// answer saves each guarded file that the run is about to write to. It knows the
// run's processes by the scratch folder in their environment.
func (s *Scratch) answer(guards map[string]*guard) {
	copies, ticker := map[string]string{}, time.NewTicker(clockLag)
	defer ticker.Stop()
	isOwn := func(environment []byte) bool { return bytes.Contains(environment, []byte(s.top)) }
	for {
		select {
		case <-s.stop:
			for _, g := range guards {
				g.Close()
			}
			s.overwritten <- copies
			return
		case <-ticker.C:
		}
		for path, g := range guards {
			if !isWanted(g.File) {
				continue
			}
			saved := filepath.Join(s.top, codeFolder, fmt.Sprint("original-", len(copies)))
			if slices.ContainsFunc(heldUp(), isOwn) && copyFile(g.Name(), saved, 0o600) == nil {
				copies[g.Name()] = saved
			}
			g.Close()
			delete(guards, path)
		}
	}
}

// Close puts back the project's files that the run has written to.
func (s *Scratch) Close() (err error) {
	close(s.stop)
	for original, saved := range <-s.overwritten {
		// The path may be a link, which must stay one.
		if original, info := resolve(original), stat(original); info != nil && stampOf(info) != stampOf(stat(saved)) {
			err = cmp.Or(err, copyFile(saved, original, info.Mode()))
		}
	}
	return err
}

// Outputs returns the files that the run has written, apart from data and caches.
func (s *Scratch) Outputs() []string {
	_, paths := Written(s.top)
	return slices.DeleteFunc(paths, isData)
}
