// Package state folds a sweep's events into its present. The runner, the
// screen, results and resume all use this one fold, so they cannot disagree.
package state

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

// Sweep is a sweep as of its last event.
type Sweep struct {
	event.Opened
	Paths   space.Paths
	Referee *sched.Referee
	// Trials are in the order of their IDs, from 1.
	Trials []*Trial
	Counts map[event.Status]int
	// Active holds the trials whose latest attempt has not ended.
	Active map[int]*Trial
	// Extra counts the trials that the user added to the plan.
	Extra    int
	Prepared bool
	// Doubts are those that runners have recorded.
	Doubts []string
	// Repeats are the attempts that went wrong and were made again.
	Repeats []Repeat
	// Idle is how long the machine stood idle for each reason, as in event.Idled.
	Idle map[event.Obstacle]time.Duration

	// Run is the latest runner's, and Crashed those before it that never finished.
	Run     Run
	Crashed []event.Began

	OpenedAt, LastEvent time.Time
	// Events counts them, so that a view can tell whether anything has changed.
	Events int
	// Observe, unless it is nil, sees each event just after it was folded in.
	Observe func(event.Record)

	// Groups holds the values of search.compare, in the order in which they first ran.
	Groups []space.Value
	// RunsAgree and RunsDiffer say whether two runs of one configuration have
	// printed the very same values, and whether two have not.
	RunsAgree, RunsDiffer bool

	earlierRuns, slept time.Duration
	named              []string
	mostHistory        int
	laterRuns          map[configOnTask]int
	spare              []Trial
}

// Repeat is a trial's return to the queue after a mishap.
type Repeat struct {
	At time.Time
	event.Requeued
}

type configOnTask struct{ config, task int }

// Run is the work of one runner.
type Run struct {
	event.Began
	Throttle event.Throttled
	At       time.Time
	// Finished is nil while the runner works, and for good if it died.
	Finished *event.Finished
	// Ended counts the trials that it ran to an end.
	Ended   int
	Notices []string

	// idle is how long the whole sweep was suspended, asleep or behind other sweeps before idleSince.
	idle      time.Duration
	idleSince time.Time
	// stepsBefore is how far earlier runs had trained the members of PBT.
	stepsBefore float64
}

// Lengths of history for New: every report, or for those who draw no curve as
// few as can be thinned.
const (
	Everything = 0
	Brief      = 8
)

// New returns a sweep before its first event. A trial's history is thinned to
// stay below mostHistory reports.
func New(mostHistory int) *Sweep {
	return &Sweep{Counts: map[event.Status]int{}, Active: map[int]*Trial{}, Paths: space.Paths{}, Idle: map[event.Obstacle]time.Duration{},
		laterRuns: map[configOnTask]int{}, mostHistory: mostHistory}
}

// Trial returns the trial with an ID, or nil.
func (s *Sweep) Trial(id int) *Trial {
	if id < 1 || id > len(s.Trials) {
		return nil
	}
	return s.Trials[id-1]
}

// Apply folds in one event. An error means that it cannot follow those before.
func (s *Sweep) Apply(r event.Record) error {
	err := s.fold(r)
	if err == nil && s.Observe != nil {
		s.Observe(r)
	}
	return err
}

func (s *Sweep) fold(r event.Record) error {
	if _, opens := r.Event.(*event.Opened); opens != (s.Events == 0) {
		return errors.New("a journal starts with the one event that opens it")
	}
	previous := s.LastEvent
	s.Events, s.LastEvent = s.Events+1, r.Time
	switch e := r.Event.(type) {
	case *event.Opened:
		return s.open(e, r.Time)
	case *event.Began:
		// Local trials die with their runner, which was last seen alive at the previous event.
		s.skipTime(previous, r.Time)
		if !s.Run.At.IsZero() {
			s.earlierRuns += previous.Sub(s.Run.At)
		}
		s.begin(e, r.Time)
	case *event.Slept:
		s.skipTime(r.Time.Add(-seconds(e.Seconds)), r.Time)
		s.Run.idle, s.slept = s.Run.idle+seconds(e.Seconds), s.slept+seconds(e.Seconds)
	case *event.Idled:
		for why, length := range e.Seconds {
			s.Idle[why] += seconds(length)
		}
		s.Run.idle += seconds(e.Unbudgeted)
	case *event.Prepared:
		s.Prepared = true
	case *event.Noticed:
		s.Run.Notices = append(s.Run.Notices, e.Text)
	case *event.Doubted:
		s.doubt(e.Text)
	case *event.Amended:
		s.Source, s.Seeding = e.Source, e.Seeding
		if e.Metric != "" {
			s.Metric, s.Step = e.Metric, e.Step
		}
		s.describe(e.Params)
	case *event.Replanned:
		s.Run.Planned, s.Run.Extended, s.Run.BudgetSeconds = e.Planned, e.Extended, e.BudgetSeconds
	case *event.Laddered:
		return s.setLadder(e.Rungs)
	case *event.Throttled:
		s.Run.throttle(*e, r.Time)
	case *event.Finished:
		s.Run.Finished, s.Crashed = e, nil
	case *event.Created:
		return s.create(e)
	case interface{ TrialID() int }:
		t := s.Trial(e.TrialID())
		if t == nil {
			return fmt.Errorf("trial %d was never created", e.TrialID())
		}
		if t.Attempt.Launched == nil && needsAttempt(r.Event) {
			return fmt.Errorf("trial %d was never launched", t.ID)
		}
		s.update(t, r)
	}
	return nil
}

// needsAttempt reports whether an event would leave its trial with processes.
func needsAttempt(e event.Event) bool {
	switch e.(type) {
	case *event.Started, *event.Resized, *event.Stopping, *event.Suspended, *event.Continued:
		return true
	}
	return false
}

func (s *Sweep) open(e *event.Opened, at time.Time) error {
	if a := e.Rules.ASHA; a != nil && (a.Brackets < 1 || a.Brackets > sched.MaxRungs || a.ReductionFactor <= 1) {
		return errors.New("the scheduler's settings are impossible")
	}
	if e.Scoring.Tasks != len(e.Tasks) || len(e.Scoring.Scales) > len(e.Tasks) {
		return errors.New("the tasks are miscounted")
	}
	s.Opened, s.OpenedAt = *e, at
	// Earlier formats cannot say whether the user wrote metric.score, so their scores stay as they were.
	if e.Format < 3 {
		s.Scoring.Statistic = score.Last
	}
	if e.Scoring.Best {
		s.Scoring.Statistic, s.Scoring.Best = score.Best, false
	}
	s.Referee, s.named = sched.NewReferee(s.Rules, s.Scoring, s.Schedule), s.Scoring.Named()
	s.describe(e.Params)
	return nil
}

func (s *Sweep) describe(params []event.Param) {
	s.Params = params
	s.Referee.LengthsDiffer = len(s.LengthParams()) > 0
	for _, p := range params {
		if p.Path != nil {
			s.Paths[p.Name] = p.Path
		}
	}
}

func (s *Sweep) doubt(text string) {
	s.Run.Notices = append(s.Run.Notices, text)
	if !slices.Contains(s.Doubts, text) {
		s.Doubts = append(s.Doubts, text)
	}
}

func (s *Sweep) setLadder(rungs []float64) error {
	if s.Rules.ASHA == nil || len(rungs) > sched.MaxRungs {
		return errors.New("the scheduler cannot have these rungs")
	}
	// An empty ladder too has been chosen, and must not stay nil.
	s.Referee.SetLadder(append([]float64{}, rungs...))
	return nil
}

func (r *Run) throttle(to event.Throttled, at time.Time) {
	r.idle, r.idleSince, r.Throttle = r.idleAt(at), at, to
}

// idleAt returns how long the whole sweep has been suspended during the run.
func (r *Run) idleAt(now time.Time) time.Duration {
	if r.Throttle.Suspended {
		return r.idle + now.Sub(r.idleSince)
	}
	return r.idle
}

// skipTime takes a stretch in which this machine ran nothing out of its trials' running times.
func (s *Sweep) skipTime(from, to time.Time) {
	for _, t := range s.Active {
		if !t.Attempt.Remote {
			t.skipTime(from, to)
		}
	}
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

func (s *Sweep) begin(e *event.Began, at time.Time) {
	if s.Run.Marker != "" && s.Run.Finished == nil {
		s.Crashed = append(s.Crashed, s.Run.Began)
	}
	s.Run = Run{Began: *e, At: at, Throttle: event.Throttled{MaxConcurrent: e.MaxConcurrent}}
	s.Run.stepsBefore, _ = s.populationSteps()
}

func (s *Sweep) create(e *event.Created) error {
	if e.Trial != len(s.Trials)+1 || e.Parent >= e.Trial {
		return fmt.Errorf("trial %d does not follow trial %d", e.Trial, len(s.Trials))
	}
	if e.Bracket < 0 || e.Bracket >= sched.MaxRungs || e.Task < 0 || e.Task >= max(len(s.Tasks), 1) {
		return fmt.Errorf("trial %d is in a bracket or a task that the sweep does not have", e.Trial)
	}
	t := s.newTrial()
	*t = Trial{Seed: e.Seed, Purpose: e.Purpose, Demand: e.Demand, Parent: e.Parent}
	t.Trial = sched.Trial{ID: e.Trial, Config: e.Config, Task: e.Task, Point: s.intern(e.Params),
		Requested: e.Purpose == event.Again || e.Purpose == event.Added}
	t.Group, t.Baseline = s.groupOf(t.Point), e.Baseline
	t.Bracket, t.Exempt, t.Spared = s.Referee.BracketOf(t.Group, e.Task, e.Bracket), e.Purpose.Reruns(), e.Purpose == event.Added || e.Baseline
	if before := s.Trial(e.Trial - 1); before != nil && slices.Equal(before.Demand.Bundles, t.Demand.Bundles) {
		t.Demand = before.Demand
	}
	if parent := s.Trial(e.Parent); parent != nil {
		t.Checkpoint, t.ForkedAt = parent.Checkpoint, parent.Checkpoint
		s.Referee.Inherit(&t.Trial, &parent.Trial)
	}
	if e.Purpose.Extra() {
		s.Extra++
	}
	s.countRepeat(t)
	t.move(Queued, "")
	s.Trials = append(s.Trials, t)
	s.Counts[t.Status]++
	return nil
}

// newTrial allocates trials in bunches. One by one, each would be rounded up by an eighth.
func (s *Sweep) newTrial() *Trial {
	if len(s.spare) == 0 {
		s.spare = make([]Trial, min(len(s.Trials)+1, 256))
	}
	t := &s.spare[0]
	s.spare = s.spare[1:]
	return t
}

// countRepeat numbers a trial among its configuration's runs on its task. Most
// configurations run once, so their first trials are not kept in the table.
func (s *Sweep) countRepeat(t *Trial) {
	t.Repeat = 1
	if first := s.Trial(t.Config); first != nil && first != t {
		run := configOnTask{t.Config, t.Task}
		s.laterRuns[run]++
		t.Repeat = s.laterRuns[run]
		if first.Task == t.Task {
			t.Repeat++
		}
	}
}

// intern lets thousands of trials share one copy of each parameter's name. A
// point that lacks a parameter keeps its own.
func (s *Sweep) intern(point space.Point) space.Point {
	if len(point) == len(s.Params) {
		for i := range point {
			point[i].Name = s.Params[i].Name
		}
	}
	return point
}

func (s *Sweep) update(t *Trial, r event.Record) {
	status, wasActive := t.Status, t.Phase.hasAttempt()
	rescored := s.Referee.Rescored
	t.apply(r, s)
	if s.Referee.Rescored != rescored && len(s.named) > 0 {
		for _, other := range s.Trials {
			s.show(other)
		}
	}
	if t.Fate == sched.Finished {
		s.compareRuns(t)
	}
	if t.Status != status {
		s.Counts[status]--
		s.Counts[t.Status]++
		if s.mostHistory != Brief {
			t.noteSpell(status, r.Time)
		}
	}
	switch active := t.Phase.hasAttempt(); {
	case active && !wasActive:
		s.Active[t.ID] = t
	case wasActive && !active:
		delete(s.Active, t.ID)
		if t.Phase == Ended {
			s.Run.Ended++
		}
	}
}

// Varying returns the names of the parameters that differ between trials.
func (s *Sweep) Varying() []string {
	var names []string
	for _, p := range s.Params {
		if p.Varies {
			names = append(names, p.Name)
		}
	}
	return names
}

// Reserved returns what the active trials hold.
func (s *Sweep) Reserved() resources.Size {
	var total resources.Size
	for _, t := range s.Active {
		held := t.Attempt.Reserved
		if t.Phase == Frozen {
			held.CPU = 0
		}
		total = total.Plus(held)
	}
	return total
}
