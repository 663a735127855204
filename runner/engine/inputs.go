package engine

import (
	"syscall"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/control"
	"sweeptui/runner/logs"
	"sweeptui/runner/store/event"
	"sweeptui/sched/search"
)

// Input is something that has happened. It is one of the types below.
type Input interface{ input() }

// Begin is a run's first input. The driver fills in what identifies the runner.
type Begin struct{ Began event.Began }

// TakeOver is the second, and nothing starts before it. The driver must have
// ended any process that an earlier runner left.
type TakeOver struct {
	// Allocator is nil for a site that queues jobs itself.
	Allocator Allocator
	// Found lists the active trials whose jobs still run, or have exited by themselves.
	Found []int
	// First, if not nil, is obeyed before anything starts.
	First *Request
}

// Tick says that time has passed. It comes at least once a second.
type Tick struct{}

// Signal stops the run. A second one skips the grace.
type Signal struct{ syscall.Signal }

// Request is a user's wish. A Reply with the same Call answers it.
type Request struct {
	Call int
	control.Request
}

// Replan is a request to go on with an edited sweep file, already checked.
type Replan struct {
	Call int
	Plan Config
}

// Update is the backend's news of a job.
type Update struct{ backend.Update }

// Notice is something that the driver wants a person to know.
type Notice struct{ Text string }

// Doubt is the same, for something that may make the results mislead, and so stays with them.
type Doubt struct{ Text string }

// Enough says that the sweep needs no further trial. Those that run may finish.
type Enough struct{ Reason string }

// Repeat says that a trial was disturbed, so that all it has done is void.
type Repeat struct {
	Trial  int
	Reason string
}

// Broke says that the run cannot go on. With Void, what the running trials have
// done cannot be trusted either.
type Broke struct {
	Err  error
	Void bool
}

// HookEnded answers RunHook.
type HookEnded struct{ Err error }

// Proposed answers Ask.
type Proposed struct {
	question  *question
	Proposals []search.Proposal
	// Refusal says why there are no more.
	Refusal error
}

// Ref names one attempt of one trial. No two have the same Lease.
type Ref struct{ Trial, Lease int }

// answer is an input about one attempt.
type answer interface {
	Input
	ref() Ref
}

// Prepared answers Prepare, with the event that would launch the attempt. If it
// has none, either the trial cannot start, as Failure says, or no trial can.
type Prepared struct {
	Ref
	Launched *event.Launched
	Failure  string
	Err      error
}

// Refused says that a Launch started nothing.
type Refused struct {
	Ref
	Err error
}

// GaveUp says that a script has pruned its own trial.
type GaveUp struct {
	Ref
	Detail string
}

// Read is what an attempt has written. The last batch answers Drain.
type Read struct {
	Ref
	logs.Batch
}

// Looked answers Look. Suspect says that the logs show a known reason to hang.
type Looked struct {
	Ref
	Grew, Suspect bool
}

// Examined answers Examine. With Behind, reports may be waiting to be read.
type Examined struct {
	Ref
	Summary, Cause string
	// Starved is what the trial's own Ray will wait for in vain.
	Starved *resources.Shortfall
	Behind  bool
}

// Diagnosed answers Diagnose.
type Diagnosed struct {
	Ref
	Outcome event.Outcome
	// OnGPU says that the memory which ran out, if any did, was a GPU's.
	OnGPU bool
}

func (Begin) input()     {}
func (TakeOver) input()  {}
func (Tick) input()      {}
func (Signal) input()    {}
func (Request) input()   {}
func (Replan) input()    {}
func (Update) input()    {}
func (Notice) input()    {}
func (Doubt) input()     {}
func (Repeat) input()    {}
func (Enough) input()    {}
func (Broke) input()     {}
func (HookEnded) input() {}
func (Proposed) input()  {}
func (Ref) input()       {}

func (r Ref) ref() Ref { return r }
