package host

import (
	"os"
	"strconv"

	"sweeptui/resources"
)

// Limit bounds what all the sweeps under it use together: the machine, a cgroup,
// an affinity mask or an enclosing trial. Two sweeps are under the same limit if
// they give it the same name. It does not bound a resource of which it has 0.
type Limit struct {
	Name string `json:"name"`
	resources.Size
}

// narrow puts the host under one more limit.
func (h *Host) narrow(l Limit) {
	h.Limits = append(h.Limits, l)
	if l.CPU > 0 && l.CPU < h.CPU {
		h.CPU, h.CPUSource = l.CPU, l.Name
	}
	if l.Memory > 0 && l.Memory < h.Memory {
		h.Memory, h.MemorySource = l.Memory, l.Name
	}
}

// lift applies a change to every limit.
func (h *Host) lift(change func(*Limit)) {
	for i := range h.Limits {
		change(&h.Limits[i])
	}
}

// narrowToEnclosingTrial makes the share of the trial that started this process
// the only limit. The outer sweep has claimed that share from the machine
// already, and would wait for ever for an inner one that claimed it again.
func (h *Host) narrowToEnclosingTrial() {
	trial := os.Getenv("SWEEPTUI_TRIAL_DIR")
	cpus, err := strconv.ParseFloat(os.Getenv("SWEEPTUI_CPUS"), 64)
	if trial == "" || err != nil {
		return
	}
	const source = "the share of the enclosing trial"
	// A part of a CPU counts as one, or not even the smallest trial would fit.
	h.CPU, h.CPUSource = max(resources.AmountOf(cpus), resources.One), source
	if memory, err := resources.ParseBytes(os.Getenv("SWEEPTUI_MEMORY")); err == nil {
		h.Memory, h.MemorySource = memory, source
	}
	h.Limits, h.Nested = []Limit{{"trial " + trial, h.Size}}, true
}
