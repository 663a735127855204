package sim

import (
	"syscall"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/engine"
	"sweeptui/runner/logs"
	"sweeptui/runner/store/event"
)

type attemptID struct{ trial, number int }

// process is one attempt at work.
type process struct {
	Process
	world    *world
	ref      engine.Ref
	launched *event.Launched

	// printed counts its reports so far, of which looked had been at the last
	// look. unread are those that the engine has not been given.
	printed, looked int
	unread          []logs.Report

	usage resources.Usage
	// lacked is the kind of memory that it ran out of, if any.
	lacked resources.Resource

	blocked, freezing, frozen, borrows, exited bool
	// gone says that no child of it is left either.
	gone bool
	// thaws counts them, so that a timer from before a freeze does nothing.
	thaws int
}

func (w *world) launch(ref engine.Ref) {
	t := w.Trial(ref.Trial)
	p := &process{Process: w.Script(t), world: w, ref: ref, launched: t.Attempt.Launched}
	w.processes[ref.Lease] = p
	w.measure()
	p.tell(backend.Started{Of: backend.Of(ref.Trial)})
	p.begin()
	if w.Watches {
		w.soon(sampleEvery/4, p.sample)
	}
}

func (w *world) adopt(ref engine.Ref) {
	before := w.exited[attemptID{ref.Trial, w.Trial(ref.Trial).Attempt.Number}]
	p := &process{Process: before.Process, world: w, ref: ref, launched: before.launched, lacked: before.lacked, exited: true, gone: true}
	for range before.printed {
		p.print()
	}
	w.processes[ref.Lease] = p
	ended := backend.Ended{Of: backend.Of(ref.Trial)}
	ended.Code = p.ExitCode
	p.tell(ended)
}

func (p *process) tell(update backend.Update) { p.world.answer(0, engine.Update{Update: update}) }

func (p *process) runFor(delay time.Duration) {
	thaws := p.thaws
	p.world.soon(delay, func() {
		if !p.frozen && !p.exited && p.thaws == thaws {
			p.work()
		}
	})
}

func (p *process) work() {
	if p.printed < len(p.Reports) {
		p.print()
		p.world.soon(p.Lag, func() { p.read(false) })
	}
	switch {
	case p.printed < len(p.Reports):
		p.runFor(p.Pace)
	case !p.Hangs:
		p.world.soon(p.Closing, func() { p.exit(p.ExitCode, false) })
	}
}

func (p *process) print() {
	mark := p.Reports[p.printed]
	p.printed, p.unread = p.printed+1, append(p.unread, logs.Report{Measured: true, Step: mark.Step, Value: mark.Value})
}

func (p *process) hasPrinted() bool {
	grew := p.printed > p.looked || p.Chatters
	p.looked = p.printed
	return grew
}

func (p *process) read(last bool) {
	if reports := p.unread; last || len(reports) > 0 {
		p.unread = nil
		batch := logs.Batch{Reports: reports, Numbers: p.Numbers, Last: last}
		if last {
			batch.Ending = p.Ending
		}
		p.world.step(engine.Read{Ref: p.ref, Batch: batch})
	}
}

func (p *process) exit(code int, stopped bool) {
	if p.exited {
		return
	}
	p.exited, p.gone = true, p.Stuck == 0
	ended := backend.Ended{Of: backend.Of(p.ref.Trial)}
	ended.Code, ended.Stopped, ended.Receipt.Processes = code, stopped, 1
	if !stopped {
		p.world.exited[attemptID{p.ref.Trial, p.launched.Attempt}] = p
	}
	if !p.gone {
		ended.Receipt.Stuck = []string{"child"}
		p.world.soon(p.Stuck, func() {
			p.gone = true
			p.tell(backend.Cleared{Of: ended.Of, Attempt: p.launched.Attempt})
		})
	}
	p.tell(ended)
}

func (p *process) stop(grace time.Duration) {
	p.freezing = false
	p.world.soon(min(p.Linger, grace), func() { p.exit(128+int(syscall.SIGTERM), true) })
}

func (p *process) freeze() {
	p.freezing = true
	p.world.soon(p.Linger, func() {
		if p.freezing && !p.exited {
			p.freezing, p.frozen = false, true
			p.tell(backend.Frozen{Of: backend.Of(p.ref.Trial), Memory: p.Memory})
		}
	})
}

func (p *process) thaw(borrowed bool) {
	p.freezing, p.borrows = false, borrowed
	if p.frozen {
		p.frozen, p.thaws = false, p.thaws+1
		p.world.measure()
		if !p.blocked {
			p.runFor(p.Pace)
		}
	}
}

// measure adds up what the processes hold, without asking the engine.
func (w *world) measure() {
	var total resources.Size
	shares := map[string]resources.Amount{}
	for _, p := range w.processes {
		if p.gone {
			continue
		}
		held := p.launched.Reserved
		if p.frozen || p.borrows {
			held.CPU = 0
		}
		total = total.Plus(held)
		for _, share := range p.launched.GPUs {
			shares[share.Device] += share.Amount
			w.PeakShare = max(w.PeakShare, shares[share.Device])
		}
	}
	w.Peak = resources.Size{CPU: max(w.Peak.CPU, total.CPU), GPU: max(w.Peak.GPU, total.GPU), Memory: max(w.Peak.Memory, total.Memory)}
}
