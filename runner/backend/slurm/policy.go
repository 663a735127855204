package slurm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sweeptui/resources"
	"sweeptui/runner/backend"
)

// policy is how the sweep's partitions deal with its jobs.
type policy struct {
	client
	// kinds holds the nodes, with equal ones together.
	kinds []nodeKind
	// someAway means that a node is down or drained.
	someAway bool
}

type nodeKind struct {
	node
	// whole is what jobs can have of it together, and largest what one job can ask for.
	whole, largest resources.Size
	// count leaves out the nodes that were counted under another partition.
	count int
}

func newPolicy(c client, nodes []node) *policy {
	p := &policy{client: c}
	counted := map[string]bool{}
	for _, n := range nodes {
		i := slices.IndexFunc(p.kinds, func(k nodeKind) bool {
			return k.partition.name == n.partition.name && k.cpus == n.cpus && k.threads == n.threads && k.memory == n.memory && k.gres == n.gres
		})
		if i < 0 {
			i, p.kinds = len(p.kinds), append(p.kinds, p.measure(n))
		}
		if !counted[n.name] {
			p.kinds[i].count++
		}
		counted[n.name], p.someAway = true, p.someAway || n.away
	}
	return p
}

func (p *policy) measure(n node) nodeKind {
	cpus := min(n.cpus, cmp.Or(number(n.partition.own["MaxCPUsPerNode"]), n.cpus))
	whole := resources.Size{CPU: resources.AmountOf(float64(cpus)), Memory: n.memory}
	for kind, count := range n.gpus() {
		if wanted := p.gpuKind(); wanted == "" || strings.EqualFold(kind, wanted) {
			whole.GPU += resources.AmountOf(float64(count))
		}
	}
	largest := whole
	if p.oneThreadPerCore() {
		largest.CPU = resources.AmountOf(float64(cpus / n.threads))
	}
	if perNode, perCPU := n.partition.memoryRule("Max"); perNode > 0 || perCPU > 0 {
		largest.Memory = min(n.memory, cmp.Or(perNode, perCPU*resources.Bytes(cpus)))
	}
	return nodeKind{node: n, whole: whole, largest: largest}
}

func (p *policy) oneThreadPerCore() bool {
	return strings.Contains(p.get("hint"), "nomultithread") || p.get("hint") == "compute_bound" || p.get("threads-per-core") == "1"
}

// gpuKinds returns the types of GPU in the partitions.
func (p *policy) gpuKinds() []string {
	kinds := map[string]int{}
	for _, k := range p.kinds {
		maps.Copy(kinds, k.gpus())
	}
	delete(kinds, "")
	return slices.Sorted(maps.Keys(kinds))
}

// Grant returns what a job is submitted with.
func (p *policy) Grant(size resources.Size) resources.Size { return p.grant(size) }

// AtOnce returns how many such jobs the idle nodes run together.
func (p *policy) AtOnce(job resources.Size) int {
	total := 0
	for _, k := range p.kinds {
		if !k.holds(job) {
			continue
		}
		taken := p.takes(job, k)
		each := int(k.whole.CPU / taken.CPU)
		if taken.GPU > 0 {
			each = min(each, int(k.whole.GPU/taken.GPU))
		}
		if taken.Memory > 0 {
			each = min(each, int(k.whole.Memory/taken.Memory))
		}
		total += max(each, 1) * k.count
	}
	return max(total, 1)
}

func (k nodeKind) holds(job resources.Size) bool {
	return job.CPU <= k.largest.CPU && job.GPU <= k.largest.GPU && job.Memory <= k.largest.Memory
}

// takes returns how much of a node a job keeps from other jobs, which is often
// more than it asked for.
func (p *policy) takes(job resources.Size, k nodeKind) resources.Size {
	if k.partition.givesWholeNodes() || p.isExclusive() {
		return k.whole
	}
	cpus := job.CPU.Ceil()
	if _, perCPU := k.partition.memoryRule("Max"); perCPU > 0 {
		cpus = max(cpus, int((job.Memory+perCPU-1)/perCPU))
	}
	// Two jobs never share a core.
	if p.oneThreadPerCore() {
		cpus *= k.threads
	} else {
		cpus = (cpus + k.threads - 1) / k.threads * k.threads
	}
	taken := resources.Size{CPU: resources.AmountOf(float64(cpus)), GPU: job.GPU}
	if k.partition.selects("MEMORY") {
		taken.Memory = cmp.Or(job.Memory, p.defaultMemory(taken, k), k.largest.Memory)
	}
	return taken
}

// isExclusive leaves out --exclusive=user, under which a user's jobs still share a node.
func (p *policy) isExclusive() bool {
	if mode, has := p.written["exclusive"]; has {
		return mode == ""
	}
	return p.inherited.has("exclusive") && !slices.Contains([]string{"user", "mcs"}, p.inherited["exclusive"])
}

// defaultMemory returns 0 where a job without a figure of its own gets all there is.
func (p *policy) defaultMemory(taken resources.Size, k nodeKind) resources.Bytes {
	if p.get("mem") != "" {
		return 0 // --mem=0 asks for just that
	}
	perNode, perCPU := k.partition.memoryRule("Def")
	if perNode == 0 && perCPU == 0 {
		_, perCPU = k.partition.memoryRule("Max")
	}
	perGPU := k.partition.defaultMemoryPerGPU()
	return cmp.Or(perGPU*resources.Bytes(taken.GPU.Ceil()), perNode, perCPU*resources.Bytes(taken.CPU.Ceil()))
}

// Review asks sbatch whether it would take such a job.
func (p *policy) Review(job resources.Size) backend.Review {
	var review backend.Review
	err := p.rehearse(job)
	switch {
	case err == nil:
	case passing.MatchString(err.Error()):
		review.Warnings = []string{"Slurm would not take a job just now, so trials may have to wait: " + err.Error()}
	// sbatch says the same of a job that only nodes that are away could hold.
	case p.someAway && strings.Contains(err.Error(), "node") && strings.Contains(err.Error(), "not available"):
		review.Warnings = []string{"no node that is up now could run some of the trials, so they may have to wait: " + err.Error()}
	default:
		review.Refusal = "sbatch --test-only says: " + err.Error()
	}
	for _, k := range p.kinds {
		if k.holds(job) && p.losesNodeToMemory(job, k) {
			review.Warnings = append(review.Warnings, fmt.Sprintf("the partition %s gives a job that names no memory all of a node's, so each trial keeps a whole node busy; set memory under [resources]", k.partition.name))
			break
		}
	}
	return review
}

func (p *policy) losesNodeToMemory(job resources.Size, k nodeKind) bool {
	taken := p.takes(job, k)
	return job.Memory == 0 && p.get("mem") == "" && taken.Memory == k.whole.Memory && taken.CPU < k.whole.CPU
}
