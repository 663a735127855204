// Package host finds what this machine really lets a sweep use, and says
// where each figure came from.
package host

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"

	"github.com/shirou/gopsutil/v3/cpu"
	"github.com/shirou/gopsutil/v3/mem"

	"sweeptui/resources"
)

// Host is a machine's capacity.
type Host struct {
	resources.Size
	// Cores lists the logical CPUs of each physical core, if trials can be pinned.
	Cores [][]int
	// Available is the memory that other programs left free.
	Available resources.Bytes
	// Devices are the GPUs, those that other programs use least first.
	Devices []GPU
	// naming is how a trial is told which of them it has.
	naming naming
	// The origin of each figure, for a person.
	CPUSource, GPUSource, MemorySource string
	Warnings                           []string
	// Limits bound this sweep together with others. None covers a resource that
	// was overridden.
	Limits []Limit
	// Nested means that this process is part of another sweep's trial.
	Nested bool
}

// Overrides replace what was detected. A nil field replaces nothing.
type Overrides struct {
	CPU    *resources.Amount `json:"cpu,omitempty"`
	GPUs   *int              `json:"gpus,omitempty"`
	Memory *resources.Bytes  `json:"memory,omitempty"`
}

// Detect measures this machine.
func Detect(o Overrides) (Host, error) {
	var h Host
	memory, err := mem.VirtualMemory()
	if err != nil {
		return h, fmt.Errorf("measuring memory: %w", err)
	}
	// The runtime counts only the CPUs in the affinity mask.
	online, _ := cpu.Counts(true) // if that fails, the mask has to do
	online = max(online, runtime.NumCPU())
	h.CPU, h.CPUSource = resources.AmountOf(float64(online)), "online"
	h.Memory, h.MemorySource = resources.Bytes(memory.Total), "installed"
	h.Available = resources.Bytes(memory.Available)
	h.findGPUs()
	h.Limits = []Limit{{"machine", h.Size}}
	root := os.DirFS("/")
	h.Cores = physicalCores(root)
	if runtime.NumCPU() < online {
		name := fmt.Sprintf("affinity mask %s, of %d online", affinityMask(root), online)
		h.narrow(Limit{name, resources.Size{CPU: resources.AmountOf(float64(runtime.NumCPU()))}})
	}
	h.narrowToCgroups(root)
	h.narrowToEnclosingTrial()
	h.override(o)
	return h, nil
}

// Inventory returns what an allocator hands out of the host.
func (h Host) Inventory() resources.Inventory {
	inventory := resources.Inventory{Size: h.Size, Cores: h.Cores, Available: min(h.Available, h.Memory)}
	for _, gpu := range h.Devices {
		device := resources.Device{ID: gpu.ID, Memory: gpu.capacity(), Exclusive: gpu.Exclusive}
		if gpu.MemoryUsed != nil && !gpu.Full() {
			device.Used = *gpu.MemoryUsed
		}
		inventory.Devices = append(inventory.Devices, device)
	}
	return inventory
}

// DeviceIDs returns the GPUs as CUDA_VISIBLE_DEVICES names them.
func (h Host) DeviceIDs() []string {
	ids := make([]string, len(h.Devices))
	for i, gpu := range h.Devices {
		ids[i] = gpu.ID
	}
	return ids
}

func (h *Host) override(o Overrides) {
	exceeds := func(flag string, given, found fmt.Stringer) {
		h.Warnings = append(h.Warnings, fmt.Sprintf("%s %v is more than the %v found here; trials will compete for what there is", flag, given, found))
	}
	if o.CPU != nil {
		if *o.CPU > h.CPU {
			exceeds("--cpus", o.CPU, h.CPU)
			h.Cores = nil
		}
		h.CPU, h.CPUSource = *o.CPU, "--cpus"
		h.lift(func(l *Limit) { l.CPU = 0 })
	}
	if o.Memory != nil {
		if *o.Memory > h.Memory {
			exceeds("--memory", o.Memory, h.Memory)
		}
		h.Memory, h.Available, h.MemorySource = *o.Memory, *o.Memory, "--memory"
		h.lift(func(l *Limit) { l.Memory = 0 })
	}
	if o.GPUs != nil {
		given := resources.AmountOf(float64(*o.GPUs))
		if given > h.GPU {
			exceeds("--gpus", given, h.GPU)
		}
		h.claimGPUs(*o.GPUs)
		h.GPU, h.GPUSource = given, "--gpus"
		h.lift(func(l *Limit) { l.GPU = 0 })
	}
}

// claimGPUs makes the devices n in number. Those that were not detected take
// their names from CUDA_VISIBLE_DEVICES, and then from the unused indices.
func (h *Host) claimGPUs(n int) {
	ids, _ := listIn(cudaVisible)
	for index := range n {
		ids = append(ids, strconv.Itoa(index))
	}
	for _, id := range ids {
		if !slices.Contains(h.DeviceIDs(), id) {
			h.Devices = append(h.Devices, GPU{ID: id})
		}
	}
	h.Devices = h.Devices[:n]
}
