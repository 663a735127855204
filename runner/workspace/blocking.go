package workspace

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// One trial can also stand in another's way without overwriting anything: it
// makes a folder that must not exist yet, is ended while it holds a lock file, or
// has written half of a cache.

var (
	lockName   = regexp.MustCompile(`(?i)(^|[_.-])(lock|lockfile|lck)([_.-]|$)`)
	inTheWay   = regexp.MustCompile(`(?im)^.*(exists|already|not empty|no such file|\block|temporarily unavailable).*$`)
	lockedOut  = regexp.MustCompile(`(?i)\block|temporarily unavailable`)
	notThere   = regexp.MustCompile(`(?im)^.*(no such file|no module named|not found|not exist|cannot open).*$`)
	halfRead   = regexp.MustCompile(`(?i)\bEOF|end of (file|input|data)|truncat|corrupt|unpickl|JSONDecode|BadZip|zip archive|cannot reshape|to \w+: ''`)
	kernelLock = []string{"flock", "lockf", "FileLock", "portalocker", "fasteners"}
)

// noteBlocking comes when an attempt has failed or been ended. It looks for a
// path that trials have made, and that has stopped this one or would stop the next.
func (w *Workspace) noteBlocking(a *Attempt) {
	lastWords := string(tail(w.folder.Logs(a.Trial)[1], 1000))
	if halfRead.MatchString(lastWords) {
		w.noteHalfCache(a)
	}
	if a.links != nil && !a.surrounded && w.missesSurroundings(a, lastWords) {
		newLayout(w.snapshot, w.realFolder, nil).linkSurroundings()
		w.pattern = nil
		w.persist(nil)
		w.repeat(a, "it looked for something above the project's folder")
		return
	}
	complaints := strings.Join(inTheWay.FindAllString(lastWords, -1), "\n")
	named := map[string]bool{}
	for _, word := range pathInText.FindAllString(complaints, -1) {
		if word = filepath.Clean(strings.TrimRight(word, ".")); filepath.IsAbs(word) {
			word = relative(w.snapshot.Dir, word)
		}
		named[word], named[filepath.Dir(word)] = true, true
	}
	// The kernel frees its own locks, so these only stop a script that does not wait.
	locksStay := lockedOut.MatchString(complaints) || !slices.ContainsFunc(kernelLock, func(word string) bool { return w.snapshot.words[word] })
	for _, path := range slices.Sorted(maps.Keys(w.watcher.files)) {
		f := w.watcher.files[path]
		if f.original || f.stamp == (stamp{}) {
			continue
		}
		isLock := locksStay && lockName.MatchString(filepath.Base(path)) && w.snapshot.words.mentions(path)
		if !named[path] && !isLock {
			continue
		}
		sharers := w.sharers(path)
		metAnother := len(sharers) > 0 || named[path] && (f.seen.Before(a.began) || w.finished > a.finishedBefore+1)
		if !a.reaches(path) || !metAnother && !isLock {
			continue
		}
		w.stopSharing(change{path: path, watched: f}, "a trial has left "+path+" in the way of others")
		if metAnother {
			for _, blocked := range append(sharers, a) {
				w.repeat(blocked, "it shared "+path+" with other trials")
			}
		}
	}
}

// missesSurroundings reports whether an isolated attempt has failed for want of something above its work folder.
func (w *Workspace) missesSurroundings(a *Attempt, lastWords string) bool {
	work := resolve(filepath.Join(a.TrialDir, WorkFolder))
	for _, line := range notThere.FindAllString(lastWords, -1) {
		isAbove := slices.ContainsFunc(pathInText.FindAllString(line, -1), func(word string) bool {
			return strings.Contains(word, "../") || within(resolve(a.TrialDir), word) && !within(work, word)
		})
		if isAbove || strings.Contains(line, "No module named") && w.currentPattern().climbs {
			return true
		}
	}
	return false
}

// noteHalfCache repeats an attempt that may have read a cache while another filled
// it. If that does not help, the cache was never finished, and is shared no more.
func (w *Workspace) noteHalfCache(a *Attempt) {
	isSecondTime := a.repeats > 0
	for path, f := range w.watcher.files {
		byAnother := slices.ContainsFunc(f.authors, func(author *Attempt) bool { return author != a })
		if !byAnother || f.original || !isData(path) || !a.reaches(path) {
			continue
		}
		if isSecondTime && !f.contested {
			w.stopSharing(change{path: path, watched: f}, path+" may be half written")
		}
		w.repeat(a, "it may have read half of "+path)
	}
}

// tail returns the last bytes of a file, or nothing if it cannot be read.
func tail(path string, most int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	end := make([]byte, most)
	n, _ := file.ReadAt(end, max(0, stampOf(stat(path)).Size-most)) // a short file gives io.EOF
	return end[:n]
}
