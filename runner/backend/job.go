package backend

import (
	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend/keeper"
)

// Job is one attempt of one trial.
type Job struct {
	Trial, Attempt int
	// Size is what the site sets aside for it.
	Size resources.Size
	// Folder is the trial's own.
	Folder string
	// Exits is the file in which local keepers note how jobs exited, so that a
	// later runner need not run them again. If it is empty, nothing is noted.
	Exits string
	// GPUs are the devices that it was given. Without any, it may see them all.
	GPUs []resources.Share
	// Measured asks for frequent Used updates, with GPU memory, and at least one before Ended.
	Measured bool
	keeper.Job
}

// Update is news of a trial's job. It is one of the types below.
type Update interface{ TrialID() int }

// Of names the trial that an update is about.
type Of int

// TrialID returns that trial.
func (o Of) TrialID() int { return int(o) }

// Waiting says why a job that was handed over has not started.
type Waiting struct {
	Of
	Reason string
}

// Started says that a job runs. Keeper and Root are set for a local job, and
// Place for a remote one.
type Started struct {
	Of
	Keeper, Root proc.ID
	Place        string
}

// Unmarked lists processes of a job that only their IDs could identify after a
// crash, because they have replaced their environment.
type Unmarked struct {
	Of
	Processes []proc.ID
}

// Used is a sample of what a running local job uses.
type Used struct {
	Of
	resources.Usage
	// WaitsFor is a frozen or working trial that holds a lock for which this idle one may be waiting, or 0.
	WaitsFor int
}

// OverMemory says that a job has stayed above its declared memory.
type OverMemory struct {
	Of
	Used resources.Bytes
}

// Frozen says that the tree of a suspended job has stopped.
type Frozen struct {
	Of
	// Memory is what the tree holds meanwhile.
	Memory resources.Bytes
	// Unstopped names the processes that would not stop, such as another user's.
	Unstopped []string
}

// Ended says that a job is over. If its receipt names stuck processes, its
// resources stay taken until Cleared.
type Ended struct {
	Of
	keeper.Exit
	// Cause is set if the site itself ended the job or lost track of it.
	Cause *Cause
}

// Cleared says that a job's stuck processes are gone at last.
type Cleared struct {
	Of
	// Attempt is the one that was stuck. A later one may be running by now.
	Attempt int
}

// Cause is why a site ended a job.
type Cause struct {
	Kind   CauseKind
	Detail string
}

// CauseKind is what a Cause means for its trial.
type CauseKind int

// The kinds of cause.
const (
	Mishap CauseKind = iota
	TimeLimit
	MemoryLimit
	Cancelled
	// Untraced jobs may never have run, so their trials simply run again.
	Untraced
)
