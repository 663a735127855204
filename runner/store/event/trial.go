package event

import (
	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/sched"
	"sweeptui/sched/space"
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
	// Config is the first trial with the same tuned parameters.
	Config  int              `json:"config"`
	Params  space.Point      `json:"params"`
	Seed    int64            `json:"seed"`
	Bracket int              `json:"bracket,omitempty"`
	Purpose Purpose          `json:"purpose,omitempty"`
	Demand  resources.Demand `json:"demand"`
	// Baseline says that these are the values of search.baseline, which run to their end.
	Baseline bool `json:"baseline,omitempty"`
	// Task is an index into Opened.Tasks.
	Task int `json:"task,omitempty"`
	// Parent is the trial whose checkpoint this one goes on from.
	Parent int `json:"parent,omitempty"`
}

// Purpose is why a trial runs, unless it is simply the search's next.
type Purpose string

// The purposes.
const (
	Confirm Purpose = "confirm" // the search wants to be surer of a finalist
	Again   Purpose = "again"   // the user asked for one more seed
	Added   Purpose = "added"   // the user chose the configuration
	Forked  Purpose = "forked"  // PBT copied a good trial
)

// Reruns reports whether the trial repeats a configuration, to its end.
func (p Purpose) Reruns() bool { return p == Confirm || p == Again }

// Extra reports whether the trial is on top of the planned number.
func (p Purpose) Extra() bool { return p != "" && p != Confirm }

// Revised gives a trial that is yet to run the constants of an edited sweep file.
type Revised struct {
	Of
	Config int         `json:"config"`
	Params space.Point `json:"params"`
}

// Spared says that the user keeps a trial from being pruned.
type Spared struct{ Of }

// Waiting says what a queued trial waits for.
type Waiting struct {
	Of
	Obstacle Obstacle `json:"obstacle,omitempty"`
	Reason   string   `json:"reason"`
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
	// Cores are those to which it is pinned, if it is.
	Cores []int `json:"cores,omitempty"`
	// Offsets say where in stdout.log and stderr.log the attempt begins.
	Offsets [2]int64 `json:"offsets,omitzero"`
	// Until is the step to which a segment trains, or 0.
	Until float64 `json:"until,omitempty"`
	// Code is the same text for attempts that ran the same code.
	Code string `json:"code,omitempty"`
	// NeedsRunner says that Command alone would not run the trial again, or would
	// overwrite its files: it has an adapter, a config file, a folder of its own or segments.
	NeedsRunner bool `json:"needs_runner,omitempty"`
}

// Started says that an attempt runs.
type Started struct {
	Of
	Keeper proc.ID `json:"keeper,omitzero"`
	Root   proc.ID `json:"process,omitzero"`
	Place  string  `json:"place,omitempty"`
}

// Resized changes what a running attempt holds, once it has been measured.
type Resized struct {
	Of
	Reserved resources.Size    `json:"reserved"`
	GPUs     []resources.Share `json:"gpus,omitempty"`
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
	// SilentSeconds is the length of the silence that Text tells of, if any.
	SilentSeconds float64 `json:"silent_seconds,omitempty"`
	// Finding is what the trial was doing during that silence.
	Finding string `json:"finding,omitempty"`
}

// Suspended says that a trial waits, and holds no CPU.
type Suspended struct {
	Of
	// At is the step at which a scheduler has it wait, or 0 if the user asked.
	At      float64       `json:"at,omitempty"`
	Keeps   Keeping       `json:"keeps"`
	Detail  string        `json:"detail,omitempty"`
	Receipt *proc.Receipt `json:"receipt,omitempty"`
}

// Keeping is what a suspended trial has to go on from.
type Keeping string

// What a trial can keep. One that has lost its frozen processes keeps nothing,
// and starts over if it is promoted.
const (
	KeepsProcesses  Keeping = "processes"
	KeepsCheckpoint Keeping = "checkpoint"
	KeepsNothing    Keeping = "nothing"
)

// Promoted says that a trial that waited may go on, once there is room.
type Promoted struct {
	Of
	// ToEnd says that no later rung holds it.
	ToEnd bool `json:"to_end,omitempty"`
}

// Continued says that a trial's frozen processes run again.
type Continued struct{ Of }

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
	// Reason is why the attempt failed, if it did.
	Reason Reason `json:"reason,omitempty"`
	// Alone is what it ran out of beside others, and now gets to itself.
	Alone resources.Resource `json:"alone,omitempty"`
	// Afresh means that all that the trial has done is void.
	Afresh bool `json:"afresh,omitempty"`
}

// Adopted says that a new runner reads an attempt's reports from their start.
type Adopted struct{ Of }

// Ended says that a trial is over, and its processes are gone.
type Ended struct {
	Of
	Outcome
	ExitCode *int          `json:"exit_code,omitempty"`
	Receipt  *proc.Receipt `json:"receipt,omitempty"`
	// Unjudged is the last report that a trial made after it was pruned, if any.
	Unjudged *Late `json:"unjudged,omitempty"`
}

// Late is a report that counts for no score.
type Late struct {
	Step  float64 `json:"step"`
	Value Float   `json:"value"`
}
