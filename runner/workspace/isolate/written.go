package isolate

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sweeptui/runner/workspace/code"
)

// Shared watches what a frozen folder links to, which all trials share.
type Shared struct {
	frozen string
	since  time.Time
	// links are relative to frozen, and have not been seen to change.
	links []string
}

// WatchShared starts to watch. Data and the folders of tools are meant to be
// shared, and are left out.
func WatchShared(frozen string) *Shared {
	const mostLinks = 100
	s := &Shared{frozen: frozen, since: time.Now()}
	_ = filepath.WalkDir(frozen, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink || len(s.links) == mostLinks {
			return nil // a link that cannot be found is of no use to trials either
		}
		if !code.IsData(entry.Name()) && !code.IsData(filepath.Base(filepath.Dir(path))) && !code.IsForeign(path) {
			s.links = append(s.links, path[len(frozen)+1:])
		}
		return nil
	})
	return s
}

// Written returns the shared paths that have changed, each of them once.
func (s *Shared) Written() []string {
	var written []string
	s.links = slices.DeleteFunc(s.links, func(link string) bool {
		if !changedSince(filepath.Join(s.frozen, link), s.since) {
			return false
		}
		written = append(written, link)
		return true
	})
	return written
}

// changedSince looks at the start of a folder only, so that it stays cheap.
func changedSince(path string, since time.Time) bool {
	const mostEntries = 200
	for queue, seen := []string{path}, 0; len(queue) > 0; queue = queue[1:] {
		info, err := os.Stat(queue[0])
		if err != nil || info.IsDir() && queue[0] != path && code.IsForeign(queue[0]) {
			continue
		}
		if !info.IsDir() && info.ModTime().After(since) {
			return true
		}
		if !info.IsDir() || seen >= mostEntries {
			continue
		}
		folder, err := os.Open(queue[0])
		if err != nil {
			continue
		}
		names, _ := folder.Readdirnames(mostEntries - seen) // an empty folder gives io.EOF
		folder.Close()
		seen += len(names)
		for _, name := range names {
			queue = append(queue, filepath.Join(queue[0], name))
		}
	}
	return false
}

// Outputs returns the paths in dir under which a command that ran since the
// given time has written, apart from data and caches. They are relative to dir,
// and as short as they can be without holding any source.
func Outputs(dir string, since time.Time, sources []string) []string {
	holdsSource := map[string]bool{}
	for _, path := range sources {
		markUpward(holdsSource, path)
	}
	var outputs []string
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		entries, _, _ := code.ReadFolder(filepath.Join(dir, queue[0])) // what cannot be read was not written
		for _, entry := range entries {
			path := filepath.Join(queue[0], entry.Name())
			whole := filepath.Join(dir, path)
			info, err := os.Stat(whole)
			switch {
			case err != nil, code.IsData(strings.SplitN(entry.Name(), ".", 2)[0]), code.IsForeign(whole):
			case holdsSource[path]:
				if entry.IsDir() {
					queue = append(queue, path)
				}
			case info.ModTime().After(since) || changedSince(whole, since):
				outputs = append(outputs, path)
			}
		}
	}
	return outputs
}
