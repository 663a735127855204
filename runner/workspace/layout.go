package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// smallFile is the size above which a file is taken for data or a model.
const smallFile = 1 << 20

// allowance is how much more may be copied. Each trial repeats the copying.
type allowance struct {
	files int
	// bytes is for all files together, and each for any one.
	bytes, each int64
}

func (a *allowance) take(size int64) bool {
	if a.files == 0 || size > min(a.bytes, a.each) {
		return false
	}
	a.files, a.bytes = a.files-1, a.bytes-size
	return true
}

// layout decides which of a project's folders a trial has to itself, and which
// of its files it has copies of. The rest is linked.
type layout struct {
	*snapshot
	// sweep is the sweep's own folder, and hidden says what else is left out.
	sweep  string
	hidden func(path string, info fs.FileInfo) bool
	// leading holds the folders that must be a trial's own, whatever their size.
	leading map[string]bool
	// private says that data and caches are not shared either, where they are small.
	private bool

	spareEntries   int
	others, models allowance
}

func newLayout(s *snapshot, sweep string, hidden func(string, fs.FileInfo) bool) *layout {
	l := &layout{snapshot: s, sweep: sweep, hidden: hidden, leading: map[string]bool{}, spareEntries: 1000,
		others: allowance{500, 8 << 20, smallFile}, models: allowance{200, 64 << 20, 64 << 20}}
	// A link to a folder above the sweep would make each trial's tree hold itself.
	if path, err := filepath.Rel(s.Dir, sweep); err == nil {
		l.lead(filepath.Dir(path))
	}
	return l
}

func (l *layout) lead(dir string) {
	for at := range upward(dir) {
		l.leading[at] = true
	}
}

// add places some paths and all that lies in them. It goes breadth first, so that
// the allowances are spent on what is near the top.
func (l *layout) add(paths ...string) {
	for queue := paths; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		e, included := l.place(path)
		if !included {
			delete(l.Entries, path)
			continue
		}
		l.Entries[path] = e
		if e.Kind == ownFolder && !slices.Contains(l.Empty, path) {
			for _, inner := range list(l.inProject(path), -1) {
				queue = append(queue, filepath.Join(path, inner.Name()))
			}
		}
	}
}

// open gives each trial its own of the folders down to dir, where it had links.
func (l *layout) open(dir string) {
	l.lead(dir)
	if link := l.linkAbove(dir); link != "" {
		l.add(link)
	}
}

// linkSurroundings is for code that reaches above the project in ways that its text does not show.
func (l *layout) linkSurroundings() {
	const levels, mostEach = 3, 500
	l.Surrounded = true
	roots := l.roots()
	for level := 1; level <= min(levels, depth(l.Dir)); level++ {
		above := strings.Repeat("../", level)
		for _, e := range list(l.inProject(above), mostEach) {
			path := above + e.Name()
			_, known := l.Entries[path]
			leadsToOwn := within(l.inProject(path), l.Dir) || within(l.inProject(path), l.sweep) || slices.ContainsFunc(roots, func(root string) bool { return within(path, root) })
			if !known && !leadsToOwn && e.Name()[0] != '.' && !isSecret(path, nil) {
				l.Entries[path] = entry{Kind: foreign}
			}
		}
	}
}

func (l *layout) place(path string) (e entry, included bool) {
	from := l.inProject(path)
	info := stat(from)
	if saved := l.Entries[path]; saved.Saved {
		return saved, true
	}
	if info == nil {
		_, err := os.Lstat(from) // a link that leads nowhere stays
		return entry{Kind: foreign}, err == nil
	}
	e = entry{Kind: shared, stamp: stampOf(info), Mode: visibleMode(from, info, l.store)}
	switch target := l.innerTarget(path); {
	case slices.Contains(l.Empty, path):
		e.Kind = ownFolder
		// In a store that exists, MLflow does not make its default experiment.
		return e, info.IsDir() && stat(filepath.Join(from, "0", "meta.yaml")) == nil
	case from == l.sweep, info.Name() == "__pycache__", l.hidden(path, info):
		return e, false
	case target != "":
		e.Kind, e.Target = foreign, target
	case unix.Access(from, unix.R_OK) != nil:
		e.Kind = foreign
	case info.IsDir():
		e.Kind = l.placeFolder(path)
	case !info.Mode().IsRegular(), isSecret(path, nil):
		e.Kind = foreign
	case l.mayCopy(path, info.Size()):
		e.Kind = ownCopy
		if info.Size() <= smallFile && isSecret(path, head(from, smallFile)) {
			e.Kind = foreign
		}
	}
	return e, true
}

// innerTarget returns the way from a link to its target, if that is in the project.
func (l *layout) innerTarget(path string) string {
	link := l.inProject(path)
	if _, err := os.Readlink(link); err != nil {
		return ""
	}
	target, err := filepath.EvalSymlinks(link)
	if err != nil || !within(l.Dir, target) || within(l.sweep, target) {
		return ""
	}
	way, _ := filepath.Rel(filepath.Dir(link), target) // both are absolute
	return way
}

// placeFolder opens a folder wholly or not at all where it can, since many
// programs that walk a tree stop at a link within it.
func (l *layout) placeFolder(path string) kind {
	from, name := l.inProject(path), filepath.Base(path)
	switch {
	case l.leading[path]:
		return ownFolder
	case isForeign(from), isSecret(path, nil):
		return foreign
	case isData(name) && !l.private:
		return shared // so that one trial's download serves all
	case l.leadIfFits(path), outputName.MatchString(name) && len(list(from, crowded)) < crowded:
		return ownFolder
	}
	return shared
}

// leadIfFits marks all the folders in a tree as leading, if there are entries to spare.
func (l *layout) leadIfFits(top string) bool {
	spare, folders := l.spareEntries, []string{top}
	for i := 0; i < len(folders); i++ {
		entries := list(l.inProject(folders[i]), spare+1)
		if spare -= len(entries); spare < 0 {
			return false
		}
		for _, e := range entries {
			if inner := filepath.Join(folders[i], e.Name()); e.IsDir() && (l.private || !isData(e.Name())) && !isForeign(l.inProject(inner)) {
				folders = append(folders, inner)
			}
		}
	}
	l.spareEntries = spare
	for _, folder := range folders {
		l.leading[folder] = true
	}
	return true
}

// mayCopy prefers models: a script may read one or save it anew, and a copy is right for both.
func (l *layout) mayCopy(path string, size int64) bool {
	if l.others.files == 0 && l.models.files == 0 {
		return false
	}
	return isModel(path) && l.models.take(size) || l.others.take(size)
}
