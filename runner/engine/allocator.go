package engine

import (
	"math"
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/auto"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

// Allocator owns a site's CPUs, memory and devices. It is a resources.Allocator,
// or the ledger, which is one that shares the machine with other sweeps.
type Allocator interface {
	// Fits returns nil if this sweep's own leases leave room for a demand, and
	// FitsBeside says whether those below the given one do.
	Fits(resources.Demand) *resources.Wait
	FitsBeside(d resources.Demand, below int) bool
	// Take gives a lease its demand, in place of what it has had, or says why not.
	Take(lease int, d resources.Demand) (resources.Grant, *resources.Wait)
	Release(lease int)
	// Wanted reports whether another sweep waits for memory or a GPU that this one holds.
	Wanted() bool
}

// unlimited stands in for the allocator on a site that queues jobs itself.
type unlimited struct{}

func (unlimited) Fits(resources.Demand) *resources.Wait { return nil }
func (unlimited) FitsBeside(resources.Demand, int) bool { return true }
func (unlimited) Release(int)                           {}
func (unlimited) Wanted() bool                          { return false }
func (unlimited) Take(int, resources.Demand) (resources.Grant, *resources.Wait) {
	return resources.Grant{}, nil
}

// firstLease is below all leases of a trial, and above those of earlier trials.
func firstLease(trial int) int { return trial << 32 }

// nextLease is the lease of a trial's next attempt.
func (e *Engine) nextLease(t *state.Trial) int { return firstLease(t.ID) + e.leases + 1 }

// fits reports whether this sweep's own trials leave room for a declared demand.
func (e *Engine) fits(declared resources.Demand) bool {
	return e.allocator.Fits(e.size(declared)) == nil
}

// need returns what a queued trial lacks. A frozen one has all but its CPUs.
func (e *Engine) need(next queued) resources.Demand {
	if a := e.attempts[next.ID]; a != nil {
		return a.demand.OnlyCPUs()
	}
	demand := e.size(next.demand)
	if next.Alone == resources.GPU {
		return demand.WithWholeGPUs()
	}
	return demand
}

// size fills in what the sweep file leaves to measurement, and asks for cores.
func (e *Engine) size(declared resources.Demand) resources.Demand {
	file, cpus := &e.plan.Sweep.Resources, declared.Total().CPU
	declared.Pin = file.DeclaresCPUs && cpus%resources.One == 0
	demand := declared
	if e.sizer != nil {
		demand = e.sizer.Size(declared, e.mostTogether())
	}
	demand.Pin = demand.Pin && !file.NoPin
	return demand
}

// mostTogether returns how many trials could still run at once, given the room.
func (e *Engine) mostTogether() int {
	trials := len(e.queue) + e.countRunning()
	if !e.planner.exhausted() {
		trials += e.planner.left()
	}
	most := e.sweep.Run.Throttle.MaxConcurrent
	if most == 0 {
		most = math.MaxInt
	}
	return max(min(trials, most), 1)
}

// resize has a running attempt keep only what it was measured to need.
func (e *Engine) resize(a *attempt, demand resources.Demand) {
	grant, wait := e.allocator.Take(a.lease, demand)
	if wait == nil {
		a.demand = demand
		e.record(&event.Resized{Of: of(a.Trial), Reserved: demand.Total(), GPUs: grant.GPUs})
	}
}

// lackedAlone returns what an attempt ran out of that it would have more of by
// itself, or "". One that has passed its own declared memory has a verdict by then.
func (e *Engine) lackedAlone(a *attempt, failure Diagnosed) resources.Resource {
	switch {
	case failure.Outcome.Reason != event.ReasonOutOfMemory || !e.plan.Report.Site.Divided():
		return ""
	case failure.OnGPU && a.Alone != resources.GPU && !a.ownedGPUs:
		return resources.GPU
	case !failure.OnGPU && a.Alone != resources.Memory && a.hadCompany:
		return resources.Memory
	}
	return ""
}

func areWhole(shares []resources.Share) bool {
	return len(shares) > 0 && !slices.ContainsFunc(shares, func(s resources.Share) bool { return s.Amount < resources.One })
}

// stuckTree is what an ended attempt has left: processes that would not die.
type stuckTree struct {
	lease int
	since time.Duration
}

type attemptID struct{ trial, number int }

func autoOptions(file *spec.Sweep) auto.Options {
	return auto.Options{CPU: file.Resources.AutoCPU, GPU: file.Resources.AutoGPU}
}

func (e *Engine) announceSizing() {
	if line, changed := e.sizer.News(); changed {
		e.notice("%s", line)
	}
}
