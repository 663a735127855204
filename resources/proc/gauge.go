package proc

import (
	"slices"
	"strings"
	"time"

	"sweeptui/resources"
)

// counters are a process's totals since it started.
type counters struct {
	// own is its CPU time, and reaped that of the children that it has waited for.
	own, reaped time.Duration
	// moved is what it has read and written. The kernel leaves most use of sockets out of that.
	moved resources.Bytes
}

const (
	// A process below workingCPUs only keeps up timers and heartbeats. One above
	// busyCPUs wants a CPU of its own, even if a loaded machine gives it less.
	workingCPUs, busyCPUs = 0.05, 0.25
	// Traffic of less than trickle a second may be a log or a keep-alive, and
	// traffic of more than flow is data.
	trickle, flow resources.Bytes = 512, 32 << 10
)

// Gauge follows a whole tree's use of the machine. The zero value is ready.
type Gauge struct {
	// Thorough has it count runnable threads, and shared pages once, which both take longer.
	Thorough bool

	usage     resources.Usage
	processes map[ID]counters
	total     time.Duration
	// running has the processes that were found running by the last sample.
	running map[ID]bool
	network trafficMeter
	// moved is the traffic since the tree last worked.
	moved resources.Bytes
}

// Sample measures the tree, which has run for the given time.
func (g *Gauge) Sample(tree []Process, elapsed time.Duration) resources.Usage {
	u, interval := &g.usage, (elapsed - g.usage.Elapsed).Seconds()
	u.Elapsed, u.Runnable, u.BusyProcesses, u.Memory = elapsed, 0, 0, 0
	processes, running := map[ID]counters{}, map[ID]bool{}
	var total time.Duration
	var moved resources.Bytes
	var computes bool
	var foreground []Process
	for _, p := range tree {
		now, before := countersOf(p.PID), g.processes[p.ID]
		processes[p.ID], running[p.ID] = now, p.State == 'R'
		total += now.own + now.reaped
		if g.Thorough {
			u.Runnable += runnableThreads(p)
		} else {
			u.Memory += privateMemory(p.PID)
		}
		if isHousekeeping(p) {
			continue
		}
		foreground = append(foreground, p)
		moved += max(now.moved-before.moved, 0)
		if (now.own - before.own).Seconds() > busyCPUs*interval {
			u.BusyProcesses++
		}
		// On a crowded machine, a process may want a CPU all along and hardly get one.
		computes = computes || (now.own+now.reaped-before.own-before.reaped).Seconds() > workingCPUs*interval || running[p.ID] && g.running[p.ID]
	}
	if g.Thorough {
		u.Memory = Memory(tree)
	}
	u.CPUTime += max(total-g.total, 0)
	g.processes, g.running, g.total = processes, running, total
	g.noteTraffic(moved+g.network.sample(tree, foreground), interval, computes)
	return *u
}

func (g *Gauge) noteTraffic(moved resources.Bytes, interval float64, computes bool) {
	u := &g.usage
	if float64(moved) > float64(flow)*interval {
		u.TransferredAt = u.Elapsed
	}
	// The mean over the whole lull, so that a log written once a minute is no work.
	g.moved += moved
	if computes || u.TransferredAt == u.Elapsed || float64(g.moved) > float64(trickle)*(u.Elapsed-u.WorkedAt).Seconds() {
		u.WorkedAt, g.moved = u.Elapsed, 0
	}
}

// isHousekeeping knows the daemons of Ray and W&B, which poll and log however
// stuck the script is.
func isHousekeeping(p Process) bool {
	if slices.Contains([]string{"raylet", "gcs_server", "wandb-core", "gpu_stats"}, p.Name) {
		return true
	}
	if !strings.HasPrefix(p.Name, "python") && !strings.HasPrefix(p.Name, "ray") && !strings.HasPrefix(p.Name, "wandb") {
		return false
	}
	args := p.Args()
	return slices.ContainsFunc(args[:min(len(args), 3)], func(arg string) bool {
		return slices.ContainsFunc([]string{"/ray/dashboard/", "/ray/autoscaler/", "/ray/_private/log_monitor", "/ray/_private/runtime_env/",
			"ray-dashboard", "ray::DashboardAgent", "ray::RuntimeEnvAgent", "wandb-service"}, func(part string) bool { return strings.Contains(arg, part) })
	})
}
