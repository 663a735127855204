package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// AdoptsOrphans says whether AdoptOrphans has any effect on this system.
const AdoptsOrphans = true

// AdoptOrphans makes this process the parent of any descendant that loses its
// own, so that nothing it starts can leave its tree.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// OwnSession starts a child outside the terminal's session. If the child is
// stopped when this process dies, it is continued, so that it can clean up.
func OwnSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGCONT}
}

// Self returns a path that runs this very program, even after its file was
// deleted by "go run" or replaced by an upgrade.
func Self() string { return "/proc/self/exe" }

// SetName names this process for ps, which would otherwise call it "exe".
func SetName(name string) { _ = os.WriteFile("/proc/self/comm", []byte(name), 0) }

// BootID changes with every boot, and with it the meaning of every ID.
func BootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
}

// Read returns the process that has the pid now.
func Read(pid int) (Process, error) {
	stat, err := readFile(pid, "stat")
	if err != nil {
		return Process{}, err
	}
	// The name is in parentheses, and may itself hold any character.
	open, shut := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[shut+1:])
	if open < 0 || len(fields) < 20 {
		return Process{}, fmt.Errorf("process %d has no status", pid)
	}
	p := Process{ID: ID{PID: pid}, Name: stat[open+1 : shut], State: fields[0][0]}
	p.Parent, _ = strconv.Atoi(fields[1])
	p.Session, _ = strconv.Atoi(fields[3])
	p.Start, _ = strconv.ParseUint(fields[19], 10, 64)
	return p, nil
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readFile takes four system calls for a short file, where os.ReadFile takes
// ten. Each trial's start, and each look at a tree, reads several.
func readFile(pid int, name string) (string, error) {
	path := procPath(pid, name)
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", &os.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	var content strings.Builder
	var chunk [2048]byte
	for {
		n, err := unix.Read(fd, chunk[:])
		if n <= 0 {
			return content.String(), err
		}
		content.Write(chunk[:n])
	}
}

func all() []Process {
	entries, _ := os.ReadDir("/proc")
	var processes []Process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, err := Read(pid); err == nil {
				processes = append(processes, p)
			}
		}
	}
	return processes
}

// kernelListsChildren is false without CONFIG_PROC_CHILDREN.
var kernelListsChildren = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/thread-self/children")
	return err == nil
})

func childLister(root int) func(parent int) []Process {
	if !kernelListsChildren() {
		return childrenIn(all())
	}
	return func(parent int) []Process {
		var children []Process
		threads, _ := os.ReadDir(procPath(parent, "task"))
		for _, thread := range threads {
			list, _ := readFile(parent, "task/"+thread.Name()+"/children")
			for word := range strings.FieldsSeq(list) {
				pid, _ := strconv.Atoi(word)
				// Any other parent means that the pid was reused meanwhile.
				if p, err := Read(pid); err == nil && (p.Parent == parent || p.Parent == root) {
					children = append(children, p)
				}
			}
		}
		return children
	}
}

// Signal sends signals to the process, and never to another that has since
// been given its pid. Signalling one that is gone succeeds.
func (id ID) Signal(signals ...syscall.Signal) error {
	// The handle is a pidfd. It is taken first, so that the check below proves
	// it to be of the right process.
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer handle.Release()
	if now, err := Read(id.PID); err != nil || now.ID != id {
		return nil
	}
	for _, signal := range signals {
		if err := handle.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return err
		}
	}
	return nil
}

// HasEnv reports whether the process was started with the NAME=value entry.
func (id ID) HasEnv(entry string) bool {
	environ, _ := readFile(id.PID, "environ")
	return strings.Contains("\x00"+environ, "\x00"+entry+"\x00")
}

// OOMKills returns how many processes the kernel has killed for lack of
// memory since it booted.
func OOMKills() int64 {
	vmstat, _ := os.ReadFile("/proc/vmstat")
	kills, _ := counter(string(vmstat), "oom_kill ")
	return kills
}

func counter(table, label string) (n int64, ok bool) {
	_, rest, _ := strings.Cut(table, "\n"+label)
	_, err := fmt.Sscan(rest, &n)
	return n, err == nil
}
