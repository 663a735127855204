package runner

import (
	"sweeptui/runner/backend"
	"sweeptui/runner/control"
	"sweeptui/runner/engine"
)

// freezes holds back the reply to "suspend" until the trees have stopped, so
// that the machine is free when that command returns.
type freezes struct {
	underWay map[int]bool // by trial
	replies  []engine.Reply
}

func (r *Runner) freeze(trial int) {
	if r.freezes.underWay == nil {
		r.freezes.underWay = map[int]bool{}
	}
	r.freezes.underWay[trial] = true
	r.backend.(freezer).Suspend(trial)
}

func (r *Runner) thaw(e engine.Thaw) {
	r.backend.(freezer).Continue(e.Trial, e.Cores)
	r.endFreeze(e.Trial)
}

func (r *Runner) takeUpdate(update backend.Update) {
	r.step(engine.Update{Update: update})
	switch update.(type) {
	case backend.Frozen, backend.Ended:
		r.endFreeze(update.TrialID())
	}
}

func (r *Runner) replyOnceFrozen(reply engine.Reply) {
	if len(r.freezes.underWay) > 0 && r.calls.open[reply.Call].Action == control.Suspend {
		r.freezes.replies = append(r.freezes.replies, reply)
	} else {
		r.reply(reply)
	}
}

// endFreeze stops waiting for a trial to freeze, because it has or never will.
func (r *Runner) endFreeze(trial int) {
	delete(r.freezes.underWay, trial)
	if len(r.freezes.underWay) > 0 {
		return
	}
	for _, reply := range r.freezes.replies {
		r.reply(reply)
	}
	r.freezes.replies = nil
}
