package ledger

import (
	"cmp"
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/host"
)

// entry is what one sweep tells the others.
type entry struct {
	Sweep
	// File is the entry's own name, which settles ties.
	File   string       `json:"-"`
	PID    int          `json:"pid"`
	Limits []host.Limit `json:"limits"`
	// Held is the sum over the sweep's trials, of which Running are not frozen.
	Held    resources.Size `json:"held"`
	Running int            `json:"running"`
	// Cores are those that its trials are pinned to.
	Cores []int `json:"cores,omitempty"`
	// GPUs holds the sweep's share of each device, by its key.
	GPUs map[string]resources.Amount `json:"gpus,omitempty"`
	// Wants is the trial that is next in line, if one waits.
	Wants *want `json:"wants,omitempty"`
}

// want is a place in the line for the machine.
type want struct {
	resources.Size
	// Lacks is the resource that it was last refused for.
	Lacks resources.Resource `json:"lacks,omitempty"`
	// Devices has the keys of the GPUs that the trial could go on.
	Devices []string `json:"devices,omitempty"`
	// Stalled means that other programs have filled too many of the GPUs, so
	// that no sweep should hold back for this one.
	Stalled bool      `json:"stalled,omitempty"`
	Since   time.Time `json:"since"`
	// Renewed shows that the runner still looks for its turn. One that has been
	// stopped, as by Ctrl-Z, keeps what it holds but loses its place.
	Renewed time.Time `json:"renewed"`
}

const (
	renewEvery = 250 * time.Millisecond
	lapseAfter = 2 * time.Second
)

func (w *want) fresh(now time.Time) bool { return now.Sub(w.Renewed).Abs() < lapseAfter }

func (e entry) waits(now time.Time) bool { return e.Wants != nil && e.Wants.fresh(now) }

// limit returns the sweep's limit of that name. If it is not under such a
// limit, that bounds nothing.
func (e entry) limit(name string) resources.Size {
	if i := slices.IndexFunc(e.Limits, func(l host.Limit) bool { return l.Name == name }); i >= 0 {
		return e.Limits[i].Size
	}
	return resources.Size{}
}

// sharesGPUsWith reports whether both sweeps take their GPUs from the same stock.
func (e entry) sharesGPUsWith(other entry) bool {
	return slices.ContainsFunc(e.Limits, func(l host.Limit) bool { return l.GPU > 0 && other.limit(l.Name).GPU > 0 })
}

// share returns the largest part that the sweep holds of any resource.
func (e entry) share() float64 {
	var largest float64
	for _, l := range e.Limits {
		for _, r := range []resources.Resource{resources.CPU, resources.GPU, resources.Memory} {
			if bound := l.Of(r); bound > 0 {
				largest = max(largest, float64(e.Held.Of(r))/float64(bound))
			}
		}
	}
	return largest
}

// before reports whether it is this sweep's turn before the other's. The sweep
// that holds less goes first, so that one with long trials does not gather the
// whole machine; among equals, the one that has waited longer.
func (e entry) before(other entry) bool {
	return cmp.Or(cmp.Compare(e.share(), other.share()), e.Wants.Since.Compare(other.Wants.Since), cmp.Compare(e.File, other.File)) < 0
}
