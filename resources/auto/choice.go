package auto

import (
	"fmt"
	"math"

	"sweeptui/resources"
)

// choice is how the host is divided.
type choice struct {
	atOnce int
	// cpu and gpu are each trial's, or 0 if they were not chosen.
	cpu, gpu resources.Amount
	// slower means that more trials would fit, but did not get more done.
	slower bool
}

func (c choice) String() string {
	var s string
	switch cpus, gpus := resources.CPU.Quantity(c.cpu.Float()), resources.GPU.Quantity(c.gpu.Float()); {
	case c.cpu > 0 && c.gpu > 0:
		s = fmt.Sprintf("up to %d run at once, each with %s and %s", c.atOnce, cpus, gpus)
	case c.cpu > 0:
		s = fmt.Sprintf("up to %d run at once, each with %s", c.atOnce, cpus)
	case c.gpu > 0:
		s = fmt.Sprintf("each reserves %s, and up to %d fit", gpus, c.atOnce)
	case c.atOnce < plenty:
		s = fmt.Sprintf("none reserves a GPU, and up to %d fit in memory", c.atOnce)
	default:
		s = "none reserves a GPU"
	}
	if c.slower {
		s += "; more at once were no faster"
	}
	return s
}

// plenty stands for as many trials as there may be.
const plenty = 1 << 30

func (s *Sizer) choose(n need) (c choice) {
	fit := min(s.fitInMemory(n), s.fitOnGPUs(n))
	if s.options.CPU {
		fit = max(min(fit, int(s.host.CPU/s.leastCPU(n))), 1)
	}
	if s.options.GPU {
		c.gpu = s.gpuShare(n)
	}
	c.atOnce = fit
	if s.options.CPU || c.gpu > 0 {
		c.atOnce = s.pace.worthwhile(fit)
	} else if fit > s.host.CPU.Ceil() {
		return choice{atOnce: plenty}
	}
	if s.options.CPU {
		c.cpu = s.cpuShare(n, c.atOnce)
	}
	c.slower = c.atOnce < fit
	return c
}

func (s *Sizer) fitInMemory(n need) int {
	if n.memory == 0 || s.host.Available == 0 {
		return plenty
	}
	// A tenth is left to the page cache and the desktop.
	return max(int(s.host.Available/10*9/n.memory), 1)
}

func (s *Sizer) fitOnGPUs(n need) int {
	share := s.gpuShare(n)
	switch {
	case !s.options.GPU || share == 0:
		return plenty
	case share >= resources.One:
		return max(len(s.host.Devices)/share.Ceil(), 1)
	}
	return len(s.host.Devices) * int(resources.One/share)
}

// gpuShare returns the part of a card that a trial reserves, or the number of cards.
func (s *Sizer) gpuShare(n need) resources.Amount {
	if cards := max(n.cards, s.rayGPUs); cards > 1 || s.rayGPUs > 0 {
		return resources.Amount(cards) * resources.One
	}
	if n.gpuMemory == 0 {
		return 0
	}
	// Each process on a card costs the others time, however little memory it has.
	const mostOnACard = 64
	return resources.One / resources.Amount(min(max(s.roomOnCard(n.gpuMemory)/n.gpuMemory, 1), mostOnACard))
}

// roomOnCard returns the free memory of the smallest card that has the least asked for.
// It is 0 if there is none, or if none can be shared.
func (s *Sizer) roomOnCard(least resources.Bytes) (room resources.Bytes) {
	for _, device := range s.host.Devices {
		if free := device.Memory - device.Used; free >= least && !device.Exclusive && (room == 0 || free < room) {
			room = free
		}
	}
	return room
}

// leastCPU is the smallest share that suits a trial. A pool of threads shrinks to
// the cores that it is given, and gets the most out of each when it has just one.
// A pool of processes keeps its size, and so needs a CPU for each.
func (s *Sizer) leastCPU(n need) resources.Amount {
	least := wholeCPUs(n.processes)
	// A trial that mostly waits can share a CPU. The margin is for its bursts.
	for _, part := range []resources.Amount{resources.One / 2, resources.One / 4} {
		if n.cpus > 0 && n.cpus < part.Float()/2 {
			least = part
		}
	}
	return min(max(least, s.rayCPUs), s.host.CPU)
}

// cpuShare divides the CPUs among so many trials, but gives none more than it could use.
func (s *Sizer) cpuShare(n need, trials int) resources.Amount {
	even := resources.Amount(min(s.host.CPU.Floor()/trials, int(math.Ceil(s.widest-0.2)))) * resources.One
	return max(even, s.leastCPU(n))
}

func wholeCPUs(cpus float64) resources.Amount { return resources.AmountOf(max(math.Round(cpus), 1)) }
