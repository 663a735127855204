package preflight

import (
	"fmt"
	"slices"

	"sweeptui/resources/host"
	"sweeptui/runner/spec"
)

// Advice returns what is likely to be a mistake in a sweep that can run all the same.
func (r *Report) Advice() []string {
	return slices.Concat(r.adviseOnTuning(), r.adviseOnGPUs(), r.advice)
}

func (r *Report) adviseOnGPUs() []string {
	mostGPUs := 0
	for _, s := range r.Shapes {
		mostGPUs = max(mostGPUs, s.Demand.Total().GPU.Ceil())
	}
	if mostGPUs > 1 && slices.ContainsFunc(r.Site.Host.Devices, host.GPU.IsMIG) {
		return []string{"a trial asks for several GPUs, but a process can use only one MIG instance; ask for one, or list whole cards in CUDA_VISIBLE_DEVICES"}
	}
	return nil
}

// adviseOnTuning warns of parameters whose best value is just the easiest or the luckiest.
func (r *Report) adviseOnTuning() (advice []string) {
	for _, p := range r.sweep.Search.Space {
		switch r.sweep.ChanceOf(p) {
		case spec.SeedChance:
			advice = append(advice, fmt.Sprintf("%s is being tuned, so the winner may only have had the luckiest seed; "+
				"take it out of [params], put {seed} in the command and set search.repeats, or list it in search.across", p.Name))
		case spec.TaskChance:
			advice = append(advice, fmt.Sprintf("%s is being tuned, so the winner may only have had the easiest of its values; "+
				"to rank each configuration over all of them, set across = [%q] under [search]", p.Name, p.Name))
		}
	}
	return advice
}
