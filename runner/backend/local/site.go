// Package local runs trials on this machine, each under a keeper.
package local

import (
	"fmt"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/resources/ledger"
	"sweeptui/runner/backend"
)

// Survey finds what this machine has, and who else is using it.
func Survey(overrides host.Overrides) (backend.Site, error) {
	h, err := host.Detect(overrides)
	site := backend.Site{Host: h, Nodes: []resources.Size{h.Size}, Where: "this host", Inventory: h.Inventory(), Devices: h.DeviceIDs(), Warnings: h.Warnings}
	site.Summary = append(site.Summary, fmt.Sprintf("This host: %s (%s), %s (%s), %v of memory (%s).",
		resources.CPU.Quantity(h.CPU.Float()), h.CPUSource, resources.GPU.Quantity(h.GPU.Float()), h.GPUSource, h.Memory, h.MemorySource))
	for _, gpu := range h.Devices {
		if !gpu.Busy() || gpu.Memory == nil {
			continue
		}
		consequence := "free devices go first"
		if gpu.Full() && overrides.GPUs == nil && !h.Nested {
			consequence = "no trial gets it until they free it"
		}
		site.Summary = append(site.Summary, fmt.Sprintf("GPU %s (%s): other programs hold %v of its %v, so %s.", gpu.ID, gpu.Name, gpu.MemoryUsed, gpu.Memory, consequence))
	}
	site.Others = ledger.Others("")
	for _, other := range site.Others {
		site.Summary = append(site.Summary, fmt.Sprintf("Also running here: %v (%s).", other, other.Folder))
	}
	return site, err
}
