package workspace

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// largestProgram leaves room for a compiled one that the command names.
const largestProgram = 64 << 20

// project says what to take a snapshot of.
type project struct {
	// dir and sweep are the project's folder and the sweep's, without links in their paths.
	dir, sweep string
	// text is the sweep file's, and words are the command's. Both may name files.
	text  []byte
	words []string
	// base is config.base from dir, or "".
	base string
	// empty are the paths that start empty, and own the folders that no trials may share.
	empty, own []string
	// metricFile is the start of an absolute metric.from, which must stay where it is.
	metricFile string
	// private says that trials share no folder that they can afford to have to themselves.
	private bool
	// leftovers are what trials have left in the project.
	leftovers map[string]stamp
	// pinned says where the files are that count in place of the project's.
	pinned map[string]string
}

// named returns the programs and settings that the command names, from dir.
func (p project) named() (paths []string) {
	for _, word := range p.words {
		at := word
		if !filepath.IsAbs(word) {
			at = filepath.Join(p.dir, word)
		}
		if info := stat(at); info == nil || !info.Mode().IsRegular() {
			continue
		}
		path := relative(p.dir, at)
		// An interpreter is no code of the project's, even if its environment lies there.
		isTool := !filepath.IsLocal(path) || slices.ContainsFunc(slices.Collect(upward(filepath.Dir(path))), func(dir string) bool { return isForeign(filepath.Join(p.dir, dir)) })
		if isSource(path) || !isTool && isExecutable(at) {
			paths = append(paths, path)
		}
	}
	return paths
}

// relative returns the way from dir, which has no links in its path, to a file.
func relative(dir, file string) string {
	if !within(dir, file) {
		file = filepath.Join(resolve(filepath.Dir(file)), filepath.Base(file))
	}
	path, _ := filepath.Rel(dir, file) // both are absolute
	return path
}

func resolve(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // what is missing stands for itself
	return cmp.Or(resolved, path)
}

func (p project) isLeftover(path string, info fs.FileInfo) bool {
	left, known := p.leftovers[path]
	return known && left == stampOf(info)
}

// taker reads a project's code, and finds out from it what else the trials use.
type taker struct {
	project
	*snapshot
	// code holds the text of each source file that fits the allowance.
	code      map[string][]byte
	allowance allowance
	// anchored is the part of the used code that has anchors.
	used, anchored map[string]bool
	// beside are the paths above the project that its code names.
	beside map[string]bool
	// names are the words that it quotes or puts in paths.
	names map[string]bool
	// climbs says that the code also works out such paths.
	climbs bool
}

// take makes a snapshot in a new folder below codeDir.
func take(p project, codeDir string) (*snapshot, error) {
	s := &snapshot{Dir: p.dir, Empty: p.empty, Anchors: map[string]anchor{}, Entries: map[string]entry{}, Taken: time.Now(), words: vocabulary{}}
	t := &taker{project: p, snapshot: s, code: map[string][]byte{}, used: map[string]bool{}, anchored: map[string]bool{},
		beside: map[string]bool{}, names: map[string]bool{}, allowance: allowance{5000, 32 << 20, smallFile}}
	repo := openRepository(p.dir)
	t.readCode(repo != nil)
	s.Root = p.dir
	if repo != nil {
		s.Root, s.Commit = repo.root, repo.commit
	}
	s.Sums = map[string]string{}
	whole := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(t.code)) {
		fmt.Fprintf(whole, "%q %x\n", path, sha256.Sum256(t.code[path]))
		s.Sums[relative(s.Root, s.inProject(path))] = digest(t.code[path])
	}
	s.store = filepath.Join(codeDir, fmt.Sprintf("%.5x", whole.Sum(nil)))
	if err := os.MkdirAll(filepath.Join(s.store, savedFolder), 0o777); err != nil {
		return nil, err
	}
	t.layOut()
	if err := cmp.Or(t.saveFiles(), s.recordChanges(repo)); err != nil {
		return nil, err
	}
	return s, s.write()
}

// readCode reads what the command names, what that mentions, and so on. Outside a
// repository it drops the folders that this never led into: dir may be a home folder.
func (t *taker) readCode(inRepository bool) {
	text := sweepDir.ReplaceAll(t.text, nil)
	t.learn(text)
	t.findAnchors(text)
	for _, path := range append(t.named(), t.base) {
		if path != "" && t.read(path, &allowance{1, largestProgram, largestProgram}) {
			t.use(path)
		}
	}
	waiting := findSource(t.dir)
	for scanned, before := map[string]bool{}, -1; len(t.used) > before; {
		before = len(t.used)
		for _, path := range slices.Sorted(maps.Keys(t.beside)) {
			if !scanned[path] {
				s := scanner{root: t.dir, files: slices.DeleteFunc([]string{path}, func(path string) bool { return !isSource(path) })}
				s.descend(path)
				scanned[path], waiting = true, append(waiting, s.files...)
			}
		}
		waiting = slices.DeleteFunc(waiting, func(path string) bool {
			uses := t.snapshot.words.uses(path)
			if uses && t.read(path, &t.allowance) {
				t.use(path)
			}
			return uses
		})
	}
	entered := map[string]bool{}
	for path := range t.used {
		entered[topOf(path)] = true
	}
	for _, path := range waiting {
		if top := topOf(path); inRepository || top == path || entered[top] || t.snapshot.words.mentions(top) {
			t.read(path, &t.allowance)
		}
	}
}

func topOf(path string) (top string) {
	for top = range upward(path) {
	}
	return top
}

// read takes a file for code, unless it is something else after all.
func (t *taker) read(path string, room *allowance) bool {
	from := cmp.Or(t.pinned[path], t.inProject(path))
	info := stat(from)
	if _, done := t.code[path]; done || info == nil || t.isLeftover(path, info) || info.Size() > room.each {
		return done
	}
	content := head(from, info.Size())
	startsEmpty := slices.ContainsFunc(t.empty, func(empty string) bool { return within(empty, path) })
	unfit := int64(len(content)) < info.Size() || isSweepFile(path, content) || isSecret(path, content) || startsEmpty
	if unfit && path != t.base || !room.take(info.Size()) {
		return false
	}
	t.code[path] = content
	return true
}

func (t *taker) use(path string) {
	t.used[path] = true
	if content := t.code[path]; len(content) <= smallFile {
		t.learn(content)
		t.anchored[path] = t.findAnchors(content)
	}
}

var (
	sweepDir = regexp.MustCompile(`(?m)^\s*(dir|learn_from)\s*=.*`)
	// upwardPath matches ../../data, and "..", "data" as the arguments of a call.
	upwardPath = regexp.MustCompile(`(?:^|[^.])((?:\.\.(?:/|["']\s*[,/]\s*f?["']))+)([\pL\pN_][\pL\pN_.-]*)`)
	nameInPath = regexp.MustCompile(`["'/]\pL[\pL\pN_.-]*["'/]|[ >]\pL[\pL\pN_.-]*/`)
	byTime     = regexp.MustCompile(`get[mc]time|st_[mc]time|\bls +-\w*t`)
	climbing   = regexp.MustCompile(`(^|[^.])\.\.["'/;\n ]|\)\.parent\.parent|cwd\(\)\.parent|\.parents\[|dirname\([\w.]*(dirname|getcwd)|\w\.parent\s*/|dirname\((?i:here|root|\w*dir)\)|pardir`)
)

func (t *taker) learn(text []byte) {
	t.snapshot.words.add(text)
	t.climbs, t.ByTime = t.climbs || climbing.Match(text), t.ByTime || byTime.Match(text)
	for _, name := range nameInPath.FindAll(text, 1000) {
		t.names[strings.Trim(string(name), `"'/ >`)] = true
	}
	for _, match := range upwardPath.FindAllSubmatch(text, 100) {
		levels := strings.Count(string(match[1]), "..")
		if levels > depth(t.dir) {
			continue
		}
		// The name may go on with a variable or a wildcard.
		above, start := strings.Repeat("../", levels), string(match[2])
		t.beside[above+start] = true
		for _, e := range list(t.inProject(above), crowded) {
			if stat(t.inProject(above+start)) == nil && strings.HasPrefix(e.Name(), start) {
				t.beside[above+e.Name()] = true
			}
		}
	}
}

// layOut takes of the folders above the project only what the code mentions, so
// that a sweep's folder does not lead to all of a home folder.
func (t *taker) layOut() {
	l := newLayout(t.snapshot, t.sweep, t.isLeftover)
	l.private = t.private
	for _, path := range slices.Concat(slices.Collect(maps.Keys(t.code)), t.empty) {
		l.lead(filepath.Dir(path))
	}
	for _, dir := range t.own {
		l.lead(dir)
	}
	for path := range t.code {
		t.Entries[path] = entry{Kind: outside, Saved: true, Code: true, Used: t.used[path], Anchored: t.anchored[path]}
	}
	l.leading["."] = true
	l.add(".")
	for level := 1; t.climbs && level <= min(2, depth(t.dir)); level++ {
		t.guessBeside(strings.Repeat("../", level), level < depth(t.dir))
	}
	for _, path := range slices.Sorted(maps.Keys(t.beside)) {
		if !within(t.inProject(path), t.dir) {
			t.Above = append(t.Above, path)
			l.add(path)
		}
	}
	for _, path := range t.roots() {
		switch _, known := t.Entries[path]; {
		case known, t.beside[path], stat(t.inProject(path)) == nil:
		case t.private:
			l.add(path)
		default:
			t.Entries[path] = entry{Kind: outside, stamp: stampOf(stat(t.inProject(path)))}
		}
	}
	if t.private {
		l.linkSurroundings()
	}
}

// guessBeside finds what code that works out the way to a folder above may use
// there. In a writable one, that includes what it has yet to make.
func (t *taker) guessBeside(above string, writable bool) {
	const mostGuessed = 200
	for _, e := range list(t.inProject(above), crowded) {
		path := above + e.Name()
		switch at := t.inProject(path); {
		case !t.snapshot.words.mentions(path), within(at, t.dir), within(at, t.sweep), t.beside[path], t.Entries[path].Saved:
		case outputName.MatchString(e.Name()), isModel(path):
			t.beside[path] = true
		case writable && t.names[e.Name()] && !isForeign(at) && !isSecret(path, nil):
			t.Entries[path] = entry{Kind: shared, stamp: stampOf(stat(at))}
		default:
			t.Entries[path] = entry{Kind: foreign}
		}
	}
	for i, name := range slices.Sorted(maps.Keys(t.names)) {
		isLikely := i < mostGuessed || outputName.MatchString(name) || modelEnding.MatchString(name)
		if writable && isLikely && stat(t.inProject(above+name)) == nil {
			t.beside[above+name] = true
		}
	}
}

func depth(dir string) int { return strings.Count(strings.TrimSuffix(dir, "/"), "/") }

// saveFiles keeps the code, and those other files that trials get copies of and
// that the code mentions. The rest of the project stays out of the sweep's folder.
func (t *taker) saveFiles() error {
	for path, from := range t.pinned {
		if e := t.Entries[path]; !e.Code {
			t.Entries[path] = entry{Kind: ownCopy, stamp: stampOf(stat(from))}
		}
	}
	for path, e := range t.Entries {
		from := cmp.Or(t.pinned[path], t.inProject(path))
		if e.Code && (t.Entries[filepath.Dir(path)].Kind == ownFolder || t.beside[path]) {
			e.Kind = ownCopy
			t.Entries[path] = e
		}
		mentioned := t.snapshot.words.mentions(path) || isModel(path) && t.snapshot.words.mentions(topOf(path))
		if e.Code || t.pinned[path] != "" || e.Kind == ownCopy && mentioned && !isSweepFile(path, head(from, smallFile)) {
			// Other programs may be at work in the project.
			if err := t.save(path, from); errors.Is(err, fs.ErrNotExist) && !e.Used {
				delete(t.Entries, path)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}
