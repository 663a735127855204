package sim

import (
	"errors"
	"fmt"

	"sweeptui/resources"
	"sweeptui/runner/engine"
	"sweeptui/runner/store/event"
	"sweeptui/sched/search"
)

// carryOut never steps the engine itself, since that would overwrite the effects
// that are being carried out.
func (w *world) carryOut(effect engine.Effect) {
	switch e := effect.(type) {
	case engine.RunHook:
		w.answer(w.Delay, engine.HookEnded{})
	case engine.Ask:
		w.soon(w.Delay, func() { w.step(w.substitute(e.Answer())) })
	case engine.Reply:
		w.Replies[e.Call] = e.Reply
	case engine.Finish:
		w.finish(e.Finished)
	case engine.Prepare:
		w.answer(w.Delay, engine.Prepared{Ref: e.Ref, Launched: &e.Launched})
	case engine.Launch:
		w.launch(e.Ref)
	case engine.Follow:
		w.adopt(e.Ref)
	case engine.Stop:
		w.processes[e.Lease].stop(e.Grace)
	case engine.Freeze:
		w.processes[e.Lease].freeze()
	case engine.Thaw:
		w.processes[e.Lease].thaw(e.Borrowed)
	case engine.Look:
		if p := w.processes[e.Lease]; w.Watches || w.Metric == "" {
			w.answer(0, engine.Looked{Ref: e.Ref, Grew: p.hasPrinted(), Suspect: p.Starved != nil})
		}
	case engine.Examine:
		p := w.processes[e.Lease]
		w.answer(w.Delay, engine.Examined{Ref: e.Ref, Summary: "idle", Starved: p.Starved, Behind: len(p.unread) > 0})
	case engine.Drain:
		w.soon(w.Delay, func() { w.processes[e.Lease].read(true) })
	case engine.Diagnose:
		outcome := event.Failure(event.ReasonNoMetric, "it never reported")
		lacked := w.processes[e.Lease].lacked
		if lacked != "" {
			outcome = event.Failure(event.ReasonOutOfMemory, "out of memory")
		} else if e.Exit.Code != 0 {
			outcome = event.Failure(event.ReasonExit, fmt.Sprint("exit code ", e.Exit.Code))
		}
		w.answer(w.Delay, engine.Diagnosed{Ref: e.Ref, Outcome: outcome, OnGPU: lacked == resources.GPU})
	case engine.Release:
		if p := w.processes[e.Lease]; p != nil && !p.gone {
			w.failure = errors.New("the engine has freed what a process still holds")
		}
		delete(w.processes, e.Lease)
	}
}

func (w *world) substitute(answer engine.Proposed) engine.Proposed {
	if w.Substitute == nil {
		return answer
	}
	for i, proposal := range answer.Proposals {
		answer.Proposals[i].Point = w.Substitute(proposal)
		if answer.Proposals[i].Point == nil {
			answer.Proposals, answer.Refusal = answer.Proposals[:i], search.ErrExhausted
			break
		}
	}
	return answer
}

func (w *world) finish(last event.Finished) {
	if last.Outcome == event.Done || w.Resumes == 0 {
		w.finished = true
		return
	}
	w.Resumes--
	w.soon(0, w.resume)
}
