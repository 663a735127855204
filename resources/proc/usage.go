package proc

import (
	"cmp"
	"strings"
	"time"

	"sweeptui/resources"
)

// Usage is what one process uses.
type Usage struct {
	Process
	Depth   int     // 0 for a child of the tree's root
	CPUs    float64 // since the sample before
	Memory  resources.Bytes
	Command string
}

// Meter measures a tree's use of CPU from one sample to the next. The zero
// value is ready.
type Meter struct {
	at      time.Time
	seconds map[ID]float64
}

// Sample measures the processes below root. The first sample shows no CPU use.
func (m *Meter) Sample(root int) []Usage {
	now, seconds, depth := time.Now(), map[ID]float64{}, map[int]int{}
	var usages []Usage
	for _, p := range Descendants(root) {
		depth[p.PID] = depth[p.Parent] + 1
		u := Usage{Process: p, Depth: depth[p.PID] - 1, Memory: privateMemory(p.PID), Command: cmp.Or(strings.TrimSpace(strings.Join(p.Args(), " ")), p.Name)}
		seconds[p.ID] = countersOf(p.PID).own.Seconds()
		if m.seconds != nil {
			u.CPUs = max(seconds[p.ID]-m.seconds[p.ID], 0) / now.Sub(m.at).Seconds()
		}
		usages = append(usages, u)
	}
	m.at, m.seconds = now, seconds
	return usages
}

// Total adds up the use of a tree.
func Total(usages []Usage) (cpus float64, memory resources.Bytes) {
	for _, u := range usages {
		cpus, memory = cpus+u.CPUs, memory+u.Memory
	}
	return cpus, memory
}

// Memory returns the memory of the processes, with shared pages counted once, and
// without mapped files. For more than one process, that walks their page tables.
func Memory(tree []Process) (used resources.Bytes) {
	if len(tree) == 1 {
		return privateMemory(tree[0].PID)
	}
	for _, p := range tree {
		used += proportionalMemory(p.PID)
	}
	return used
}
