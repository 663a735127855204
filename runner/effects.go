package runner

import (
	"sweeptui/runner/engine"
)

// carryOut does what the engine has asked for. If the journal could not be
// written, as unrecorded says, nothing is started; a tree is stopped even so.
func (r *Runner) carryOut(effect engine.Effect, unrecorded error) {
	switch e := effect.(type) {
	case engine.RunHook:
		r.runHook(e.Hook)
	case engine.CancelHook:
		r.cancelHook()
	case engine.Ask:
		r.inBackground(func() engine.Input { return e.Answer() })
	case engine.Reply:
		r.replyOnceFrozen(e)
	case engine.Finish:
		r.last = &e.Finished
	case engine.Prepare:
		r.prepare(e)
	case engine.Launch:
		r.launch(r.jobs[e.Lease], unrecorded)
	case engine.Follow:
		r.followAdopted(e.Ref)
	case engine.Stop:
		r.backend.Stop(e.Trial, e.Grace)
	case engine.Freeze:
		r.freeze(e.Trial)
	case engine.Thaw:
		r.thaw(e)
	case engine.Look:
		r.look(r.jobs[e.Lease])
	case engine.Examine:
		r.examine(r.jobs[e.Lease])
	case engine.Drain:
		r.heedScript(r.jobs[e.Lease])
		r.jobs[e.Lease].attempt.Clean = e.Clean
		r.jobs[e.Lease].follower.End(e.Clean)
	case engine.Diagnose:
		r.diagnose(r.jobs[e.Lease], e.Exit)
	case engine.Release:
		r.releaseFiles(r.jobs[e.Lease])
		r.shares.ports.Release(e.Lease)
		delete(r.jobs, e.Lease)
	}
}
