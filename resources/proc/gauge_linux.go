package proc

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sweeptui/resources"
)

// statFields returns the fields of a stat file from the state on.
func statFields(pid int, name string) []string {
	stat, _ := readFile(pid, name)
	return strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
}

func countersOf(pid int) (c counters) {
	const tick = time.Second / 100 // USER_HZ, on every architecture
	if fields := statFields(pid, "stat"); len(fields) > 14 {
		ticks := func(i int) time.Duration {
			n, _ := strconv.ParseInt(fields[i], 10, 64)
			return time.Duration(n) * tick
		}
		c.own, c.reaped = ticks(11)+ticks(12), ticks(13)+ticks(14)
	}
	io, _ := readFile(pid, "io")
	// Only read_bytes sees the pages of a mapped file come in.
	for _, label := range []string{"rchar:", "wchar:", "read_bytes:"} {
		n, _ := counter("\n"+io, label)
		c.moved += resources.Bytes(n)
	}
	return c
}

func runnableThreads(p Process) (n int) {
	threads, _ := os.ReadDir(procPath(p.PID, "task"))
	for _, thread := range threads {
		if fields := statFields(p.PID, "task/"+thread.Name()+"/stat"); len(fields) > 0 && fields[0] == "R" {
			n++
		}
	}
	return n
}

// privateMemory is what is resident, but for mapped files. It is cheap to read,
// and counts a shared page in each process that has it.
func privateMemory(pid int) resources.Bytes {
	status, _ := readFile(pid, "status")
	anonymous, _ := counter(status, "RssAnon:")
	shared, _ := counter(status, "RssShmem:")
	return resources.Bytes((anonymous + shared) << 10)
}

// proportionalMemory is privateMemory with each page divided among those who share it.
func proportionalMemory(pid int) resources.Bytes {
	rollup, _ := readFile(pid, "smaps_rollup")
	anonymous, known := counter(rollup, "Pss_Anon:")
	if !known {
		return privateMemory(pid)
	}
	shared, _ := counter(rollup, "Pss_Shmem:")
	return resources.Bytes((anonymous + shared) << 10)
}

// WriteLocks returns the files on which the processes hold an exclusive lock.
func WriteLocks(tree []Process) (paths []string) {
	for _, p := range tree {
		for _, d := range descriptorsOf(p.PID) {
			if _, locks, _ := strings.Cut(d.info(), "\nlock:"); strings.Contains(locks, " WRITE ") {
				paths = append(paths, d.target())
			}
		}
	}
	return paths
}

// PeakMemory returns the most that a reaped process had resident.
func PeakMemory(used *syscall.Rusage) resources.Bytes { return resources.Bytes(used.Maxrss << 10) }
