package pool

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func echo(w string) string { return w }

func drain[W comparable, R any](p *Pool[W, R]) (values []R) {
	for replies := p.Wait(); replies != nil; replies = p.Wait() {
		for _, r := range replies {
			values = append(values, r.Value)
		}
	}
	return values
}

func TestCallsGoRoundRobinAcrossChangesOfWorkers(t *testing.T) {
	p := New[string, string](2, "a", "b", "c")
	var order []string
	call := func(n int) {
		for range n {
			p.Call(echo)
			order = append(order, drain(p)...)
		}
	}
	call(4)
	p.Remove("a")
	p.Add("d")
	call(4)
	if want := []string{"a", "b", "c", "a", "b", "c", "d", "b"}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestBusyWorkersRefuseAndNothingIsBuffered(t *testing.T) {
	p := New[string, string](2, "a", "b")
	taken := []bool{p.CallOn("a", echo), p.CallOn("a", echo), p.CallOn("a", echo), p.CallOn("stranger", echo), p.Call(echo), p.Call(echo), p.Call(echo)}
	if want := []bool{true, true, false, false, true, true, false}; !slices.Equal(taken, want) {
		t.Errorf("taken: %v, want %v", taken, want)
	}
	if got := slices.Sorted(slices.Values(drain(p))); !slices.Equal(got, []string{"a", "a", "b", "b"}) {
		t.Errorf("replies: %v", got)
	}
}

func TestReadyPassesASlowWorkerWhoseReplyOutlivesItsRemoval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, release := New[string, string](1, "slow", "quick"), make(chan string)
		p.CallOn("slow", func(string) string { return <-release })
		p.CallOn("quick", echo)
		synctest.Wait()
		if got := p.Ready(); !slices.Equal(got, []Reply[string, string]{{"quick", "quick"}}) {
			t.Errorf("ready: %v", got)
		}
		p.Remove("slow")
		release <- "late"
		if got := drain(p); !slices.Equal(got, []string{"late"}) || p.CallOn("slow", echo) {
			t.Errorf("a removed worker gave %v, or took a request", got)
		}
	})
}

func TestSixtyWorkersUnderLoadLoseNothingAndKeepTheLimit(t *testing.T) {
	const workers, limit, requests = 60, 3, 20_000
	p, rng := New[int, int](limit), rand.New(rand.NewPCG(1, 1))
	for w := range workers {
		p.Add(w)
	}
	var busy [workers]atomic.Int32
	var answered []int
	for sent := 0; sent < requests; {
		if w := rng.IntN(10 * workers); w < workers {
			p.Remove(w)
		}
		p.Add(rng.IntN(workers))
		id := sent
		if p.Call(func(w int) int {
			if n := busy[w].Add(1); n > limit {
				t.Errorf("worker %d has %d requests", w, n)
			}
			runtime.Gosched()
			busy[w].Add(-1)
			return id
		}) {
			sent++
			continue
		}
		for _, r := range p.Wait() {
			answered = append(answered, r.Value)
		}
	}
	answered = append(answered, drain(p)...)
	if total, distinct := len(answered), len(slices.Compact(slices.Sorted(slices.Values(answered)))); total != requests || distinct != requests {
		t.Errorf("%d replies to %d of %d requests", total, distinct, requests)
	}
}
