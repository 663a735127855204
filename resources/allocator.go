package resources

import (
	"cmp"
	"math"
	"slices"
)

// Inventory is what one host has to hand out.
type Inventory struct {
	Size
	// Available is the memory that other programs left free when the sweep began, or 0 if that is unknown.
	Available Bytes
	// Cores lists the logical CPUs of each physical core. Without it, no trial is pinned.
	Cores [][]int
	// Devices are the GPUs. Among equally full ones, the earlier is handed out first.
	Devices []Device
}

// Device is one GPU.
type Device struct {
	ID string // as CUDA_VISIBLE_DEVICES names it
	// Memory is 0 if it is unknown. Other programs held Used of it when the sweep began.
	Memory, Used Bytes
	// Exclusive means that it takes one process at a time, so it is never shared.
	Exclusive bool
}

// DeviceIDs returns the GPUs as CUDA_VISIBLE_DEVICES names them.
func (inv Inventory) DeviceIDs() []string {
	var ids []string
	for _, device := range inv.Devices {
		ids = append(ids, device.ID)
	}
	return ids
}

// Grant says where a trial runs.
type Grant struct {
	// Cores are the logical CPUs that it is pinned to, if it is.
	Cores []int
	GPUs  []Share
}

// Share is the part of one GPU that a trial holds.
type Share struct {
	Device string `json:"device"` // as CUDA_VISIBLE_DEVICES names it
	Amount Amount `json:"share"`
}

// Outside is the use of the host by anyone but the allocator's own trials.
type Outside struct {
	// Cores are handed out only when no others are left.
	Cores []int
	// GPUs is empty, or has an entry for each device.
	GPUs []OutsideGPU
}

// OutsideGPU is what others have of one device.
type OutsideGPU struct {
	Taken Amount
	// Load ranks devices: a trial gets a loaded one only if those with less have no room.
	Load Bytes
}

// Allocator leases one host's CPUs, cores, memory and GPUs to trials, and never
// starts one for which there is no room. The caller numbers the leases.
type Allocator struct {
	inventory Inventory
	leases    map[int]lease
}

type lease struct {
	size Size
	// cores are kept in mind while the lease is frozen, so that it can return to them.
	cores []int
	// gpus has its share of each device.
	gpus []Amount
	// frozen means that it has given its CPUs back.
	frozen, unconfined bool
}

// NewAllocator returns an allocator of an idle host.
func NewAllocator(inventory Inventory) *Allocator {
	return &Allocator{inventory: inventory, leases: map[int]lease{}}
}

// Fits returns nil if the present leases leave room for the demand.
func (a *Allocator) Fits(d Demand) *Wait {
	_, wait := a.place(d, math.MaxInt, Outside{})
	return wait
}

// FitsBeside reports whether there would be room if only the leases numbered
// below the given one were held.
func (a *Allocator) FitsBeside(d Demand, below int) bool {
	_, wait := a.place(d, below, Outside{})
	return wait == nil
}

// Take sets the whole demand aside, or says what it has to wait for.
//
// For a lease that is held already, it replaces the demand. That is how a trial
// is frozen, thawed, and cut to its measured size. The lease stays on its GPUs,
// and only a frozen one can be refused: a running trial uses what it uses.
func (a *Allocator) Take(id int, d Demand) (Grant, *Wait) { return a.TakeBeside(id, d, Outside{}) }

// TakeBeside is Take on a host that others use too.
func (a *Allocator) TakeBeside(id int, d Demand, outside Outside) (Grant, *Wait) {
	before, held := a.leases[id]
	l := lease{size: d.Total(), cores: before.cores, unconfined: d.Unconfined}
	var wait *Wait
	if held {
		l.gpus, l.frozen = a.keepGPUs(before, d), l.size.CPU == 0
	} else {
		l.gpus, wait = a.place(d, math.MaxInt, outside)
	}
	if before.frozen {
		wait = a.Fits(d.OnlyCPUs())
	}
	if wait != nil {
		return Grant{}, wait
	}
	delete(a.leases, id)
	if !l.frozen {
		l.cores = a.pin(d, before.cores, outside.Cores)
	}
	a.leases[id] = l
	return a.grantOf(l), nil
}

// Release frees what a lease holds.
func (a *Allocator) Release(id int) { delete(a.leases, id) }

// Wanted reports whether another sweep waits for what this one holds. An
// allocator by itself knows of none.
func (a *Allocator) Wanted() bool { return false }

// Held returns the size of a lease, and whether there is such a lease.
func (a *Allocator) Held(id int) (Size, bool) {
	l, held := a.leases[id]
	return l.size, held
}

// Total is all the leases together.
type Total struct {
	Size
	// Running counts those that are not frozen.
	Running int
	Cores   []int
	// GPUs has the share of each device.
	GPUs []Amount
}

// Total adds up the leases.
func (a *Allocator) Total() Total { return a.totalBelow(math.MaxInt) }

func (a *Allocator) totalBelow(below int) Total {
	total := Total{GPUs: make([]Amount, len(a.inventory.Devices))}
	for id, l := range a.leases {
		if id >= below {
			continue
		}
		total.Size = total.Plus(Size{CPU: l.size.CPU, Memory: l.size.Memory})
		if !l.frozen {
			total.Running++
			total.Cores = append(total.Cores, l.cores...)
		}
		for device, share := range l.gpus {
			total.GPU += share
			total.GPUs[device] += share
		}
	}
	return total
}

func (a *Allocator) grantOf(l lease) (g Grant) {
	if !l.frozen {
		g.Cores = l.cores
	}
	for _, device := range devicesIn(l.gpus) {
		g.GPUs = append(g.GPUs, Share{a.inventory.Devices[device].ID, l.gpus[device]})
	}
	return g
}

// place returns the share of each device that a new lease would get.
func (a *Allocator) place(d Demand, below int, outside Outside) ([]Amount, *Wait) {
	held := a.totalBelow(below)
	others := make([]OutsideGPU, len(held.GPUs))
	copy(others, outside.GPUs)
	free, least := make([]Amount, len(others)), a.leastMemory(d)
	for i, device := range a.inventory.Devices {
		if taken := held.GPUs[i] + others[i].Taken; device.Memory >= least && (taken == 0 || !device.Exclusive) {
			free[i] = max(One-taken, 0)
		}
	}
	if _, short := fit(d, a.inventory.minus(held.Size), free); len(short) > 0 {
		short[0].Have = max(short[0].Have, 0)
		return nil, &Wait{Shortfall: short[0]}
	}
	if d.Total().GPU == 0 {
		return nil, nil
	}
	taken := packOnIdlest(d, free, others)
	for i, device := range a.inventory.Devices {
		if device.Exclusive && taken[i] > 0 || d.Unconfined && free[i] == One && others[i].Load == 0 {
			taken[i] = One
		}
	}
	return taken, nil
}

// leastMemory is the demand's CardMemory, lowered until enough devices have it.
func (a *Allocator) leastMemory(d Demand) Bytes {
	if d.CardMemory == 0 || len(a.inventory.Devices) == 0 {
		return 0
	}
	largestFirst := slices.SortedFunc(slices.Values(a.inventory.Devices), func(a, b Device) int { return cmp.Compare(b.Memory, a.Memory) })
	return min(d.CardMemory, largestFirst[min(max(d.WholeGPUs(), 1), len(largestFirst))-1].Memory)
}

// packOnIdlest packs a demand that is known to fit, on the least loaded devices that hold it.
func packOnIdlest(d Demand, free []Amount, others []OutsideGPU) []Amount {
	for _, most := range slices.SortedFunc(slices.Values(others), func(a, b OutsideGPU) int { return cmp.Compare(a.Load, b.Load) }) {
		offered := slices.Clone(free)
		for i, other := range others {
			if other.Load > most.Load {
				offered[i] = 0
			}
		}
		if taken, fits := packGPUs(d, offered); fits {
			return taken
		}
	}
	return nil
}

// keepGPUs resizes a lease where it is. A running trial uses the first of the
// devices that it sees, and one that was given none sees them all.
func (a *Allocator) keepGPUs(before lease, d Demand) []Amount {
	need, seen := d.Total().GPU, devicesIn(before.gpus)
	if need == before.size.GPU && d.Unconfined == before.unconfined {
		return before.gpus
	}
	gpus := make([]Amount, len(a.inventory.Devices))
	for i, device := range a.inventory.Devices {
		if need > 0 && (len(seen) == 0 || slices.Contains(seen, i)) {
			gpus[i] = min(need, One)
			if need -= gpus[i]; device.Exclusive {
				gpus[i] = One
			}
		}
	}
	return gpus
}

// pin chooses the cores for a demand, if it is to have any. It keeps to those
// that the lease had, and away from those of others, as far as it can.
func (a *Allocator) pin(d Demand, had, ofOthers []int) []int {
	cpus := d.Total().CPU
	if !d.Pin || cpus%One != 0 {
		return nil
	}
	ours := a.Total().Cores
	taken := append(slices.Clone(ours), ofOthers...)
	if len(had) == cpus.Floor() && !slices.ContainsFunc(had, func(cpu int) bool { return slices.Contains(taken, cpu) }) {
		return had
	}
	if cores := chooseCPUs(a.inventory.Cores, cpus.Floor(), taken); cores != nil {
		return cores
	}
	return chooseCPUs(a.inventory.Cores, cpus.Floor(), ours)
}

// chooseCPUs returns n logical CPUs that are not taken, or nil. Idle physical
// cores go first, since the threads of one core slow each other down.
func chooseCPUs(cores [][]int, n int, taken []int) []int {
	var onIdle, onShared []int
	for _, threads := range cores {
		free := slices.DeleteFunc(slices.Clone(threads), func(cpu int) bool { return slices.Contains(taken, cpu) })
		if len(free) == len(threads) {
			onIdle = append(onIdle, free...)
		} else {
			onShared = append(onShared, free...)
		}
	}
	free := append(onIdle, onShared...)
	if len(free) < n {
		return nil
	}
	return slices.Sorted(slices.Values(free[:n]))
}
