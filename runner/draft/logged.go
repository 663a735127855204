package draft

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs"
)

var logName = regexp.MustCompile(`\.(csv|tsv|jsonl?|log|txt|out)$|tfevents`)

// readLogged returns the likeliest metric in the files that a run has written.
func readLogged(workDir string, written []string, options []setting) (best printed) {
	const mostRead = 10
	var globs []string
	for _, path := range written {
		glob := globFor(path)
		if !logName.MatchString(path) || slices.Contains(globs, glob) || len(globs) == mostRead {
			continue
		}
		globs = append(globs, glob)
		// A trial reads all that the glob finds, but for what earlier runs have left.
		var together []string
		for _, other := range written {
			if globFor(other) == glob {
				together = append(together, logs.EscapeGlob(other))
			}
		}
		p := readPrinted(logs.Source{From: logs.EscapeGlob(workDir) + "/{" + strings.Join(together, ",") + "}"}, options)
		// A table of predictions or of classes has no steps that its rows could stand for.
		isCurve := p.step != "" || p.isHeldOut() && trend(p.values) != ""
		if p.mode != "" && (isCurve || len(p.values) == 1) && p.beats(best) {
			best, best.logFile = p, path
		}
	}
	return best
}

// globFor finds a file again in another run. Scripts name files and folders by the time,
// a count or their settings, so nothing with a digit in it is relied on.
func globFor(path string) string {
	top, _, inFolder := strings.Cut(path, "/")
	if !inFolder {
		return nameGlob(path)
	}
	if digit := strings.IndexAny(top, digits); digit >= 0 {
		return logs.EscapeGlob(top[:digit]) + "*/**/" + nameGlob(path)
	}
	return logs.EscapeGlob(top) + "/**/" + nameGlob(path)
}

const digits = "0123456789"

func nameGlob(path string) string {
	switch name := filepath.Base(path); {
	case strings.Contains(name, "tfevents"):
		return "*tfevents*"
	case strings.ContainsAny(name, digits):
		return "*" + filepath.Ext(name)
	default:
		return logs.EscapeGlob(name)
	}
}

// from returns where a trial writes what the brief run wrote to the metric's file.
func (w *writer) from() string {
	path := w.logFile
	for _, a := range w.assignments {
		if a.isOutput() && under(a.value.String())(path) {
			if filepath.Clean(a.value.String()) == path {
				return a.text
			}
			return strings.TrimRight(a.text, "/") + "/**/" + nameGlob(path)
		}
	}
	if w.movesHydra() && under("outputs")(path) {
		return trialDir + "/**/" + nameGlob(path)
	}
	return globFor(path)
}
