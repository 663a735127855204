package resources

import "time"

// Usage is one sample of what a trial's processes use together.
type Usage struct {
	// Elapsed is the time since the trial started, less any that it spent frozen.
	Elapsed time.Duration
	// WorkedAt is the Elapsed of the last sample that showed more than a trickle
	// of CPU, disk or network.
	WorkedAt time.Duration
	// TransferredAt is the same for disk or network alone, at the rate of real data.
	TransferredAt time.Duration
	// CPUTime is the total so far, with that of processes that have exited.
	CPUTime time.Duration
	// Runnable counts the threads that run or wait for a CPU just now. On a loaded
	// machine it says more about what the trial could use than CPUTime does.
	Runnable int
	// BusyProcesses counts those that have kept a good part of a CPU busy since the last sample.
	BusyProcesses int
	// Memory leaves out mapped files, which the kernel can drop.
	Memory Bytes
	// GPUMemory has an entry for each device that the trial sees, in its order.
	// It is nil if the devices were not read.
	GPUMemory []Bytes
}

// IdleSince reports whether the trial has done next to nothing since an earlier sample.
func (u Usage) IdleSince(earlier Usage) bool { return u.WorkedAt <= earlier.Elapsed }

// TransfersSince reports whether it has read, written or downloaded data since then.
func (u Usage) TransfersSince(earlier Usage) bool { return u.TransferredAt > earlier.Elapsed }
