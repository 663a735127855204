package sim

import (
	"time"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/engine"
)

// Activity is what a process does between its reports.
type Activity uint8

// The activities.
const (
	Computes Activity = iota
	Sleeps
	Downloads
)

// Neighbour is another sweep on the same host.
type Neighbour struct {
	// HasAllUntil is when it first leaves any room.
	HasAllUntil time.Duration
	// WantsMemory says that it waits for all that this sweep holds.
	WantsMemory bool
}

// sharedAllocator stands in for the ledger.
type sharedAllocator struct {
	*resources.Allocator
	world *world
}

func (s sharedAllocator) Take(lease int, d resources.Demand) (resources.Grant, *resources.Wait) {
	if s.world.now < s.world.Neighbour.HasAllUntil {
		return resources.Grant{}, &resources.Wait{Shortfall: resources.Shortfall{Resource: resources.CPU}, Sweeps: []string{"next door"}}
	}
	return s.Allocator.Take(lease, d)
}

func (s sharedAllocator) Wanted() bool { return s.world.Neighbour.WantsMemory }

// CardMemory is the size of each simulated GPU.
const CardMemory = 24 * resources.GiB

const sampleEvery = time.Second

// sample tells the engine what the process uses, again and again until it exits.
func (p *process) sample() {
	if p.exited {
		return
	}
	p.world.soon(sampleEvery, p.sample)
	if p.frozen {
		return
	}
	u := &p.usage
	u.Elapsed, u.Memory, u.Runnable, u.BusyProcesses = u.Elapsed+sampleEvery, p.Memory, 0, 0
	switch p.activity() {
	case Computes:
		u.WorkedAt, u.CPUTime, u.Runnable, u.BusyProcesses = u.Elapsed, u.CPUTime+sampleEvery, 1, 1
	case Downloads:
		u.WorkedAt, u.TransferredAt = u.Elapsed, u.Elapsed
	}
	if p.world.Host.GPU > 0 {
		u.GPUMemory = []resources.Bytes{p.GPUMemory}
	}
	used := backend.Used{Of: backend.Of(p.ref.Trial), Usage: *u}
	if holder := p.world.lockHolder; p.blocked && holder != nil && p.Lock == VisibleLock {
		used.WaitsFor = holder.ref.Trial
	}
	p.world.step(engine.Update{Update: used})
}

func (p *process) activity() Activity {
	if p.blocked || p.Hangs && !p.Spins && p.printed == len(p.Reports) {
		return Sleeps
	}
	return p.Activity
}

// Lock is a kind of lock that all processes take, and hold until they exit.
type Lock uint8

// The system can tell who waits for a visible lock.
const (
	NoLock Lock = iota
	VisibleLock
	HiddenLock
)

// begin has the process take its lock and its memory, and go to work.
func (p *process) begin() {
	w := p.world
	if p.blocked = p.Lock != NoLock && w.lockHolder != nil && !w.lockHolder.exited; p.blocked {
		w.soon(time.Second, func() {
			if !p.exited {
				p.begin()
			}
		})
		return
	}
	if p.Lock != NoLock {
		w.lockHolder = p
	}
	if p.lacked = p.lack(); p.lacked != "" {
		w.soon(time.Second, func() { p.exit(1, false) })
	} else {
		p.runFor(p.Startup + p.Pace)
	}
}

// lack returns the kind of memory of which too little is left for the process, or "".
func (p *process) lack() resources.Resource {
	var onHost, onCard resources.Bytes
	for _, other := range p.world.processes {
		if other.exited || other.lacked != "" {
			continue
		}
		onHost += other.Memory
		if other.card() == p.card() {
			onCard += other.GPUMemory
		}
	}
	switch {
	case onCard > CardMemory:
		return resources.GPU
	case onHost > p.world.Host.Memory:
		return resources.Memory
	}
	return ""
}

// card returns the device that the process would use: the first that it sees.
func (p *process) card() string {
	if len(p.launched.GPUs) == 0 {
		return "0"
	}
	return p.launched.GPUs[0].Device
}
