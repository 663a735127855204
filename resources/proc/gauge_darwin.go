package proc

import (
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"sweeptui/resources"
)

// countersOf knows only a process's own CPU time.
func countersOf(pid int) (c counters) {
	if times, err := (&process.Process{Pid: int32(pid)}).Times(); err == nil {
		c.own = time.Duration((times.User + times.System) * float64(time.Second))
	}
	return c
}

// runnableThreads is unknown: macOS gives one state for a whole process.
func runnableThreads(Process) int { return 0 }

// privateMemory is all that is resident: macOS does not say how pages are shared.
func privateMemory(pid int) resources.Bytes {
	info, err := (&process.Process{Pid: int32(pid)}).MemoryInfo()
	if err != nil {
		return 0
	}
	return resources.Bytes(info.RSS)
}

func proportionalMemory(pid int) resources.Bytes { return privateMemory(pid) }

// trafficMeter sees no traffic on macOS.
type trafficMeter struct{}

func (*trafficMeter) sample(tree, counted []Process) resources.Bytes { return 0 }

// WriteLocks knows of none on macOS.
func WriteLocks([]Process) []string { return nil }

// StartOn only calls start: macOS cannot pin a process.
func StartOn(_ []int, start func()) { start() }

// Move does nothing, for the same reason.
func Move([]Process, []int) {}

// PeakMemory returns the most that a reaped process had resident.
func PeakMemory(used *syscall.Rusage) resources.Bytes { return resources.Bytes(used.Maxrss) }
