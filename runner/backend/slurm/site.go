// Package slurm runs each trial as one job on one node of a Slurm cluster,
// under a keeper. Slurm does the queueing and the placing.
package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sweeptui/resources/host"
	"sweeptui/runner/backend"
	"sweeptui/runner/spec"
	"sweeptui/text"
)

// mostJobs is how many jobs are submitted at once, unless the file says.
const mostJobs = 20

// Survey reads the nodes of the sweep's partition, and its rules.
func Survey(sweep *spec.Sweep, overrides host.Overrides) (backend.Site, error) {
	if overrides != (host.Overrides{}) {
		return backend.Site{}, errors.New("--cpus, --gpus and --memory describe this host; under Slurm the partition's nodes count, so leave them out")
	}
	if err := sweep.Resources.RefuseSpreading("a Slurm trial is one job on one node"); err != nil {
		return backend.Site{}, err
	}
	c := client{readOptions(sweep.Slurm)}
	warnings, err := c.check()
	if err != nil {
		return backend.Site{}, err
	}
	nodes, err := c.readNodes()
	if err != nil {
		return backend.Site{}, err
	}
	site, err := siteOf(sweep, c, nodes)
	site.Warnings = append(warnings, site.Warnings...)
	return site, err
}

func siteOf(sweep *spec.Sweep, c client, nodes []node) (backend.Site, error) {
	nodes, err := choose(nodes, c.get("partition"))
	if err != nil {
		return backend.Site{}, err
	}
	p := newPolicy(c, nodes)
	site := backend.Site{Remote: true, Policy: p, Where: "the largest node", MaxConcurrent: cmp.Or(sweep.Limits.MaxConcurrent, mostJobs)}
	if kind := c.gpuKind(); kind != "" && !slices.ContainsFunc(p.gpuKinds(), func(k string) bool { return strings.EqualFold(k, kind) }) {
		return site, unknownGPUType(kind, p.gpuKinds())
	}
	var partitions []partition
	count := 0
	for _, k := range p.kinds {
		site.Nodes, count = append(site.Nodes, k.largest), count+k.count
		if !slices.ContainsFunc(partitions, func(other partition) bool { return other.name == k.partition.name }) {
			partitions = append(partitions, k.partition)
		}
	}
	var names []string
	for _, part := range partitions {
		names = append(names, part.name)
		if state := cmp.Or(part.own["State"], "UP"); state != "UP" {
			site.Warnings = append(site.Warnings, fmt.Sprintf("the partition %s is %s, so no job starts there until that changes", part.name, state))
		}
	}
	if c.GPUType != "" && !sweep.Resources.DeclaresGPUs && len(c.Args) == 0 {
		site.Warnings = append(site.Warnings, "slurm.gpu_type is set, but the file asks for no GPU; add gpu = 1 under [resources]")
	}
	site.Summary = []string{
		fmt.Sprintf("Slurm partition %s: %s, of which a job can have up to %v.", text.List(slices.Sorted(slices.Values(names)), 5), text.Count(count, "node"), site.Largest()),
		"A trial is one job on one node. Shares of a CPU or a GPU are rounded up to whole ones.",
	}
	if slices.ContainsFunc(p.kinds, func(k nodeKind) bool { return k.threads > 1 }) && !p.oneThreadPerCore() {
		site.Summary = append(site.Summary, "A CPU here is a hyperthread, and a job takes whole cores.")
	}
	return site, checkTime(&site, c.options, partitions, sweep.Limits.Timeout)
}

func unknownGPUType(kind string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("the partition has no GPU of the type %q, nor of any other type; choose another partition, or name no type", kind)
	}
	return fmt.Errorf("the partition has no GPU of the type %q; %s", kind, text.Suggest(kind, known))
}

// checkTime holds a job's time against the partitions' limits. sbatch --test-only
// does not, and a job that asks for too much stays pending for good.
func checkTime(site *backend.Site, o options, partitions []partition, timeout time.Duration) error {
	const unlimited = time.Duration(1<<63 - 1)
	var allowed, byDefault time.Duration
	for _, p := range partitions {
		most := cmp.Or(parseTime(p.own["MaxTime"]), unlimited)
		allowed, byDefault = max(allowed, most), max(byDefault, cmp.Or(parseTime(p.own["DefaultTime"]), most))
	}
	given := byDefault
	if o.get("time") != "" {
		given = parseTime(o.get("time"))
	}
	if cmp.Or(parseTime(o.get("time-min")), given) > allowed {
		problem := fmt.Sprintf("each job asks for the time %s, but the partition allows %s (MaxTime), so it would stay pending forever; lower time under [slurm]", o.get("time"), text.Duration(allowed))
		if o.get("qos") == "" {
			return errors.New(problem)
		}
		site.Warnings = append(site.Warnings, problem+", unless your QOS lifts that limit")
		return nil
	}
	if given == 0 || given == unlimited {
		return nil
	}
	site.Summary = append(site.Summary, fmt.Sprintf("Slurm ends a job after %s.", text.Duration(given)))
	if timeout > given {
		site.Warnings = append(site.Warnings, fmt.Sprintf("limits.timeout is %s, but Slurm ends a job after %s; raise time under [slurm]", text.Duration(timeout), text.Duration(given)))
	}
	return nil
}
