package workspace

import (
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
	// Nothing guards the project meanwhile, and one copy is affordable.
	for path, e := range s.Entries {
		if e.Kind == shared && (filepath.IsLocal(path) || e.Size < 1<<30) && isModel(filepath.Base(path)) && s.words.mentions(path) && stat(s.inProject(path)).Mode().IsRegular() {
			e.Kind = ownCopy
			s.Entries[path] = e
		}
	}
	// A file that was written a moment ago, as by "> sweep.toml", would pass for the run's.
	time.Sleep(clockLag)
	work, err := newPattern(s).populate(into)
	return &Scratch{Dir: work, top: into}, err
}

// Outputs returns the files that the run has written, apart from data and caches.
func (s *Scratch) Outputs() []string {
	_, paths := Written(s.top)
	return slices.DeleteFunc(paths, isData)
}
