package workspace

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// copyFile keeps the time, by which make and many scripts go. A hard link would
// be cheaper, but would let one trial write into the files of all.
func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	os.Remove(to) // it may be read-only, or a link into the project
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return cmp.Or(err, copied.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// link gives the link the time of what it leads to, since ls -t goes by the link's own.
func link(target, at string, modified int64) error {
	if err := os.Symlink(target, at); err != nil || modified == 0 {
		return err
	}
	when := unix.NsecToTimespec(modified)
	return unix.UtimesNanoAt(unix.AT_FDCWD, at, []unix.Timespec{when, when}, unix.AT_SYMLINK_NOFOLLOW)
}

// copyAside keeps a file of the project's at another path, where no more people can read it.
func copyAside(from string, info fs.FileInfo, to string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), copyFile(from, to, visibleMode(from, info, to)))
}

// visibleMode returns the mode for a copy in the folder into, such that nobody can
// read the copy who cannot read the original, or cannot reach it.
func visibleMode(original string, info fs.FileInfo, into string) fs.FileMode {
	mode := info.Mode().Perm()
	for dir := original; info != nil && !within(dir, into) && mode&0o077 != 0; dir = filepath.Dir(dir) {
		if dir != original {
			info = stat(dir)
		}
		if info == nil || info.IsDir() && info.Mode()&0o001 == 0 {
			mode &^= 0o007
		}
		// The copy's group is this process's.
		if info == nil || info.IsDir() && info.Mode()&0o010 == 0 || mode&0o004 == 0 && int(info.Sys().(*syscall.Stat_t).Gid) != os.Getegid() {
			mode &^= 0o070
		}
	}
	return mode
}

// Conceal makes a folder as private as a file whose text it is to hold.
func Conceal(dir, file string) error {
	own, info := stat(dir), stat(file)
	if own == nil || info == nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	mode, visible := own.Mode(), visibleMode(resolve(file), info, resolve(dir))
	for _, class := range []fs.FileMode{0o070, 0o007} {
		if visible&class&0o044 == 0 {
			mode &^= class
		}
	}
	if mode == own.Mode() {
		return nil
	}
	return os.Chmod(dir, mode)
}

// CopyFolder makes to what from is, with its files' times and modes. A link that
// names a file in from by its full path comes to name the copy. It starts over,
// since a crash may have left half a copy.
func CopyFolder(from, to string) error {
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	return copyEntry(from, to, func(target string) string {
		if within(from, target) {
			return to + target[len(from):]
		}
		return target
	})
}

func copyEntry(from, to string, retarget func(string) string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return copyFile(from, to, info.Mode())
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		return cmp.Or(err, link(retarget(target), to, info.ModTime().UnixNano()))
	case !info.IsDir():
		return nil // a socket or a pipe means nothing without its process
	}
	entries, err := os.ReadDir(from)
	err = cmp.Or(err, os.Mkdir(to, info.Mode().Perm()|0o700))
	for i := 0; err == nil && i < len(entries); i++ {
		err = copyEntry(filepath.Join(from, entries[i].Name()), filepath.Join(to, entries[i].Name()), retarget)
	}
	return cmp.Or(err, os.Chtimes(to, time.Time{}, info.ModTime()))
}
