package local

import (
	"slices"
	"sync/atomic"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/resources/proc"
)

// gpuWatch says how much memory each tree holds on its GPUs. The driver's tools
// can take seconds to answer, so it goes by the last reading while it asks for the next.
type gpuWatch struct {
	// devices has each card as it was before any trial.
	devices []host.GPU
	latest  atomic.Pointer[gpuReading]
	asking  atomic.Bool
	// seesPIDs means that the driver has been found to number processes as we do,
	// which it does not inside most containers.
	seesPIDs bool
}

type gpuReading struct {
	// jobs were running when it began.
	jobs      []*watched
	cards     []host.GPU
	processes []host.GPUProcess
}

func (g *gpuWatch) read(jobs []*watched) *gpuReading {
	if len(g.devices) > 0 && g.asking.CompareAndSwap(false, true) {
		go func() {
			defer g.asking.Store(false)
			r := gpuReading{jobs: jobs, processes: host.QueryGPUProcesses()}
			if r.cards, _ = host.QueryGPUs(); len(r.cards) > 0 { // trouble was reported when the sweep began
				g.latest.Store(&r)
			}
		}()
	}
	return g.latest.Load()
}

// memoryOf returns what a job holds on each device that it sees, or nil if that is not known yet.
func (g *gpuWatch) memoryOf(w *watched, tree []proc.Process, jobs []*watched) (memory []resources.Bytes) {
	r := g.read(jobs)
	if r == nil || !slices.Contains(r.jobs, w) {
		return nil
	}
	byCard := map[string]resources.Bytes{}
	for _, held := range r.processes {
		if slices.ContainsFunc(tree, func(p proc.Process) bool { return p.PID == held.PID }) {
			byCard[held.UUID] += held.Memory
			g.seesPIDs = true
		}
	}
	for _, device := range g.devices {
		switch {
		case !w.sees(device):
		case g.seesPIDs:
			memory = append(memory, byCard[device.UUID])
		default:
			memory = append(memory, r.shareOfRise(device))
		}
	}
	return memory
}

// shareOfRise divides the rise of a card's used memory among the jobs that saw it.
func (r *gpuReading) shareOfRise(before host.GPU) resources.Bytes {
	// A desktop's own use wavers by this much, and a CUDA context alone takes more.
	const noise = 128 * resources.MiB
	i := slices.IndexFunc(r.cards, func(card host.GPU) bool { return card.UUID == before.UUID })
	if i < 0 || r.cards[i].MemoryUsed == nil || before.MemoryUsed == nil {
		return 0
	}
	rise := *r.cards[i].MemoryUsed - *before.MemoryUsed
	if rise < noise {
		return 0
	}
	sharers := 0
	for _, w := range r.jobs {
		if w.sees(before) {
			sharers++
		}
	}
	return rise / resources.Bytes(max(sharers, 1))
}

func (w *watched) sees(device host.GPU) bool {
	return len(w.GPUs) == 0 || slices.ContainsFunc(w.GPUs, func(s resources.Share) bool { return s.Device == device.ID })
}
