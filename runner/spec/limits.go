package spec

import "strings"

func (l *loader) readStall(n *node) {
	if !n.says("none") {
		l.Limits.Stall, _ = n.duration()
	}
	l.Limits.NoStall = l.Limits.Stall == 0
}

func (l *loader) readGPUType(n *node) {
	name, ok := n.text()
	if ok && n.must(!strings.ContainsAny(name, ":, \t\n"), `the name of one kind of GPU, such as "a100"`) {
		l.Slurm.GPUType = name
	}
}
