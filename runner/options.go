package runner

import (
	"cmp"

	"sweeptui/resources/host"
	"sweeptui/runner/store/event"
)

// After returns the options with the site of an earlier run, as far as they name none.
func (o Options) After(last event.Began) Options {
	o.Backend = cmp.Or(o.Backend, last.Backend)
	if o.Backend == last.Backend {
		o.Overrides = host.Overrides{CPU: cmp.Or(o.Overrides.CPU, last.Overrides.CPU), GPUs: cmp.Or(o.Overrides.GPUs, last.Overrides.GPUs),
			Memory: cmp.Or(o.Overrides.Memory, last.Overrides.Memory)}
	}
	return o
}
