package event

// Obstacle is what keeps a trial from starting, and so part of the machine idle.
type Obstacle string

// The obstacles.
const (
	BySetup         Obstacle = "setup"
	BySuspension    Obstacle = "suspended"
	ByPause         Obstacle = "paused"
	ByFailures      Obstacle = "fail_fast"
	ByMaxConcurrent Obstacle = "max_concurrent"
	BySizing        Obstacle = "auto"
	ByOpenFiles     Obstacle = "open_files"
	ByCheckpoint    Obstacle = "checkpoint"
	BySharedLog     Obstacle = "shared_log"
	ByCPUs          Obstacle = "cpu"
	ByGPUs          Obstacle = "gpu"
	ByMemory        Obstacle = "memory"
	ByLargerTrial   Obstacle = "larger_trial"
	ByLoneTrial     Obstacle = "lone_trial"
	ByOtherSweep    Obstacle = "other_sweep"
	ByOtherProgram  Obstacle = "other_program"
	BySearch        Obstacle = "search"
	ByHang          Obstacle = "hang"
	// NoTrialLeft stands where nothing is in the way, and nothing is to start.
	NoTrialLeft Obstacle = "no_trial_left"
)

// Idled says how much of the machine stood idle since the last such event, and
// why. Half of the machine for a minute counts as 30 seconds.
type Idled struct {
	Seconds map[Obstacle]float64 `json:"seconds"`
	// Unbudgeted is how many seconds the whole sweep waited for other sweeps.
	Unbudgeted float64 `json:"unbudgeted,omitempty"`
}
