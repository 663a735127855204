package metric

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// mostFiles bounds how many files one trial's metric.from may name.
const mostFiles = 200

// logFiles follows the files that a path, glob or folder names, as they appear.
type logFiles struct {
	series  *series
	pattern string
	files   []*logFile
	// source is the file that first gave the metric.
	source *logFile
}

// EscapeGlob makes a text stand for itself in a path, glob or folder.
func EscapeGlob(s string) string { return globEscapes.Replace(s) }

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// discover starts to follow new files. What was written to them up to the
// given time is an earlier run's.
func (l *logFiles) discover(stale time.Time) {
	matches, _ := doublestar.FilepathGlob(l.pattern) // a bad pattern matches nothing
	for _, match := range matches {
		// The slash has a link to a folder followed.
		if info, err := os.Stat(match); err == nil && info.IsDir() {
			match += "/"
		}
		_ = filepath.WalkDir(match, func(path string, entry fs.DirEntry, err error) error {
			known := slices.ContainsFunc(l.files, func(f *logFile) bool { return f.path == path })
			// In a folder only logs count, and params.json is none.
			wanted := path == match || structuredFormat(path) != nil && filepath.Base(path) != "params.json"
			if err == nil && !entry.IsDir() && !known && wanted && len(l.files) < mostFiles {
				l.follow(path, stale)
			}
			return nil
		})
	}
}

func (l *logFiles) follow(path string, stale time.Time) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	f := &logFile{path: path, open: structuredFormat(path)}
	if f.open == nil || l.series.query.Pattern != nil {
		f.open = func(func([]field)) format { return &output{series: l.series} }
	}
	f.record = func(fields []field) { l.record(f, fields) }
	f.restart()
	if !info.ModTime().After(stale) {
		f.ignoreContent(info)
	}
	l.files = append(l.files, f)
}

// record takes the metric from one source only. Files in different folders,
// such as train and validation, hold different series of one name, which the
// folder's name tells apart; those in one folder hold copies of one.
func (l *logFiles) record(f *logFile, fields []field) {
	wanted := l.series.query.Name
	if folder := filepath.Base(filepath.Dir(f.path)) + "/"; strings.HasPrefix(wanted, folder) {
		for i := range fields {
			if fields[i].name == wanted[len(folder):] {
				fields[i].name = wanted
			}
		}
	}
	if _, ok := l.series.peek(fields); ok {
		if l.source == nil {
			l.source = f
		}
		_, continues := f.format.(*eventFile)
		_, began := l.source.format.(*eventFile)
		switch ours, theirs := filepath.Dir(l.source.path), filepath.Dir(f.path); {
		case ours != theirs:
			l.series.ambiguous(filepath.Base(ours)+"/"+wanted, filepath.Base(theirs)+"/"+wanted)
		case f == l.source, continues && began:
		case filepath.Ext(f.path) == filepath.Ext(l.source.path):
			l.series.err = fmt.Errorf("%q is in both %s and %s; set metric.from to one of them", wanted, l.source.path, f.path)
		default:
			return
		}
	}
	l.series.record(fields)
}

// read takes some of what is new, and reports whether there was any.
func (l *logFiles) read(buffer []byte) (found bool) {
	for _, f := range l.files {
		if f.read(buffer) {
			found = true
		} else if text, ok := f.format.(*output); ok {
			text.idle()
		}
	}
	return found
}
