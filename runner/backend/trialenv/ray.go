package trialenv

import (
	"fmt"

	"sweeptui/resources/rllib"
)

// Ray says how a Ray instance inside the trial is to be treated.
type Ray struct {
	// Confined gives the trial an instance of its own, which sees only the
	// trial's share. That is right where the sweep file declares CPUs.
	Confined bool
	// Version is 0 if the sweep file does not say.
	Version rllib.Version
}

func (t Trial) confineRay(env *changes) {
	if !t.Ray.Confined {
		return
	}
	// Before Ray 2, only the absence of an address means a fresh instance.
	if t.Ray.Version != 0 && t.Ray.Version.Major() < 2 {
		env.unset("RAY_ADDRESS")
	} else {
		env.set("RAY_ADDRESS", "local")
	}
	gpus := max(len(t.GPUs), t.Reserved.GPU.Floor())
	env.set("RAY_OVERRIDE_RESOURCES", fmt.Sprintf(`{"CPU":%d,"GPU":%d}`, t.Reserved.CPU.Ceil(), gpus))
}
