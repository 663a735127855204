// Package event lists all that can happen in a sweep. Events are the lines of
// its journal and of "--json", so their names and fields are a contract.
package event

import (
	"time"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/resources/proc"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

// A journal only grows, so its format is not fixed by its first line. That has
// Format, unless it needs a later one. Each runner then states in its Began
// which format it goes on in, and an earlier release refuses from there on.
const (
	Format       = 1
	NewestFormat = 3
)

// Event is a pointer to one of the types below.
type Event interface{ kind() string }

// Record is an event and when it happened.
type Record struct {
	Time  time.Time
	Event Event
}

// Opened is the first event of every sweep.
type Opened struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Name   string `json:"name"`
	// Base is the folder of the sweep file, to which its dir is relative.
	Base   string      `json:"base"`
	Metric string      `json:"metric,omitempty"`
	Rules  sched.Rules `json:"rules"`
	Params []Param     `json:"params"`

	// Step is metric.step, or empty if reports are counted.
	Step     string         `json:"step,omitempty"`
	Scoring  sched.Scoring  `json:"scoring,omitzero"`
	Schedule sched.Schedule `json:"schedule,omitzero"`
	Seeding  sched.Seeding  `json:"seeding,omitzero"`
	// Tasks holds the combinations of the values of search.across.
	Tasks []space.Point `json:"tasks,omitempty"`
	// Search is set in a rerun, and is the sweep that chose what it runs.
	Search *Search `json:"search,omitempty"`
	// File is the user's own sweep file, and Source its text. Format 1 has neither.
	File   string `json:"file,omitempty"`
	Source string `json:"source,omitempty"`
}

// Search is an earlier sweep, with what it spent on each value of search.compare, or else in all.
type Search struct {
	Folder string  `json:"folder"`
	Spent  []Spent `json:"spent"`
}

// Spent is the effort that went into one search.
type Spent struct {
	Group          space.Point `json:"group,omitempty"`
	Configurations int         `json:"configurations"`
	Seconds        float64     `json:"seconds"`
}

// Param describes a parameter to those who read results.
type Param struct {
	Name   string   `json:"name"`
	Path   []string `json:"path,omitempty"` // the parts of a name that nests
	Varies bool     `json:"varies"`
	Log    bool     `json:"log,omitempty"`
	// Bounds are the ends of a range that has any.
	Bounds []float64 `json:"bounds,omitempty"`
	// Count is the number of its values, or 0 for a continuum.
	Count int `json:"count,omitempty"`
	// Derived parameters are computed from others. Across ones go with the task,
	// not with the configuration.
	Derived bool `json:"derived,omitempty"`
	Across  bool `json:"across,omitempty"`
	// Chance says that it is tuned, although it is named like a seed or a task.
	Chance bool `json:"chance,omitempty"`
}

// Began is the first event of each runner: the first, and each resume.
type Began struct {
	// Format is that of the lines from here on, or 0 for Format.
	Format int     `json:"-"`
	Runner proc.ID `json:"runner"`
	Host   string  `json:"host,omitempty"`
	Boot   string  `json:"boot"`
	// Marker is in the environment of all that this runner starts.
	Marker string `json:"marker"`
	Socket string `json:"socket"`

	Backend   string         `json:"backend"`
	Overrides host.Overrides `json:"overrides"`
	Capacity  resources.Size `json:"capacity"`
	Devices   []string       `json:"devices,omitempty"`
	Remote    bool           `json:"remote,omitempty"`
	// Planned is the number of trials, or 0 if only the budget ends the sweep.
	Planned       int     `json:"planned"`
	Extended      int     `json:"extended,omitempty"` // by resume --trials
	BudgetSeconds float64 `json:"budget_seconds,omitempty"`
	MaxConcurrent int     `json:"max_concurrent,omitempty"`
	// Unfit says which shapes would stay pending forever.
	Unfit    []string `json:"unfit,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Prepared says that setup has succeeded.
type Prepared struct{}

// Noticed is something that a person should know, of no trial in particular.
type Noticed struct {
	Text string `json:"text"`
}

// Doubted is a notice that stays with the results, since it may make them mislead.
type Doubted struct {
	Text string `json:"text"`
}

// Amended says that the sweep goes on with an edited sweep file.
type Amended struct {
	Source  string        `json:"source"`
	Changes []string      `json:"changes,omitempty"`
	Params  []Param       `json:"params"`
	Seeding sched.Seeding `json:"seeding,omitzero"`
	// Metric and Step are set if the sweep has a metric. They change only before its first report.
	Metric string `json:"metric,omitempty"`
	Step   string `json:"step,omitempty"`
}

// Replanned changes how long a run goes on. Its fields are as in Began.
type Replanned struct {
	Planned       int     `json:"planned"`
	Extended      int     `json:"extended,omitempty"`
	BudgetSeconds float64 `json:"budget_seconds,omitempty"`
}

// Laddered gives the rungs that a scheduler has chosen.
type Laddered struct {
	Rungs []float64 `json:"rungs"`
}

// Throttled changes how trials are launched.
type Throttled struct {
	Paused        bool `json:"paused"`
	MaxConcurrent int  `json:"max_concurrent"` // 0 for as many as fit
	// Suspended says that the user has frozen the whole sweep.
	Suspended bool `json:"suspended,omitempty"`
}

// Slept says that the machine has just woken from so long a sleep.
type Slept struct {
	Seconds float64 `json:"seconds"`
}

// Finished is a runner's last word on the sweep.
type Finished struct {
	Outcome  Ending `json:"outcome"`
	Detail   string `json:"detail,omitempty"`
	ExitCode int    `json:"exit_code"`
}

// Ending is why a runner finished. All but Done leave work for resume.
type Ending string

// The endings.
const (
	Done        Ending = "done"
	Stopped     Ending = "stopped"
	OutOfBudget Ending = "budget"
	BrokeOff    Ending = "failed"
)
