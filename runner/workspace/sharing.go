package workspace

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sweeptui/runner/spec/command"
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
	return slices.DeleteFunc(slices.Clone(w.attempts), func(a *Attempt) bool {
		for at := range upward(path) {
			if a.links[at] {
				return false
			}
		}
		return a.links != nil
	})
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
		for _, a := range w.sharers(path) {
			if e.Used {
				w.repeat(a, path+" was edited while it ran")
			}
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
	authors, assigned := authorsOf(c.path, sharers)
	isModel := isModel(c.path) && !assigned
	gone := c.stamp == stamp{}
	switch {
	case gone && !(c.original && w.snapshot.Entries[c.path].Saved):
	case c.kind == created:
		c.authors = authors
		if isModel {
			w.separate(c, sharers, "a trial has saved "+c.path)
		} else if isData(c.path) {
			w.shareCache(c.path)
		}
	case c.kind == appended && !(isModel && c.original):
		// Appending harms nobody, but a file that has one author must be copied anew.
		c.kept = c.kept && !sameTrial(slices.Concat(earlier, authors))
	case !c.original && isData(c.path) && slices.ContainsFunc(earlier, func(a *Attempt) bool { return slices.Contains(authors, a) }):
		// A cache is still being filled.
		c.authors = slices.Concat(earlier, slices.DeleteFunc(authors, func(a *Attempt) bool { return slices.Contains(earlier, a) }))
	case !c.original && len(earlier) > 0 && sameTrial(slices.Concat(earlier, authors)) && (assigned || !isModel && earlier[0].isNamedIn(c.path)):
		c.kept = false
	default:
		if isModel {
			authors = sharers
		}
		w.separate(c, authors, c.path+" was overwritten")
		c.authors, c.kept = authors, false
	}
}

// separate makes a path each trial's own, and repeats those that may have read
// another's version of it, or have lost their own.
func (w *Workspace) separate(c change, writers []*Attempt, why string) {
	if w.isolated() && len(writers) == 0 {
		return // the user may do with the project as they please
	}
	w.isolate(why)
	w.conflicted = true
	w.noteLeftovers()
	w.unshare(c.path)
	if e := w.snapshot.Entries[c.path]; c.original && !e.Saved {
		w.warn(fmt.Sprintf("%s was overwritten in the project before a copy could be made, so later trials start from other content than earlier ones.", c.path), c.path)
		if info := stat(w.snapshot.inProject(c.path)); info != nil && e.Kind == shared && isWorthGuarding(c.path, info.Size()) {
			e.Kind = ownCopy
			w.snapshot.Entries[c.path] = e
		}
	} else if !c.original {
		delete(w.snapshot.Entries, c.path)
	}
	w.persist(nil)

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
	newLayout(w.snapshot, w.realFolder, func(at string, _ fs.FileInfo) bool {
		f := w.watcher.files[at]
		return f != nil && !f.original && (at == path || !isData(at))
	}).open(filepath.Dir(path))
	w.pattern = nil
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

// noteLeftovers remembers what trials have left in the project, so that a later
// snapshot does not hand it to other trials.
func (w *Workspace) noteLeftovers() {
	for path, f := range w.watcher.files {
		byTrial := len(f.authors) > 0 && (!f.original && !isData(path) || isModel(path))
		if byTrial || f.isFolder && !f.original && outputName.MatchString(filepath.Base(path)) {
			w.Leftovers[path] = f.stamp
		}
	}
}

// keepFiles copies into an attempt's folder what it alone has written in the project.
func (w *Workspace) keepFiles(a *Attempt) error {
	for path, f := range w.watcher.files {
		if f.kept || len(f.authors) == 0 || f.authors[0].Trial != a.Trial || !sameTrial(f.authors) || isData(path) {
			continue
		}
		from := w.snapshot.inProject(path)
		info := stat(from)
		// What the sweep file assigns to a trial is safe where it is.
		if _, assigned := authorsOf(path, f.authors); assigned || info == nil || isSecret(path, head(from, headSize)) {
			continue
		}
		work, err := w.currentPattern().workDir(a.TrialDir)
		_, unstamped := stampTree(a.TrialDir, a.began)
		to := filepath.Join(work, path)
		if err := cmp.Or(err, unstamped, os.MkdirAll(filepath.Dir(to), 0o777), copyFile(from, to, visibleMode(from, info, to))); err != nil {
			return err
		}
		f.kept = true
	}
	return nil
}

// authorsOf returns those of the sharers that may have written a file. assigned
// says that there is one, whose command gave it that path by its number or seed.
func authorsOf(path string, sharers []*Attempt) (authors []*Attempt, assigned bool) {
	for _, a := range sharers {
		if a.isAssigned(path) {
			return []*Attempt{a}, true
		}
		if a.isNamedIn(path) {
			authors = append(authors, a)
		}
	}
	// Too much is at stake with a model to go by a number that may be an epoch's.
	if len(authors) == 0 || isModel(path) {
		return sharers, false
	}
	return authors, false
}

func (a *Attempt) isAssigned(path string) bool {
	other := a.Values
	other.Trial, other.Seed = other.Trial+1, other.Seed+1
	others := a.words(other)
	return slices.ContainsFunc(a.words(a.Values), func(word string) bool {
		_, notNumber := strconv.Atoi(word)
		return notNumber != nil && !slices.Contains(others, word) && strings.Contains("/"+path+"/", "/"+filepath.Clean(strings.TrimPrefix(word, a.Sweep.Dir+"/"))+"/")
	})
}

var wordEnd = regexp.MustCompile(`[\s'"=;&|<>()]+`)

// words returns those of the command and of [env].
func (a *Attempt) words(v command.Values) []string {
	line, _ := a.Sweep.Command.Fill(v) // it has been filled before
	for _, variable := range a.Sweep.Env {
		line.Shell += " " + variable.Value.Text(v)
	}
	return wordEnd.Split(line.Shell, -1)
}

// isNamedIn reports whether a path holds the attempt's number or seed, or a value of its parameters.
func (a *Attempt) isNamedIn(path string) bool {
	marks := []string{strconv.Itoa(a.Trial), strconv.FormatInt(a.Seed, 10)}
	for _, setting := range a.Point.Only(a.Sweep.Search.Space.Varying().Names()) {
		marks = append(marks, setting.Value.String())
	}
	return slices.ContainsFunc(marks, func(mark string) bool {
		named, _ := regexp.MatchString(`(^|\D)0*`+regexp.QuoteMeta(mark)+`(\D|$)`, strings.TrimSuffix(path, filepath.Ext(path))) // a quoted text is a valid pattern
		return named && mark != ""
	})
}
