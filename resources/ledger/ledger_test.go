package ledger

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/host"
)

func size(cpus, gpus float64, memory resources.Bytes) resources.Size {
	return resources.Size{CPU: resources.AmountOf(cpus), GPU: resources.AmountOf(gpus), Memory: memory}
}

func demand(s resources.Size) resources.Demand {
	return resources.Demand{Bundles: []resources.Bundle{{Count: 1, Size: s}}}
}

func machine(s resources.Size) host.Host {
	h := host.Host{Size: s, Limits: []host.Limit{{Name: "machine", Size: s}}}
	for i := range s.GPU.Floor() {
		h.Devices = append(h.Devices, host.GPU{ID: fmt.Sprint(i), UUID: fmt.Sprint("GPU-", i)})
	}
	return h
}

func usePrivateLedger(t testing.TB) { t.Setenv(DirVariable, filepath.Join(t.TempDir(), "ledger")) }

func open(t testing.TB, name string, h host.Host) *Ledger {
	l, err := Open(Sweep{Name: name, Folder: "/sweeps/" + name}, h)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	return l
}

// await asks for a lease until it is granted.
func await(t testing.TB, l *Ledger, lease int, d resources.Demand) resources.Grant {
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(time.Millisecond) {
		grant, wait := l.Take(lease, d)
		if wait == nil {
			return grant
		}
		if time.Now().After(deadline) {
			t.Errorf("the lease still %v", wait)
			return grant
		}
	}
}

func refused(t *testing.T, l *Ledger, lease int, d resources.Demand, want string) {
	t.Helper()
	if grant, wait := l.Take(lease, d); wait == nil || !strings.Contains(wait.String(), want) {
		t.Fatalf("got %v and %v, but it should wait with %q", grant, wait, want)
	}
}

func TestSweepsTogetherNeverExceedTheMachine(t *testing.T) {
	usePrivateLedger(t)
	capacity := size(4, 2, 8*resources.GiB)
	var cpus, memory atomic.Int64
	gpus := map[string]*atomic.Int64{"0": {}, "1": {}}
	hold := func(s resources.Size, shares []resources.Share, sign int64) {
		over := cpus.Add(sign*int64(s.CPU)) > int64(capacity.CPU)
		over = memory.Add(sign*int64(s.Memory)) > int64(capacity.Memory) || over
		for _, share := range shares {
			over = gpus[share.Device].Add(sign*int64(share.Amount)) > int64(resources.One) || over
		}
		if over {
			t.Errorf("oversubscribed by a trial of %v", s)
		}
	}
	var sweeps sync.WaitGroup
	for n := range 6 {
		sweeps.Go(func() {
			l, rng := open(t, fmt.Sprint(n), machine(capacity)), rand.New(rand.NewPCG(uint64(n), 0))
			for lease := range 40 {
				s := size(float64(1+rng.IntN(4)), []float64{0, 0.4, 1, 2}[rng.IntN(4)], resources.Bytes(rng.IntN(7))*resources.GiB)
				shares := await(t, l, lease, demand(s)).GPUs
				hold(s, shares, 1)
				time.Sleep(100 * time.Microsecond)
				hold(s, shares, -1)
				l.Release(lease)
			}
		})
	}
	sweeps.Wait()
}

func TestTheSweepThatHoldsLessGoesFirst(t *testing.T) {
	usePrivateLedger(t)
	h, one := machine(size(4, 0, 0)), demand(size(1, 0, 0))
	early, late := open(t, "early", h), open(t, "late", h)
	for lease := range 4 {
		await(t, early, lease, one)
	}
	refused(t, late, 0, one, `waits for CPUs, taking turns with the sweep "early" (/sweeps/early)`)
	early.Release(0)
	refused(t, early, 4, one, `"late"`)
	await(t, late, 0, one)
	if got := fmt.Sprint(Others("/sweeps/late")); got != `[sweep "early" holds 3 CPUs and waits for its turn]` {
		t.Error(got)
	}
	refused(t, late, 1, one, `"early"`)
	early.Release(1)
	refused(t, early, 4, one, `"late"`)
	await(t, late, 1, one)
}

func TestSmallTrialsDoNotStarveALargeOne(t *testing.T) {
	usePrivateLedger(t)
	h, one, both := machine(size(2, 0, 0)), demand(size(1, 0, 0)), demand(size(2, 0, 0))
	small, large := open(t, "small", h), open(t, "large", h)
	await(t, small, 1, one)
	refused(t, large, 1, both, `"small"`)
	refused(t, small, 2, one, `"large"`)
	small.Release(1)
	await(t, large, 1, both)
}

func TestSweepsArePinnedToDifferentCores(t *testing.T) {
	usePrivateLedger(t)
	h, pinned := machine(size(2, 0, 0)), demand(size(1, 0, 0))
	h.Cores, pinned.Pin = [][]int{{0}, {1}}, true
	first, second := await(t, open(t, "first", h), 1, pinned), await(t, open(t, "second", h), 1, pinned)
	// A sweep with --cpus waits for nobody, so it has to share.
	h.Limits = nil
	third := await(t, open(t, "third", h), 1, pinned)
	if got := fmt.Sprint(first.Cores, second.Cores, third.Cores); got != "[0] [1] [0]" {
		t.Errorf("got the cores %s", got)
	}
}

func TestOnlySweepsUnderTheSameLimitCompete(t *testing.T) {
	whole := host.Limit{Name: "machine", Size: size(8, 0, resources.GiB)}
	mask := func(name string) host.Limit { return host.Limit{Name: name, Size: size(4, 0, 0)} }
	for _, c := range []struct {
		name          string
		first, second []host.Limit
		waits         bool
	}{
		{"one affinity mask", []host.Limit{whole, mask("0-3")}, []host.Limit{whole, mask("0-3")}, true},
		{"two affinity masks", []host.Limit{whole, mask("0-3")}, []host.Limit{whole, mask("4-7")}, false},
		{"a sweep in the other's trial", []host.Limit{mask("machine")}, []host.Limit{mask("trial 1")}, false},
		{"the second has --cpus", []host.Limit{mask("machine")}, []host.Limit{{Name: "machine"}}, false},
		{"the first has --cpus", []host.Limit{{Name: "machine"}}, []host.Limit{mask("machine")}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			usePrivateLedger(t)
			await(t, open(t, "first", host.Host{Size: size(4, 0, 0), Limits: c.first}), 1, demand(size(4, 0, 0)))
			if _, wait := open(t, "second", host.Host{Size: size(4, 0, 0), Limits: c.second}).Take(1, demand(size(4, 0, 0))); (wait != nil) != c.waits {
				t.Errorf("got the wait %v", wait)
			}
		})
	}
}

func TestACardIsOneCardUnderAnyName(t *testing.T) {
	usePrivateLedger(t)
	both, narrowed := machine(size(4, 2, 0)), machine(size(4, 2, 0))
	narrowed.Devices = []host.GPU{{ID: "GPU-0", UUID: "GPU-0"}}
	first := open(t, "first", narrowed)
	await(t, first, 1, demand(size(1, 0.6, 0)))
	second := open(t, "second", both)
	if got := fmt.Sprint(await(t, second, 1, demand(size(1, 0.6, 0))).GPUs, await(t, second, 2, demand(size(1, 0.4, 0))).GPUs); got != "[{1 0.6}] [{0 0.4}]" {
		t.Errorf("got %s", got)
	}
	refused(t, first, 2, demand(size(1, 0.4, 0)), `waits for a GPU, taking turns with the sweep "second"`)
}

func TestCardsThatOthersHaveFilledAreLeftAlone(t *testing.T) {
	usePrivateLedger(t)
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	l := open(t, "sweep", machine(size(4, 2, 0)))
	whole := demand(size(1, 1, 0))
	await(t, l, 0, whole)
	l.Release(0)
	use := func(first, second int) {
		script := fmt.Sprintf("#!/bin/sh\necho '0, GPU-0, A100, 40000, %d, 0\n1, GPU-1, A100, 40000, %d, 0'\n", first, second)
		if err := errors.Join(os.WriteFile(bin+"/new", []byte(script), 0o755), os.Rename(bin+"/new", bin+"/nvidia-smi")); err != nil {
			t.Fatal(err)
		}
		l.readCards()
	}
	use(20_000, 0)
	if got := await(t, l, 1, whole); got.GPUs[0].Device != "1" {
		t.Errorf("got %v while the other card was idle", got)
	}
	// What is in use on card 1 now is the trial's own.
	use(39_000, 39_000)
	refused(t, l, 2, whole, "other programs have filled GPU 0;")
	l.Release(1)
	if got := await(t, l, 2, whole); got.GPUs[0].Device != "1" {
		t.Errorf("got %v, which is full", got)
	}
	refused(t, l, 3, whole, "GPU 0")
	use(0, 39_000)
	await(t, l, 3, whole)
}

func TestAFrozenTrialKeepsAllButItsCPUs(t *testing.T) {
	usePrivateLedger(t)
	h, trial := machine(size(1, 1, 0)), demand(size(1, 1, 0))
	first, second := open(t, "first", h), open(t, "second", h)
	await(t, first, 1, trial)
	await(t, first, 1, trial.WithoutCPUs())
	await(t, second, 1, demand(size(1, 0, 0)))
	refused(t, first, 1, trial, "waits for CPUs")
	second.Release(1)
	if first.Wanted() {
		t.Error("it is wanted before another sweep waits")
	}
	refused(t, second, 2, trial, "waits for")
	if got := await(t, first, 1, trial); len(got.GPUs) != 1 {
		t.Errorf("the trial now has %v", got)
	}
}

func TestASweepLearnsThatItsFrozenTrialsAreInTheWay(t *testing.T) {
	usePrivateLedger(t)
	h, most := machine(size(2, 0, 3*resources.GiB)), demand(size(1, 0, 2*resources.GiB))
	first, second := open(t, "first", h), open(t, "second", h)
	await(t, first, 1, most)
	await(t, first, 1, most.WithoutCPUs())
	refused(t, second, 1, most, "waits for memory")
	if !first.Wanted() || second.Wanted() {
		t.Errorf("wanted: the first %v, the second %v", first.Wanted(), second.Wanted())
	}
}

func TestFrozenTrialsDoNotDeadlockTwoSweeps(t *testing.T) {
	usePrivateLedger(t)
	h, half := machine(size(2, 0, 2*resources.GiB)), demand(size(1, 0, resources.GiB))
	first, second := open(t, "first", h), open(t, "second", h)
	for _, l := range []*Ledger{first, second} {
		await(t, l, 1, half)
		await(t, l, 1, half.WithoutCPUs())
	}
	refused(t, first, 2, half, "waits for memory")
	refused(t, second, 2, half, "waits for memory")
	await(t, first, 2, half)
}

func TestASweepThatStopsAskingLosesItsPlace(t *testing.T) {
	usePrivateLedger(t)
	h, one := machine(size(2, 0, 0)), demand(size(1, 0, 0))
	first, second := open(t, "first", h), open(t, "second", h)
	await(t, first, 1, one)
	refused(t, second, 1, demand(size(2, 0, 0)), `"first"`)
	await(t, first, 2, one)
}

func TestTheLedgerOutlivesBeingCleanedAway(t *testing.T) {
	usePrivateLedger(t)
	l := open(t, "sweep", machine(size(2, 0, 0)))
	if err := os.RemoveAll(Dir()); err != nil {
		t.Fatal(err)
	}
	await(t, l, 1, demand(size(1, 0, 0)))
	if got := fmt.Sprint(Others("")); got != `[sweep "sweep" holds 1 CPU]` {
		t.Error(got)
	}
}

func TestASweepRunsAloneWhereNoLedgerCanBeKept(t *testing.T) {
	t.Setenv(DirVariable, os.DevNull+"/ledger")
	l, err := Open(Sweep{}, machine(size(1, 0, 0)))
	t.Cleanup(l.Close)
	if _, wait := l.Take(1, demand(size(1, 0, 0))); err == nil || wait != nil {
		t.Errorf("got the wait %v, with the error %v", wait, err)
	}
}

// BenchmarkLoneTrial is what the ledger adds to each trial of a sweep that is alone.
func BenchmarkLoneTrial(b *testing.B) {
	usePrivateLedger(b)
	l, ports, one := open(b, "sweep", machine(size(2, 0, 0))), OpenPorts(), demand(size(1, 0, 0))
	defer ports.Close()
	for b.Loop() {
		_, wait := l.Take(1, one)
		if _, err := ports.Take(1); err != nil || wait != nil {
			b.Fatal(wait, err)
		}
		l.Release(1)
		ports.Release(1)
	}
}
