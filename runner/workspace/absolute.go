package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/spec/command"
)

// An absolute path in the code or the command leads all trials to one place,
// wherever they run. So it is watched like a link, and once it cannot be shared
// it is moved: each trial's copy of the text names the same path in its own tree.

// anchor is such a path.
type anchor struct {
	// Path is from the project's folder.
	Path  string `json:"path"`
	Moved bool   `json:"moved,omitempty"`
}

var (
	absolutePath = regexp.MustCompile(`(^|[\s"'=,(\[>])((?:~|\$HOME)?(?:/[\pL\pN_.@+-]+)+)`)
	// outputKey is what stands before the path in --output_dir /tmp/a, or in SAVE_PATH = "/tmp/a".
	outputKey = regexp.MustCompile(`(?i)(output|(out|output|save|ckpt|checkpoint|model|root|work)[_-]?(dir|path|folder))(\W+(type\W+\w+\W+)?default)?\W+$`)
)

// findAnchors notes the absolute paths in a text that lie in the project or look
// like outputs, and reports whether there are any.
func (t *taker) findAnchors(text []byte) (found bool) {
	for _, at := range absolutePath.FindAllSubmatchIndex(text, 1000) {
		literal := string(text[at[4]:at[5]])
		// The last name may go on with a variable or a wildcard.
		if strings.ContainsAny(string(text[at[5]-1:min(at[5]+1, len(text))]), "{*%$") || strings.ContainsAny(literal[len(literal)-1:], "_-") {
			literal = literal[:strings.LastIndex(literal, "/")]
		}
		full := filepath.Clean(homePrefix.ReplaceAllLiteralString(literal, os.Getenv("HOME")))
		if !filepath.IsAbs(full) {
			continue
		}
		path := relative(t.dir, full)
		real := t.inProject(path)
		isOutput := modelEnding.MatchString(full) || outputName.MatchString(filepath.Base(full)) || outputName.MatchString(filepath.Base(filepath.Dir(full)))
		switch {
		case within(t.sweep, real), t.metricFile != "" && (strings.HasPrefix(t.metricFile, full) || strings.HasPrefix(full, t.metricFile)):
			continue
		case filepath.IsLocal(path):
			t.Anchors[literal] = anchor{path, t.private || isOutput || isSource(path) || isExecutable(real) || t.base != "" && anchor{Path: path}.holds(t.base)}
		case within(real, t.dir), within(real, t.sweep), !isPlausible(real):
			continue
		case isOutput, outputKey.Match(text[max(0, at[4]-60):at[4]]):
			t.Anchors[literal] = anchor{path, t.private}
		default:
			continue
		}
		found = true
	}
	return found
}

var homePrefix = regexp.MustCompile(`^(~|\$HOME)`)

// isPlausible tells a whole path from the end of one, as in out + "/logs/model.pt".
func isPlausible(path string) bool {
	top, rest, _ := strings.Cut(path[1:], "/")
	return rest != "" && top != "dev" && top != "proc" && stat("/"+top) != nil
}

// holds reports whether a path can be reached through the anchor.
func (a anchor) holds(path string) bool {
	return within(a.Path, path) || a.Path == "." && filepath.IsLocal(path)
}

// redirector leads the anchors that have been moved into one trial's tree.
type redirector struct {
	moved map[string]string
	// work stands for the project, and sweep is the sweep's folder.
	work, sweep string
}

func (p *pattern) redirector(work string) redirector {
	// The new path goes into any language's text as it is.
	if command.Quote(work) != work {
		return redirector{}
	}
	return redirector{p.moved, work, filepath.Dir(filepath.Dir(p.store))}
}

func (r redirector) bytes(text []byte) []byte {
	if len(r.moved) == 0 || bytes.ContainsRune(text, 0) {
		return text
	}
	return absolutePath.ReplaceAllFunc(text, func(match []byte) []byte {
		parts := absolutePath.FindSubmatch(match)
		literal := string(parts[2])
		for at := literal; len(at) > 1 && !within(r.sweep, literal); at = at[:max(0, strings.LastIndex(at, "/"))] {
			if path, moved := r.moved[at]; moved {
				return slices.Concat(parts[1], []byte(filepath.Join(r.work, path)+literal[len(at):]))
			}
		}
		return match
	})
}

func (r redirector) text(text string) string { return string(r.bytes([]byte(text))) }
