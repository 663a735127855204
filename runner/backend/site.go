// Package backend holds what the runner and its backends say to each other.
// The backends are in packages local and slurm.
package backend

import (
	"cmp"
	"slices"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/resources/ledger"
)

// Site is what a backend has to run trials on.
type Site struct {
	// Nodes are the machines, and a trial runs on one of them. With a Policy, equal
	// ones stand here once, each as the largest job that it takes.
	Nodes []resources.Size
	// Where names the largest for a person, as in "this host".
	Where string
	// Inventory is what the runner hands out, unless the site is Remote.
	Inventory resources.Inventory
	// Devices names the GPUs, if the runner is the one to hand them out.
	Devices []string
	// Remote means that trials run elsewhere, in whole CPUs and GPUs.
	Remote bool
	// Policy is nil for a site that gives each job just what it asks for.
	Policy Policy
	// Refusals holds the Policy's reason for each size of job that it is known to refuse.
	Refusals map[resources.Size]string
	// MaxConcurrent is the default of limits.max_concurrent; 0 for none.
	MaxConcurrent int
	// Summary says what there is, and where each figure came from.
	Summary, Warnings []string
	// Host is this machine, if that is where the trials run, and Others are the
	// sweeps that were running on it.
	Host   host.Host
	Others []ledger.Holding
}

// Policy is what a site with a queue of its own makes of jobs, beyond the size of its nodes.
type Policy interface {
	// Grant returns what a job is submitted with, for a trial of that size.
	Grant(trial resources.Size) resources.Size
	// AtOnce returns how many jobs of a size that fits the idle site runs together.
	AtOnce(job resources.Size) int
	// Review asks the site about a job, which takes a call to it.
	Review(job resources.Size) Review
}

// Review is what a site has against a job.
type Review struct {
	// Refusal is empty unless the site would never take the job.
	Refusal  string
	Warnings []string
}

// Divided reports whether the sweep itself divides the site's capacity among its
// trials. If not, the site queues them, and only their number is limited.
func (s Site) Divided() bool { return !s.Remote }

// JobsOutliveRunner reports whether jobs go on when the runner dies, so that
// the next one has to adopt them.
func (s Site) JobsOutliveRunner() bool { return s.Remote }

// Largest returns the node with the most CPUs.
func (s Site) Largest() resources.Size {
	return slices.MaxFunc(s.Nodes, func(a, b resources.Size) int {
		return cmp.Or(cmp.Compare(a.CPU, b.CPU), cmp.Compare(a.GPU, b.GPU), cmp.Compare(a.Memory, b.Memory))
	})
}

// Ask returns what the site sets aside for a demand.
func (s Site) Ask(d resources.Demand) resources.Demand {
	if !s.Remote {
		return d
	}
	size := d.Total()
	size.CPU = resources.One * resources.Amount(max(size.CPU.Ceil(), 1))
	size.GPU = resources.One * resources.Amount(d.WholeGPUs())
	if s.Policy != nil {
		size = s.Policy.Grant(size)
	}
	return resources.Demand{Bundles: []resources.Bundle{{Name: "job", Count: 1, Size: size}}}
}

// Shortfalls returns nothing if some node can hold the demand, and otherwise
// what the closest node lacks, or the site's permission.
func (s Site) Shortfalls(d resources.Demand) []resources.Shortfall {
	var closest []resources.Shortfall
	ask := s.Ask(d)
	if len(s.Refusals) > 0 && s.Refusals[ask.Total()] != "" {
		return []resources.Shortfall{{Resource: resources.Permission, Need: 1}}
	}
	for _, node := range s.Nodes {
		short := resources.Shortfalls(ask, node)
		if len(short) == 0 {
			return nil
		}
		if closest == nil || isCloser(short, closest) {
			closest = short
		}
	}
	return closest
}

// isCloser prefers the node that lacks fewer resources, and then the one that has more of the first.
func isCloser(a, b []resources.Shortfall) bool {
	if len(a) != len(b) {
		return len(a) < len(b)
	}
	return a[0].Have/a[0].Need > b[0].Have/b[0].Need
}

// AtOnce returns how many trials with the demand the idle site runs together.
func (s Site) AtOnce(d resources.Demand) int {
	n, ask := 0, s.Ask(d)
	for _, node := range s.Nodes {
		n += resources.AtOnce(ask, node)
	}
	if n > 0 && s.Policy != nil {
		n = s.Policy.AtOnce(ask.Total())
	}
	if s.MaxConcurrent > 0 {
		return min(n, s.MaxConcurrent)
	}
	return n
}
