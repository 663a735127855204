package proc

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// AdoptsOrphans says whether AdoptOrphans has any effect on this system.
const AdoptsOrphans = false

// AdoptOrphans does nothing: macOS has no subreaper. Descendants finds orphans
// by their session instead, and misses those that left it.
func AdoptOrphans() error { return nil }

// OwnSession starts a child outside the terminal's session.
func OwnSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Self returns a path that runs this program.
func Self() string {
	path, _ := os.Executable()
	return path
}

// SetName does nothing: ps shows the name of the program's file.
func SetName(string) {}

// BootID changes with every boot, and with it the meaning of every ID.
func BootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

// Read returns the process that has the pid now.
func Read(pid int) (Process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, err
	}
	return convert(info), nil
}

func convert(info *unix.KinfoProc) Process {
	const states = "?RRSTZ" // indexed by p_stat
	pid := int(info.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return Process{
		ID:      ID{PID: pid, Start: uint64(info.Proc.P_starttime.Nano())},
		Parent:  int(info.Eproc.Ppid),
		Session: session,
		Name:    unix.ByteSliceToString(info.Proc.P_comm[:]),
		State:   states[int(info.Proc.P_stat)%len(states)],
	}
}

func all() []Process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	processes := make([]Process, len(infos))
	for i := range infos {
		processes[i] = convert(&infos[i])
	}
	return processes
}

func childLister(root int) func(parent int) []Process {
	processes := all()
	for i, p := range processes {
		if p.Parent == 1 && p.Session == root {
			processes[i].Parent = root
		}
	}
	return childrenIn(processes)
}

// Signal sends signals to the process, unless another has since been given
// its pid. Signalling one that is gone succeeds.
func (id ID) Signal(signals ...syscall.Signal) error {
	for _, signal := range signals {
		if !id.Alive() {
			break
		}
		if err := syscall.Kill(id.PID, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return err
		}
	}
	return nil
}

// HasEnv reports whether the process was started with the NAME=value entry.
func (id ID) HasEnv(entry string) bool {
	args, _ := unix.SysctlRaw("kern.procargs2", id.PID)
	return strings.Contains(string(args), "\x00"+entry+"\x00")
}

// OOMKills returns 0: macOS keeps no such count.
func OOMKills() int64 { return 0 }

// Inspector says what processes wait for. On macOS it knows only their states.
type Inspector struct{}

// Waits returns what the process is doing.
func (*Inspector) Waits(p Process) []Wait {
	wait, _ := waitByState(p.State)
	return []Wait{wait}
}
