package host

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v3/mem"

	"sweeptui/resources"
)

const nvidiaSMI = "nvidia-smi"

// lostCard matches what nvidia-smi puts in the cells of a card that cannot be used.
var lostCard = regexp.MustCompile(`(?i)GPU is lost|GPU requires reset|^\d+, \[`)

// askNvidia returns the rows of a query, as cells.
func askNvidia(query string) (rows [][]string, err error) {
	out, err := ask(nvidiaSMI, query, "--format=csv,noheader,nounits")
	for line := range strings.Lines(out) {
		if !lostCard.MatchString(line) {
			rows = append(rows, strings.Split(strings.TrimSpace(line), ", "))
		}
	}
	return rows, err
}

func queryNvidia() ([]GPU, error) {
	rows, err := askNvidia("--query-gpu=index,uuid,name,memory.total,memory.used,utilization.gpu")
	var gpus []GPU
	for _, cells := range rows {
		if _, err := strconv.Atoi(cells[0]); err != nil || len(cells) < 6 {
			continue
		}
		// The name may hold commas.
		name, readings := cells[2:len(cells)-3], cells[len(cells)-3:]
		gpu := GPU{ID: cells[0], UUID: cells[1], Name: strings.Join(name, ", "),
			Memory: bytesIn(readings[0], resources.MiB), MemoryUsed: bytesIn(readings[1], resources.MiB), Utilization: percentIn(readings[2])}
		if readings[0] == "[N/A]" && readings[1] == "[N/A]" {
			gpu.readUnifiedMemory()
		}
		gpus = append(gpus, gpu)
	}
	return gpus, err
}

// readUnifiedMemory is for a card that uses the host's memory, and so has no figures of its own.
func (g *GPU) readUnifiedMemory() {
	installed, err := mem.VirtualMemory()
	if err != nil {
		return
	}
	g.Memory, g.MemoryUsed = new(resources.Bytes(installed.Total)), new(resources.Bytes)
	for _, p := range QueryGPUProcesses() {
		if p.UUID == g.UUID {
			*g.MemoryUsed += p.Memory
		}
	}
}

// QueryGPUProcesses lists what runs on NVIDIA's cards, as far as the driver tells.
func QueryGPUProcesses() (processes []GPUProcess) {
	rows, _ := askNvidia("--query-compute-apps=gpu_uuid,pid,used_memory")
	for _, cells := range rows {
		if len(cells) != 3 {
			continue
		}
		pid, err := strconv.Atoi(cells[1])
		if memory := bytesIn(cells[2], resources.MiB); err == nil && memory != nil {
			processes = append(processes, GPUProcess{pid, cells[0], *memory})
		}
	}
	return processes
}

// queryNvidiaTraits is a query of its own, which a driver too old for one of the fields may refuse.
func queryNvidiaTraits() [][]string {
	rows, _ := askNvidia("--query-gpu=uuid,compute_mode,display_active,compute_cap")
	return rows
}

func withTraits(cards []GPU, traits [][]string) []GPU {
	// Under MPS, its server is the card's one process, and any number may be its clients.
	_, noMPS := os.Stat(filepath.Join(cmp.Or(os.Getenv("CUDA_MPS_PIPE_DIRECTORY"), "/tmp/nvidia-mps"), "control"))
	for _, cells := range traits {
		if i := slices.IndexFunc(cards, func(g GPU) bool { return g.UUID == cells[0] }); i >= 0 && len(cells) == 4 {
			card := &cards[i]
			card.Exclusive, card.prohibited = strings.HasPrefix(cells[1], "Exclusive") && noMPS != nil, cells[1] == "Prohibited"
			card.display = cells[2] == "Enabled"
			card.generation, _ = strconv.ParseFloat(cells[3], 64)
		}
	}
	return cards
}

// fastestFirst is a guess at CUDA's own order, which no tool shows. Equal cards keep that of the bus.
func fastestFirst(cards []GPU) []GPU {
	return slices.SortedStableFunc(slices.Values(cards), func(a, b GPU) int {
		if a.Name == b.Name {
			return 0
		}
		return cmp.Or(cmp.Compare(b.generation, a.generation), cmp.Compare(b.capacity(), a.capacity()))
	})
}

// nvidiaListing is the output of nvidia-smi -L, the only one that names MIG instances.
type nvidiaListing struct {
	cards []GPU
	// instances holds each partitioned card's, by the card's UUID.
	instances map[string][]GPU
}

var (
	listedCard     = regexp.MustCompile(`^GPU (\d+): (.*) \(UUID: (\S+)\)`)
	listedInstance = regexp.MustCompile(`^\s+(MIG \S+)\s+Device\s+\d+: \(UUID: (\S+)\)`)
)

func listNvidia() nvidiaListing {
	out, _ := ask(nvidiaSMI, "-L") // the query meets the same trouble, and reports it
	listing := nvidiaListing{instances: map[string][]GPU{}}
	var card GPU
	for line := range strings.Lines(out) {
		if match := listedCard.FindStringSubmatch(line); match != nil {
			card = GPU{ID: match[1], Name: match[2], UUID: match[3]}
			listing.cards = append(listing.cards, card)
		} else if match := listedInstance.FindStringSubmatch(line); match != nil {
			instance := GPU{ID: match[2], UUID: match[2], Name: card.Name + " " + match[1]}
			listing.instances[card.UUID] = append(listing.instances[card.UUID], instance)
		}
	}
	return listing
}

// visibleNvidia returns the devices that trials may have, and the variable that
// narrowed them, if one did. A partitioned card counts as its instances.
func visibleNvidia(cards []GPU, listing nvidiaListing, someLost bool) (devices []GPU, narrowedBy string, n naming) {
	ids, narrowed := listIn(cudaVisible)
	if narrowed {
		// The user's numbers keep the meaning that they have in the user's shell.
		if os.Getenv(deviceOrder) != "PCI_BUS_ID" {
			for i, card := range fastestFirst(cards) {
				card.ID = cards[i].ID
				cards[i] = card
			}
		}
		narrowedBy, cards = cudaVisible, pickNvidia(cards, ids, someLost)
	}
	for i, card := range cards {
		// CUDA numbers only the whole cards that it can use, so a card after a
		// lost or a partitioned one is safe to name only by its UUID.
		if !narrowed && (card.ID != strconv.Itoa(i) || len(listing.instances) > 0) {
			card.ID = card.UUID
		}
		if instances := listing.instances[card.UUID]; len(instances) > 0 {
			devices = append(devices, instances...)
		} else {
			devices = append(devices, card)
		}
	}
	if !narrowed {
		devices = fastestFirst(devices)
	}
	return devices, narrowedBy, naming{busOrder: !narrowed}
}

func pickNvidia(cards []GPU, ids []string, someLost bool) []GPU {
	for _, id := range ids {
		if strings.HasPrefix(id, "MIG-") {
			cards = append(cards, GPU{UUID: id, Name: "MIG instance"})
		}
	}
	if someLost {
		ids = slices.DeleteFunc(ids, func(id string) bool { return len(pick(cards, []string{id})) == 0 })
	}
	return pick(cards, ids)
}
