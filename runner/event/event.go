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

// Format is the version of the journal that this release writes.
const Format = 1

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
}

// Param describes a parameter to those who read results.
type Param struct {
	Name   string   `json:"name"`
	Path   []string `json:"path,omitempty"` // the parts of a name that nests
	Varies bool     `json:"varies"`
	Log    bool     `json:"log,omitempty"`
	// Bounds are the ends of a range that has any.
	Bounds []float64 `json:"bounds,omitempty"`
}

// Began is the first event of each runner: the first, and each resume.
type Began struct {
	Runner proc.ID `json:"runner"`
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

// Throttled changes how trials are launched.
type Throttled struct {
	Paused        bool `json:"paused"`
	MaxConcurrent int  `json:"max_concurrent"` // 0 for as many as fit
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

// Of names the trial that an event is about.
type Of struct {
	Trial int `json:"trial"`
}

// TrialID returns that trial.
func (o Of) TrialID() int { return o.Trial }

// Created adds a trial to the queue.
type Created struct {
	Of
	// Config is the first trial with the same parameters.
	Config  int              `json:"config"`
	Params  space.Point      `json:"params"`
	Seed    int64            `json:"seed"`
	Bracket int              `json:"bracket,omitempty"`
	Purpose Purpose          `json:"purpose,omitempty"`
	Demand  resources.Demand `json:"demand"`
}

// Purpose is why a configuration runs once more, to its end.
type Purpose string

// The purposes.
const (
	Confirm Purpose = "confirm" // the search wants to be surer of a finalist
	Again   Purpose = "again"   // the user asked; it is on top of the plan
)

// Waiting says what a queued trial waits for.
type Waiting struct {
	Of
	Reason string `json:"reason"`
}

// Launched is recorded before an attempt is handed to the backend.
type Launched struct {
	Of
	Attempt  int               `json:"attempt"`
	Command  string            `json:"command"`
	Dir      string            `json:"dir"`
	Env      []string          `json:"env,omitempty"` // from [env]
	Reserved resources.Size    `json:"reserved"`
	GPUs     []resources.Share `json:"gpus,omitempty"`
	// Offsets say where in stdout.log and stderr.log the attempt begins.
	Offsets [2]int64 `json:"offsets,omitzero"`
}

// Started says that an attempt runs.
type Started struct {
	Of
	Keeper proc.ID `json:"keeper,omitzero"`
	Root   proc.ID `json:"process,omitzero"`
	Place  string  `json:"place,omitempty"`
}

// Spawned lists processes of a trial that lack the runner's marker.
type Spawned struct {
	Of
	Processes []proc.ID `json:"processes"`
}

// Reported is one evaluation and the decision on it.
type Reported struct {
	Of
	Step  float64 `json:"step"`
	Value Float   `json:"value"`
	// Score is set where the window makes it differ from the value.
	Score   *Float        `json:"score,omitempty"`
	Verdict sched.Verdict `json:"verdict,omitempty"`
	*sched.Ruling
}

// Measured holds the last values of all numbers that a trial has printed.
type Measured struct {
	Of
	Numbers space.Point `json:"numbers"`
}

// Flagged says that a running trial seems to be stuck.
type Flagged struct {
	Of
	Text string `json:"text"`
}

// Decided fixes a trial's outcome while its processes still run.
type Decided struct {
	Of
	Outcome
}

// Stopping says that a trial's tree is being ended.
type Stopping struct{ Of }

// Interrupted ends an attempt, but not its trial.
type Interrupted struct {
	Of
	Detail  string        `json:"detail,omitempty"`
	Receipt *proc.Receipt `json:"receipt,omitempty"`
}

// Requeued puts a trial back in the queue.
type Requeued struct {
	Of
	Detail string `json:"detail,omitempty"`
	// Retry means that this uses up one of limits.retries.
	Retry bool `json:"retry,omitempty"`
}

// Adopted says that a new runner reads an attempt's reports from their start.
type Adopted struct{ Of }

// Ended says that a trial is over, and its processes are gone.
type Ended struct {
	Of
	Outcome
	ExitCode *int          `json:"exit_code,omitempty"`
	Receipt  *proc.Receipt `json:"receipt,omitempty"`
}
