package spec

import (
	"regexp"
	"slices"
	"strings"
)

var (
	deviceVariable   = regexp.MustCompile(`^(CUDA|HIP|ROCR)_VISIBLE_DEVICES$`)
	deviceAssignment = regexp.MustCompile(`(?:^|[\s;&|("'])((?:CUDA|HIP|ROCR)_VISIBLE_DEVICES)=(\S*)`)
)

// checkDevices finds a file that chooses GPUs by itself. It cannot also have them
// chosen for it.
func (l *loader) checkDevices() {
	for _, n := range l.at("env").entries() {
		if deviceVariable.MatchString(n.Key) {
			l.choosesDevices(n, n.Key)
		}
	}
	for _, n := range l.at("command").items() {
		for _, match := range deviceAssignment.FindAllStringSubmatch(n.Scalar.String(), -1) {
			// A value that the shell works out may well pass on the trial's own.
			if !strings.Contains(match[2], "$") {
				l.choosesDevices(n, match[1])
			}
		}
	}
}

func (l *loader) choosesDevices(n *node, variable string) {
	asksForGPUs := func(k Knob) bool { return k.Unit == GPUs && (k.Literal > 0 || k.Formula != nil) }
	if l.at("resources.gpu").says("auto") || slices.ContainsFunc(l.Resources.Knobs, asksForGPUs) {
		n.fail("this sets %s, but [resources] has sweeptui choose each trial's GPU; remove it, and to keep the sweep to some GPUs, export it before you start sweeptui", variable)
	}
	l.Resources.AutoGPU = false
}
