// Package engine makes every decision of a running sweep. It has no I/O, clock
// or goroutine: it turns inputs into events and effects, and the same inputs
// give the same events. A driver journals the events, then carries out the
// effects, and feeds their answers back as inputs.
package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/auto"
	"sweeptui/runner/preflight"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// Config is a sweep file, and the place where it is to run.
type Config struct {
	Sweep  *spec.Sweep
	Report *preflight.Report
	// Trials, if not 0, replaces the file's.
	Trials int
	// Failed runs the failed trials again.
	Failed bool
	// Edit is nil unless the file differs from the one that the sweep has.
	Edit *Edit

	// Freezes says that the backend can freeze a job.
	Freezes bool
	// MostJobs, unless 0, bounds the jobs that exist at once.
	MostJobs int
	// MetricPath returns where a trial logs its metric. Trials with the same
	// path never run together. It is nil, or gives "", for a trial's own output.
	MetricPath func(*state.Trial) string
}

// Edit is how a sweep file has changed.
type Edit struct {
	Changes []string
	// Doubt is set if trials from before and after may not compare.
	Doubt string
}

// Engine is one run of a sweep: the first, or a resume.
type Engine struct {
	plan      Config
	sweep     *state.Sweep
	scheduler sched.Scheduler
	planner   *planner

	allocator Allocator
	// sizer is nil unless the sweep file leaves some resource to measurement.
	sizer *auto.Sizer
	// leases counts those that were issued, and refusal is why the last was not.
	leases  int
	refusal *resources.Wait
	stuck   map[attemptID]stuckTree

	queue    queue
	attempts map[int]*attempt
	// waiting holds the trials that a scheduler has suspended, by number.
	waiting []*sched.Trial
	// parents maps each forked trial that has yet to copy a checkpoint to its parent.
	parents map[int]int

	clock    clock
	streak   streak
	pace     pace
	idleness idleness
	// sharesLock says that a frozen trial was found to hold a lock that others need.
	sharesLock bool
	// said holds the topics of the notices that are given only once.
	said map[string]bool

	// atWork is true from the TakeOver to the Finish.
	atWork bool
	// hook is the one that runs.
	hook Hook
	// reviewed is the planner's count of ends when the results were last looked over.
	reviewed int
	// sufficed, unless it is empty, is why the sweep needs no further trial.
	sufficed string
	// ending is set once nothing more may start.
	ending *ending

	// What the present step has produced.
	now     time.Time
	records []event.Record
	effects []Effect
}

// New returns an engine for a sweep, which is the fold of its journal so far.
// From then on only the engine may change it. The first input is a Begin.
func New(plan Config, sweep *state.Sweep) *Engine {
	e := &Engine{sweep: sweep, allocator: unlimited{}, stuck: map[attemptID]stuckTree{}, attempts: map[int]*attempt{}, parents: map[int]int{}, said: map[string]bool{}}
	e.follow(plan)
	return e
}

// follow makes a plan the one to go by.
func (e *Engine) follow(plan Config) {
	if site, options := plan.Report.Site, autoOptions(plan.Sweep); site.Divided() && (e.plan.Sweep == nil || options != autoOptions(e.plan.Sweep)) {
		e.sizer = auto.New(site.Inventory, options)
	}
	e.plan, e.planner = plan, newPlanner(plan, e.sweep)
	breeding := sched.Breeding{Space: plan.Sweep.Search.Space, Seed: plan.Sweep.Search.Seed, Allowed: e.planner.settings.Allowed}
	e.scheduler = sched.NewScheduler(e.sweep.Schedule, e.sweep.Referee, breeding)
}

// Step takes one input. The events that it returns are already applied to the
// sweep, and must be in the journal before any of the effects is carried out.
// Both slices are valid until the next step.
func (e *Engine) Step(now time.Time, in Input) ([]event.Record, []Effect) {
	// The time is cut as the journal will cut it, so that readers see the same.
	e.now, e.records, e.effects = now.Truncate(time.Millisecond), e.records[:0], e.effects[:0]
	if slept := e.clock.advance(now, e.sweep.Run.Throttle.Suspended || e.waitsForOthers()); slept > 0 {
		e.record(&event.Slept{Seconds: slept.Round(time.Millisecond).Seconds()})
	}
	rule := e.sweep.Referee.Rule
	e.take(in)
	e.announceRule(rule)
	if e.atWork {
		e.advance()
	}
	return e.records, e.effects
}

func (e *Engine) take(in Input) {
	switch in := in.(type) {
	case Begin:
		e.begin(in)
	case TakeOver:
		e.takeOver(in)
	case Tick:
		e.tick()
	case Signal:
		e.interrupt(in)
	case Request:
		e.obey(in)
	case Replan:
		e.replan(in)
	case Update:
		e.hear(in.Update)
	case Notice:
		e.notice("%s", in.Text)
	case Doubt:
		e.warn(in.Text)
	case Repeat:
		e.repeat(e.sweep.Trial(in.Trial), in.Reason)
	case Enough:
		e.enough(in.Reason)
	case Broke:
		e.breakOff(in)
	case HookEnded:
		e.endHook(in.Err)
	case Proposed:
		e.accept(in)
	case answer:
		// An attempt may be over by the time that the answer comes.
		if a := e.attempts[in.ref().Trial]; a != nil && a.lease == in.ref().Lease {
			e.takeAnswer(a, in)
		}
	}
}

func (e *Engine) takeAnswer(a *attempt, in answer) {
	switch in := in.(type) {
	case Prepared:
		e.launch(a, in)
	case Refused:
		e.abandon(a, in.Err)
	case GaveUp:
		a.gaveUp = &event.Outcome{Status: event.StatusPruned, Detail: in.Detail}
	case Read:
		if len(in.Reports) > 0 {
			e.sizer.Reported(a.lease, e.clock.awake)
		}
		e.read(a, in.Batch)
	case Looked:
		e.takeLook(a, in)
	case Examined:
		e.takeFinding(a, in)
	case Diagnosed:
		a.lacked = e.lackedAlone(a, in)
		e.conclude(a, in.Outcome)
	}
}

// advance starts whatever may start now, and finishes if nothing is left.
func (e *Engine) advance() {
	e.review()
	// The scheduler has the first claim to each free slot.
	for e.ending == nil && (e.schedule() || e.startNext()) {
	}
	if e.ending == nil && e.sufficed == "" {
		e.askForMore()
	}
	e.finishIfOver()
}

func (e *Engine) tick() {
	attempts, next := e.sortedAttempts(), e.nextWait()
	e.countIdleness(next.Obstacle)
	for _, a := range attempts {
		e.watch(a)
	}
	e.clearTheWay(next, attempts)
	if budget := e.budget(); budget > 0 && e.clock.working >= budget {
		e.end(event.OutOfBudget, fmt.Sprintf("limits.budget (%v) is spent", budget))
	}
	e.explainWaits()
}

func (e *Engine) budget() time.Duration {
	return time.Duration(e.sweep.Run.BudgetSeconds * float64(time.Second)).Round(time.Millisecond)
}

// waitsForOthers reports whether nothing runs because other sweeps have the machine.
func (e *Engine) waitsForOthers() bool {
	return e.refusal != nil && len(e.refusal.Sweeps) > 0 && e.countRunning() == 0
}

func (e *Engine) countAttempts(counts func(*attempt) bool) (n int) {
	for _, a := range e.attempts {
		if counts(a) {
			n++
		}
	}
	return n
}

// countRunning leaves out the frozen attempts.
func (e *Engine) countRunning() int {
	return e.countAttempts(func(a *attempt) bool { return a.hasCPUs })
}

func (e *Engine) sortedAttempts() []*attempt {
	return slices.SortedFunc(maps.Values(e.attempts), func(a, b *attempt) int { return a.ID - b.ID })
}

// record applies an event, and hands it to the driver.
func (e *Engine) record(happened event.Event) {
	r := event.Record{Time: e.now, Event: happened}
	if err := e.sweep.Apply(r); err != nil {
		panic(err) // the keepers end their trees when the runner dies
	}
	e.records = append(e.records, r)
}

func (e *Engine) do(effect Effect) { e.effects = append(e.effects, effect) }

func (e *Engine) notice(format string, args ...any) {
	e.record(&event.Noticed{Text: fmt.Sprintf(format, args...)})
}

// isNews reports whether a topic comes up for the first time in this run.
func (e *Engine) isNews(topic string) bool {
	said := e.said[topic]
	e.said[topic] = true
	return !said
}

// warn records a doubt, unless the sweep has it already.
func (e *Engine) warn(text string) {
	if !slices.Contains(e.sweep.Doubts, text) {
		e.record(&event.Doubted{Text: text})
	}
}

func of(t *state.Trial) event.Of { return event.Of{Trial: t.ID} }
