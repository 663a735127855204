// Package ledger lets one user's sweeps share a machine. Each sweep posts what
// it holds and what it waits for in a file of its own, and reads the others'.
//
// There is no daemon, and no lock to take turns under, which a stopped runner
// could keep. Instead a sweep posts a claim first, and then checks that it fits
// beside the others. Of two sweeps that claim at the same moment, at least one
// thus sees the other, and steps back.
package ledger

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/host"
)

// Sweep names a sweep to the others.
type Sweep struct {
	Name   string `json:"name"`
	Folder string `json:"folder"`
}

// Ledger is a resources.Allocator that also makes way for other sweeps and other
// programs. No method waits: a trial that is refused is asked for again.
type Ledger struct {
	sweep  Sweep
	limits []host.Limit
	// stop ends the goroutine that does the upkeep.
	stop context.CancelFunc

	mu        sync.Mutex
	allocator *resources.Allocator
	board     *board
	cards     cardWatch
	// wants is the sweep's place in the machine's line, while it is being refused.
	wants *want
	// others is what was last read, at readAt.
	others []entry
	readAt time.Time
}

// Open enters a sweep in the ledger. If that fails, the error says why, and the
// Ledger still works, as if the sweep were alone.
func Open(sweep Sweep, h host.Host) (*Ledger, error) {
	ctx, stop := context.WithCancel(context.Background())
	l := &Ledger{sweep: sweep, limits: h.Limits, stop: stop, allocator: resources.NewAllocator(h.Inventory()),
		board: newBoard(), cards: newCardWatch(h, heldCards(liveEntries()...))}
	err := l.board.post(l.entry())
	if err != nil {
		err = fmt.Errorf("this sweep cannot take turns with others on this machine: %w", err)
	}
	go l.keepUp(ctx)
	return l, err
}

// Close frees all that the sweep holds.
func (l *Ledger) Close() {
	l.stop()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.board.close()
}

// Fits is the allocator's, and so looks only at this sweep's own leases.
func (l *Ledger) Fits(d resources.Demand) *resources.Wait {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.allocator.Fits(d)
}

// FitsBeside is the allocator's too.
func (l *Ledger) FitsBeside(d resources.Demand, below int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.allocator.FitsBeside(d, below)
}

// Take is the allocator's, beside the others. A refusal puts the sweep in line
// for as long as it keeps asking. A frozen lease gets its CPUs back out of turn.
func (l *Ledger) Take(lease int, d resources.Demand) (resources.Grant, *resources.Wait) {
	l.mu.Lock()
	defer l.mu.Unlock()
	size, held := l.allocator.Held(lease)
	if held && (size.CPU > 0 || d.Total().CPU == 0) {
		defer l.post()
		return l.allocator.Take(lease, d)
	}
	needs := d
	if held {
		needs = d.OnlyCPUs()
	}
	if wait := l.allocator.Fits(needs); wait != nil {
		return resources.Grant{}, wait
	}
	// A lone sweep skips this reading, and one that is being refused most of them.
	if len(l.others) > 0 && (l.wants == nil || time.Since(l.readAt) > time.Millisecond) {
		l.readOthers()
	}
	l.cards.needed = l.cards.needed || needs.Total().GPU > 0
	t := turn{me: l.entry(), cards: l.cards.cards, now: time.Now(), thaws: held}
	t.me.Wants = l.wantOf(needs, t.now)
	grant, wait := l.claim(lease, d, t)
	if wait != nil {
		t.me.Wants.Lacks = wait.Resource
		l.keepPlace(t.me.Wants)
	}
	return grant, wait
}

// claim takes a lease by what is known of the others, posts it, and then checks
// it against what they have posted meanwhile.
func (l *Ledger) claim(lease int, d resources.Demand, t turn) (resources.Grant, *resources.Wait) {
	for {
		t.others = l.others
		if wait := t.wait(); wait != nil {
			return resources.Grant{}, wait
		}
		outside := t.outside()
		grant, wait := l.allocator.TakeBeside(lease, d, outside)
		if wait != nil {
			return grant, t.explainGPUs(wait)
		}
		l.wants = nil
		l.post()
		l.readOthers()
		t.others = l.others
		if t.wait() == nil && !t.collides(grant, outside) {
			return grant, nil
		}
		if t.thaws {
			l.allocator.Take(lease, d.WithoutCPUs())
		} else {
			l.allocator.Release(lease)
		}
		l.post()
	}
}

// Release frees what a lease holds.
func (l *Ledger) Release(lease int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.allocator.Release(lease)
	l.post()
}

// Wanted reports whether another sweep waits for memory or a GPU, of which this one holds some.
func (l *Ledger) Wanted() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readOthers()
	me, now := l.entry(), time.Now()
	return slices.ContainsFunc(l.others, func(other entry) bool {
		if !other.waits(now) {
			return false
		}
		holds := func(card string) bool { return me.GPUs[card] > 0 }
		return other.Wants.Lacks == resources.Memory && me.Held.Memory > 0 ||
			other.Wants.Lacks == resources.GPU && me.sharesGPUsWith(other) && slices.ContainsFunc(other.Wants.Devices, holds)
	})
}

func (l *Ledger) wantOf(d resources.Demand, now time.Time) *want {
	w := &want{Size: d.Total(), Since: now, Renewed: now}
	if l.wants != nil && l.wants.fresh(now) {
		w.Since = l.wants.Since
	}
	if w.GPU > 0 {
		w.Devices = l.cards.usable()
		w.Stalled = len(w.Devices) < d.WholeGPUs()
	}
	return w
}

// keepPlace posts the want if it is new, or due to be renewed.
func (l *Ledger) keepPlace(w *want) {
	if l.wants == nil || w.Renewed.Sub(l.wants.Renewed) > renewEvery {
		l.wants = w
		l.post()
	}
}

func (l *Ledger) entry() entry {
	total := l.allocator.Total()
	e := entry{Sweep: l.sweep, File: l.board.name, PID: os.Getpid(), Limits: l.limits, Wants: l.wants,
		Held: total.Size, Running: total.Running, Cores: total.Cores, GPUs: map[string]resources.Amount{}}
	for i, share := range total.GPUs {
		if share > 0 {
			e.GPUs[l.cards.cards[i].key] = share
		}
	}
	return e
}

func (l *Ledger) post() {
	e := l.entry()
	maps.Copy(l.cards.held, heldCards(e))
	_ = l.board.post(e) // a sweep that cannot post goes on as if alone
}

func (l *Ledger) readOthers() { l.others, l.readAt = l.board.others(), time.Now() }

// keepUp does what is too slow for Take, until ctx ends.
func (l *Ledger) keepUp(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		l.mu.Lock()
		l.board.follow()
		l.mu.Unlock()
		l.readCards()
	}
}
