// Package draft writes a first sweep file from a command that already works,
// and from what that prints and uses in a brief run.
package draft

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/resources/proc"
	"sweeptui/runner"
	"sweeptui/runner/adapter"
	"sweeptui/runner/backend/keeper"
	"sweeptui/runner/backend/local"
	"sweeptui/runner/logs/diagnose"
	"sweeptui/runner/spec"
)

// Observation is what a brief run has shown. The zero value is that of none.
type Observation struct {
	printed
	adapted
	cpus    int
	usesGPU bool
	memory  resources.Bytes
	// outputs are the paths in the working folder that it wrote under.
	outputs []string
	// whole means that the command ran to its end.
	whole bool
}

// Observe runs the command, contained like a trial, until it has shown enough,
// the limit has passed or ctx ends.
func Observe(ctx context.Context, argv []string, limit time.Duration) (Observation, error) {
	scratch, err := os.MkdirTemp("", "sweeptui-init-")
	if err != nil {
		return Observation{}, err
	}
	defer os.RemoveAll(scratch)
	here, err := os.Getwd()
	if err != nil {
		return Observation{}, err
	}
	argv, options := oneRun(argv)
	logs := diagnose.Logs{Paths: [2]string{scratch + "/stdout.log", scratch + "/stderr.log"}}
	job := keeper.Job{Argv: argv, Dir: here, Env: []string{"PYTHONUNBUFFERED=1"}, Stdout: logs.Paths[0], Stderr: logs.Paths[1], Grace: 2 * time.Second}
	// A library that spreads over all cores would hide how many the command needs.
	for _, name := range runner.ThreadVariables {
		job.Env = append(job.Env, name+"="+cmp.Or(os.Getenv(name), "1"))
	}
	probe := adapter.Probe(scratch)
	adapterEnv, err := probe.Prepare(time.Now().Add(limit))
	if err != nil {
		return Observation{}, err
	}
	job.Env = append(job.Env, adapterEnv...)
	outputs := watchOutputs(here)
	ctx, enough := context.WithTimeout(ctx, limit)
	defer enough()
	w := watcher{logs: logs, probe: probe, options: options, limit: limit, gpuBefore: gpuMemory(), done: make(chan struct{})}
	started := false
	exit, err := local.RunAlone(ctx, runner.NewMarker(), job, func(keeper int) {
		started = true
		go w.watch(ctx, keeper, enough)
	})
	enough()
	if started {
		<-w.done
	}
	if err != nil {
		return Observation{}, err
	}
	if exit.Code != 0 && !exit.Stopped {
		cause := cmp.Or(spec.WindowsLineEnds(here, argv), diagnose.Failure(exit, logs, 0).Detail)
		lines := append([]string{"the command does not work: " + cause}, logs.Last(10)...)
		return Observation{}, fmt.Errorf("%s\nMend it first, or draft without running it with --probe 0", strings.Join(lines, "\n  | "))
	}
	seen := Observation{cpus: w.usualCPUs(), usesGPU: w.usesGPU, memory: w.memory, outputs: outputs(), whole: !exit.Stopped}
	err = seen.adapt(probe, logs, argv, options)
	return seen, err
}

type watcher struct {
	logs      diagnose.Logs
	probe     adapter.Probe
	options   []option
	limit     time.Duration
	gpuBefore resources.Bytes
	done      chan struct{}

	cpus    []float64
	memory  resources.Bytes
	usesGPU bool
}

func (w *watcher) watch(ctx context.Context, keeper int, enough func()) {
	defer close(w.done)
	const every, leastSamples, mostOutput, gpuContext = 300 * time.Millisecond, 6, 16 << 20, 100 * resources.MiB
	var meter proc.Meter
	meter.Sample(keeper)
	for start := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
		cpus, memory := proc.Total(meter.Sample(keeper))
		w.cpus, w.memory = append(w.cpus, cpus), max(w.memory, memory)
		if len(w.cpus)%3 != 0 {
			continue
		}
		w.usesGPU = w.usesGPU || gpuMemory() > w.gpuBefore+gpuContext
		// A training loss comes first, and something better may yet follow. So may the mean of the folds.
		p, _ := readReported(w.probe, w.logs, w.options)
		telling := len(p.steps) >= 3 && !p.folds && (merit(p.metric) >= goodMerit || time.Since(start) > w.limit/3)
		if sizes := w.logs.Sizes(); telling && len(w.cpus) >= leastSamples || sizes[0]+sizes[1] > mostOutput {
			enough()
		}
	}
}

// usualCPUs leaves out both the start, when little runs, and brief peaks.
func (w *watcher) usualCPUs() int {
	if len(w.cpus) == 0 {
		return 1
	}
	const slack = 0.3
	return max(resources.AmountOf(slices.Sorted(slices.Values(w.cpus))[len(w.cpus)*3/4]-slack).Ceil(), 1)
}

// gpuMemory is that of all devices: in a container, the driver names no process.
func gpuMemory() (used resources.Bytes) {
	gpus, _ := host.QueryGPUs() // most machines have none
	for _, gpu := range gpus {
		if gpu.MemoryUsed != nil {
			used += *gpu.MemoryUsed
		}
	}
	return used
}
