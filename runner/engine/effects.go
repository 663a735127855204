package engine

import (
	"time"

	"sweeptui/resources"
	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/control"
	"sweeptui/runner/store/event"
)

// Effect is something for the driver to do. It is one of the types below.
type Effect interface{ effect() }

// RunHook runs a hook.
type RunHook struct{ Hook }

// CancelHook cuts the one that runs short.
type CancelHook struct{}

// Ask has the search think. Answer may be slow, and may run on any goroutine.
type Ask struct{ Answer func() Proposed }

// Reply answers a Request or a Replan.
type Reply struct {
	Call int
	control.Reply
}

// Finish is the last effect of a run.
type Finish struct{ event.Finished }

// Prepare gets an attempt ready: its folder and its command. Launched
// holds what the engine knows of it already.
type Prepare struct {
	Ref
	Demand   resources.Demand
	Launched event.Launched
}

// Launch starts a prepared attempt, and reads what it writes.
type Launch struct{ Ref }

// Follow reads, from its start, what an earlier runner's attempt has written.
type Follow struct{ Ref }

// Stop ends an attempt's processes.
type Stop struct {
	Ref
	Grace time.Duration
}

// Freeze stops an attempt's processes where they are.
type Freeze struct{ Ref }

// Thaw continues them, on the given cores if they are pinned.
type Thaw struct {
	Ref
	Cores []int
	// Borrowed says that the CPUs are those of a trial that waits for this one.
	Borrowed bool
}

// Look checks whether an attempt's logs have grown.
type Look struct{ Ref }

// Examine finds out what a silent attempt is doing.
type Examine struct{ Ref }

// Drain reads the rest of what an attempt wrote. Only after a Clean exit is a
// last line without an ending whole.
type Drain struct {
	Ref
	Clean bool
}

// Diagnose explains a failed exit, or a good one that left no report.
type Diagnose struct {
	Ref
	Exit keeper.Exit
}

// Release says that an attempt is over, or that its Prepare is called off.
type Release struct{ Ref }

func (RunHook) effect()    {}
func (CancelHook) effect() {}
func (Ask) effect()        {}
func (Reply) effect()      {}
func (Finish) effect()     {}
func (Ref) effect()        {}
