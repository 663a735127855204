// Package trialenv works out what a trial is told through its environment: who
// it is, and how much of the machine is its own.
package trialenv

import (
	"fmt"
	"os"
	"strconv"

	"sweeptui/resources"
	"sweeptui/resources/rllib"
)

// ThreadVariables tell numerical libraries how many threads to use.
var ThreadVariables = []string{"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}

// Attempt is one run of a trial, as far as its environment tells of it.
type Attempt struct {
	Trial, Number int
	Seed          int64
	Dir           string
	// Reserved is what the site sets aside.
	Reserved resources.Size
	// Threads is what each process may use of that, or 0 to leave it to the libraries.
	Threads int
	// Devices are the changes that show it its GPUs, or hide them. Without any, it
	// sees what it would by hand, or what the site gives it.
	Devices []string
	// SharesGPUs means that it must take only the GPU memory that it needs.
	SharesGPUs bool
	// Port is 0 if the trial has none.
	Port int
	// BorrowsVenv means that it runs in a copy of the project, with the original's Python environment.
	BorrowsVenv bool
	// OwnRay keeps it from joining a Ray that runs already. RayShare, if not nil, is
	// all that its Ray may have. RayVersion is 0 if the sweep file does not say.
	OwnRay     bool
	RayShare   *resources.Size
	RayVersion rllib.Version
}

// Changes returns what to change in this process's environment for the trial:
// NAME=value sets a variable, and a bare NAME removes one.
func (a Attempt) Changes() []string {
	env := changes{
		"SWEEPTUI_TRIAL=" + strconv.Itoa(a.Trial),
		"SWEEPTUI_TRIAL_DIR=" + a.Dir,
		"SWEEPTUI_SEED=" + strconv.FormatInt(a.Seed, 10),
		"SWEEPTUI_CPUS=" + a.Reserved.CPU.String(),
		"SWEEPTUI_ATTEMPT=" + strconv.Itoa(a.Number),
		"PYTHONUNBUFFERED=1",
		// Where this is set, Lightning leaves it to srun to start a process for
		// each device, and so trains on the first alone.
		"SLURM_NTASKS",
	}
	if a.Reserved.Memory > 0 {
		env.set("SWEEPTUI_MEMORY", strconv.FormatInt(int64(a.Reserved.Memory), 10))
	}
	// The user's OMP_NUM_THREADS is meant for MKL and OpenBLAS too, whose own variables would win over it.
	if a.Threads > 0 && os.Getenv("OMP_NUM_THREADS") == "" {
		for _, name := range ThreadVariables {
			env.setDefault(name, strconv.Itoa(a.Threads))
		}
	}
	if a.Port != 0 {
		env.setDefault("MASTER_PORT", strconv.Itoa(a.Port))
		env.setDefault("PET_MASTER_PORT", strconv.Itoa(a.Port)) // torchrun reads only this one
	}
	// JAX and TensorFlow would take most of the card at their first operation.
	if a.SharesGPUs {
		env.setDefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
		env.setDefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
	}
	// "uv run" would point the user's editable install at the copy.
	if a.BorrowsVenv {
		env.setDefault("UV_NO_SYNC", "1")
	}
	a.confineRay(&env)
	return append(env, a.Devices...)
}

func (a Attempt) confineRay(env *changes) {
	switch {
	case !a.OwnRay:
	// Before Ray 2, only the absence of an address means a fresh instance.
	case a.RayVersion != 0 && a.RayVersion.Major() < 2:
		env.unset("RAY_ADDRESS")
	default:
		env.set("RAY_ADDRESS", "local")
	}
	switch share := a.RayShare; {
	case share == nil:
	case share.GPU == 0 && a.Devices == nil: // it counts the cards that it sees
		env.set("RAY_OVERRIDE_RESOURCES", fmt.Sprintf(`{"CPU":%d}`, share.CPU.Ceil()))
	default:
		env.set("RAY_OVERRIDE_RESOURCES", fmt.Sprintf(`{"CPU":%d,"GPU":%d}`, share.CPU.Ceil(), share.GPU.Ceil()))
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
