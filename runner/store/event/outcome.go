package event

// Status is where a trial is, or how it ended.
type Status string

// A trial is in one of the first five until it ends in one of the others.
const (
	StatusQueued      Status = "queued"
	StatusRunning     Status = "running"
	StatusStopping    Status = "stopping"
	StatusInterrupted Status = "interrupted"
	StatusSuspended   Status = "suspended"

	StatusCompleted  Status = "completed"
	StatusPruned     Status = "pruned"
	StatusKilled     Status = "killed"
	StatusFailed     Status = "failed"
	StatusInfeasible Status = "infeasible"
)

// Statuses lists them all.
var Statuses = []Status{
	StatusRunning, StatusStopping, StatusSuspended, StatusQueued, StatusInterrupted,
	StatusCompleted, StatusPruned, StatusKilled, StatusFailed, StatusInfeasible,
}

// Live reports whether a trial with this status has processes that run.
func (s Status) Live() bool { return s == StatusRunning || s == StatusStopping }

// Over reports whether a trial with this status has ended.
func (s Status) Over() bool {
	return !s.Live() && s != StatusQueued && s != StatusInterrupted && s != StatusSuspended
}

// Reason is why a trial failed.
type Reason string

// The reasons.
const (
	ReasonExit        Reason = "exit"
	ReasonSignal      Reason = "signal"
	ReasonStalled     Reason = "stalled"
	ReasonTimeout     Reason = "timeout"
	ReasonOutOfMemory Reason = "out_of_memory"
	ReasonNoMetric    Reason = "no_metric"
)

// Outcome is how a trial ends. Detail is a sentence for a person.
type Outcome struct {
	Status Status `json:"status"`
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Failure returns the outcome of a trial that failed.
func Failure(reason Reason, detail string) Outcome { return Outcome{StatusFailed, reason, detail} }
