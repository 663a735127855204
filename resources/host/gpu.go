package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"sweeptui/resources"
)

// GPU is one device. A reading that the driver does not give is nil.
type GPU struct {
	ID          string // as CUDA_VISIBLE_DEVICES names it
	UUID, Name  string
	Memory      *resources.Bytes
	MemoryUsed  *resources.Bytes
	Utilization *float64 // percent
	// Exclusive means that it takes one process at a time.
	Exclusive bool

	// These say whether it is fit for training, and where CUDA ranks it.
	prohibited, display, integrated bool
	generation                      float64
}

// GPUProcess is the memory that one process holds on a card.
type GPUProcess struct {
	// PID is the driver's number for it, which in a container may not be ours.
	PID    int
	UUID   string
	Memory resources.Bytes
}

// capacity is the device's memory, or 0 if that is unknown.
func (g GPU) capacity() resources.Bytes { return *cmp.Or(g.Memory, new(resources.Bytes)) }

// Busy reports whether some program holds more of the device's memory than an
// idle driver or a desktop does.
func (g GPU) Busy() bool { return g.MemoryUsed != nil && *g.MemoryUsed > 500*resources.MiB }

// Full reports whether other programs keep a trial out: by holding over four
// fifths of the memory, or by being on an exclusive device at all.
func (g GPU) Full() bool {
	return g.Busy() && (g.Exclusive || g.capacity() > 0 && g.capacity()-*g.MemoryUsed < g.capacity()/5)
}

// Load returns the memory in use on a busy device, and 0 for any other.
func (g GPU) Load() resources.Bytes {
	if !g.Busy() {
		return 0
	}
	return *g.MemoryUsed
}

// IsMIG reports whether the device is one instance of a partitioned card.
func (g GPU) IsMIG() bool { return strings.HasPrefix(g.UUID, "MIG-") }

// Is reports whether id, an entry of CUDA_VISIBLE_DEVICES, names this device.
func (g GPU) Is(id string) bool {
	isUUID := strings.HasPrefix(id, "GPU-") || strings.HasPrefix(id, "MIG-")
	return id == g.ID || isUUID && strings.HasPrefix(g.UUID, id)
}

// tools are tried in this order, and the first that lists a card is the host's.
var tools = []struct {
	name  string
	query func() ([]GPU, error)
}{{nvidiaSMI, queryNvidia}, {rocmSMI, queryROCm}, {amdSMI, queryAMD}}

// QueryGPUs reads every card. If one is lost, it returns the others together with an error.
func QueryGPUs() ([]GPU, error) {
	gpus, _, err := queryAnyMake()
	return gpus, err
}

// queryAnyMake returns, if no tool lists a card, the failure of the first that is there.
func queryAnyMake() (gpus []GPU, tool string, err error) {
	for _, t := range tools {
		found, failure := t.query()
		if len(found) > 0 {
			return found, t.name, failure
		}
		if tool == "" && !errors.Is(failure, exec.ErrNotFound) {
			tool, err = t.name, failure
		}
	}
	return nil, tool, err
}

func (h *Host) findGPUs() {
	// Each call may take seconds to wake the driver, so they go together.
	var listing nvidiaListing
	var traits [][]string
	var asked sync.WaitGroup
	asked.Go(func() { listing = listNvidia() })
	asked.Go(func() { traits = queryNvidiaTraits() })
	cards, tool, err := queryAnyMake()
	asked.Wait()
	if len(cards) == 0 && len(listing.cards) > 0 {
		// With a card lost, some drivers refuse the query but still list the rest.
		cards, tool = listing.cards, nvidiaSMI
	}
	switch {
	case tool == "":
		h.GPUSource = "no nvidia-smi, rocm-smi or amd-smi"
		return
	case err != nil && len(cards) == 0:
		h.GPUSource = tool + " gave no answer"
		h.Warnings = append(h.Warnings, fmt.Sprintf("%v; planning with no GPU unless --gpus says otherwise", err))
		return
	case err != nil:
		found := resources.GPU.Quantity(float64(len(cards)))
		h.Warnings = append(h.Warnings, fmt.Sprintf("%v; planning with the %s that it did list", err, found))
	}
	var narrowedBy string
	if tool == nvidiaSMI {
		h.Devices, narrowedBy, h.naming = visibleNvidia(withTraits(cards, traits), listing, err != nil)
	} else {
		h.Devices, narrowedBy, h.naming = visibleAMD(cards)
	}
	h.GPUSource = tool
	if narrowedBy != "" {
		h.GPUSource = fmt.Sprintf("%s, of %d in %s", narrowedBy, len(cards), tool)
	} else {
		h.leaveOutUnfit()
	}
	if slices.ContainsFunc(h.Devices, GPU.IsMIG) {
		h.GPUSource += ", counting each MIG instance"
	}
	h.GPU = resources.AmountOf(float64(len(h.Devices)))
	slices.SortStableFunc(h.Devices, func(a, b GPU) int { return cmp.Compare(a.Load(), b.Load()) })
}

// leaveOutUnfit drops the cards that a script run by hand would not train on.
func (h *Host) leaveOutUnfit() {
	var largest resources.Bytes
	for _, g := range h.Devices {
		if !g.integrated && !g.prohibited {
			largest = max(largest, g.capacity())
		}
	}
	h.Devices = slices.DeleteFunc(h.Devices, func(g GPU) bool {
		var flaw string
		switch {
		case g.prohibited:
			flaw = "takes no compute jobs"
		case g.integrated && largest > 0:
			flaw = "is part of the CPU"
		case g.display && g.capacity() > 0 && g.capacity() < largest/2:
			flaw = "drives the screen"
		case g.capacity() > 0 && g.capacity() < largest/4:
			flaw = "is far smaller than the largest"
		default:
			return false
		}
		h.GPUSource += fmt.Sprintf(", without the %s, which %s", g.Name, flaw)
		return true
	})
}

const (
	cudaVisible = "CUDA_VISIBLE_DEVICES"
	hipVisible  = "HIP_VISIBLE_DEVICES"
	deviceOrder = "CUDA_DEVICE_ORDER"
)

// naming says what makes a list of the host's device IDs mean those devices.
type naming struct {
	// hip means that the list goes in HIP's variable, not in CUDA's.
	hip bool
	// busOrder means that the IDs are nvidia-smi's, not in the order that CUDA has by default.
	busOrder bool
}

// Show returns the changes to the environment that leave a process only the
// given devices: NAME=value sets a variable, and a bare NAME removes one.
func (h Host) Show(ids []string) []string {
	// Only one variable is set: Ray narrows it for each worker, and refuses to start if the other disagrees.
	list := "=" + strings.Join(ids, ",")
	switch {
	case len(ids) == 0:
		return []string{cudaVisible + list, hipVisible + list}
	case h.naming.hip:
		return []string{hipVisible + list, cudaVisible}
	case h.naming.busOrder:
		return []string{cudaVisible + list, hipVisible, deviceOrder + "=PCI_BUS_ID"}
	}
	return []string{cudaVisible + list, hipVisible}
}

// listIn returns the devices that an environment variable lists.
func listIn(variable string) (ids []string, set bool) {
	list, set := os.LookupEnv(variable)
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }), set
}

// pick returns the listed devices under the identifiers given. Like CUDA, it
// ignores the list from the first unknown or repeated entry on.
func pick(all []GPU, ids []string) []GPU {
	var kept []GPU
	for _, id := range ids {
		i := slices.IndexFunc(all, func(g GPU) bool { return g.Is(id) })
		if i < 0 || slices.ContainsFunc(kept, func(g GPU) bool { return g.UUID == all[i].UUID }) {
			break
		}
		gpu := all[i]
		gpu.ID = id
		kept = append(kept, gpu)
	}
	return kept
}
