package resources

import (
	"fmt"
	"strings"
)

// Wait says why a demand that fits the host cannot start now.
type Wait struct {
	Shortfall
	// Sweeps are the others that hold the resource, or are first in line for it.
	Sweeps []string
	// Filled are the devices that other programs have filled.
	Filled []string
}

// Outside reports whether others are in the way, and not the sweep's own trials.
func (w *Wait) Outside() bool { return len(w.Sweeps) > 0 || len(w.Filled) > 0 }

func (w *Wait) String() string {
	needs := w.Resource.Quantity(w.Need)
	switch {
	case len(w.Sweeps) > 0:
		what := map[Resource]string{CPU: "CPUs", GPU: "a GPU", Memory: "memory"}[w.Resource]
		return fmt.Sprintf("waits for %s, taking turns with the sweep %s", what, strings.Join(w.Sweeps, " and the sweep "))
	case len(w.Filled) > 0:
		return "waits for a GPU: other programs have filled GPU " + strings.Join(w.Filled, ", GPU ") + "; with --gpus, trials start regardless"
	case w.Scattered:
		return fmt.Sprintf("needs %s, and no device has enough free", needs)
	case w.Have == 1 || w.Resource == Memory:
		return fmt.Sprintf("needs %s, %s is free", needs, w.Resource.Figure(w.Have))
	}
	return fmt.Sprintf("needs %s, %s are free", needs, w.Resource.Figure(w.Have))
}
