// Package keeper runs one trial at a time inside a process of its own, which
// adopts the trial's orphans. Whatever the trial starts thus stays below the
// keeper, and is ended by it however the trial or the runner ends.
package keeper

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
)

// Command is the first argument that makes this program a keeper.
const Command = "__keep"

// Name is what ps calls a keeper. It is not "sweeptui", so that a keeper
// outlives pkill -9 and cleans up.
const Name = "sweep-keeper"

// Job is a command to run and contain.
type Job struct {
	Argv []string
	Dir  string
	// Env adds NAME=value entries to the keeper's own; a bare NAME removes one.
	Env            []string
	Stdout, Stderr string
	// Cores are the logical CPUs that it may run on. Without any, it may run on all.
	Cores []int `json:",omitempty"`
	// Grace is the time from SIGTERM to SIGKILL.
	Grace time.Duration
	// Worker is the same text for jobs that one process may run in turn; see worker.go.
	Worker string `json:",omitempty"`
	// NeedsNoDisk lets the job run on without its logs or temporary folders.
	NeedsNoDisk bool `json:",omitempty"`
}

// Exit is how a job ended.
type Exit struct {
	proc.Status
	// Unstarted says why the command could not be started.
	Unstarted string `json:",omitempty"`
	// Stopped means that the command was still running when asked to stop.
	Stopped bool `json:",omitempty"`
	// OutOfMemory means that the kernel killed something for lack of memory meanwhile.
	OutOfMemory bool `json:",omitempty"`
	// Unlogged says why some of the output is missing from the logs.
	Unlogged string `json:",omitempty"`
	Receipt  proc.Receipt
	// CPUTime is that of the whole tree, and PeakMemory that of its largest process.
	CPUTime    time.Duration   `json:",omitempty"`
	PeakMemory resources.Bytes `json:",omitempty"`
}

// Main is the keeper's program. Without arguments it serves a runner on its
// standard input; with the path of a job file it runs that job under Slurm.
func Main(args []string) error {
	// A keeper holds next to nothing, and there is one for each trial.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)
	proc.SetName(Name)
	if err := proc.AdoptOrphans(); err != nil {
		return fmt.Errorf("becoming a subreaper: %w", err)
	}
	k := &keeper{}
	defer k.scratch.remove()
	if len(args) == 1 {
		return k.runBatch(args[0])
	}
	k.serve(os.Stdin)
	return nil
}

// keeper is what lasts from one job to the next.
type keeper struct {
	scratch scratch
	oom     oomCounter
}
