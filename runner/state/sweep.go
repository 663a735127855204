// Package state folds a sweep's events into its present. The runner, the
// screen, results and resume all use this one fold, so they cannot disagree.
package state

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/event"
	"sweeptui/sched"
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

	// Run is the latest runner's, and Crashed those before it that never finished.
	Run     Run
	Crashed []event.Began

	OpenedAt, LastEvent time.Time
	// Events counts them, so that a view can tell whether anything has changed.
	Events int

	mostHistory int
}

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
	return &Sweep{Counts: map[event.Status]int{}, Active: map[int]*Trial{}, Paths: space.Paths{}, mostHistory: mostHistory}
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
	if _, opens := r.Event.(*event.Opened); opens != (s.Events == 0) {
		return errors.New("a journal starts with the one event that opens it")
	}
	s.Events, s.LastEvent = s.Events+1, r.Time
	switch e := r.Event.(type) {
	case *event.Opened:
		return s.open(e, r.Time)
	case *event.Began:
		s.begin(e, r.Time)
	case *event.Prepared:
		s.Prepared = true
	case *event.Noticed:
		s.Run.Notices = append(s.Run.Notices, e.Text)
	case *event.Throttled:
		s.Run.Throttle = *e
	case *event.Finished:
		s.Run.Finished, s.Crashed = e, nil
	case *event.Created:
		return s.create(e)
	case interface{ TrialID() int }:
		t := s.Trial(e.TrialID())
		if t == nil {
			return fmt.Errorf("trial %d was never created", e.TrialID())
		}
		s.update(t, r)
	}
	return nil
}

func (s *Sweep) open(e *event.Opened, at time.Time) error {
	if a := e.Rules.ASHA; a != nil && (a.Brackets < 1 || a.Brackets > sched.MaxRungs || a.ReductionFactor <= 1) {
		return errors.New("the scheduler's settings are impossible")
	}
	s.Opened, s.OpenedAt, s.Referee = *e, at, sched.NewReferee(e.Rules)
	for _, p := range e.Params {
		if p.Path != nil {
			s.Paths[p.Name] = p.Path
		}
	}
	return nil
}

func (s *Sweep) begin(e *event.Began, at time.Time) {
	if s.Run.Marker != "" && s.Run.Finished == nil {
		s.Crashed = append(s.Crashed, s.Run.Began)
	}
	s.Run = Run{Began: *e, At: at, Throttle: event.Throttled{MaxConcurrent: e.MaxConcurrent}}
}

func (s *Sweep) create(e *event.Created) error {
	if e.Trial != len(s.Trials)+1 || len(e.Params) != len(s.Params) || e.Bracket < 0 {
		return fmt.Errorf("trial %d does not follow trial %d", e.Trial, len(s.Trials))
	}
	t := &Trial{Seed: e.Seed, Purpose: e.Purpose, Demand: e.Demand}
	t.Trial = sched.Trial{ID: e.Trial, Config: e.Config, Point: e.Params, Curve: sched.Curve{Bracket: e.Bracket, Exempt: e.Purpose != ""}}
	// Thousands of trials need not each keep the same names and bundles.
	for i := range t.Point {
		t.Point[i].Name = s.Params[i].Name
	}
	if before := s.Trial(e.Trial - 1); before != nil && slices.Equal(before.Demand.Bundles, t.Demand.Bundles) {
		t.Demand = before.Demand
	}
	if e.Purpose == event.Again {
		s.Extra++
	}
	t.Status = event.StatusQueued
	s.Trials = append(s.Trials, t)
	s.Counts[t.Status]++
	return nil
}

func (s *Sweep) update(t *Trial, r event.Record) {
	s.Counts[t.Status]--
	t.apply(r, s)
	s.Counts[t.Status]++
	switch r.Event.(type) {
	case *event.Launched:
		s.Active[t.ID] = t
	case *event.Interrupted, *event.Requeued:
		delete(s.Active, t.ID)
	case *event.Ended:
		if s.Active[t.ID] != nil {
			s.Run.Ended++
		}
		delete(s.Active, t.ID)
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
		total = total.Plus(t.Attempt.Reserved)
	}
	return total
}
