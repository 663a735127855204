package slurm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sweeptui/resources"
	"sweeptui/text"
)

// node is a machine as seen through one of its partitions.
type node struct {
	name      string
	partition partition
	cpus      int
	// threads is how many of its CPUs make one core.
	threads int
	memory  resources.Bytes
	// gres lists its devices, as in "gpu:a100:4(S:0-1),gpu:2".
	gres string
	// away means down or drained. Such nodes count, since they come back.
	away bool
}

// partition holds a partition's settings by the names that slurm.conf gives them.
type partition struct {
	name      string
	isDefault bool
	own       map[string]string
	// cluster has the settings that hold where the partition has none.
	cluster map[string]string
}

// readNodes asks Slurm what it has. Only sinfo has to answer, since some clusters
// keep their configuration private.
func (c client) readNodes() ([]node, error) {
	ctx := context.Background()
	listing, err := c.call(ctx, invocation{program: "sinfo", args: []string{"--noheader", "--all", "--Node", "--format=%P|%N|%c|%m|%G|%X|%Y|%T"}})
	if err != nil {
		return nil, fmt.Errorf("%w; --backend slurm needs a machine from which jobs can be submitted", err)
	}
	partitions, _ := c.call(ctx, invocation{program: "scontrol", args: []string{"--all", "--oneliner", "show", "partition"}})
	config, _ := c.call(ctx, invocation{program: "scontrol", args: []string{"show", "config"}})
	return parseNodes(listing, partitions, config), nil
}

var awayState = regexp.MustCompile(`down|drain|fail|maint|reserved|inval|future|unknown|\*`)

func parseNodes(listing, partitions, config string) []node {
	cluster, own := parseConfig(config), parsePartitions(partitions)
	var nodes []node
	for line := range strings.Lines(listing) {
		cells := strings.Split(strings.TrimSpace(line), "|")
		if len(cells) < 5 {
			continue
		}
		name, isDefault := strings.CutSuffix(cells[0], "*")
		n := node{name: cells[1], partition: partition{name, isDefault, own[name], cluster}, cpus: number(cells[2]), threads: 1,
			memory: parseMemory(cells[3]), gres: cells[4]}
		if len(cells) == 8 {
			if cores := number(cells[5]) * number(cells[6]); cores > 0 {
				n.threads = max(n.cpus/cores, 1)
			}
			n.away = awayState.MatchString(cells[7])
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// number returns 0 for what is none, such as "UNLIMITED".
func number(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func parseConfig(config string) map[string]string {
	settings := map[string]string{}
	for line := range strings.Lines(config) {
		if name, value, found := strings.Cut(line, "="); found {
			settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return settings
}

func parsePartitions(listing string) map[string]map[string]string {
	partitions := map[string]map[string]string{}
	for line := range strings.Lines(listing) {
		settings := parseConfig(strings.ReplaceAll(line, " ", "\n"))
		partitions[settings["PartitionName"]] = settings
	}
	return partitions
}

// choose returns the nodes of the wanted partitions, or of the default one. A
// node that is in several of them comes once for each.
func choose(nodes []node, wanted string) ([]node, error) {
	known := map[string]bool{}
	for _, n := range nodes {
		known[n.partition.name] = true
	}
	chosen := slices.DeleteFunc(slices.Clone(nodes), func(n node) bool {
		return !slices.Contains(strings.Split(wanted, ","), n.partition.name) && (wanted != "" || !n.partition.isDefault)
	})
	if len(chosen) == 0 {
		remedy := text.Suggest(wanted, slices.Sorted(maps.Keys(known)))
		return nil, fmt.Errorf("the partition %q has no nodes; set partition under [slurm]: %s", cmp.Or(wanted, "(default)"), remedy)
	}
	return chosen, nil
}

var gpuEntry = regexp.MustCompile(`(?:^|,)gpu(?::([^:,(]+))?(?::no_consume)?:(\d+)`)

// gpus counts the node's GPUs by type, with "" for those that have none.
func (n node) gpus() map[string]int {
	counts := map[string]int{}
	for _, match := range gpuEntry.FindAllStringSubmatch(n.gres, -1) {
		counts[match[1]] += number(match[2])
	}
	return counts
}

// selects reports whether the way in which nodes are divided involves a word, such as "MEMORY".
func (p partition) selects(word string) bool {
	parameters := p.own["SelectTypeParameters"]
	if parameters == "" || parameters == "NONE" {
		parameters = p.cluster["SelectTypeParameters"]
	}
	return strings.Contains(strings.ToUpper(parameters), word)
}

func (p partition) givesWholeNodes() bool {
	// Slurm has said "Exclusive" since 26.05.
	return slices.Contains([]string{"NODE", "TOPO"}, p.own["Exclusive"]) || p.own["OverSubscribe"] == "EXCLUSIVE" || p.cluster["SelectType"] == "select/linear"
}

// memoryRule returns the "Def" or "Max" memory, of which at most one figure is set.
func (p partition) memoryRule(prefix string) (perNode, perCPU resources.Bytes) {
	for _, settings := range []map[string]string{p.own, p.cluster} {
		perNode, perCPU = parseMemory(settings[prefix+"MemPerNode"]), parseMemory(settings[prefix+"MemPerCPU"])
		if perNode > 0 || perCPU > 0 {
			break
		}
	}
	return perNode, perCPU
}

var memoryPerGPU = regexp.MustCompile(`DefMemPerGPU=(\d+)`)

func (p partition) defaultMemoryPerGPU() resources.Bytes {
	if match := memoryPerGPU.FindStringSubmatch(p.own["JobDefaults"] + " " + p.cluster["JobDefaults"]); match != nil {
		return parseMemory(match[1])
	}
	return 0
}

// parseTime reads minutes, minutes:seconds, hours:minutes:seconds, or days-hours
// with minutes and seconds optional. It returns 0 for anything else, such as "UNLIMITED".
func parseTime(s string) time.Duration {
	units := []time.Duration{time.Minute, time.Second}
	if strings.Contains(s, "-") {
		units = []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
	} else if strings.Count(s, ":") == 2 {
		units = []time.Duration{time.Hour, time.Minute, time.Second}
	}
	var total time.Duration
	for i, part := range strings.Split(strings.Replace(s, "-", ":", 1), ":") {
		n, err := strconv.ParseUint(part, 10, 16)
		if err != nil || i >= len(units) {
			return 0
		}
		total += time.Duration(n) * units[i]
	}
	return total
}
