package trialenv

import (
	"slices"
	"strings"
	"testing"

	"sweeptui/resources"
	"sweeptui/resources/rllib"
)

func TestChanges(t *testing.T) {
	oldRay, err := rllib.ParseVersion("1.3")
	if err != nil {
		t.Fatal(err)
	}
	twoGPUs := resources.Size{CPU: resources.AmountOf(2.5), GPU: 2 * resources.One}
	for _, c := range []struct {
		name            string
		trial           Trial
		inherited       []string
		want, untouched []string
	}{
		{name: "a trial without GPUs sees none, on either make",
			want: []string{"CUDA_VISIBLE_DEVICES=", "HIP_VISIBLE_DEVICES="}, untouched: []string{"MASTER_PORT", "RAY_ADDRESS"}},
		{name: "a trial sees its own devices",
			trial: Trial{Reserved: twoGPUs, GPUs: []resources.Share{{Device: "3"}, {Device: "1"}}},
			want:  []string{"CUDA_VISIBLE_DEVICES=3,1", "HIP_VISIBLE_DEVICES=3,1", "CUDA_DEVICE_ORDER=PCI_BUS_ID"}},
		{name: "a site that assigns devices names them",
			trial: Trial{Reserved: twoGPUs, SiteAssignsDevices: true, Ray: Ray{Confined: true}},
			want:  []string{`RAY_OVERRIDE_RESOURCES={"CPU":3,"GPU":2}`, "RAY_ADDRESS=local"}, untouched: []string{"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"}},
		{name: "a job without GPUs sees none of its node's",
			trial: Trial{SiteAssignsDevices: true}, want: []string{"CUDA_VISIBLE_DEVICES="}},
		{name: "the port and the threads are defaults",
			trial: Trial{Port: 20001, Threads: 2}, want: []string{"MASTER_PORT=20001", "OMP_NUM_THREADS=2"}},
		{name: "the user's port and threads win",
			trial: Trial{Port: 20001, Threads: 2}, inherited: []string{"MASTER_PORT", "OMP_NUM_THREADS"},
			want: []string{"MKL_NUM_THREADS=2"}, untouched: []string{"MASTER_PORT", "OMP_NUM_THREADS"}},
		{name: "an old Ray gets no address", trial: Trial{Ray: Ray{Confined: true, Version: oldRay}}, want: []string{"RAY_ADDRESS"}},
		{name: "a trial is no task of an allocation", want: []string{"SLURM_NTASKS"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, name := range append([]string{"MASTER_PORT", "CUDA_DEVICE_ORDER"}, ThreadVariables...) {
				t.Setenv(name, "")
			}
			for _, name := range c.inherited {
				t.Setenv(name, "7")
			}
			got := c.trial.Changes()
			for _, want := range c.want {
				if !slices.Contains(got, want) {
					t.Errorf("no %s in %q", want, got)
				}
			}
			for _, change := range got {
				if name, _, _ := strings.Cut(change, "="); slices.Contains(c.untouched, name) {
					t.Errorf("%s is changed: %q", name, change)
				}
			}
		})
	}
}
