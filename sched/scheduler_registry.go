package sched

import (
	"cmp"
	"maps"
	"slices"

	"sweeptui/sched/space"
)

// Type names a scheduler, as the sweep file spells it.
type Type string

// The schedulers. The empty type is Stopping.
const (
	Stopping  Type = "asha"
	Promoting Type = "promote"
	Auto      Type = "auto"
	PBT       Type = "pbt"
)

// Traits is all that the rest of the program knows of a scheduler.
type Traits struct {
	// Keys are those of [scheduler] that it takes, besides type and max_t.
	Keys []string
	// FixedRungs says that its rungs follow from the sweep file, and PlacesRungs
	// that it places them as the sweep runs. With neither, it has none.
	FixedRungs, PlacesRungs bool
	// Waits says that it has trials wait between segments, and Freezes that it
	// freezes those that do not run in segments.
	Waits, Freezes bool
	// Forks says that it trains one population, whose members go on from each
	// other's checkpoints. A result then comes from a history of parameters.
	Forks bool

	build func(*Referee, Schedule, Breeding) Scheduler
}

var registry = map[Type]Traits{
	Stopping: {
		Keys:       []string{"grace_period", "reduction_factor", "brackets"},
		FixedRungs: true,
		build:      func(r *Referee, _ Schedule, _ Breeding) Scheduler { return pruner{r} },
	},
	Promoting: {
		Keys:       []string{"grace_period", "reduction_factor", "brackets"},
		FixedRungs: true, Waits: true, Freezes: true,
		build: func(r *Referee, _ Schedule, _ Breeding) Scheduler { return promoter{referee: r} },
	},
	Auto: {
		Keys:        []string{"grace_period", "reduction_factor"},
		PlacesRungs: true, Waits: true,
		build: func(r *Referee, _ Schedule, _ Breeding) Scheduler {
			return auto{promoter{referee: r, checksRungs: true}}
		},
	},
	PBT: {
		Keys:  []string{"population", "interval", "mutate"},
		Waits: true, Forks: true,
		build: func(r *Referee, s Schedule, b Breeding) Scheduler { return population{r, s, b} },
	},
}

// Types lists the schedulers by name.
func Types() []Type { return slices.Sorted(maps.Keys(registry)) }

// Traits returns those of the scheduler, or none if there is no such scheduler.
func (t Type) Traits() Traits { return registry[cmp.Or(t, Stopping)] }

// Schedule chooses a scheduler. Its rungs and last step are in Rules.ASHA.
type Schedule struct {
	Type Type `json:"type,omitempty"`
	// The rest is for one that forks.
	Population int      `json:"population,omitempty"`
	Interval   float64  `json:"interval,omitempty"`
	Mutate     []string `json:"mutate,omitempty"`
}

// Traits returns those of the schedule's scheduler.
func (s Schedule) Traits() Traits { return s.Type.Traits() }

// Breeding is what a scheduler needs in order to make up new points.
type Breeding struct {
	Space   space.Space
	Seed    int64
	Allowed func(space.Point) bool
}

// NewScheduler returns the scheduler that a schedule names.
func NewScheduler(s Schedule, r *Referee, b Breeding) Scheduler { return s.Traits().build(r, s, b) }
