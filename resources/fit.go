package resources

import (
	"cmp"
	"slices"
	"strconv"
)

// Resource names something that can run short, as the sweep file spells it.
type Resource string

// What can run short.
const (
	CPU    Resource = "cpu"
	GPU    Resource = "gpu"
	Memory Resource = "memory"
	Nodes  Resource = "nodes"
	// Permission is lacking where a site refuses a job that it has room for.
	Permission Resource = "permission"
)

// Figure writes n of the resource without naming the resource.
func (r Resource) Figure(n float64) string {
	if r == Memory {
		return BytesOf(n).String()
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// Quantity writes n of the resource, as in "13 CPUs".
func (r Resource) Quantity(n float64) string {
	noun := "node"
	switch r {
	case Memory:
		return r.Figure(n) + " of memory"
	case CPU:
		noun = "CPU"
	case GPU:
		noun = "GPU"
	}
	if n != 1 {
		noun += "s"
	}
	return r.Figure(n) + " " + noun
}

// Shortfall is one resource of which a demand needs more than there is.
type Shortfall struct {
	Resource Resource `json:"resource"`
	Need     float64  `json:"need"`
	Have     float64  `json:"have"`
	// Scattered means that the GPUs would do in sum, but not device by device.
	Scattered bool `json:"-"`
}

// Shortfalls returns what keeps the demand from ever running on an idle host
// of the given capacity, or nothing when it fits.
func Shortfalls(d Demand, capacity Size) []Shortfall {
	_, short := fit(d, capacity, idleGPUs(capacity.GPU.Floor()))
	for i, s := range short {
		if s.Scattered {
			short[i].Need = float64(d.WholeGPUs())
		}
	}
	return short
}

// AtOnce returns how many trials with this demand the host holds together.
func AtOnce(d Demand, capacity Size) int {
	if len(Shortfalls(d, capacity)) > 0 {
		return 0
	}
	total, most := d.Total(), ceiling
	if total.CPU > 0 {
		most = int(capacity.CPU / total.CPU)
	}
	if total.Memory > 0 {
		most = min(most, int(capacity.Memory/total.Memory))
	}
	if total.GPU == 0 {
		return most
	}
	free := idleGPUs(capacity.GPU.Floor())
	for n := 0; n < most; {
		taken, ok := packGPUs(d, free)
		if !ok {
			return n
		}
		// Trials that lie on a single device follow each other there until it is full.
		trials := Amount(1)
		if devices := devicesIn(taken); len(devices) == 1 {
			trials = free[devices[0]] / taken[devices[0]]
		}
		for device, share := range taken {
			free[device] -= trials * share
		}
		n += int(trials)
	}
	return most
}

// fit returns the share of each GPU that the demand would take out of what is
// free, or why it cannot.
func fit(d Demand, free Size, freeGPUs []Amount) (taken []Amount, short []Shortfall) {
	need := d.Total()
	if need.CPU > max(free.CPU, 0) {
		short = append(short, Shortfall{Resource: CPU, Need: need.CPU.Float(), Have: free.CPU.Float()})
	}
	if need.GPU > 0 {
		packed := false
		if need.GPU <= free.GPU {
			taken, packed = packGPUs(d, freeGPUs)
		}
		if !packed {
			short = append(short, Shortfall{Resource: GPU, Need: need.GPU.Float(), Have: free.GPU.Float(), Scattered: need.GPU <= free.GPU})
		}
	}
	if need.Memory > max(free.Memory, 0) {
		short = append(short, Shortfall{Resource: Memory, Need: float64(need.Memory), Have: float64(free.Memory)})
	}
	if nodes := d.nodes(); nodes > 1 {
		short = append(short, Shortfall{Resource: Nodes, Need: float64(nodes), Have: 1})
	}
	return taken, short
}

// packGPUs returns the share of each device that the demand takes of what is
// free there. It puts the largest shares first, each on the fullest device that
// has room, which keeps whole devices free for trials that need them.
func packGPUs(d Demand, free []Amount) (taken []Amount, ok bool) {
	taken = make([]Amount, len(free))
	largestFirst := func(a, b Bundle) int { return cmp.Compare(b.GPU, a.GPU) }
	for _, b := range slices.SortedStableFunc(slices.Values(d.Bundles), largestFirst) {
		share := min(b.GPU, One)
		for range b.Count * b.GPU.Ceil() {
			best := -1
			for device := range free {
				room := free[device] - taken[device]
				if room >= share && (best < 0 || room < free[best]-taken[best]) {
					best = device
				}
			}
			if best < 0 {
				return nil, false
			}
			taken[best] += share
		}
	}
	return taken, true
}

func idleGPUs(n int) []Amount { return slices.Repeat([]Amount{One}, n) }

func devicesIn(shares []Amount) []int {
	var devices []int
	for device, share := range shares {
		if share > 0 {
			devices = append(devices, device)
		}
	}
	return devices
}
