// Package sim runs whole sweeps without a process, a disk or a clock. It drives
// the same engine as package runner, from a queue of timed inputs, so a night's
// sweep takes milliseconds. The tests and the search benchmark use it.
package sim

import (
	"bytes"
	"errors"
	"fmt"
	"syscall"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/control"
	"sweeptui/runner/engine"
	"sweeptui/runner/logs"
	"sweeptui/runner/preflight"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
)

// Scenario is a sweep, and all that is to befall it.
type Scenario struct {
	File *spec.Sweep
	Host resources.Size
	// Script says what a trial's latest attempt does, once it has been launched.
	Script func(*state.Trial) Process
	// Substitute, if not nil, replaces each point that the search proposes. With
	// nil for an answer, the search counts as exhausted.
	Substitute  func(search.Proposal) space.Point
	MostWaiting int
	// Delay is how long slow work takes, such as a proposal or writing a folder.
	Delay time.Duration

	// Watches has the processes' use of the host sampled, and their logs looked at.
	// That slows a long simulation down.
	Watches   bool
	Neighbour Neighbour

	Interventions []Intervention
	// Crashes are the lengths of the journal, in rising order, at which the runner
	// dies. Another resumes the sweep each time, and Resumes times after a stop.
	Crashes []int
	Resumes int
}

// Process is the behaviour of one attempt.
type Process struct {
	// Reports are printed one each Pace, after Startup.
	Reports       []sched.Mark
	Startup, Pace time.Duration
	// Numbers are printed beside each report.
	Numbers []logs.Number
	// Ending is what it says, in the end, of why it stopped.
	Ending score.Ending
	// It then works on for Closing, and exits with ExitCode, unless it Hangs: idle, unless it Spins.
	Closing      time.Duration
	ExitCode     int
	Hangs, Spins bool
	Activity     Activity
	// Chatters has it print other lines all the time.
	Chatters bool
	Lock     Lock
	// Starved is what its own Ray lacks, if anything.
	Starved *resources.Shortfall
	// Lag is how long a report takes to be read. Linger is how long the process
	// runs on after it is told to stop or freeze, and Stuck how long after that a
	// child of it will not die.
	Lag, Linger, Stuck time.Duration
	// It fails at its start if the host or its card has less left than this.
	Memory, GPUMemory resources.Bytes
}

// Intervention is a signal, or else a user's request, at some time from the start.
type Intervention struct {
	At      time.Duration
	Signal  syscall.Signal
	Request control.Request
	// Input, if not nil, is given to the engine in place of either.
	Input engine.Input
}

// Result is a sweep after its last run.
type Result struct {
	*state.Sweep
	// Journal is kept only if the scenario has Crashes, which may be empty, or Resumes.
	Journal []byte
	// Replies are by the index of their Intervention.
	Replies map[int]control.Reply
	// Peak is the most that the processes held together, and PeakShare the most
	// of any one GPU.
	Peak      resources.Size
	PeakShare resources.Amount
}

// patience is how long a sweep may last before it is taken to be deadlocked.
const patience = 48 * time.Hour

// world stands in for the driver, the backend and the trials' processes.
type world struct {
	Scenario
	Result
	timeline
	plan   engine.Config
	engine *engine.Engine
	// runs counts the runners, so that no answer to a dead one reaches the next.
	runs     int
	finished bool
	failure  error

	processes  map[int]*process // by lease
	lockHolder *process
	// exited holds the attempts that ended by themselves, for a later runner.
	exited map[attemptID]*process
}

// Run runs the sweep to its end. An error means that the engine is at fault, or
// that no trial of the file could ever start.
func (s Scenario) Run() (*Result, error) {
	w := &world{Scenario: s, Result: Result{Sweep: state.New(state.Brief), Replies: map[int]control.Reply{}}, exited: map[attemptID]*process{}}
	var err error
	w.plan, err = w.planFor(s.File)
	if err != nil {
		return nil, err
	}
	opening := event.Record{Time: w.clock(), Event: engine.Opening(s.File)}
	w.failure = w.Apply(opening)
	w.write(opening)
	w.startRunner()
	for call, intervention := range s.Interventions {
		w.after(intervention.At, func() { w.intervene(call, intervention) })
	}
	// Ticks fall between whole seconds, so that a budget cuts off no report that is due with it.
	w.after(time.Second/2, w.tick)
	for !w.finished && w.failure == nil && w.now < patience {
		w.next()
	}
	if !w.finished && w.failure == nil {
		w.failure = errors.New("the sweep never ends")
	}
	return &w.Result, w.failure
}

func (w *world) planFor(file *spec.Sweep) (engine.Config, error) {
	site := backend.Site{Nodes: []resources.Size{w.Host}, Where: "this host", Inventory: resources.Inventory{Size: w.Host}}
	for core := range w.Host.CPU.Floor() {
		site.Inventory.Cores = append(site.Inventory.Cores, []int{core})
	}
	for device := range w.Host.GPU.Floor() {
		site.Inventory.Devices = append(site.Inventory.Devices, resources.Device{ID: fmt.Sprint(device), Memory: CardMemory})
	}
	report, err := preflight.Check(file, site)
	if err == nil && len(report.Fit) == 0 {
		err = errors.New("nothing fits")
	}
	return engine.Config{Sweep: file, Report: report, Freezes: true}, err
}

func (w *world) startRunner() {
	w.runs++
	w.processes, w.lockHolder = map[int]*process{}, nil
	w.engine = engine.New(w.plan, w.Sweep)
	run := w.runs
	w.step(engine.Begin{Began: event.Began{Marker: fmt.Sprint(run), Backend: "local"}})
	if w.runs != run {
		return // it has crashed already
	}
	// As with the local backend, a job is found only if it had exited by itself.
	var found []int
	for id, t := range w.Active {
		if w.exited[attemptID{id, t.Attempt.Number}] != nil {
			found = append(found, id)
		}
	}
	w.step(engine.TakeOver{Found: found, Allocator: sharedAllocator{resources.NewAllocator(w.plan.Report.Site.Inventory), w}})
}

// resume starts a runner that knows only what the journal says.
func (w *world) resume() {
	w.Sweep, w.failure = Replay(w.Journal, state.Brief)
	if w.failure == nil {
		w.plan.Trials, w.plan.Edit = w.Sweep.Run.Extended, nil
		w.startRunner()
	}
}

// Replay folds a journal, as any reader of a sweep's folder does.
func Replay(journal []byte, mostHistory int) (*state.Sweep, error) {
	sweep := state.New(mostHistory)
	for line := range bytes.Lines(journal) {
		record, err := event.Parse(line)
		if err == nil {
			err = sweep.Apply(record)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, line)
		}
	}
	return sweep, nil
}

func (w *world) write(record event.Record) {
	if w.failure == nil && (w.Crashes != nil || w.Resumes > 0 || w.Journal != nil) {
		w.Journal, w.failure = record.AppendLine(w.Journal)
	}
}

// step gives the engine an input. A crash may fall between two events of one
// step, as a torn write would have it.
func (w *world) step(in engine.Input) {
	written := w.Events
	records, effects := w.engine.Step(w.clock(), in)
	for _, record := range records {
		w.write(record)
		written++
		if len(w.Crashes) > 0 && written >= w.Crashes[0] {
			w.Crashes = w.Crashes[1:]
			w.resume()
			return
		}
	}
	for _, effect := range effects {
		w.carryOut(effect)
	}
}

// soon runs something after a delay, unless the runner has died by then.
func (w *world) soon(delay time.Duration, do func()) {
	run := w.runs
	w.after(delay, func() {
		if w.runs == run {
			do()
		}
	})
}

func (w *world) answer(delay time.Duration, in engine.Input) { w.soon(delay, func() { w.step(in) }) }

func (w *world) tick() {
	w.after(time.Second, w.tick)
	w.step(engine.Tick{})
}

func (w *world) intervene(call int, i Intervention) {
	switch {
	case i.Input != nil:
		w.step(i.Input)
	case i.Signal != 0:
		w.step(engine.Signal{Signal: i.Signal})
	case i.Request.Action != control.Apply:
		w.step(engine.Request{Call: call, Request: i.Request})
	default:
		var file *spec.Sweep
		file, w.failure = spec.Parse("edited.toml", []byte(i.Request.Source), ".")
		if w.failure == nil {
			w.apply(call, file)
		}
	}
}

func (w *world) apply(call int, file *spec.Sweep) {
	edit := &engine.Edit{}
	for _, change := range spec.Changes(w.plan.Sweep.Source, file.Source) {
		edit.Changes = append(edit.Changes, change.String())
	}
	w.plan, w.failure = w.planFor(file)
	if w.failure == nil {
		w.plan.Edit = edit
		w.step(engine.Replan{Call: call, Plan: w.plan})
	}
}
