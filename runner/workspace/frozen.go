package workspace

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/workspace/code"
	"sweeptui/runner/workspace/isolate"
	"sweeptui/text"
)

// layoutName changes with those settings that decide what is frozen, so that an
// edit to one of them takes effect.
func layoutName(s *spec.Sweep) string {
	settings := slices.DeleteFunc(s.Command.Words(), func(word string) bool { return !code.IsSource(word) })
	if s.Config != nil {
		settings = append(settings, s.Config.Base)
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", s.Dir, s.Isolate.Paths, fixedStart(s.Metric.From), settings)))
}

// freeze copies the project, unless an earlier run of the sweep has.
func (w *Workspace) freeze(project code.Project) (notices []string, err error) {
	s, frozen := w.sweep, project.Frozen
	if _, missing := os.Stat(frozen); errors.Is(missing, fs.ErrNotExist) {
		// Under another name until it is whole.
		partial := frozen + ".partial"
		if err := cmp.Or(os.RemoveAll(partial), os.MkdirAll(filepath.Dir(partial), 0o777)); err != nil {
			return nil, err
		}
		notices, err = isolate.Freeze(w.toFreeze(project.Words), partial)
		if err == nil {
			err = os.Rename(partial, frozen)
		}
		if err != nil {
			return nil, err
		}
	} else if edited := isolate.Edited(s.Dir, frozen); len(edited) > 0 {
		notices = append(notices, fmt.Sprintf("trials go on with the source as it was when the sweep began, without your edits to %s; to take those on, delete %s and resume",
			text.List(edited, 3), folder.Short(filepath.Dir(frozen))))
	}
	info, err := os.Stat(frozen)
	if err != nil {
		return nil, err
	}
	w.frozenAt, w.shared = fmt.Sprint(info.Name(), " ", info.ModTime().UnixNano()), isolate.WatchShared(frozen)
	if base, inside := w.configBase(); inside {
		if config, err := s.Config.From(filepath.Join(frozen, base)); err == nil {
			w.config = config
		}
	}
	return notices, nil
}

// configBase returns config.base relative to the project, if it lies inside.
func (w *Workspace) configBase() (path string, inside bool) {
	if w.sweep.Config == nil {
		return "", false
	}
	path, err := filepath.Rel(w.sweep.Dir, w.sweep.Config.Base)
	return path, err == nil && filepath.IsLocal(path)
}

func (w *Workspace) toFreeze(words []string) isolate.Project {
	s := w.sweep
	p := isolate.Project{Dir: s.Dir, Sweep: string(w.folder), Named: code.Named(s.Dir, words), Own: s.Isolate.Paths, GuessOutputs: len(s.Isolate.Paths) == 0}
	if base, inside := w.configBase(); inside {
		p.Named = append(p.Named, base)
	}
	if path := fixedStart(s.Metric.From); path != "" {
		p.OwnUnlessSource = []string{path}
	}
	return p
}

// fixedStart returns the folders of a relative metric.from that come before its
// first placeholder or wildcard, or the whole of it if it has none.
func fixedStart(from *command.Template) string {
	if from == nil {
		return ""
	}
	path := filepath.Clean(from.Escaped(command.Values{Style: command.Style{Args: command.DefaultArgStyle}}, func(string) string { return "*" }))
	for strings.ContainsAny(path, "*?[{") {
		path = filepath.Dir(path)
	}
	if path == "." || !filepath.IsLocal(path) {
		return ""
	}
	return path
}

// populate leaves alone the folder of a trial that goes on from an earlier attempt.
func (w *Workspace) populate(trialDir string) error {
	stamp := filepath.Join(trialDir, stampFile)
	if made, _ := os.ReadFile(stamp); string(made) == w.frozenAt {
		return nil
	}
	if err := isolate.Populate(w.frozen, Dir(w.sweep, trialDir)); err != nil {
		return fmt.Errorf("isolate: %w", err)
	}
	return os.WriteFile(stamp, []byte(w.frozenAt), 0o666)
}
