// Package isolate gives each trial a working folder of its own, with a copy of
// the project's source as it was when the sweep began and links to all else.
package isolate

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"sweeptui/resources"
	"sweeptui/runner/workspace/code"
	"sweeptui/text"
)

// Project says what to freeze. Paths other than Dir and Sweep are relative to Dir.
type Project struct {
	Dir string
	// Sweep is the sweep's own folder, which is left out.
	Sweep string
	// Named are source files that Scan might not find.
	Named []string
	// Own are the paths that each trial has to itself. They start empty.
	Own []string
	// OwnUnlessSource is like Own, for paths that the user did not choose.
	OwnUnlessSource []string
	// GuessOutputs takes folders with names such as "outputs" for those.
	GuessOutputs bool
}

// allowance is how much more may be copied. Each trial repeats the copying.
type allowance struct {
	files int
	// bytes is for all files together, and each for any one.
	bytes, each int64
}

func (a *allowance) take(size int64) bool {
	if a.files == 0 || size > min(a.bytes, a.each) {
		return false
	}
	a.files, a.bytes = a.files-1, a.bytes-size
	return true
}

var (
	sourceAllowance = allowance{5000, 32 << 20, code.MaxFileSize}
	// Other small files are copied too, since a trial may write to one.
	otherAllowance = allowance{200, 4 << 20, code.MaxFileSize}
	// A saved model may be read or saved anew, and only a copy is right for both.
	modelAllowance = allowance{200, 64 << 20, 64 << 20}
	savedModel     = regexp.MustCompile(`(?i)\.(pth?|ckpt|safetensors|h5|keras|onnx|pkl|joblib|msgpack|pdparams|cbm|ubj|pth\.tar)$|(model|weights|checkpoint)[^/]*$`)
)

type freezer struct {
	Project
	into string
	// source holds the source files and the folders above them. leading holds
	// the folders above what a trial has to itself, and above the sweep's own.
	source, leading         map[string]bool
	sources, others, models allowance
	unfrozen                int
	sharedModels            []string
}

// Freeze lays out at into, which must not exist, what a trial's folder starts
// as. Its notices tell of source and saved models that could only be linked.
func Freeze(p Project, into string) (notices []string, err error) {
	f := freezer{Project: p, into: into, source: map[string]bool{}, leading: map[string]bool{}, sources: sourceAllowance, others: otherAllowance, models: modelAllowance}
	for _, path := range slices.Concat(code.Scan(p.Dir), p.Named) {
		markUpward(f.source, path)
	}
	for _, path := range slices.Concat(p.Own, p.OwnUnlessSource) {
		markUpward(f.leading, filepath.Dir(path))
	}
	// A link to a folder above the sweep would make each trial's folder hold itself.
	if sweep, err := filepath.Rel(p.Dir, p.Sweep); err == nil {
		markUpward(f.leading, filepath.Dir(sweep))
	}
	// Breadth first, so that the allowance goes to what lies near the top.
	for queue := []string{"."}; len(queue) > 0; {
		inner, err := f.layOut(queue[0])
		if err != nil {
			return nil, err
		}
		queue = append(queue[1:], inner...)
	}
	if f.unfrozen > 0 {
		notices = append(notices, fmt.Sprintf("isolate copies at most %d source files, %v each and %v in all; %d more are linked, so edits to them reach later trials",
			sourceAllowance.files, resources.Bytes(code.MaxFileSize), resources.Bytes(sourceAllowance.bytes), f.unfrozen))
	}
	if len(f.sharedModels) > 0 {
		notices = append(notices, fmt.Sprintf("there is no room to copy %s for each trial, so a trial that saves there overwrites your own file; if the script does, list the path in isolate", text.List(f.sharedModels, 3)))
	}
	return notices, nil
}

func markUpward(set map[string]bool, path string) {
	for ; path != "." && filepath.IsLocal(path); path = filepath.Dir(path) {
		set[path] = true
	}
}

// layOut makes one folder, and returns those in it that are still to be made.
func (f *freezer) layOut(dir string) (inner []string, err error) {
	entries, whole, err := code.ReadFolder(filepath.Join(f.Dir, dir))
	if err != nil {
		return nil, err
	}
	if !whole {
		return nil, fmt.Errorf("%s holds more than %d entries, too many to link for each trial; move the data into a folder of its own", filepath.Join(f.Dir, dir), code.MaxEntries)
	}
	if err := os.Mkdir(filepath.Join(f.into, dir), 0o777); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		from, to := filepath.Join(f.Dir, path), filepath.Join(f.into, path)
		info, missing := os.Stat(from)
		isFolder := missing == nil && info.IsDir()
		switch {
		case from == f.Sweep, entry.Name() == "__pycache__":
		case f.isOwn(path, isFolder):
			if isFolder && !isMLflowStore(from) {
				err = os.Mkdir(to, 0o777)
			}
		case isFolder && (f.leading[path] || f.source[path] && entry.IsDir() && !code.IsForeign(from)):
			inner = append(inner, path)
		case missing == nil && info.Mode().IsRegular() && f.mayCopy(path, entry, info):
			err = copyFile(from, to, info)
		default:
			err = os.Symlink(from, to)
		}
		if err != nil {
			return nil, err
		}
	}
	return inner, nil
}

func (f *freezer) isOwn(path string, isFolder bool) bool {
	guessed := f.GuessOutputs && isFolder && code.IsOutput(filepath.Base(path)) || slices.Contains(f.OwnUnlessSource, path)
	return slices.Contains(f.Own, path) || guessed && !f.source[path]
}

// isMLflowStore reports whether a folder must be left for MLflow to make: in one
// that exists, it does not create its default experiment.
func isMLflowStore(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "0", "meta.yaml"))
	return err == nil
}

func (f *freezer) mayCopy(path string, entry fs.DirEntry, info fs.FileInfo) bool {
	switch {
	case f.source[path]:
		if f.sources.take(info.Size()) {
			return true
		}
		f.unfrozen++
	case !entry.Type().IsRegular() || code.IsData(filepath.Base(filepath.Dir(path))):
	case savedModel.MatchString(path):
		if f.models.take(info.Size()) {
			return true
		}
		f.sharedModels = append(f.sharedModels, path)
	default:
		return f.others.take(info.Size())
	}
	return false
}

// Edited returns the frozen source files that the project now has otherwise.
func Edited(dir, frozen string) []string {
	return slices.DeleteFunc(code.Scan(frozen), func(path string) bool {
		now, _ := os.ReadFile(filepath.Join(dir, path)) // a missing file differs
		then, _ := os.ReadFile(filepath.Join(frozen, path))
		return bytes.Equal(now, then) || code.IsSweepFile(filepath.Join(frozen, path))
	})
}
