// Package local runs trials on this machine, each under a keeper.
package local

import (
	"fmt"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/runner/backend"
)

// Survey finds what this machine has.
func Survey(overrides host.Overrides) (backend.Site, error) {
	h, err := host.Detect(overrides)
	site := backend.Site{Nodes: []resources.Size{h.Size}, Where: "this host", Devices: h.DeviceIDs(), Warnings: h.Warnings}
	site.Summary = append(site.Summary, fmt.Sprintf("This host: %s (%s), %s (%s), %v of memory (%s).",
		resources.CPU.Quantity(h.CPU.Float()), h.CPUSource, resources.GPU.Quantity(h.GPU.Float()), h.GPUSource, h.Memory, h.MemorySource))
	for _, gpu := range h.Devices {
		if gpu.Busy() && gpu.Memory != nil {
			site.Summary = append(site.Summary, fmt.Sprintf("GPU %s (%s): other programs hold %v of its %v, so free devices go first.", gpu.ID, gpu.Name, gpu.MemoryUsed, gpu.Memory))
		}
	}
	return site, err
}
