package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sweeptui/runner/store/folder"
)

// This file holds the one rule for all that trials share, which is the whole
// project until they are isolated, and what their trees link to after that: a path
// through which one trial could change another's result stops being shared, and
// the trials that it may have disturbed run again.

// look deals with what has changed since the last look.
func (w *Workspace) look() {
	start := time.Now()
	w.answerGuards()
	changes := w.watcher.look()
	w.lookedAt, w.lookTook = time.Now(), time.Since(start)
	for _, c := range changes {
		switch e := w.snapshot.Entries[c.path]; {
		case e.Code:
			w.noteEdit(c.path, e)
		case w.sweep.Isolate.Off && !w.isolated(), w.isIrrelevant(c.path):
		default:
			w.noteWrite(c)
		}
	}
	w.attempts = slices.DeleteFunc(w.attempts, func(a *Attempt) bool { return a.over.Load() })
}

// sharers returns the attempts since the last look that reach a path of the project.
func (w *Workspace) sharers(path string) []*Attempt {
	return slices.DeleteFunc(slices.Clone(w.attempts), func(a *Attempt) bool { return !a.reaches(path) })
}

func (a *Attempt) reaches(path string) bool {
	for at := range upward(path) {
		if a.links[at] {
			return true
		}
	}
	return a.links == nil || a.links["."] && filepath.IsLocal(path)
}

func (w *Workspace) noteEdit(path string, e entry) {
	switch {
	case !w.snapshot.isEdited(path):
	case e.Kind == outside, w.sweep.Isolate.Off && !w.isolated():
		// The edit does reach later trials, so they get a snapshot of their own.
		if e.Used && path != w.project().base {
			w.outdated = true
			w.notice(fmt.Sprintf("the code has changed during the sweep (%s), so later trials may not compare with earlier ones", path))
		}
	default:
		if !w.isolate(path+" was edited") && e.Used {
			w.notice("trials go on with the code as it was when the sweep began, without your edits")
		}
		if e.Used {
			for _, a := range w.sharers(path) {
				w.repeat(a, path+" was edited while it ran")
			}
			w.moveAnchors(path)
			w.persist(nil)
		}
	}
}

// isIrrelevant reports whether a file is no trial's result, or is made to be shared.
func (w *Workspace) isIrrelevant(path string) bool {
	at := w.snapshot.inProject(path)
	isOwnOutput := slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		info, _ := stream.Stat() // nil is the same as no file
		return os.SameFile(info, stat(at))
	})
	isUsers := documentName.MatchString(path) || programName.MatchString(path) || strings.HasPrefix(filepath.Base(path), ".")
	return isOwnOutput || bookkeeping.MatchString(path) || isUsers && !w.snapshot.words.mentions(path) || isSweepFile(path, head(at, headSize))
}

func (w *Workspace) noteWrite(c change) {
	sharers, earlier := w.sharers(c.path), c.authors
	if c.original && c.kind != created {
		if w.snapshot.words.mentions(c.path) || isModel(c.path) && c.stamp != (stamp{}) && len(sharers) > 0 {
			w.rescue(c.path)
		}
		if g := w.guards[c.path]; g != nil && !g.saved {
			w.release(c.path)
		}
	}
	authors, assigned := w.authorsOf(c.path, sharers)
	isModel, byOneTrial := isModel(c.path) && !assigned, sameTrial(slices.Concat(earlier, authors))
	switch gone := c.stamp == (stamp{}); {
	case gone && !c.original:
		// A trial may delete its own files, but not those that another has left.
		if c.owed && !byOneTrial && len(sharers) > 0 && !slices.ContainsFunc(earlier, w.isRecent) {
			w.separate(c, sharers, c.path+" was deleted")
		}
	case gone && !w.snapshot.Entries[c.path].Saved:
	case c.kind == created:
		c.authors, c.kept, c.owed = authors, false, false
		if isModel || !assigned && w.isResult(c.path, sharers) {
			c.authors = sharers
			w.separate(c, sharers, "a trial has saved "+c.path)
		} else if isData(c.path) {
			w.shareCache(c.path)
		}
	case c.kind == repeated:
		if c.kept {
			c.authors, c.kept = nil, false
		}
		c.addAuthors(authors)
	case c.kind == appended && !(isModel && c.original):
		// Appending harms nobody, but a file that has one author must be copied anew.
		c.kept = c.kept && !byOneTrial
	case !c.original && isData(c.path) && !c.contested && (byOneTrial && len(earlier) > 0 || c.kind == refilled):
		// A cache is still being filled, maybe by several trials at once.
		c.addAuthors(authors)
	case !c.original && len(earlier) > 0 && byOneTrial && (assigned || !isModel && earlier[0].isNamedIn(c.path)):
		c.kept = false
	default:
		if isModel {
			authors = sharers
		}
		w.separate(c, authors, c.path+" was overwritten")
		c.authors, c.kept, c.owed = authors, false, false
	}
}

func (f *watched) addAuthors(authors []*Attempt) {
	for _, a := range authors {
		if !slices.Contains(f.authors, a) {
			f.authors = append(f.authors, a)
		}
	}
}

// isRecent reports whether an attempt has run since the last look.
func (w *Workspace) isRecent(a *Attempt) bool { return slices.Contains(w.attempts, a) }

// isResult reports whether a new file that is no model is still one that the next
// trial would overwrite, or take for its own.
func (w *Workspace) isResult(path string, sharers []*Attempt) bool {
	if len(sharers) == 0 {
		return false
	}
	if isData(path) {
		// Going by time may just check that a cache is fresh, but not among numbered files.
		isNumbered := strings.ContainsAny(filepath.Base(path), "0123456789")
		return w.snapshot.ByTime && isNumbered && (modelEnding.MatchString(path) || wholeEnding.MatchString(path))
	}
	hasFixedName := w.snapshot.words.mentions(path) && !slices.ContainsFunc(sharers, func(a *Attempt) bool { return a.isNamedIn(path) })
	return wholeEnding.MatchString(path) && hasFixedName || w.snapshot.ByTime && !recordName.MatchString(path)
}

// separate makes a path each trial's own, and repeats those that may have read
// another's version of it, or have lost their own.
func (w *Workspace) separate(c change, writers []*Attempt, why string) {
	if w.isolated() && len(writers) == 0 {
		return // the user may do with the project as they please
	}
	w.stopSharing(c, why)
	disturbed := writers
	if !c.kept {
		disturbed = slices.Concat(writers, c.authors)
	}
	// A trial that has the project's folder to itself runs as it would by hand. But
	// what looks like its input may have been changed by the user instead.
	foundAsByHand := len(c.authors) > 0 && sameTrial(slices.Concat(c.authors, writers)) ||
		len(c.authors) == 0 && c.original && (isModel(c.path) || recordName.MatchString(c.path))
	if foundAsByHand && sameTrial(disturbed) && !slices.ContainsFunc(disturbed, func(a *Attempt) bool { return a.links != nil }) {
		return
	}
	for _, a := range disturbed {
		w.repeat(a, "it shared "+c.path+" with other trials")
	}
	if c.original && w.snapshot.Entries[c.path].Saved && len(writers) > 0 && !slices.ContainsFunc(writers, func(a *Attempt) bool { return a.links == nil }) {
		w.putBack(c)
	}
}

func (w *Workspace) stopSharing(c change, why string) {
	w.isolate(why)
	w.conflicted, c.contested = true, true
	w.noteLeftovers()
	w.unshare(c.path)
	if e := w.snapshot.Entries[c.path]; c.original && !e.Saved {
		w.warn(fmt.Sprintf("%s was overwritten in the project before a copy could be made, so later trials start from other content than earlier ones.", c.path), c.path)
		if info := stat(w.snapshot.inProject(c.path)); info != nil && e.Kind == shared && isWorthGuarding(c.path, info.Size()) {
			e.Kind = ownCopy
			w.snapshot.Entries[c.path] = e
		}
	} else if c.original && (isModel(c.path) || isData(c.path)) {
		w.notice(fmt.Sprintf("the %s that the project had before the sweep is kept as %s", c.path, folder.Short(w.snapshot.savedAt(c.path))))
	} else if !c.original {
		delete(w.snapshot.Entries, c.path)
	}
	w.persist(nil)
}

func sameTrial(attempts []*Attempt) bool {
	return !slices.ContainsFunc(attempts, func(a *Attempt) bool { return a.Trial != attempts[0].Trial })
}

// isolate has all later attempts run in trees of their own. It reports whether that is new.
func (w *Workspace) isolate(why string) bool {
	if w.isolated() {
		return false
	}
	w.Isolated = true
	w.persist(nil)
	w.notice(fmt.Sprintf("%s, so from now on each trial runs in a folder of its own, on the code that the sweep began with; their files are in %s",
		why, filepath.Join(folder.Short(w.folder), "trials/*", WorkFolder)))
	return true
}

// unshare gives later trials their own of the folders above a path, without what
// trials have added to them.
func (w *Workspace) unshare(path string) {
	l := newLayout(w.snapshot, w.realFolder, func(at string, _ fs.FileInfo) bool {
		f := w.watcher.files[at]
		return f != nil && !f.original && (at == path || f.contested || !isData(at))
	})
	l.open(filepath.Dir(path))
	l.add(w.moveAnchors(path)...)
}

// moveAnchors has those that hold a path lead into later trials' trees. It
// returns the paths that these trees lack so far.
func (w *Workspace) moveAnchors(path string) (lacking []string) {
	for literal, a := range w.snapshot.Anchors {
		if a.holds(path) && !a.Moved {
			w.snapshot.Anchors[literal] = anchor{a.Path, true}
			if w.snapshot.Entries[a.Path].Kind == outside {
				lacking = append(lacking, a.Path)
			}
		}
	}
	w.pattern = nil
	return lacking
}

// shareCache lets isolated trials use a cache that one in the project has filled.
func (w *Workspace) shareCache(path string) {
	top := path
	for at := range upward(path) {
		if _, known := w.snapshot.Entries[at]; known {
			break
		}
		top = at
	}
	_, isLeftover := w.Leftovers[path]
	if dir := filepath.Dir(top); isData(top) && !isLeftover && w.snapshot.linkAbove(path) == "" && (w.snapshot.Entries[dir].Kind == ownFolder || slices.Contains(w.snapshot.Above, top)) &&
		!slices.ContainsFunc(w.snapshot.Empty, func(empty string) bool { return within(empty, top) }) {
		w.snapshot.Entries[top], w.pattern = entry{Kind: shared}, nil
	}
}
