package auto

import (
	"slices"
	"time"

	"sweeptui/resources"
)

// need is what a trial has been seen to use.
type need struct {
	// cpus is its mean use of CPUs, and processes the part of that which a smaller
	// share would not shrink, since it is spread over processes.
	cpus, processes float64
	memory          resources.Bytes
	// gpuMemory is its peak on any one card, and cards how many it must see.
	gpuMemory resources.Bytes
	cards     int
}

func (n need) max(m need) need {
	return need{max(n.cpus, m.cpus), max(n.processes, m.processes), max(n.memory, m.memory), max(n.gpuMemory, m.gpuMemory), max(n.cards, m.cards)}
}

// attempt is what is known of a running trial.
type attempt struct {
	demand resources.Demand
	// first means that it began unconfined.
	first bool
	// settled means that its memory has stopped growing at least once, and measured
	// that it has also got far enough for that to be trusted.
	settled, measured bool

	usage resources.Usage
	peak  need
	// grewAt is when its memory last rose by much.
	grewAt time.Duration
	// These are sums over its samples, each weighed by its seconds.
	runnable, processes float64
	// latestRate is its use of CPUs in the last sample. latestCPUs counts waiting threads too.
	latestRate, latestCPUs float64

	reports, samplesSinceReport int
	// lap is the stretch that is being timed, and whole one that began with the attempt.
	lap, whole lap
}

func (a *attempt) note(u resources.Usage) {
	seconds := (u.Elapsed - a.usage.Elapsed).Seconds()
	if seconds <= 0 {
		return
	}
	a.latestRate = (u.CPUTime - a.usage.CPUTime).Seconds() / seconds
	a.latestCPUs = max(a.latestRate, float64(u.Runnable))
	a.runnable += float64(u.Runnable) * seconds
	a.processes += min(a.latestCPUs, float64(u.BusyProcesses)) * seconds

	now := need{memory: u.Memory}
	if len(u.GPUMemory) > 0 {
		now.gpuMemory = slices.Max(u.GPUMemory)
	}
	// A library may put a small context on each card that it sees. A script that
	// names its second card must see two, even if it leaves the first alone.
	for i, held := range u.GPUMemory {
		if held > now.gpuMemory/4 {
			now.cards = i + 1
		}
	}
	if now.memory > a.peak.memory+a.peak.memory/20 || now.gpuMemory > a.peak.gpuMemory+a.peak.gpuMemory/20 {
		a.grewAt = u.Elapsed
	}
	a.usage, a.peak = u, a.peak.max(now)
	a.settled = a.settled || a.steadyFor(time.Second)
	if a.reports > 0 {
		a.samplesSinceReport++
	}
}

func (a *attempt) steadyFor(d time.Duration) bool { return a.usage.Elapsed-a.grewAt >= d }

// hasShownItsNeed reports whether the attempt is at work, with all that it takes for that.
func (a *attempt) hasShownItsNeed(onGPU bool) bool {
	if !onGPU {
		return a.samplesSinceReport > 0 || a.steadyFor(10*time.Second)
	}
	// A reading of the cards is a sample or two behind.
	return a.usage.GPUMemory != nil && (a.samplesSinceReport > 2 || a.peak.gpuMemory > 0 && a.steadyFor(10*time.Second))
}

func (a *attempt) need() need {
	n := a.peak
	if seconds := a.usage.Elapsed.Seconds(); seconds > 0 {
		n.cpus, n.processes = max(a.usage.CPUTime.Seconds(), a.runnable)/seconds, a.processes/seconds
	}
	return n
}
