// Package slurm runs each trial as one job on one node of a Slurm cluster,
// under a keeper. Slurm does the queueing and the placing.
package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/runner/backend"
	"sweeptui/runner/spec"
	"sweeptui/runner/text"
)

// mostJobs is how many jobs are submitted at once, unless the file says.
const mostJobs = 20

// Survey reads the nodes of the sweep's partition.
func Survey(sweep *spec.Sweep, overrides host.Overrides) (backend.Site, error) {
	if overrides != (host.Overrides{}) {
		return backend.Site{}, errors.New("--cpus, --gpus and --memory describe this host; under Slurm the partition's nodes count, so leave them out")
	}
	if err := sweep.Resources.RefuseSpreading("a Slurm trial is one job on one node"); err != nil {
		return backend.Site{}, err
	}
	listing, err := call("", "sinfo", "--noheader", "--all", "--Node", "--format=%P|%N|%c|%m|%G")
	if err != nil {
		return backend.Site{}, fmt.Errorf("%w; --backend slurm needs a machine from which jobs can be submitted", err)
	}
	site, err := siteOf(listing, sweep.Slurm.Partition)
	site.MaxConcurrent = cmp.Or(sweep.Limits.MaxConcurrent, mostJobs)
	return site, err
}

// siteOf reads sinfo's listing. Nodes that are down count too: they come back.
func siteOf(listing, wanted string) (backend.Site, error) {
	site := backend.Site{Remote: true, Where: "the largest node"}
	var partitions, chosen []string
	seen := map[string]bool{}
	for line := range strings.Lines(listing) {
		cells := strings.Split(strings.TrimSpace(line), "|")
		if len(cells) != 5 {
			continue
		}
		partition, isDefault := strings.CutSuffix(cells[0], "*")
		partitions = append(partitions, partition)
		if seen[cells[1]] || !slices.Contains(strings.Split(wanted, ","), partition) && (wanted != "" || !isDefault) {
			continue
		}
		seen[cells[1]], chosen = true, append(chosen, partition)
		cpus, _ := strconv.ParseFloat(cells[2], 64)
		megabytes, _ := strconv.ParseInt(cells[3], 10, 64)
		site.Nodes = append(site.Nodes, resources.Size{CPU: resources.AmountOf(cpus), GPU: gpusIn(cells[4]), Memory: resources.Bytes(megabytes) * resources.MiB})
	}
	if len(site.Nodes) == 0 {
		remedy := text.Suggest(wanted, slices.Compact(slices.Sorted(slices.Values(partitions))))
		return site, fmt.Errorf("the partition %q has no nodes; set partition under [slurm]: %s", cmp.Or(wanted, "(default)"), remedy)
	}
	site.Summary = []string{
		fmt.Sprintf("Slurm partition %s: %s, the largest with %v (sinfo).", text.List(slices.Compact(slices.Sorted(slices.Values(chosen))), 5), text.Count(len(site.Nodes), "node"), site.Largest()),
		"A trial is one job on one node. Shares of a CPU or a GPU are rounded up to whole ones.",
	}
	return site, nil
}

var gpuEntry = regexp.MustCompile(`(?:^|,)gpu(?::[^:,(]+)*:(\d+)`)

// gpusIn reads a list such as "gpu:a100:4(S:0-1),gpu:2".
func gpusIn(gres string) (total resources.Amount) {
	for _, match := range gpuEntry.FindAllStringSubmatch(gres, -1) {
		n, _ := strconv.ParseFloat(match[1], 64)
		total += resources.AmountOf(n)
	}
	return total
}
