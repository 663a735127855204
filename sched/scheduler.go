package sched

import (
	"iter"

	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

// Scheduler decides which trials go on, wait or stop. It keeps no state of its
// own: all that it knows is in the referee and the trials, which replaying a
// journal rebuilds.
type Scheduler interface {
	// Judge decides on a trial's next report.
	Judge(t *Trial, report score.Report, pause Pause) Decision
	// Until returns the step to which a trial's next segment trains.
	Until(t *Trial) float64
	// Decide says what becomes of the trials that wait. It is asked again once
	// its actions have been carried out.
	Decide(Situation) []Action
}

// Pause is how a trial could wait.
type Pause uint8

// The ways to wait.
const (
	NoPause  Pause = iota // it cannot: it runs on or is stopped
	Freezing              // its processes are frozen where they are
	Segments              // it saves a checkpoint at a given step, and exits
)

// Situation is what a scheduler is told of the sweep.
type Situation struct {
	// Trials yields all trials, and Waiting holds those that are suspended at a
	// step and not yet promoted. Both are in the order of their IDs.
	Trials  iter.Seq[*Trial]
	Waiting []*Trial
	// Busy counts the trials that are queued or running.
	Busy int
	// Room says that one more trial could start now.
	Room bool
	// Exploring says that the search has more trials to propose.
	Exploring bool
	// Crowded says that more trials wait than the machine can keep.
	Crowded bool
	// Left is the share of a time budget that is left, and Run the share that a
	// whole trial lasts. Both are 0 without such a budget, and Run while unknown.
	Left, Run float64
	// FirstEnd is the last step of the first trial that ran to its end, or 0.
	FirstEnd float64
	// Planned is how many trials each task is to have, or 0 if only time will tell.
	Planned int
}

// Action is one of Promote, Drop, Fork and PlaceRungs.
type Action interface{ action() }

// Promote lets a waiting trial go on. With ToEnd, no later rung holds it.
type Promote struct {
	Trial *Trial
	ToEnd bool
}

// Drop prunes a waiting trial. Why follows the step at which it waited.
type Drop struct {
	Trial *Trial
	Why   string
}

// Fork creates a trial that goes on from another's checkpoint.
type Fork struct {
	Parent *Trial
	Point  space.Point
}

// PlaceRungs gives the sweep its ladder, once.
type PlaceRungs struct {
	Steps []float64
	// End and Trials are the last step and Situation.Planned that they were placed for.
	End    float64
	Trials int
}

func (Promote) action()    {}
func (Drop) action()       {}
func (Fork) action()       {}
func (PlaceRungs) action() {}
