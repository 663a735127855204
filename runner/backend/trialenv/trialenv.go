// Package trialenv works out what a trial is told through its environment: who
// it is, and how much of the machine is its own.
package trialenv

import (
	"os"
	"strconv"
	"strings"

	"sweeptui/resources"
)

// ThreadVariables tell numerical libraries how many threads to use.
var ThreadVariables = []string{"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}

// Trial is one attempt, as far as its environment tells of it.
type Trial struct {
	ID, Attempt int
	Seed        int64
	Dir         string
	// Reserved is what the site sets aside, and Threads what each process may use of it.
	Reserved resources.Size
	Threads  int
	GPUs     []resources.Share
	// SiteAssignsDevices means that the site names the reserved GPUs when the job starts.
	SiteAssignsDevices bool
	// Port is 0 if the trial has none.
	Port int
	Ray  Ray
}

// Changes returns what to change in this process's environment for the trial:
// NAME=value sets a variable, and a bare NAME removes one.
func (t Trial) Changes() []string {
	env := changes{
		"SWEEPTUI_TRIAL=" + strconv.Itoa(t.ID),
		"SWEEPTUI_TRIAL_DIR=" + t.Dir,
		"SWEEPTUI_SEED=" + strconv.FormatInt(t.Seed, 10),
		"SWEEPTUI_CPUS=" + t.Reserved.CPU.String(),
		"SWEEPTUI_ATTEMPT=" + strconv.Itoa(t.Attempt),
		"PYTHONUNBUFFERED=1",
		// Where this is set, Lightning leaves it to srun to start a process for
		// each device, and so trains on the first alone.
		"SLURM_NTASKS",
	}
	if t.Reserved.Memory > 0 {
		env.set("SWEEPTUI_MEMORY", strconv.FormatInt(int64(t.Reserved.Memory), 10))
	}
	for _, name := range ThreadVariables {
		env.setDefault(name, strconv.Itoa(t.Threads))
	}
	if t.Port != 0 {
		env.setDefault("MASTER_PORT", strconv.Itoa(t.Port))
	}
	t.showDevices(&env)
	t.confineRay(&env)
	return env
}

func (t Trial) showDevices(env *changes) {
	if t.SiteAssignsDevices && t.Reserved.GPU > 0 {
		return
	}
	devices := make([]string, len(t.GPUs))
	for i, share := range t.GPUs {
		devices[i] = share.Device
	}
	// AMD's runtime reads both, and Ray refuses to start if they differ.
	env.set("CUDA_VISIBLE_DEVICES", strings.Join(devices, ","))
	env.set("HIP_VISIBLE_DEVICES", strings.Join(devices, ","))
	if len(devices) > 0 {
		env.setDefault("CUDA_DEVICE_ORDER", "PCI_BUS_ID") // the order of nvidia-smi
	}
}

type changes []string

func (c *changes) set(name, value string) { *c = append(*c, name+"="+value) }

func (c *changes) unset(name string) { *c = append(*c, name) }

// setDefault leaves alone what the user has set.
func (c *changes) setDefault(name, value string) {
	if os.Getenv(name) == "" {
		c.set(name, value)
	}
}
