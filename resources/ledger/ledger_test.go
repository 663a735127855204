package ledger

import (
	"context"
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

func await(t testing.TB, c *Claim) []resources.Share {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	shares, err := c.Wait(ctx, func(string) {})
	if err != nil {
		t.Errorf("the claim was not granted: %v", err)
	}
	return shares
}

func awaitObstacle(t *testing.T, c *Claim, want string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var last string
	shares, _ := c.Wait(ctx, func(reason string) {
		last = reason
		if strings.Contains(reason, want) {
			cancel()
		}
	})
	if !strings.Contains(last, want) {
		t.Fatalf("the claim got %v after %q, and should wait with %q", shares, last, want)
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
				shares := await(t, l.Claim(lease, demand(s)))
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
		await(t, early.Claim(lease, one))
	}
	claims := []*Claim{late.Claim(0, one), late.Claim(1, one)}
	awaitObstacle(t, claims[0], `waits for CPUs, taking turns with the sweep "early" (/sweeps/early)`)
	early.Release(0)
	next := early.Claim(4, one)
	await(t, claims[0])
	awaitObstacle(t, next, `"late"`)
	late.Claim(2, one) // returns only once the claim before it has its place in line
	early.Release(1)
	await(t, claims[1])
	if got := fmt.Sprint(Others("/sweeps/late")); got != `[sweep "early" holds 2 CPUs and waits for its turn]` {
		t.Error(got)
	}
}

func TestSmallTrialsDoNotStarveALargeOne(t *testing.T) {
	usePrivateLedger(t)
	h := machine(size(2, 0, 0))
	small, large := open(t, "small", h), open(t, "large", h)
	await(t, small.Claim(1, demand(size(1, 0, 0))))
	whole := large.Claim(1, demand(size(2, 0, 0)))
	awaitObstacle(t, small.Claim(2, demand(size(1, 0, 0))), `"large"`)
	small.Release(1)
	await(t, whole)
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
			await(t, open(t, "first", host.Host{Limits: c.first}).Claim(1, demand(size(4, 0, 0))))
			if _, granted := open(t, "second", host.Host{Limits: c.second}).Claim(1, demand(size(4, 0, 0))).Granted(); granted == c.waits {
				t.Errorf("granted is %v", granted)
			}
		})
	}
}

func TestACardIsOneCardUnderAnyName(t *testing.T) {
	usePrivateLedger(t)
	both, narrowed := machine(size(4, 2, 0)), machine(size(4, 2, 0))
	narrowed.Devices = []host.GPU{{ID: "GPU-0", UUID: "GPU-0"}}
	first := open(t, "first", narrowed)
	await(t, first.Claim(1, demand(size(1, 0.6, 0))))
	second := open(t, "second", both)
	if got := fmt.Sprint(await(t, second.Claim(1, demand(size(1, 0.6, 0)))), await(t, second.Claim(2, demand(size(1, 0.4, 0))))); got != "[{1 0.6}] [{0 0.4}]" {
		t.Errorf("got %s", got)
	}
	awaitObstacle(t, first.Claim(2, demand(size(1, 0.4, 0))), `waits for a GPU, taking turns with the sweep "second"`)
}

func TestCardsThatOthersHaveFilledAreLeftAlone(t *testing.T) {
	usePrivateLedger(t)
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	l := open(t, "sweep", machine(size(4, 2, 0)))
	use := func(first, second int) {
		script := fmt.Sprintf("#!/bin/sh\necho '0, GPU-0, A100, 40000, %d, 0\n1, GPU-1, A100, 40000, %d, 0'\n", first, second)
		if err := errors.Join(os.WriteFile(bin+"/new", []byte(script), 0o755), os.Rename(bin+"/new", bin+"/nvidia-smi")); err != nil {
			t.Fatal(err)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.watch.asked = time.Time{}
	}
	use(20_000, 0)
	if got := await(t, l.Claim(1, demand(size(1, 1, 0)))); got[0].Device != "1" {
		t.Errorf("got %v while the other card was idle", got)
	}
	// What is in use on card 1 now is the trial's own.
	use(39_000, 39_000)
	second := l.Claim(2, demand(size(1, 1, 0)))
	awaitObstacle(t, second, "other programs hold over 80% of the memory of GPU 0;")
	use(39_000, 0)
	l.Release(1)
	if got := await(t, second); got[0].Device != "1" {
		t.Errorf("got %v, which is full", got)
	}
	third := l.Claim(3, demand(size(1, 1, 0)))
	awaitObstacle(t, third, "GPU 0")
	use(0, 39_000)
	await(t, third)
}

func TestAFrozenTrialKeepsAllButItsCPUs(t *testing.T) {
	usePrivateLedger(t)
	h, trial := machine(size(1, 1, 0)), demand(size(1, 1, 0))
	first, second := open(t, "first", h), open(t, "second", h)
	await(t, first.Claim(1, trial))
	first.Freeze(1)
	await(t, second.Claim(1, demand(size(1, 0, 0))))
	thaw := first.Claim(1, trial)
	awaitObstacle(t, thaw, "waits for CPUs")
	second.Release(1)
	second.Claim(2, trial)
	if got := await(t, thaw); len(got) != 1 {
		t.Errorf("the trial now has %v", got)
	}
}

func TestFrozenTrialsDoNotDeadlockTwoSweeps(t *testing.T) {
	usePrivateLedger(t)
	h, half := machine(size(2, 0, 2*resources.GiB)), demand(size(1, 0, resources.GiB))
	first, second := open(t, "first", h), open(t, "second", h)
	for _, l := range []*Ledger{first, second} {
		await(t, l.Claim(1, half))
		l.Freeze(1)
	}
	claim := first.Claim(2, half)
	second.Claim(2, half)
	await(t, claim)
}

func TestAWithdrawnClaimHoldsNobodyUp(t *testing.T) {
	usePrivateLedger(t)
	h := machine(size(2, 0, 0))
	first, second := open(t, "first", h), open(t, "second", h)
	await(t, first.Claim(1, demand(size(1, 0, 0))))
	large, small := second.Claim(1, demand(size(2, 0, 0))), second.Claim(2, demand(size(1, 0, 0)))
	second.Release(1)
	await(t, small)
	if _, err := large.Wait(t.Context(), func(string) {}); !errors.Is(err, ErrWithdrawn) {
		t.Errorf("got %v", err)
	}
}

func TestTheLedgerOutlivesBeingCleanedAway(t *testing.T) {
	usePrivateLedger(t)
	l := open(t, "sweep", machine(size(2, 0, 0)))
	if err := os.RemoveAll(dir()); err != nil {
		t.Fatal(err)
	}
	await(t, l.Claim(1, demand(size(1, 0, 0))))
	if got := fmt.Sprint(Others("")); got != `[sweep "sweep" holds 1 CPU]` {
		t.Error(got)
	}
}

func TestASweepRunsAloneWhereNoLedgerCanBeKept(t *testing.T) {
	t.Setenv(DirVariable, os.DevNull+"/ledger")
	l, err := Open(Sweep{}, machine(size(1, 0, 0)))
	t.Cleanup(l.Close)
	if _, granted := l.Claim(1, demand(size(1, 0, 0))).Granted(); err == nil || !granted {
		t.Errorf("granted is %v, with the error %v", granted, err)
	}
}

// BenchmarkLoneTrial is what the ledger adds to each trial of a sweep that is alone.
func BenchmarkLoneTrial(b *testing.B) {
	usePrivateLedger(b)
	l, ports, one := open(b, "sweep", machine(size(2, 0, 0))), OpenPorts(), demand(size(1, 0, 0))
	defer ports.Close()
	for b.Loop() {
		_, granted := l.Claim(1, one).Granted()
		if _, err := ports.Take(1); err != nil || !granted {
			b.Fatal(granted, err)
		}
		l.Release(1)
		ports.Release(1)
	}
}
