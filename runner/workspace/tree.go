package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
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
	links map[string]bool
	// moved holds the paths of the anchors that lead into a trial's tree, by their texts.
	moved  map[string]string
	climbs bool
	// editable are the folders that Python would import from the project itself.
	editable []string
}

func newPattern(s *snapshot) *pattern {
	p := &pattern{snapshot: s, paths: s.paths(), links: map[string]bool{}, moved: map[string]string{}, climbs: len(s.roots()) > 0}
	for _, path := range p.paths {
		e := s.Entries[path]
		p.entries = append(p.entries, e)
		p.climbs = p.climbs || !filepath.IsLocal(path) && e.Kind != outside
		if e.Kind == shared {
			p.links[path] = true
		}
	}
	for literal, a := range s.Anchors {
		if a.Moved {
			p.moved[literal] = a.Path
		} else {
			p.links[a.Path] = true
		}
	}
	return p
}

// version changes when a tree that was made earlier would no longer do.
func (p *pattern) version() string {
	return digest(fmt.Append(nil, p.id(), p.Taken.UnixNano(), p.links))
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
	target := filepath.Join(deepFolder, p.Dir)
	deep := filepath.Join(trialDir, target)
	// An earlier attempt may have run on code that did not reach up.
	return deep, cmp.Or(os.MkdirAll(work, 0o777), os.MkdirAll(filepath.Dir(deep), 0o777), os.RemoveAll(deep), os.Rename(work, deep), os.Symlink(target, work))
}

// populate makes a trial's tree, and returns the folder to run in. Whatever an
// earlier attempt has written stays, unless it is in the place of code.
func (p *pattern) populate(trialDir string) (string, error) {
	work, err := p.workDir(trialDir)
	stampFile, version := filepath.Join(trialDir, treeStamp), p.version()
	if err != nil || string(head(stampFile, 100)) == version {
		return work, err
	}
	began, err := stampTree(trialDir, time.Now())
	if err != nil {
		return "", err
	}
	for _, path := range p.moved {
		if !filepath.IsLocal(path) && stat(p.inProject(filepath.Dir(path))) != nil {
			err = cmp.Or(err, os.MkdirAll(filepath.Join(work, filepath.Dir(path)), 0o777))
		}
	}
	for i := 0; err == nil && i < len(p.paths); i++ {
		err = p.put(p.paths[i], p.entries[i], work, began)
	}
	if err != nil {
		return "", err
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

func (p *pattern) put(path string, e entry, work string, began time.Time) error {
	if e.Kind == outside {
		return nil
	}
	to := filepath.Join(work, path)
	if present, err := os.Lstat(to); err == nil {
		// Through a link, this would be a file of the project's.
		if resolve(filepath.Dir(to)) != filepath.Join(resolve(work), filepath.Dir(path)) {
			return nil
		}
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
	case e.Anchored:
		text := p.redirector(work).bytes(head(p.savedAt(path), smallFile))
		return cmp.Or(os.WriteFile(to, text, e.Mode), os.Chtimes(to, time.Time{}, time.Unix(0, e.Modified)))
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
