package slurm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"sync/atomic"

	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/spec/command"
)

// job is one attempt. All but wish belongs to the backend's goroutine.
type job struct {
	backend.Job
	name, file string
	wish       atomic.Int32
	granted    int32 // the wish that Slurm was last told of
	// stopping gives the outcome of telling it, and is nil once that is known.
	stopping <-chan error

	// id is empty until Slurm is known to have the job, and unsure means that it
	// may have it all the same. Only squeue's word allows submitting it again.
	id                 string
	unsure, adopted    bool
	started, suspended bool
	reason             string
	misses             int
	// backOff holds further calls until the next poll.
	backOff bool
}

func (j *job) of() backend.Of { return backend.Of(j.Trial) }

// tend does for a job what needs no poll.
func (b *Backend) tend(j *job) {
	switch wish := j.wish.Load(); {
	case j.unsure || j.backOff:
	case j.stopping != nil:
		j.noteStop()
	case j.id == "" && wish != goOn:
		b.send(backend.Ended{Of: j.of(), Exit: keeper.Exit{Stopped: true}})
	case j.id == "":
		b.submit(j)
	case wish != j.granted:
		b.stop(j, wish)
	case !j.started:
		if node, kept := j.node(); kept {
			b.begin(j, node)
		}
	}
}

func (b *Backend) submit(j *job) {
	id, err := b.client.submit(j, "#!/bin/sh\nexec "+command.Join([]string{b.program, keeper.Command, j.file})+"\n")
	switch {
	case err == nil:
		j.id = id
		b.explain(j, "submitted as Slurm job "+id)
	case passing.MatchString(err.Error()):
		j.unsure = true
		b.explain(j, "waits to be submitted: "+err.Error())
	default:
		b.send(backend.Ended{Of: j.of(), Exit: keeper.Exit{Status: proc.Status{Code: 1}, Unstarted: err.Error()}})
	}
}

// node reports whether the job's keeper has started, and where.
func (j *job) node() (string, bool) {
	name, err := os.ReadFile(j.file + keeper.StartedSuffix)
	return string(name), err == nil
}

func (j *job) exit() (exit keeper.Exit, written bool) {
	data, err := os.ReadFile(j.file + keeper.ExitSuffix)
	written = err == nil && json.Unmarshal(data, &exit) == nil
	return exit, written
}

func (b *Backend) begin(j *job, node string) {
	if !j.started {
		j.started = true
		b.send(backend.Started{Of: j.of(), Place: fmt.Sprintf("Slurm job %s on %s", cmp.Or(j.id, j.name), node)})
	}
}

func (b *Backend) explain(j *job, reason string) {
	if !j.started && reason != j.reason {
		j.reason = reason
		b.send(backend.Waiting{Of: j.of(), Reason: reason})
	}
}

// endings are the states in which a job is over, each with what it means if
// the job did not get there by itself.
var endings = map[string]backend.Cause{
	"COMPLETED":     {Detail: "was ended by a signal"},
	"FAILED":        {Detail: "failed before its keeper could tell why; see slurm.log in the trial's folder"},
	"CANCELLED":     {Kind: backend.Cancelled, Detail: "was cancelled from outside (scancel)"},
	"TIMEOUT":       {Kind: backend.TimeLimit, Detail: "reached its time limit; raise time under [slurm]"},
	"DEADLINE":      {Kind: backend.TimeLimit, Detail: "missed its deadline"},
	"OUT_OF_MEMORY": {Kind: backend.MemoryLimit, Detail: "ran out of memory; raise memory in [resources]"},
	"PREEMPTED":     {Detail: "was preempted; limits.retries would submit it again"},
	"NODE_FAIL":     {Detail: "was ended by a node failure"},
	"BOOT_FAIL":     {Detail: "was ended by a node failure at boot"},
}

func (b *Backend) found(j *job, e entry) {
	j.id, j.unsure, j.misses = e.id, false, 0
	suspended := e.state == "SUSPENDED" || e.state == "STOPPED"
	if suspended && !j.suspended {
		j.granted = goOn // its keeper cannot act on a signal now
	}
	j.suspended = suspended
	if cause, over := endings[e.state]; over {
		b.end(j, cause)
	} else if e.state == "RUNNING" {
		b.begin(j, e.node)
	} else if e.state == "PENDING" {
		b.explain(j, fmt.Sprintf("Slurm job %s is pending: %s", e.id, e.reason))
	}
}

// missed deals with a job that Slurm does not list. It takes two polls to
// believe that, since a submission may have been on its way.
func (b *Backend) missed(j *job) {
	j.misses++
	if j.misses < 2 {
		return
	}
	switch _, kept := j.node(); {
	case kept:
		b.end(j, backend.Cause{Detail: "has ended, and Slurm no longer knows why"})
	case j.adopted || j.id != "":
		b.end(j, backend.Cause{Kind: backend.Untraced, Detail: "never started"})
	default:
		j.unsure, j.misses = false, 0
	}
}

func (b *Backend) end(j *job, cause backend.Cause) {
	if node, kept := j.node(); kept {
		b.begin(j, node)
	}
	exit, written := j.exit()
	ended := backend.Ended{Of: j.of(), Exit: exit}
	ended.Stopped = exit.Stopped || !written
	// Slurm signals the whole tree, so the trial may have exited before its keeper
	// heard of it, and even with 0.
	bySlurm := cause != endings["COMPLETED"] && cause != endings["FAILED"] && j.misses == 0
	if j.wish.Load() == goOn && (ended.Stopped || bySlurm) {
		cause.Detail = fmt.Sprintf("Slurm job %s %s", cmp.Or(j.id, j.name), cause.Detail)
		ended.Cause = &cause
	}
	b.send(ended)
	if len(exit.Receipt.Stuck) > 0 {
		b.send(backend.Cleared{Of: j.of(), Attempt: j.Attempt}) // they are Slurm's care now
	}
}
