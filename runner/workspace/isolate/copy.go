package isolate

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Populate makes a trial's folder from what Freeze laid out. What the folder
// already holds stays, unless the frozen source has a file of that name.
func Populate(frozen, into string) error {
	return filepath.WalkDir(frozen, func(from string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		to := into + from[len(frozen):]
		if existing, err := os.Lstat(to); err == nil {
			if existing.IsDir() && entry.IsDir() || existing.Mode().Type() != fs.ModeSymlink && entry.Type() == fs.ModeSymlink {
				return nil
			}
			if err := os.Remove(to); err != nil {
				return err
			}
		}
		switch entry.Type() {
		case fs.ModeDir:
			return os.Mkdir(to, 0o777)
		case fs.ModeSymlink:
			target, err := os.Readlink(from)
			return cmp.Or(err, os.Symlink(target, to))
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return copyFile(from, to, info)
	})
}

// copyFile keeps the time, by which make and the readers of metrics go. A hard
// link would be cheaper, but would let one trial write into the files of all.
func copyFile(from, to string, info fs.FileInfo) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return cmp.Or(err, copied.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
