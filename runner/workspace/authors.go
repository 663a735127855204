package workspace

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/spec/command"
)

// The watcher sees that a file has changed, but not who changed it. This file
// narrows that down by the file's name.

// authorsOf returns those of the sharers that may have written a file. assigned
// says that there is one, which the user has given that path to keep its files in.
func (w *Workspace) authorsOf(path string, sharers []*Attempt) (authors []*Attempt, assigned bool) {
	for _, a := range sharers {
		if a.isAssigned(path) || a.isAssigned(w.snapshot.inProject(path)) {
			return []*Attempt{a}, true
		}
		if a.isNamedIn(path) {
			authors = append(authors, a)
		}
	}
	// A folder for each configuration on another disk is there for a reason.
	if len(authors) == 1 && !filepath.IsLocal(path) && !slices.ContainsFunc(w.snapshot.Above, func(top string) bool { return within(top, path) }) &&
		authors[0].isNamedIn(filepath.Base(filepath.Dir(path))+".") {
		return authors, true
	}
	// Too much is at stake with a model to go by a number that may be an epoch's.
	if len(authors) == 0 || isModel(path) {
		return sharers, false
	}
	return authors, false
}

func (a *Attempt) isAssigned(path string) bool {
	return slices.ContainsFunc(a.assigned, func(word string) bool { return strings.Contains("/"+path+"/", "/"+word+"/") })
}

// assignedTo returns the words of an attempt's command that hold its number or seed, and more.
func assignedTo(a *Attempt) (paths []string) {
	other := a.Values
	other.Trial, other.Seed = other.Trial+1, other.Seed+1
	others := a.words(other)
	for _, word := range a.words(a.Values) {
		if _, notNumber := strconv.Atoi(word); notNumber != nil && !slices.Contains(others, word) {
			paths = append(paths, filepath.Clean(strings.TrimPrefix(word, a.Sweep.Dir+"/")))
		}
	}
	return paths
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

// marksOf returns what an attempt may name its files after: the values of its
// parameters, and its number and seed if it is told them.
func marksOf(a *Attempt, code vocabulary) (marks []string) {
	if a.Sweep.Uses("trial") || code["SWEEPTUI_TRIAL"] {
		marks = append(marks, strconv.Itoa(a.Trial))
	}
	if a.Sweep.Uses("seed") || code["SWEEPTUI_SEED"] {
		marks = append(marks, strconv.FormatInt(a.Seed, 10))
	}
	for _, setting := range a.Point.Only(a.Sweep.Search.Space.Varying().Names()) {
		marks = append(marks, setting.Value.String())
	}
	return marks
}

// isNamedIn reports whether a path, short of its ending, holds one of the attempt's marks.
func (a *Attempt) isNamedIn(path string) bool {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	return slices.ContainsFunc(a.marks, func(mark string) bool {
		if mark == "" || !strings.Contains(stem, mark) {
			return false
		}
		named, _ := regexp.MatchString(`(^|\D)0*`+regexp.QuoteMeta(mark)+`(\D|$)`, stem) // a quoted text is a valid pattern
		return named
	})
}
