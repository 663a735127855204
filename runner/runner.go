// Package runner runs a sweep. One goroutine owns it: that decides, appends the
// event to the journal, applies it to the state, and only then acts. Whatever
// could be slow happens elsewhere and reports back.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"sweeptui/resources/proc"
	"sweeptui/runner/control"
	"sweeptui/runner/event"
	"sweeptui/runner/folder"
)

// tickEvery is how often limits are checked.
const tickEvery = 100 * time.Millisecond

// Runner is one run of a sweep: the first, or a resume.
type Runner struct {
	*books
	plan    *Plan
	backend Backend
	control *control.Server

	planner  *planner
	queue    queue
	attempts map[int]*attempt
	// stuck holds since when each ended trial has kept its resources.
	stuck  map[int]time.Duration
	streak streak
	pace   pace
	clock  clock

	batches chan batch
	// errands takes what is left to do once some work in the background is done.
	errands chan func()
	signals <-chan os.Signal

	// cancelSetup is nil unless setup is running.
	cancelSetup context.CancelFunc
	// ending is set once nothing more may start.
	ending       *ending
	warnedOfStep bool
}

// Open takes the sweep in a folder, which no other runner may have, and records
// the beginning of a run. Run must follow.
func Open(plan *Plan, f folder.Folder) (*Runner, error) {
	books, err := openBooks(f)
	if err != nil {
		return nil, err
	}
	r := &Runner{books: books, plan: plan, attempts: map[int]*attempt{}, stuck: map[int]time.Duration{},
		batches: make(chan batch, 4), errands: make(chan func(), 16)}
	if r.control, err = control.Listen(); err != nil {
		return nil, cmp.Or(err, books.close())
	}
	r.planner = newPlanner(plan, r.sweep)
	r.record(r.beginning())
	if err = r.flush(); err == nil {
		r.backend, err = backends[plan.Backend].open(plan, f, r.sweep)
	}
	if err != nil {
		r.control.Close()
		return nil, cmp.Or(err, books.close())
	}
	return r, nil
}

func (r *Runner) beginning() *event.Began {
	self, _ := proc.Read(os.Getpid()) // a process can always read itself
	site, limits := r.plan.Report.Site, r.plan.Sweep.Limits
	return &event.Began{
		Runner: self.ID, Boot: proc.BootID(), Marker: NewMarker(), Socket: r.control.Path(),
		Backend: r.plan.Backend, Overrides: r.plan.Overrides, Capacity: site.Largest(), Devices: site.Devices, Remote: site.Remote,
		Planned: r.planner.planned(), Extended: r.plan.Trials,
		BudgetSeconds: limits.Budget.Seconds(), MaxConcurrent: cmp.Or(limits.MaxConcurrent, site.MaxConcurrent),
		Unfit: r.plan.Report.Warnings(), Warnings: r.plan.Warnings,
	}
}

// NewMarker returns an environment entry that no other run has.
func NewMarker() string { return "SWEEPTUI_RUN=" + rand.Text() }

// Run works until the sweep is done or has to stop, and returns how it ended.
// A signal stops it, and a second one skips the grace.
func (r *Runner) Run(signals <-chan os.Signal) event.Finished {
	// Whoever asked for the stop hears back last, when the sweep is free to resume.
	defer r.control.Close()
	r.signals = signals
	r.takeOver()
	r.runSetup()
	r.clock.advance(time.Now())
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for r.advance(); !r.over(); r.advance() {
		select {
		case update := <-r.backend.Updates():
			r.hear(update)
		case b := <-r.batches:
			r.judge(b)
		case call := <-r.control.Calls():
			r.obey(call)
		case errand := <-r.errands:
			errand()
		case signal := <-signals:
			r.interrupt(signal)
		case <-ticker.C:
			r.tick()
		}
	}
	r.backend.Close()
	return r.finish()
}

// advance starts whatever may start now.
func (r *Runner) advance() {
	if r.ending == nil {
		r.fillQueue()
		r.launchWhatFits()
		r.askForMore()
	}
	r.commit()
}

func (r *Runner) tick() {
	r.clock.advance(time.Now())
	for _, a := range r.attempts {
		r.watch(a)
	}
	if budget := r.plan.Sweep.Limits.Budget; budget > 0 && r.clock.awake >= budget {
		r.end(event.OutOfBudget, fmt.Sprintf("limits.budget (%v) is spent", budget))
	}
	r.explainWaits()
	r.saveResultsIfDue()
}

// commit makes sure that all decisions so far are in the journal. If they
// cannot be, it ends the run and reports false.
func (r *Runner) commit() bool {
	err := r.flush()
	if err != nil {
		r.end(event.BrokeOff, err.Error())
	}
	return err == nil
}

// inBackground runs work on a goroutine of its own, and then what that
// returns on the runner's.
func (r *Runner) inBackground(work func() (then func())) {
	go func() { r.errands <- work() }()
}
