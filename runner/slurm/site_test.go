package slurm

import (
	"fmt"
	"testing"
)

func TestAPartitionsNodesAreRead(t *testing.T) {
	const listing = "cpu*|a|64|256000|(null)\ngpu|b|16|128000|gpu:a100:4(S:0-1),gpu:2,mps:100\ndebug|b|16|128000|gpu:6\n"
	for wanted, want := range map[string]string{
		"":          "[64 CPUs, 250 GiB]",
		"gpu":       "[16 CPUs, 6 GPUs, 125 GiB]",
		"gpu,debug": "[16 CPUs, 6 GPUs, 125 GiB]",
	} {
		if site, err := siteOf(listing, wanted); fmt.Sprint(site.Nodes) != want {
			t.Errorf("partition %q has %v (%v), want %s", wanted, site.Nodes, err, want)
		}
	}
}
