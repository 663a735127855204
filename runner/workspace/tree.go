package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
)

// Names within a trial's folder.
const (
	// WorkFolder is where it runs if it is isolated.
	WorkFolder = "work"
	// deepFolder holds the folders above work, where the code reaches up there.
	// Then work is a link into it.
	deepFolder = "tree"
	// treeStamp says which snapshot the tree was made from. Files that are older
	// than it came from there, and the others are the trial's.
	treeStamp = ".source"
)

// pattern is a snapshot at one moment, so that trees are made of it without a lock.
type pattern struct {
	*snapshot
	// paths and entries go together, and have each folder before what it holds.
	paths   []string
	entries []entry
	// links holds the paths through which a trial reaches the project.
	links  map[string]bool
	climbs bool
	// editable are the folders that Python would import from the project itself.
	editable []string
}

func newPattern(s *snapshot) *pattern {
	p := &pattern{snapshot: s, paths: s.paths(), links: map[string]bool{}, climbs: len(s.Above) > 0}
	for _, path := range p.paths {
		e := s.Entries[path]
		p.entries = append(p.entries, e)
		p.climbs = p.climbs || !filepath.IsLocal(path) && e.Kind != outside
		if e.Kind == shared {
			p.links[path] = true
		}
	}
	return p
}

// workDir makes the folder that stands for the project in a trial's folder, and returns it.
func (p *pattern) workDir(trialDir string) (string, error) {
	work := filepath.Join(trialDir, WorkFolder)
	if target, err := os.Readlink(work); err == nil {
		return filepath.Join(trialDir, target), os.MkdirAll(filepath.Join(trialDir, target), 0o777)
	}
	if !p.climbs {
		return work, os.MkdirAll(work, 0o777)
	}
	names := strings.Split(p.Dir, "/")
	target := filepath.Join(deepFolder, filepath.Join(names[max(0, len(names)-mostClimbed):]...))
	deep := filepath.Join(trialDir, target)
	// An earlier attempt may have run on code that did not reach up.
	return deep, cmp.Or(os.MkdirAll(work, 0o777), os.MkdirAll(filepath.Dir(deep), 0o777), os.RemoveAll(deep), os.Rename(work, deep), os.Symlink(target, work))
}

// populate makes a trial's tree, and returns the folder to run in. Whatever an
// earlier attempt has written stays, unless it is in the place of code.
func (p *pattern) populate(trialDir string) (string, error) {
	work, err := p.workDir(trialDir)
	stampFile, version := filepath.Join(trialDir, treeStamp), p.id()+" "+p.Taken.Format(time.RFC3339Nano)
	if err != nil || string(head(stampFile, 100)) == version {
		return work, err
	}
	began, err := stampTree(trialDir, time.Now())
	if err != nil {
		return "", err
	}
	for i, path := range p.paths {
		if err := p.put(path, p.entries[i], filepath.Join(work, path), began); err != nil {
			return "", err
		}
	}
	return work, cmp.Or(os.WriteFile(stampFile, []byte(version), 0o666), os.Chtimes(stampFile, time.Time{}, began))
}

// stampTree returns since when the files in a tree are the trial's: now, unless it has a stamp.
func stampTree(trialDir string, now time.Time) (time.Time, error) {
	file := filepath.Join(trialDir, treeStamp)
	if info := stat(file); info != nil {
		return info.ModTime(), nil
	}
	now = now.Add(-clockLag)
	return now, cmp.Or(os.WriteFile(file, nil, 0o666), os.Chtimes(file, time.Time{}, now))
}

func (p *pattern) put(path string, e entry, to string, began time.Time) error {
	if e.Kind == outside {
		return nil
	}
	if present, err := os.Lstat(to); err == nil {
		isTrials := present.Mode().IsRegular() && present.ModTime().After(began) && !e.Code
		switch {
		case present.IsDir() && e.Kind == shared:
			return p.mergeLinks(path, to)
		case present.IsDir(), isTrials:
			return nil
		}
		if err := os.Remove(to); err != nil {
			return err
		}
	}
	from := p.inProject(path)
	switch {
	case e.Kind == ownFolder:
		return os.Mkdir(to, e.Mode|0o700)
	case e.Saved:
		return copyFile(p.savedAt(path), to, e.Mode)
	case e.Kind != ownCopy:
		return link(cmp.Or(e.Target, from), to, e.Modified)
	}
	// The code does not mention this file, so the trial may do without it.
	if err := copyFile(from, to, e.Mode); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// mergeLinks links what a shared folder holds into one that the trial has files in.
func (p *pattern) mergeLinks(path, to string) error {
	for _, e := range list(p.inProject(path), -1) {
		if err := os.Symlink(p.inProject(filepath.Join(path, e.Name())), filepath.Join(to, e.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// moved returns the absolute paths of code in a command, each followed by its copy's.
func (p *pattern) moved(sweep *spec.Sweep, work string) (pairs []string) {
	// The new path goes into a shell's line as it is.
	if command.Quote(work) != work {
		return nil
	}
	for _, word := range sweep.Command.Words() {
		if !filepath.IsAbs(word) {
			continue
		}
		path := relative(p.Dir, word)
		if i := slices.Index(p.paths, path); i >= 0 && p.entries[i].Code && p.entries[i].Kind == ownCopy {
			pairs = append(pairs, word, filepath.Join(work, path))
		}
	}
	return pairs
}

// Written returns the folder that stands for the project in a trial's folder, and
// the files there that the trial has made or changed.
func Written(trialDir string) (dir string, paths []string) {
	stamp, dir := stat(filepath.Join(trialDir, treeStamp)), resolve(filepath.Join(trialDir, WorkFolder))
	if stamp == nil {
		return "", nil
	}
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() && e.Name() == "__pycache__" {
			return filepath.SkipDir
		}
		if info, err := e.Info(); err == nil && e.Type().IsRegular() && info.ModTime().After(stamp.ModTime()) {
			paths = append(paths, relative(dir, path))
		}
		return nil
	})
	return dir, paths
}
