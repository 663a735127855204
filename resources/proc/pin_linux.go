package proc

import (
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

func maskOf(cpus []int) *unix.CPUSet {
	var mask unix.CPUSet
	for _, cpu := range cpus {
		mask.Set(cpu)
	}
	return &mask
}

// StartOn calls start so that the process that it forks is born on the given
// CPUs: libraries count them as soon as they load. Without any, it is not pinned.
func StartOn(cpus []int, start func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var own unix.CPUSet
	// A CPU may have gone offline, and a trial on all the others is better than none.
	if len(cpus) > 0 && unix.SchedGetaffinity(0, &own) == nil && unix.SchedSetaffinity(0, maskOf(cpus)) == nil {
		defer func() { _ = unix.SchedSetaffinity(0, &own) }()
	}
	start()
}

// Move pins every thread of the processes to other CPUs.
func Move(tree []Process, cpus []int) {
	for _, p := range tree {
		threads, _ := os.ReadDir(procPath(p.PID, "task"))
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			_ = unix.SchedSetaffinity(id, maskOf(cpus)) // another user's process stays where it is
		}
	}
}
