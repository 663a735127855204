package engine

import (
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/backend"
)

// allocator leases a site's resources to attempts. A lease has two parts, so
// that a frozen attempt can give back its CPUs and keep its memory and GPUs.
type allocator struct {
	// pool is nil for a site that queues jobs itself, and so always has room.
	pool   *resources.Pool
	issued int
	// stuck holds the leases of ended attempts whose processes would not die.
	stuck map[stuckAttempt]stuckLease
}

type stuckAttempt struct{ trial, number int }

type stuckLease struct {
	lease int
	since time.Duration
}

func newAllocator(site backend.Site) *allocator {
	a := &allocator{stuck: map[stuckAttempt]stuckLease{}}
	if site.Divided() {
		a.pool = resources.NewPool(site.Largest(), site.Devices)
	}
	return a
}

// firstLease is below all leases of a trial, and above those of earlier trials.
// A lease is even, and the odd number after it holds its CPUs.
func firstLease(trial int) int { return trial << 32 }

func (a *allocator) newLease(trial int) int {
	a.issued++
	return firstLease(trial) + 2*a.issued
}

func (a *allocator) hasRoom(d resources.Demand) bool { return a.pool == nil || a.pool.HasRoom(d) }

// hasRoomBesideOlder reports whether only younger trials are in a trial's way.
func (a *allocator) hasRoomBesideOlder(d resources.Demand, trial int) bool {
	return a.pool == nil || a.pool.HasRoomBeside(d, firstLease(trial+1))
}

// shortage says what a demand has to wait for, or returns nil.
func (a *allocator) shortage(d resources.Demand) error {
	if a.pool == nil {
		return nil
	}
	const probe = 0 // no trial's lease
	defer a.pool.Release(probe)
	_, err := a.pool.Reserve(probe, d)
	return err
}

// reserve returns the GPUs that a demand gets. There must be room for it.
func (a *allocator) reserve(lease int, d resources.Demand) []resources.Share {
	if a.pool == nil {
		return nil
	}
	a.reserveCPUs(lease, d)
	gpus, _ := a.pool.Reserve(lease, reduced(d, func(s *resources.Size) { s.CPU = 0 }))
	return gpus
}

func (a *allocator) reserveCPUs(lease int, d resources.Demand) {
	if a.pool != nil {
		_, _ = a.pool.Reserve(lease+1, onlyCPUs(d)) // the caller has seen that there is room
	}
}

func (a *allocator) releaseCPUs(lease int) {
	if a.pool != nil {
		a.pool.Release(lease + 1)
	}
}

func (a *allocator) release(lease int) {
	if a.pool != nil {
		a.pool.Release(lease)
	}
	a.releaseCPUs(lease)
}

func onlyCPUs(d resources.Demand) resources.Demand {
	return reduced(d, func(s *resources.Size) { *s = resources.Size{CPU: s.CPU} })
}

func reduced(d resources.Demand, reduce func(*resources.Size)) resources.Demand {
	d.Bundles = slices.Clone(d.Bundles)
	for i := range d.Bundles {
		reduce(&d.Bundles[i].Size)
	}
	return d
}
