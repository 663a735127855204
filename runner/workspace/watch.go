package workspace

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// clockLag is how far the clock that stamps files may be behind. A file that was
	// stamped so recently can change again without a new stamp.
	clockLag = 20 * time.Millisecond
	// headSize is how much of a file is compared to tell appending from overwriting.
	headSize = 64 << 10
	// mostWatched bounds the time of a look, and mostPerFolder the part of it that
	// goes to a shared folder's contents.
	mostWatched, mostPerFolder = 10_000, 300
)

// watcher finds what has changed in a project since its last look. It goes by the
// files' stamps alone, so it also sees what other machines write.
type watcher struct {
	*snapshot
	sweep string
	roots []string
	files map[string]*watched
}

// watched is a file or folder as it was last seen.
type watched struct {
	stamp
	isFolder bool
	// listed says that all of a folder's entries are watched, so any other is new.
	listed bool
	// unsettled says that the stamp was too recent to be trusted.
	unsettled bool
	// seen is when it was first found.
	seen time.Time
	// original says that the project had it before the sweep.
	original bool
	// head is the digest of its first headLength bytes, if known.
	head       *[sha256.Size]byte
	headLength int64

	// authors are the attempts that may have written what it holds, and kept says
	// that there is only one, which has a copy of that.
	authors []*Attempt
	kept    bool
	// owed says that one of them has ended, and has no such copy.
	owed bool
	// contested says that trials could not share it, so it is no cache whatever its name.
	contested bool
}

type change struct {
	path string
	kind changeKind
	*watched
}

type changeKind int

const (
	created changeKind = iota
	appended
	// repeated is written anew with the same bytes, which disturbs nobody.
	repeated
	// refilled is emptied, or written anew with the same start.
	refilled
	// overwritten also covers a file that is gone.
	overwritten
)

// newWatcher starts from the snapshot, so that its first look finds all that has
// changed since that was taken.
func newWatcher(s *snapshot, sweep string) *watcher {
	w := &watcher{snapshot: s, sweep: sweep, roots: s.roots(), files: map[string]*watched{}}
	for _, path := range w.roots {
		w.files[path] = &watched{}
	}
	for _, path := range s.paths() {
		e := s.Entries[path]
		if e.Kind == foreign || len(w.files) >= mostWatched/2 && !e.Code && e.Kind != ownFolder && !isModel(path) {
			continue
		}
		info := stat(s.inProject(path))
		f := &watched{stamp: e.stamp, original: true, isFolder: info != nil && info.IsDir()}
		f.listed = e.Kind == ownFolder && !slices.Contains(s.Empty, path)
		f.unsettled = f.isFolder || s.Taken.Sub(time.Unix(0, e.Modified)) < clockLag
		if !e.Saved && stampOf(info) == e.stamp && !f.isFolder && s.words.mentions(path) {
			f.remember(head(s.inProject(path), headSize))
		}
		w.files[path] = f
	}
	return w
}

// look returns the changes to files, in the order of their paths.
func (w *watcher) look() (changes []change) {
	var folders []string
	for path, f := range w.files {
		var now unix.Stat_t
		if unix.Stat(w.Dir+"/"+path, &now) != nil {
			if f.stamp != (stamp{}) && !f.isFolder {
				changes = append(changes, change{path, overwritten, f})
			}
			if f.stamp = (stamp{}); !f.original && !f.owed && !slices.Contains(w.roots, path) {
				delete(w.files, path)
			}
			continue
		}
		before := f.stamp
		if before == statStamp(&now) && !f.unsettled {
			continue
		}
		f.note(&now)
		if f.isFolder {
			folders = append(folders, path)
		} else if kind, changed := w.compare(path, f, before); changed {
			changes = append(changes, change{path, kind, f})
		}
	}
	for _, path := range folders {
		changes = append(changes, w.explore(path)...)
	}
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	return changes
}

func statStamp(info *unix.Stat_t) stamp { return stamp{info.Size, info.Mtim.Nano()} }

func (f *watched) note(info *unix.Stat_t) {
	f.stamp, f.isFolder = statStamp(info), info.Mode&unix.S_IFMT == unix.S_IFDIR
	f.unsettled = time.Since(time.Unix(0, f.Modified)).Abs() < clockLag
}

// compare says how a file has changed.
func (w *watcher) compare(path string, f *watched, before stamp) (kind changeKind, changed bool) {
	if f.head == nil && w.Entries[path].Saved && before != (stamp{}) {
		f.remember(head(w.savedAt(path), headSize))
	}
	known, length, start := f.head, f.headLength, head(w.inProject(path), headSize)
	if len(start) > 0 || known == nil {
		f.remember(start)
	}
	sameStart := known == nil || int64(len(start)) >= length && sha256.Sum256(start[:length]) == *known
	switch {
	case before == (stamp{}) && !f.original && (!f.owed || sameStart):
		return created, true
	case sameStart && f.Size > before.Size:
		return appended, true
	case !sameStart && f.Size > 0:
		return overwritten, true
	case known != nil && f.Size == length && before.Size == length:
		return repeated, f.stamp != before && !f.original && f.Size > 0
	}
	return refilled, f.stamp != before
}

func (f *watched) remember(start []byte) {
	f.head, f.headLength = new(sha256.Sum256(start)), int64(len(start))
}

// explore starts to watch what is unknown in a folder and below it, and returns
// the files among that which are new.
func (w *watcher) explore(top string) (changes []change) {
	room := mostPerFolder
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		dir, most := queue[0], crowded
		listed := w.files[dir].listed
		if listed && dir == top {
			most = -1
		} else if room <= 0 && w.files[dir].original {
			continue
		}
		for _, e := range list(w.inProject(dir), most) {
			path := filepath.Join(dir, e.Name())
			_, inSnapshot := w.Entries[path]
			var info unix.Stat_t
			if w.files[path] != nil || inSnapshot || e.Type()&^os.ModeDir != 0 || unix.Stat(w.inProject(path), &info) != nil {
				continue
			}
			f := &watched{seen: time.Now(), original: !listed && info.Ctim.Nano() < w.Taken.UnixNano()}
			f.note(&info)
			isRoutine := f.original || isData(path)
			switch {
			case f.isFolder && (w.inProject(path) == w.sweep || isForeign(w.inProject(path))):
				continue
			case isRoutine && room <= 0, len(w.files) >= mostWatched && !f.isFolder && !isModel(path):
				w.files[dir].listed = false
				continue
			case isRoutine:
				room--
			}
			w.files[path] = f
			if f.isFolder {
				f.listed, queue = !f.original, append(queue, path)
				continue
			}
			if !f.original || w.words.mentions(path) {
				f.remember(head(w.inProject(path), headSize))
			}
			if !f.original {
				changes = append(changes, change{path, created, f})
			}
		}
	}
	return changes
}
