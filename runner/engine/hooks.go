package engine

import "sweeptui/runner/store/event"

// Hook is a command that runs outside any trial. At most one runs at a time.
type Hook uint8

// The hooks. Closing is the last run of an adapter's script.
const (
	noHook Hook = iota
	Setup
	Closing
)

func (e *Engine) runHook(h Hook) {
	e.hook = h
	e.do(RunHook{h})
}

func (e *Engine) cancelHook() {
	if e.hook != noHook {
		e.do(CancelHook{})
	}
}

func (e *Engine) endHook(err error) {
	ended := e.hook
	e.hook = noHook
	switch {
	case ended == Setup && err == nil:
		e.record(&event.Prepared{})
	case ended == Setup:
		e.end(event.BrokeOff, err.Error())
	case err != nil:
		e.notice("%v", err)
		e.ending.ExitCode = max(e.ending.ExitCode, ExitFailed)
	}
}
