package auto

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"sweeptui/resources"
)

const tick = 250 * time.Millisecond

// script is a model of a training script.
type script struct {
	// threads and processes say how many CPUs it keeps busy if it is left to itself.
	threads, processes float64
	memory             resources.Bytes
	gpuMemory          func(trial int) []resources.Bytes
	// slowdown is how much longer a step takes with so many trials at once.
	slowdown func(trial, atOnce int) float64
}

type outcome struct {
	// last is how many ran at once just before the last one started.
	most, last int
	// demands has what each trial started with.
	demands []resources.Demand
	news    string
}

// sweep runs trials of twelve one-second steps through a Sizer and an allocator.
func sweep(t *testing.T, host resources.Inventory, o Options, trials int, model script) (out outcome) {
	type run struct {
		usage    resources.Usage
		cpus     float64
		progress float64
	}
	s, allocator, running := New(host, o), resources.NewAllocator(host), map[int]*run{}
	declared := resources.Demand{Bundles: []resources.Bundle{{Count: 1, Size: resources.Size{CPU: resources.One}}}}
	for now := time.Duration(0); len(out.demands) < trials || len(running) > 0; now += tick {
		if now > 10*time.Hour {
			t.Fatal("the sweep does not end")
		}
		for len(out.demands) < trials && len(running) < s.AtOnce() {
			lease, d := len(out.demands), s.Size(declared, trials-len(out.demands)+len(running))
			if _, wait := allocator.Take(lease, d); wait != nil {
				break
			}
			s.Started(lease, d, now)
			running[lease], out.demands = &run{cpus: max(model.threads, model.processes)}, append(out.demands, d)
			if d.Pin {
				running[lease].cpus = min(running[lease].cpus, d.Total().CPU.Float())
			}
			out.most = max(out.most, len(running))
		}
		atOnce := len(running)
		if len(out.demands) < trials {
			out.last = atOnce
		}
		for _, lease := range slices.Sorted(maps.Keys(running)) {
			r, step := running[lease], tick.Seconds()
			r.usage.Elapsed, r.usage.CPUTime = r.usage.Elapsed+tick, r.usage.CPUTime+time.Duration(r.cpus*float64(tick))
			r.usage.Memory, r.usage.BusyProcesses = model.memory, max(int(model.processes), 1)
			if model.gpuMemory != nil {
				r.usage.GPUMemory = model.gpuMemory(lease)
			}
			if model.slowdown != nil {
				step /= model.slowdown(lease, atOnce)
			}
			if d, changed := s.Used(lease, r.usage); changed {
				allocator.Take(lease, d)
			}
			if r.progress += step; math.Floor(r.progress) > math.Floor(r.progress-step) {
				s.Reported(lease, now+tick)
			}
			if r.progress >= 12 {
				s.Ended(lease, now+tick, Finished)
				allocator.Release(lease)
				delete(running, lease)
			}
			if line, changed := s.News(); changed {
				out.news = line
			}
		}
	}
	return out
}

func workstation(cards int) resources.Inventory {
	host := resources.Inventory{Size: resources.Size{CPU: 12 * resources.One, GPU: resources.Amount(cards) * resources.One, Memory: 32 * resources.GiB}, Available: 30 * resources.GiB}
	for i := range cards {
		host.Devices = append(host.Devices, resources.Device{ID: string(rune('0' + i)), Memory: 24 * resources.GiB})
	}
	return host
}

func holds(gib ...float64) func(int) []resources.Bytes {
	return func(int) (memory []resources.Bytes) {
		for _, n := range gib {
			memory = append(memory, resources.BytesOf(n*float64(resources.GiB)))
		}
		return memory
	}
}

func TestTrialsGetWhatTheFirstWasSeenToNeed(t *testing.T) {
	const small = 300 * resources.MiB
	for _, c := range []struct {
		name          string
		cards, trials int
		model         script
		atOnce        int
		cpu, gpu      float64
	}{
		{"a pool of threads gets one core", 0, 40, script{threads: 12, memory: small}, 12, 1, 0},
		{"a few trials divide the cores", 0, 4, script{threads: 12, memory: small}, 3, 4, 0},
		{"a single thread gets no more than one", 0, 4, script{threads: 1, memory: small}, 4, 1, 0},
		{"a pool of processes keeps its CPUs", 0, 40, script{processes: 4, memory: small}, 3, 4, 0},
		{"trials that mostly wait share a CPU", 0, 100, script{threads: 0.02, memory: small}, 48, 0.25, 0},
		{"memory bounds them, and they divide the cores", 0, 40, script{threads: 12, memory: 8 * resources.GiB}, 3, 4, 0},
		{"four fit on the card", 1, 12, script{threads: 1, memory: small, gpuMemory: holds(5.9)}, 4, 1, 0.25},
		{"an untouched card is not reserved", 1, 40, script{threads: 1, memory: small, gpuMemory: holds(0)}, 12, 1, 0},
		{"a stray context needs no second card", 2, 40, script{threads: 1, memory: small, gpuMemory: holds(11, 0.4)}, 4, 1, 0.5},
		{"a script that uses two of four cards", 4, 12, script{threads: 1, memory: small, gpuMemory: holds(3, 3, 0, 0)}, 2, 1, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			out := sweep(t, workstation(c.cards), Options{CPU: true, GPU: true}, c.trials, c.model)
			got := out.demands[c.trials/2].Total()
			if !out.demands[0].Unconfined || out.most != c.atOnce || got.CPU.Float() != c.cpu || got.GPU.Float() != c.gpu {
				t.Errorf("%d at once, each with %v; it said %q", out.most, got, out.news)
			}
		})
	}
}

func TestALargeTrialMakesTheOthersMoreCareful(t *testing.T) {
	model := script{threads: 1, memory: resources.GiB, gpuMemory: func(trial int) []resources.Bytes {
		return []resources.Bytes{resources.GiB * resources.Bytes(1+9*(trial%3/2))}
	}}
	out := sweep(t, workstation(1), Options{GPU: true}, 20, model)
	if out.last != 2 || !strings.Contains(out.news, "10 GiB on 1 GPU; each reserves 0.5 GPUs") {
		t.Errorf("%d at once in the end; it said %q", out.last, out.news)
	}
}

func TestPace(t *testing.T) {
	for _, c := range []struct {
		name     string
		slowdown func(trial, atOnce int) float64
		atOnce   int
	}{
		{"trials that only take turns run alone", func(_, atOnce int) float64 { return float64(atOnce) }, 1},
		{"a disk that serves three", func(_, atOnce int) float64 { return max(1, math.Pow(float64(atOnce)/3, 2)) }, 3},
		{"a quick first trial misleads nobody for long", func(trial, _ int) float64 { return float64(1 + 19*min(trial, 1)) }, 12},
	} {
		t.Run(c.name, func(t *testing.T) {
			out := sweep(t, workstation(0), Options{CPU: true}, 50, script{threads: 1, memory: resources.MiB, slowdown: c.slowdown})
			if out.last < c.atOnce || out.last > c.atOnce*2 {
				t.Errorf("%d at once in the end, want about %d; it said %q", out.last, c.atOnce, out.news)
			}
		})
	}
}

func TestAStarvedRayGetsWhatTheHostHasButOnlyOnce(t *testing.T) {
	s := New(workstation(0), Options{CPU: true})
	asks := func(cpus float64) bool {
		return s.Starved(resources.Shortfall{Resource: resources.CPU, Need: cpus, Have: 1})
	}
	if !asks(3) || asks(3) || asks(13) {
		t.Error("only the first should be run again")
	}
	if d := s.Size(resources.Demand{}, 1); d.RayCPUs != 3*resources.One || d.Total().CPU != 3*resources.One {
		t.Errorf("got %+v", d)
	}
}
