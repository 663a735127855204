package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"sweeptui/resources"
	"sweeptui/text"
)

// turn is the question whether one trial may start now. Answering it takes no I/O.
type turn struct {
	// me is this sweep without the trial, and with the trial as what it wants.
	me     entry
	others []entry
	demand resources.Demand
	cards  []card
	now    time.Time
	// resumes means that the trial was frozen. It skips the line, since those in
	// the line may be waiting for the memory or the GPU that it has kept.
	resumes bool
}

// decide returns the share of each card that the trial gets, or else why it waits.
func (t turn) decide() (taken []resources.Amount, obstacle string) {
	for _, r := range []resources.Resource{resources.CPU, resources.Memory} {
		if rivals := t.rivalsFor(r); len(rivals) > 0 {
			return nil, waitsFor(r, rivals)
		}
	}
	if t.me.Wants.GPU == 0 {
		return nil, ""
	}
	free, rivals := t.freeGPUs()
	if taken, fits := t.packOnIdlest(free); fits {
		return taken, ""
	}
	if filled := t.filled(); len(rivals) == 0 && filled != "" {
		return nil, "waits for a GPU: other programs hold " + filled + "; with --gpus, trials start regardless"
	}
	return nil, waitsFor(resources.GPU, rivals)
}

func (t turn) yieldsTo(other entry) bool {
	return !t.resumes && other.waits(t.now) && !other.Wants.Stalled && other.before(t.me)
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

// freeGPUs returns what is left of each card, and the sweeps that have the rest.
func (t turn) freeGPUs() (free []resources.Amount, rivals []entry) {
	free = make([]resources.Amount, len(t.cards))
	for i, c := range t.cards {
		if !c.avoided {
			free[i] = resources.One - t.me.GPUs[c.key]
		}
	}
	for _, other := range t.others {
		if !t.me.sharesGPUsWith(other) {
			continue
		}
		before := slices.Clone(free)
		for i, c := range t.cards {
			free[i] = max(free[i]-other.GPUs[c.key], 0)
			if t.yieldsTo(other) && slices.Contains(other.Wants.Devices, c.key) {
				free[i] = 0
			}
		}
		if !slices.Equal(free, before) {
			rivals = append(rivals, other)
		}
	}
	return free, rivals
}

// packOnIdlest turns to a card that is in use outside the ledger only if the
// trial does not fit on those that are used less.
func (t turn) packOnIdlest(free []resources.Amount) ([]resources.Amount, bool) {
	byLoad := map[resources.Bytes][]int{}
	for i, c := range t.cards {
		byLoad[t.loadOn(c)] = append(byLoad[t.loadOn(c)], i)
	}
	offered := make([]resources.Amount, len(free))
	for _, load := range slices.Sorted(maps.Keys(byLoad)) {
		for _, i := range byLoad[load] {
			offered[i] = free[i]
		}
		if taken, fits := resources.PackGPUs(t.demand, offered); fits {
			return taken, true
		}
	}
	return nil, false
}

// loadOn takes a sweep that plans alone for a program that fills the card. Its
// trial may not have allocated its memory yet.
func (t turn) loadOn(c card) resources.Bytes {
	const filled = 1 << 50
	for _, other := range t.others {
		if other.GPUs[c.key] > 0 && !t.me.sharesGPUsWith(other) {
			return filled
		}
	}
	return c.Load()
}

// filled describes the cards that other programs have filled.
func (t turn) filled() string {
	var parts []string
	for _, c := range t.cards {
		if c.avoided {
			// The memory in use is left out, or every change in it would be news.
			parts = append(parts, "GPU "+c.ID)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "over 80% of the memory of " + text.List(parts, 8)
}

func waitsFor(r resources.Resource, rivals []entry) string {
	what := map[resources.Resource]string{resources.CPU: "CPUs", resources.GPU: "a GPU", resources.Memory: "memory"}[r]
	if len(rivals) == 0 {
		return "waits for " + what
	}
	slices.SortFunc(rivals, func(a, b entry) int { return cmp.Compare(a.Folder, b.Folder) })
	names := make([]string, len(rivals))
	for i, rival := range rivals {
		names[i] = fmt.Sprintf("%s (%s)", strconv.Quote(rival.Name), rival.Folder)
	}
	return fmt.Sprintf("waits for %s, taking turns with the sweep %s", what, strings.Join(names, " and the sweep "))
}
