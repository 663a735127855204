// Package runner runs a sweep. It is the driver of package engine, which makes
// all the decisions: one goroutine feeds the engine what happens, journals the
// events that it returns, and only then carries out its effects.
package runner

import (
	"cmp"
	"crypto/rand"
	"os"
	"syscall"
	"time"

	"sweeptui/resources/proc"
	"sweeptui/runner/control"
	"sweeptui/runner/engine"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/glance"
	"sweeptui/runner/store/state"
)

// The exit codes of a run. After a signal, the code is 128 plus its number.
const (
	ExitDone   = engine.ExitDone
	ExitFailed = engine.ExitFailed
)

// tickEvery is how often limits are checked.
const tickEvery = 100 * time.Millisecond

// Runner is one run of a sweep: the first, or a resume.
type Runner struct {
	*store
	*setting
	engine  *engine.Engine
	backend Backend
	shares  *shares
	control *control.Server
	calls   calls
	freezes freezes
	files   files
	jobs    map[int]*job // by lease

	// inputs takes the answers of work done on other goroutines, until done is closed.
	inputs chan engine.Input
	done   chan struct{}
	// due are the effects that are yet to be carried out.
	due     []engine.Effect
	signals <-chan os.Signal

	// earlier are the runners before this one, whose processes may be left.
	earlier    []event.Began
	cancelHook func()
	last       *event.Finished
}

// Open takes over a sweep that no other runner has, and records the beginning of
// a run. Run must follow. The view's state is not safe to look at until that returns.
func Open(plan *Plan, view *state.View) (*Runner, error) {
	store, err := openStore(view)
	if err != nil {
		return nil, err
	}
	r := &Runner{store: store, jobs: map[int]*job{}, inputs: make(chan engine.Input, 16), done: make(chan struct{})}
	r.control, err = control.Listen()
	if err != nil {
		return nil, cmp.Or(err, store.close())
	}
	if err := r.begin(plan); err != nil {
		r.control.Close()
		return nil, cmp.Or(err, store.close())
	}
	return r, nil
}

func (r *Runner) begin(plan *Plan) (err error) {
	r.setting, err = plan.install(r.folder)
	if err != nil {
		return err
	}
	r.openFiles()
	r.earlier = append(r.sweep.Crashed, r.sweep.Run.Began)
	self, _ := proc.Read(os.Getpid()) // a process can always read itself
	host, _ := os.Hostname()          // without a name, no host is taken for another
	r.engine = engine.New(r.enginePlan(), r.sweep)
	r.step(engine.Begin{Began: event.Began{Runner: self.ID, Host: host, Boot: proc.BootID(), Marker: NewMarker(), Socket: r.control.Path(),
		Backend: plan.Backend, Overrides: plan.Overrides, Warnings: plan.Warnings}})
	if err := r.flush(); err != nil {
		return err
	}
	glance.NoteRunner(r.folder, r.control.Path())
	r.backend, err = backends[plan.Backend].open(plan, r.folder, r.sweep)
	return err
}

// NewMarker returns an environment entry that no other run has.
func NewMarker() string { return "SWEEPTUI_RUN=" + rand.Text() }

// Run works until the sweep is done or has to stop, and returns how it ended.
// A signal stops it, and a second one skips the grace.
func (r *Runner) Run(signals <-chan os.Signal) event.Finished {
	// Whoever asked for the stop hears back last, when the sweep is free to resume.
	defer r.control.Close()
	r.signals = signals
	r.endSurvivors()
	r.takeOver()
	go r.watchFiles()
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for r.act(); r.last == nil; r.act() {
		select {
		case update := <-r.backend.Updates():
			r.takeUpdate(update)
		case in := <-r.inputs:
			r.takeAnswer(in)
		case call := <-r.control.Calls():
			r.takeCall(call)
		case checked := <-r.calls.checked:
			r.takeEdit(checked)
		case signal := <-signals:
			r.takeSignal(signal)
		case <-ticker.C:
			r.checkFolder()
			r.step(engine.Tick{})
			r.saveResultsIfDue()
		}
	}
	close(r.done)
	r.backend.Close()
	r.shares.close()
	return r.finish()
}

func (r *Runner) takeOver() {
	in := engine.TakeOver{Allocator: r.openShares()}
	for id, t := range r.sweep.Active {
		if r.adopt(t) {
			in.Found = append(in.Found, id)
		}
	}
	if request := r.plan.Request; request != nil && request.Action != control.Apply {
		in.First = &engine.Request{Call: firstCall, Request: *request}
	}
	r.step(in)
}

// step gives the engine one input. Its events and effects wait for act.
func (r *Runner) step(in engine.Input) {
	records, effects := r.engine.Step(time.Now(), in)
	r.add(records)
	r.due = append(r.due, effects...)
}

// act journals all events so far, and then carries out their effects. Some are
// answered at once, and so lead to more.
func (r *Runner) act() {
	for {
		due, err := r.due, r.flush()
		r.due = nil
		if err != nil {
			r.step(engine.Broke{Err: err})
		}
		for _, effect := range due {
			r.carryOut(effect, err)
		}
		if len(due)+len(r.due) == 0 {
			return
		}
	}
}

// inBackground runs slow work on a goroutine of its own, and gives the engine its answer.
func (r *Runner) inBackground(work func() engine.Input) { go func() { r.send(work()) }() }

func (r *Runner) send(in engine.Input) {
	select {
	case r.inputs <- in:
	case <-r.done:
	}
}

func (r *Runner) takeAnswer(in engine.Input) {
	// A trial that has ended may be the victim of what is about to end the run:
	// a shutdown signals it along with the runner, and it cannot write to a folder that is gone.
	if read, ok := in.(engine.Read); ok && read.Last {
		r.checkFolder()
		if len(r.signals) > 0 {
			r.takeSignal(<-r.signals)
		}
	}
	r.step(in)
}

func (r *Runner) takeSignal(s os.Signal) {
	signal, _ := s.(syscall.Signal)
	r.step(engine.Signal{Signal: signal})
}

func (r *Runner) checkFolder() {
	if err := r.anchor.Check(); err != nil {
		r.step(engine.Broke{Err: err, Void: true})
	}
}

func (r *Runner) notice(text string) { r.step(engine.Notice{Text: text}) }

// finish saves the results, runs on_finish and closes the journal.
func (r *Runner) finish() event.Finished {
	last := *r.last
	r.closeFiles()
	if moved, found := r.anchor.Find(); found {
		r.folder = moved
	}
	if err := cmp.Or(r.flush(), r.saveResults()); err != nil && last.Outcome != event.BrokeOff {
		last = event.Finished{Outcome: event.BrokeOff, Detail: err.Error(), ExitCode: ExitFailed}
	}
	r.runOnFinish(last)
	if err := r.close(); err != nil {
		return event.Finished{Outcome: event.BrokeOff, Detail: err.Error(), ExitCode: ExitFailed}
	}
	// The journal now has all that the keepers noted.
	os.Remove(r.folder.Exits())
	return last
}
