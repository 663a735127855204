package local

import (
	"math"
	"syscall"
)

// MostJobs returns how many jobs can run at once under the limit on open files.
// For each, the runner holds a keeper's socket and reads two logs.
func MostJobs() int {
	// The spare ones are for the journal, clients, log folders and examinations.
	const perJob, spare = 3, 40
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	openFiles := int(min(limit.Cur, math.MaxInt32))
	return max(1, (openFiles-spare)/perJob)
}
