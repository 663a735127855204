package workspace

import (
	"os"
	"regexp"

	"golang.org/x/sys/unix"
)

// lease asks the kernel to hold up whoever opens a file for writing, until the
// file is closed here. It fails for another user's file, and on most network disks.
func lease(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return err == nil
}

// isWanted reports whether something has tried to write to a leased file.
func isWanted(file *os.File) bool {
	kind, err := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0)
	return err == nil && kind == unix.F_UNLCK
}

var breaker = regexp.MustCompile(`-> +LEASE +BREAKER +\w+ +(\d+)`)

// heldUp returns the environment of each process that waits for a lease.
func heldUp() (environments [][]byte) {
	locks, _ := os.ReadFile("/proc/locks") // then none is known
	for _, match := range breaker.FindAllSubmatch(locks, -1) {
		if environment, err := os.ReadFile("/proc/" + string(match[1]) + "/environ"); err == nil {
			environments = append(environments, environment)
		}
	}
	return environments
}
