package resources

import (
	"fmt"
	"slices"
	"strings"
)

// Size is some CPU, GPU and memory: of a bundle, a trial or a host.
type Size struct {
	CPU    Amount `json:"cpu"`
	GPU    Amount `json:"gpu"`
	Memory Bytes  `json:"memory"`
}

// Plus returns the sum of two sizes.
func (s Size) Plus(t Size) Size { return Size{s.CPU + t.CPU, s.GPU + t.GPU, s.Memory + t.Memory} }

// Of returns one resource of the size, as an Amount or in Bytes.
func (s Size) Of(r Resource) int64 {
	switch r {
	case CPU:
		return int64(s.CPU)
	case GPU:
		return int64(s.GPU)
	case Memory:
		return int64(s.Memory)
	}
	return 0
}

func (s Size) minus(t Size) Size { return Size{s.CPU - t.CPU, s.GPU - t.GPU, s.Memory - t.Memory} }

func (s Size) String() string {
	parts := []string{CPU.Quantity(s.CPU.Float())}
	if s.GPU > 0 {
		parts = append(parts, GPU.Quantity(s.GPU.Float()))
	}
	if s.Memory > 0 {
		parts = append(parts, s.Memory.String())
	}
	return strings.Join(parts, ", ")
}

// Bundle is Count processes of one role, each of the given size.
type Bundle struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Size
	// Note says where the figures came from, for a person.
	Note string `json:"-"`
}

// Total returns the size of all the bundle's processes together.
func (b Bundle) Total() Size {
	n := float64(b.Count)
	return Size{AmountOf(b.CPU.Float() * n), AmountOf(b.GPU.Float() * n), BytesOf(float64(b.Memory) * n)}
}

// Label returns the bundle's name, with its count unless that is one.
func (b Bundle) Label() string {
	if b.Count == 1 {
		return b.Name
	}
	return fmt.Sprintf("%s x %d", b.Name, b.Count)
}

// Strategy says how bundles are spread over nodes. On one host only
// StrictSpread differs from the rest.
type Strategy string

// Ray's placement strategies.
const (
	Pack         Strategy = "PACK"
	Spread       Strategy = "SPREAD"
	StrictPack   Strategy = "STRICT_PACK"
	StrictSpread Strategy = "STRICT_SPREAD"
)

// Demand is all that one trial needs. It gets all of it or none.
type Demand struct {
	Bundles  []Bundle `json:"bundles"`
	Strategy Strategy `json:"strategy,omitempty"`
	// Pin asks for cores of the trial's own, if its CPUs are a whole number.
	Pin bool `json:"-"`
	// Unconfined is for a trial that is to be measured. It gets all idle GPUs, and
	// is not told how many threads to use.
	Unconfined bool `json:"-"`
	// CardMemory is the least memory that its GPUs should have.
	CardMemory Bytes `json:"-"`
	// RayCPUs, if not 0, is what its own Ray is told that it has.
	RayCPUs Amount `json:"-"`
}

// WithoutCPUs returns what a frozen trial keeps.
func (d Demand) WithoutCPUs() Demand { return d.resized(func(s *Size) { s.CPU = 0 }) }

// OnlyCPUs returns what a frozen trial needs to go on.
func (d Demand) OnlyCPUs() Demand { return d.resized(func(s *Size) { *s = Size{CPU: s.CPU} }) }

// WithWholeGPUs returns the demand with its devices to itself, and the largest there are.
func (d Demand) WithWholeGPUs() Demand {
	whole := Bundle{Name: "devices", Count: 1, Size: Size{GPU: Amount(d.WholeGPUs()) * One}}
	if whole.GPU == 0 {
		return d
	}
	d = d.resized(func(s *Size) { s.GPU = 0 })
	d.Bundles, d.CardMemory = append(d.Bundles, whole), ceiling
	return d
}

func (d Demand) resized(resize func(*Size)) Demand {
	d.Bundles = slices.Clone(d.Bundles)
	for i := range d.Bundles {
		resize(&d.Bundles[i].Size)
	}
	return d
}

// Total returns the sum of the bundles.
func (d Demand) Total() Size {
	var total Size
	for _, b := range d.Bundles {
		total = total.Plus(b.Total())
	}
	return total
}

// Threads returns how many threads each process of the trial should use.
// All of them inherit one setting, so the smallest bundle decides.
func (d Demand) Threads() int {
	least := Amount(ceiling)
	for _, b := range d.Bundles {
		if b.CPU > 0 {
			least = min(least, b.CPU)
		}
	}
	return max(1, min(least, d.Total().CPU).Floor())
}

// WholeGPUs returns how many devices the demand takes when it shares them
// with no other trial.
func (d Demand) WholeGPUs() int {
	const mostWorthPacking = 256
	total := d.Total().GPU.Ceil()
	if total > mostWorthPacking {
		return total
	}
	// Packing leaves at most one device half empty or worse, hence the bound.
	taken, _ := packGPUs(d, idleGPUs(2*total+1))
	return len(devicesIn(taken))
}

func (d Demand) nodes() int {
	if d.Strategy != StrictSpread {
		return 1
	}
	nodes := 0
	for _, b := range d.Bundles {
		nodes += b.Count
	}
	return nodes
}
