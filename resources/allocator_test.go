package resources

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// workstation has six cores of two threads, and three cards.
func workstation() Inventory {
	inventory := Inventory{Size: Size{CPU: 12 * One, GPU: 3 * One, Memory: 8 * GiB},
		Devices: []Device{{ID: "a", Memory: 12 * GiB}, {ID: "b", Memory: 24 * GiB}, {ID: "c", Memory: 12 * GiB}}}
	for core := range 6 {
		inventory.Cores = append(inventory.Cores, []int{core, core + 6})
	}
	return inventory
}

func pinned(cpus float64) Demand { return Demand{Bundles: []Bundle{bundle(1, cpus, 0)}, Pin: true} }

func expectGrant(t *testing.T, a *Allocator, lease int, d Demand, want string) {
	t.Helper()
	grant, wait := a.Take(lease, d)
	got := fmt.Sprint(grant)
	if wait != nil {
		got = wait.String()
	}
	if got != want {
		t.Errorf("lease %d got %s, want %s", lease, got, want)
	}
}

func TestWholePhysicalCoresGoFirst(t *testing.T) {
	a := NewAllocator(workstation())
	expectGrant(t, a, 1, pinned(1), "{[0] []}")
	expectGrant(t, a, 2, pinned(1), "{[1] []}")
	expectGrant(t, a, 3, pinned(4), "{[2 3 8 9] []}")
	expectGrant(t, a, 4, pinned(0.5), "{[] []}")
	expectGrant(t, a, 5, pinned(5), "{[4 5 6 10 11] []}")
}

func TestAThawedTrialReturnsToItsCoresIfTheyAreFree(t *testing.T) {
	a, d := NewAllocator(workstation()), pinned(6)
	expectGrant(t, a, 1, d, "{[0 1 2 6 7 8] []}")
	expectGrant(t, a, 2, d, "{[3 4 5 9 10 11] []}")
	expectGrant(t, a, 2, d.WithoutCPUs(), "{[] []}")
	expectGrant(t, a, 1, d.WithoutCPUs(), "{[] []}")
	expectGrant(t, a, 2, d, "{[3 4 5 9 10 11] []}")
	expectGrant(t, a, 3, d, "{[0 1 2 6 7 8] []}")
	expectGrant(t, a, 1, d, "needs 6 CPUs, 0 are free")
	a.Release(2)
	expectGrant(t, a, 1, d, "{[3 4 5 9 10 11] []}")
}

func TestAMeasuredTrialKeepsOnlyWhatItUses(t *testing.T) {
	a, first := NewAllocator(workstation()), demand(bundle(1, 1, 1))
	first.Unconfined = true
	expectGrant(t, a, 1, first, "{[] [{a 1} {b 1} {c 1}]}")
	expectGrant(t, a, 1, demand(bundle(1, 3, 0.25)), "{[] [{a 0.25}]}")
	expectGrant(t, a, 2, demand(bundle(1, 10, 0)), "needs 10 CPUs, 9 are free")
	expectGrant(t, a, 2, demand(bundle(1, 9, 0.5)), "{[] [{a 0.5}]}")
}

func TestARetryAloneGetsTheLargestCard(t *testing.T) {
	a := NewAllocator(workstation())
	expectGrant(t, a, 1, demand(bundle(1, 1, 0.5)).WithWholeGPUs(), "{[] [{b 1}]}")
	a.Release(1)
	expectGrant(t, a, 2, demand(bundle(2, 1, 0.6)).WithWholeGPUs(), "{[] [{a 1} {b 1}]}")
}

func TestAnExclusiveCardIsNeverShared(t *testing.T) {
	a := NewAllocator(Inventory{Size: Size{CPU: 4 * One, GPU: One}, Devices: []Device{{ID: "0", Exclusive: true}}})
	quarter := demand(bundle(1, 1, 0.25))
	expectGrant(t, a, 1, quarter, "{[] [{0 1}]}")
	expectGrant(t, a, 2, quarter, "needs 0.25 GPUs, 0 are free")
}

func TestNothingIsEverOversubscribed(t *testing.T) {
	for seed := range uint64(100) {
		rng, inventory := rand.New(rand.NewPCG(seed, 0)), workstation()
		a, demands, held, grants := NewAllocator(inventory), map[int]Demand{}, map[int]Size{}, map[int]Grant{}
		for range 200 {
			lease := rng.IntN(12)
			d, running := demands[lease]
			switch {
			case !running:
				b := bundle(1+rng.IntN(3), float64(1+rng.IntN(6))/2, []float64{0, 0.25, 0.4, 0.6, 1, 2}[rng.IntN(6)])
				b.Memory = Bytes(rng.IntN(2)) * GiB
				d = Demand{Bundles: []Bundle{b}, Pin: true}
			case rng.IntN(2) == 0:
				a.Release(lease)
				delete(demands, lease)
				delete(held, lease)
				delete(grants, lease)
				continue
			case held[lease].CPU > 0:
				d = d.WithoutCPUs()
			}
			grant, wait := a.Take(lease, d)
			if wait != nil {
				if len(held) == 0 && len(Shortfalls(d, inventory.Size)) == 0 {
					t.Fatalf("seed %d: an idle host refused %v: %v", seed, d, wait)
				}
				continue
			}
			if !running {
				demands[lease] = d
			}
			held[lease], grants[lease] = d.Total(), grant
			if err := overbooking(inventory.Size, held, grants); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}

func overbooking(capacity Size, held map[int]Size, grants map[int]Grant) error {
	var total Size
	var granted Amount
	onDevice, onCore := map[string]Amount{}, map[int]int{}
	for lease, size := range held {
		total = total.Plus(size)
		for _, s := range grants[lease].GPUs {
			granted += s.Amount
			if onDevice[s.Device] += s.Amount; onDevice[s.Device] > One {
				return fmt.Errorf("GPU %s is oversubscribed: %v", s.Device, grants)
			}
		}
		for _, cpu := range grants[lease].Cores {
			if onCore[cpu]++; onCore[cpu] > 1 {
				return fmt.Errorf("CPU %d is given twice: %v", cpu, grants)
			}
		}
		if size.CPU%One == 0 && len(grants[lease].Cores) != size.CPU.Floor() {
			return fmt.Errorf("%v is pinned to %v", size, grants[lease].Cores)
		}
	}
	if total.CPU > capacity.CPU || total.Memory > capacity.Memory || granted != total.GPU {
		return fmt.Errorf("%v reserved of %v, with %v GPUs granted", total, capacity, granted)
	}
	return nil
}
