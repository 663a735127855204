package ledger

import (
	"fmt"
	"slices"
	"time"

	"sweeptui/resources"
)

// turn is the question whether the others let one trial start now. Answering it takes no I/O.
type turn struct {
	// me is this sweep without the trial, and with the trial as what it wants.
	me     entry
	others []entry
	cards  []card
	now    time.Time
	// thaws means that the trial was frozen. It skips the line, since those in
	// the line may be waiting for the memory or the GPU that it has kept.
	thaws bool
}

// wait returns nil if the others leave enough CPUs and memory.
func (t turn) wait() *resources.Wait {
	for _, r := range []resources.Resource{resources.CPU, resources.Memory} {
		if rivals := t.rivalsFor(r); len(rivals) > 0 {
			return &resources.Wait{Shortfall: resources.Shortfall{Resource: r}, Sweeps: namesOf(rivals)}
		}
	}
	return nil
}

func (t turn) yieldsTo(other entry) bool {
	return !t.thaws && other.waits(t.now) && !other.Wants.Stalled && other.before(t.me)
}

// rivalsFor returns the sweeps that leave too little of a resource under one
// of this sweep's limits, by what they hold or have asked for first.
func (t turn) rivalsFor(r resources.Resource) []entry {
	need := t.me.Wants.Of(r)
	for _, limit := range t.me.Limits {
		if need == 0 || limit.Of(r) == 0 {
			continue
		}
		free := limit.Of(r) - t.me.Held.Of(r)
		var rivals []entry
		for _, other := range t.others {
			if taken := t.takenBy(other, r); taken > 0 && other.limit(limit.Name).Of(r) > 0 {
				free, rivals = free-taken, append(rivals, other)
			}
		}
		if free < need && len(rivals) > 0 {
			return rivals
		}
	}
	return nil
}

func (t turn) takenBy(other entry, r resources.Resource) int64 {
	taken := other.Held.Of(r)
	// Two sweeps that only have frozen trials would wait for each other's memory for ever.
	if other.Running == 0 && t.me.Running == 0 && t.me.Held.Memory > 0 && other.waits(t.now) {
		taken = 0
	}
	if t.yieldsTo(other) {
		taken += other.Wants.Of(r)
	}
	return taken
}

// outside tells the allocator which cores and cards the others have.
func (t turn) outside() resources.Outside {
	var outside resources.Outside
	for _, other := range t.others {
		outside.Cores = append(outside.Cores, other.Cores...)
	}
	for _, c := range t.cards {
		use := resources.OutsideGPU{Load: c.Load()}
		if c.filled {
			use.Taken = resources.One
		}
		for _, other := range t.others {
			use.Taken += t.shareOf(other, c)
			// A sweep that plans alone counts as a program that loads the card fully,
			// though its trial may not have allocated its memory yet.
			if other.GPUs[c.key] > 0 && !t.me.sharesGPUsWith(other) {
				use.Load = 1 << 50
			}
		}
		outside.GPUs = append(outside.GPUs, use)
	}
	return outside
}

// shareOf returns what another sweep holds of a card, or has asked for first.
func (t turn) shareOf(other entry, c card) resources.Amount {
	switch {
	case !t.me.sharesGPUsWith(other):
		return 0
	case t.yieldsTo(other) && slices.Contains(other.Wants.Devices, c.key):
		return resources.One
	}
	return other.GPUs[c.key]
}

// collides reports whether the others have moved onto a grant's cores or cards
// since it was made, when they were as before says.
func (t turn) collides(grant resources.Grant, before resources.Outside) bool {
	now := t.outside()
	for i, c := range t.cards {
		granted := slices.ContainsFunc(grant.GPUs, func(s resources.Share) bool { return s.Device == c.ID })
		if granted && !t.thaws && (now.GPUs[i].Taken > before.GPUs[i].Taken || now.GPUs[i].Load > before.GPUs[i].Load) {
			return true
		}
	}
	return slices.ContainsFunc(grant.Cores, func(cpu int) bool {
		return slices.Contains(now.Cores, cpu) && !slices.Contains(before.Cores, cpu)
	})
}

// explainGPUs adds who has the cards that the allocator found taken.
func (t turn) explainGPUs(wait *resources.Wait) *resources.Wait {
	wait.Sweeps = namesOf(slices.DeleteFunc(slices.Clone(t.others), func(other entry) bool {
		return !slices.ContainsFunc(t.cards, func(c card) bool { return !c.filled && t.shareOf(other, c) > 0 })
	}))
	for _, c := range t.cards {
		if c.filled {
			wait.Filled = append(wait.Filled, c.ID)
		}
	}
	return wait
}

func namesOf(sweeps []entry) (names []string) {
	for _, e := range sweeps {
		names = append(names, fmt.Sprintf("%q (%s)", e.Name, e.Folder))
	}
	slices.Sort(names)
	return names
}
