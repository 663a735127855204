package proc

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

// descriptor is a file that a process has open.
type descriptor struct{ pid, fd int }

func (d descriptor) path() string { return procPath(d.pid, "fd/"+strconv.Itoa(d.fd)) }

// target returns a path, or a name such as "pipe:[7]". It is empty if the file
// has been closed.
func (d descriptor) target() string {
	target, _ := os.Readlink(d.path())
	return target
}

func (d descriptor) info() string {
	info, _ := readFile(d.pid, "fdinfo/"+strconv.Itoa(d.fd))
	return info
}

func (d descriptor) locks() bool { return strings.Contains(d.info(), "\nlock:") }

// access tells a pipe's ends apart: the link's mode says how the file was opened.
func (d descriptor) access() fs.FileMode {
	info, err := os.Lstat(d.path())
	if err != nil {
		return 0
	}
	return info.Mode().Perm()
}

// describe names a file, and whoever is at its other end.
func (in *Inspector) describe(d descriptor) string {
	target := d.target()
	if strings.HasPrefix(target, "socket:") {
		return in.describeSocket(d.pid, target)
	}
	// A named pipe is not told from a file, since a stat could hang on a dead disk.
	otherEnd := func(other descriptor) bool { return other.access() != d.access() }
	if strings.HasPrefix(target, "pipe:") {
		return "a pipe" + in.heldBy(atOtherEnd, target, otherEnd)
	}
	return target + in.heldBy(", which is also open in ", target, func(other descriptor) bool { return other.pid != d.pid })
}

const atOtherEnd = " whose other end is held by "

// heldBy names, after the given words, the processes that have a matching
// descriptor for the target. It returns nothing if none can be seen.
func (in *Inspector) heldBy(words, target string, matches func(descriptor) bool) string {
	if in.descriptors == nil {
		in.descriptors = allDescriptors()
	}
	var holders []Process
	for _, d := range in.descriptors[target] {
		known := slices.ContainsFunc(holders, func(p Process) bool { return p.PID == d.pid })
		if p, err := Read(d.pid); err == nil && !known && matches(d) {
			holders = append(holders, p)
		}
	}
	if len(holders) == 0 {
		return ""
	}
	return words + names(holders)
}

func allDescriptors() map[string][]descriptor {
	byTarget := map[string][]descriptor{}
	for _, p := range all() {
		for _, d := range descriptorsOf(p.PID) {
			if target := d.target(); target != "" {
				byTarget[target] = append(byTarget[target], d)
			}
		}
	}
	return byTarget
}

func names(processes []Process) string {
	var all []string
	for _, p := range processes {
		all = append(all, p.String())
	}
	return someOf(all)
}

func descriptorsOf(pid int) (open []descriptor) {
	entries, _ := os.ReadDir(procPath(pid, "fd")) // refused for another user's process
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		open = append(open, descriptor{pid, fd})
	}
	return open
}
