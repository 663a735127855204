package logs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	// mostFiles bounds how many files that a trial writes are read.
	mostFiles = 200
	// mostKnownFiles bounds how many are looked at, with those of earlier runs
	// and those that are no logs.
	mostKnownFiles = 20_000
	// mostEarlier bounds the bytes of earlier runs' files that are kept.
	mostEarlier = 16 << 20
)

// logFiles follows the files that a path, glob or folder names, as they appear.
type logFiles struct {
	*reading
	glob  string
	exact bool
	files []*logFile
	known map[string]bool
	// earlier counts the bytes that are kept of earlier runs' files.
	earlier int64
	// err says why a folder could not be searched.
	err error
}

func newLogFiles(glob string, source Source, into *reading) *logFiles {
	l := &logFiles{reading: into, glob: glob, exact: source.Exact, known: map[string]bool{}}
	l.discover(source.Stale)
	return l
}

// EscapeGlob makes a text stand for itself in a path, glob or folder.
func EscapeGlob(s string) string { return globEscapes.Replace(s) }

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// expand returns the paths that a glob matches. Its start, up to the first
// wildcard, is taken as it stands: doublestar would keep the escapes there.
func expand(glob string) (paths []string, err error) {
	var start strings.Builder
	folder, rest := ".", glob
	for i := 0; i < len(glob); i++ {
		if strings.IndexByte("*?[{", glob[i]) >= 0 {
			paths, err = doublestar.Glob(os.DirFS(folder), filepath.Clean(rest))
			for j := range paths {
				paths[j] = filepath.Join(folder, paths[j])
			}
			return paths, err
		}
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		start.WriteByte(glob[i])
		if glob[i] == '/' {
			folder, rest = start.String(), glob[i+1:]
		}
	}
	return []string{filepath.Clean(start.String())}, nil
}

// ownFiles are those that a trial's folder holds before the trial writes any.
var ownFiles = []string{"params.json", "stdout.log", "stderr.log"}

// discover starts to follow new files. What was written to them up to the
// given time is an earlier run's.
func (l *logFiles) discover(stale time.Time) {
	matches, err := expand(l.glob)
	l.err = nil
	if err != nil {
		l.err = &UnreadableError{l.glob, err}
	}
	before := len(l.files)
	for _, match := range matches {
		// The slash has a link to a folder followed.
		if info, err := os.Stat(match); err == nil && info.IsDir() {
			match += "/"
		}
		_ = filepath.WalkDir(match, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil && !errors.Is(err, fs.ErrNotExist):
				l.err = &UnreadableError{path, err}
			case err != nil || entry.IsDir() || l.known[path]:
			case len(l.known) == mostKnownFiles:
				l.tell("metric.from names more than %d files, and the rest are not read; name fewer", mostKnownFiles)
				return fs.SkipAll
			case path == match || !slices.Contains(ownFiles, entry.Name()):
				l.follow(path, strings.TrimPrefix(path, match), stale)
			}
			return nil
		})
	}
	// A run's own log comes before what it keeps in folders below.
	slices.SortStableFunc(l.files[before:], func(a, b *logFile) int {
		return strings.Count(a.file.path, "/") - strings.Count(b.file.path, "/")
	})
}

func (l *logFiles) follow(path, name string, stale time.Time) {
	info, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.err = &UnreadableError{path, err}
	}
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	label := filepath.Base(filepath.Dir(path))
	if base := filepath.Base(path); !strings.Contains(base, "tfevents") && filepath.Ext(base) != "" {
		label += " " + strings.TrimSuffix(base, filepath.Ext(base))
	}
	f := &logFile{source: l.newSource(&origin{path: path, label: label, exact: l.exact}), name: name}
	f.source.admit = f.admit
	if !info.ModTime().After(stale) {
		f.passOver(info, (mostEarlier-l.earlier)/2)
		l.earlier += int64(len(f.earlier))
	}
	l.files, l.known[path] = append(l.files, f), true
}

func (f *logFile) shortName() string { return filepath.Base(f.file.path) }

// read takes some of what is new, and reports whether there was any.
func (l *logFiles) read(buffer []byte, last bool) (found bool) {
	logs := 0
	for _, f := range l.files {
		switch {
		case f.ignored():
		case logs == mostFiles:
			l.tell("metric.from names more than %d logs, and the rest are not read; name fewer", mostFiles)
			return found
		case f.read(buffer, last):
			found = true
		case f.content != nil:
			f.content.idle()
		}
		if f.credited {
			logs++
		}
	}
	return found
}

// close ends the files, and returns why one that was named could not be read.
func (l *logFiles) close(clean bool) error {
	for _, f := range l.files {
		if f.content != nil && !f.ignored() {
			f.content.close(clean)
		}
	}
	measured := slices.ContainsFunc(l.series, func(s *series) bool { return s.quality != noMatch })
	for _, f := range l.files {
		switch {
		case f.err != nil && !errors.Is(f.err, fs.ErrNotExist):
			l.err = &UnreadableError{f.file.path, f.err}
		case measured:
		case f.retouched:
			l.tell("%s changed, but holds no row that an earlier run had not left there; have each trial write under {trial_dir}", f.shortName())
		case f.prose:
			l.tell("%s is no table, so it is read only if metric.from names the file itself", f.shortName())
		}
	}
	if l.err != nil && measured {
		l.tell("%v", l.err)
		return nil
	}
	return l.err
}
