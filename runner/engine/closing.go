package engine

import "sweeptui/runner/store/event"

// closing is how far the last run of an adapter's script has come.
type closing uint8

const (
	closingDue closing = iota
	closingRuns
	closingOver
)

// isClosed starts the closing run if one is due, and reports whether it is over.
func (e *Engine) isClosed() bool {
	ranItsCourse := e.ending.Outcome == event.Done || e.ending.Outcome == event.OutOfBudget
	if e.ending.closing == closingDue && ranItsCourse && e.plan.Sweep.Adapter.PassesParams() {
		e.ending.closing = closingRuns
		e.do(RunClosing{})
	}
	return e.ending.closing != closingRuns
}

// callOffClosing cuts the closing run short, or keeps it from starting.
func (e *Engine) callOffClosing() {
	if e.ending.closing == closingRuns {
		e.do(CancelSetup{})
	} else {
		e.ending.closing = closingOver
	}
}

func (e *Engine) endClosing(err error) {
	e.ending.closing = closingOver
	if err != nil {
		e.notice("%v", err)
		e.ending.ExitCode = max(e.ending.ExitCode, ExitFailed)
	}
}
