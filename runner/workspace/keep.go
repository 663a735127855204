package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// keepFiles copies into an attempt's folder what it alone has written in the
// project. What it may have written besides is owed to it.
func (w *Workspace) keepFiles(a *Attempt) error {
	var own []string
	for path, f := range w.watcher.files {
		if f.kept || f.stamp == (stamp{}) || !slices.ContainsFunc(f.authors, func(author *Attempt) bool { return author.Trial == a.Trial }) {
			continue
		}
		// What the sweep file assigns to a trial is safe where it is.
		if _, assigned := w.authorsOf(path, f.authors); assigned {
			continue
		}
		f.owed = a.links != nil || !sameTrial(f.authors) || isData(path) && !f.contested || isSecret(path, head(w.snapshot.inProject(path), headSize))
		if !f.owed {
			own = append(own, path)
		}
	}
	if len(own) == 0 {
		return nil
	}
	work, err := w.currentPattern().workDir(a.TrialDir)
	_, unstamped := stampTree(a.TrialDir, a.began)
	if err := cmp.Or(err, unstamped); err != nil {
		return err
	}
	folders := map[string]bool{".": true}
	for _, path := range own {
		from, to := w.snapshot.inProject(path), filepath.Join(work, path)
		info := stat(from)
		if info == nil {
			continue
		}
		if err := copyAside(from, info, to); err != nil {
			return err
		}
		w.watcher.files[path].kept = true
		for dir := range upward(filepath.Dir(path)) {
			folders[dir] = true
		}
	}
	for dir := range folders {
		err = cmp.Or(err, w.keepLinks(dir, work))
	}
	return err
}

// keepLinks repeats in work the new links in a folder of the project that lead to
// kept files, such as one to the latest checkpoint. The watcher does not see links.
func (w *Workspace) keepLinks(dir, work string) error {
	for _, e := range list(w.snapshot.inProject(dir), crowded) {
		path := filepath.Join(dir, e.Name())
		if _, original := w.snapshot.Entries[path]; original || e.Type() != fs.ModeSymlink {
			continue
		}
		target := relative(w.snapshot.Dir, resolve(w.snapshot.inProject(path)))
		if f := w.watcher.files[target]; f == nil || f.original || stat(filepath.Join(work, target)) == nil {
			continue
		}
		way, _ := filepath.Rel(w.snapshot.inProject(dir), w.snapshot.inProject(target)) // both are absolute
		os.Remove(filepath.Join(work, path))
		if err := os.Symlink(way, filepath.Join(work, path)); err != nil {
			return err
		}
	}
	return nil
}
