package ui

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/resources/ledger"
	"sweeptui/resources/proc"
	"sweeptui/runner/store/state"
)

const (
	measureEvery = time.Second
	// nvidia-smi is slow, and is asked on every so many measurements.
	gpuEvery = 3
	// greedyAfter is how many measurements in a row make overuse a habit.
	greedyAfter = 3
)

// usage is what the trials really use.
type usage struct {
	trees map[int]treeUsage
	gpus  []host.GPU
	// others is what the user's other sweeps hold of this machine.
	others []ledger.Holding
}

type treeUsage struct {
	processes []proc.Usage
	greedy    bool
}

// atRest reports whether all its processes were found stopped, and had not run since the sample before.
func (u treeUsage) atRest() bool {
	awake := func(p proc.Usage) bool { return p.CPUs > 0 || p.State != 'T' && !p.Dead() }
	return len(u.processes) > 0 && !slices.ContainsFunc(u.processes, awake)
}

func (u usage) total() (cpus float64, memory resources.Bytes) {
	for _, tree := range u.trees {
		c, m := proc.Total(tree.processes)
		cpus, memory = cpus+c, memory+m
	}
	return cpus, memory
}

// meters belongs to one measurement at a time, off the screen's goroutine.
type meters struct {
	boot   string
	trees  map[proc.ID]*treeMeter // by root
	gpus   []host.GPU
	rounds int
}

type treeMeter struct {
	proc.Meter
	trial, overused int
	keeper          proc.ID
	reserved        float64
	frozen          bool
	last            treeUsage
}

func newMeters() *meters { return &meters{boot: proc.BootID()} }

// keeperOf returns the keeper of a trial that has processes on this machine now.
func (m *meters) keeperOf(v *state.View, t *state.Trial) (proc.ID, bool) {
	return t.Attempt.Keeper, v.Running && hasTree(v, t) && t.Attempt.Boot == m.boot && t.Attempt.Keeper.PID != 0
}

// measure returns the command that measures the running and the frozen trials.
func (m *meters) measure(v *state.View) tea.Cmd {
	trees := map[proc.ID]*treeMeter{}
	for _, t := range v.Active {
		if keeper, here := m.keeperOf(v, t); here {
			root := t.Attempt.Processes[0]
			trees[root] = m.trees[root]
			if trees[root] == nil {
				trees[root] = &treeMeter{trial: t.ID, keeper: keeper, reserved: t.Attempt.Reserved.CPU.Float()}
			}
			trees[root].frozen = t.Phase == state.Frozen
		}
	}
	m.trees = trees
	askGPUs := len(v.Run.Devices) > 0 && v.Running && m.rounds%gpuEvery == 0
	m.rounds++
	folder, shares := string(v.Folder), v.Running && !v.Run.Remote
	return func() tea.Msg {
		u := usage{trees: map[int]treeUsage{}}
		for _, tree := range trees {
			u.trees[tree.trial] = tree.sample()
		}
		if askGPUs {
			m.gpus, _ = host.QueryGPUs() // the gauges then show only what is reserved
		}
		if shares {
			u.others = ledger.Others(folder)
		}
		u.gpus = m.gpus
		return u
	}
}

func (t *treeMeter) sample() treeUsage {
	if !t.keeper.Alive() {
		return treeUsage{}
	}
	if t.frozen && t.last.atRest() {
		return t.last // it cannot have changed, and dozens of trials may be frozen
	}
	processes := t.Sample(t.keeper.PID)
	if cpus, _ := proc.Total(processes); cpus > 1.5*t.reserved && cpus > t.reserved+0.5 {
		t.overused++
	} else {
		t.overused = 0
	}
	t.last = treeUsage{processes, t.overused >= greedyAfter}
	return t.last
}

// flagged returns the running trials that seem to be stuck.
func (c *scene) flagged() (trials []*state.Trial) {
	for _, t := range c.Active {
		if t.Attempt.Warning != "" {
			trials = append(trials, t)
		}
	}
	slices.SortFunc(trials, func(a, b *state.Trial) int { return a.ID - b.ID })
	return trials
}
