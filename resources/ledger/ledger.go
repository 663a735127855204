// Package ledger lets one user's sweeps share a machine. Each sweep posts what
// it holds and what it waits for in a file of its own, and reads the others'.
//
// There is no daemon, and no lock to take turns under, which a stopped runner
// could keep. Instead a sweep posts a claim first, and then checks that it fits
// beside the others. Of two sweeps that claim at the same moment, at least one
// thus sees the other, and steps back.
package ledger

import (
	"cmp"
	"context"
	"fmt"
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

// Ledger is one sweep's part in the sharing. It holds trials against other
// sweeps and other programs; keeping them within the host is the caller's
// business. It is safe for concurrent use.
type Ledger struct {
	sweep  Sweep
	limits []host.Limit
	nudged chan struct{}
	// stop ends the goroutine that serves the line.
	stop    context.CancelFunc
	serving sync.WaitGroup

	mu     sync.Mutex
	board  *board
	watch  cardWatch
	leases map[int]*lease
	line   []*Claim
	// wants is the first claim's place in the machine's line, once it has had to wait.
	wants *want
	// others is what was last read, which spares a lone sweep half of its reading.
	others []entry
}

// lease is what one trial holds.
type lease struct {
	size resources.Size
	// gpus holds its share of each card.
	gpus   []resources.Amount
	frozen bool
}

// Open enters a sweep in the ledger. If that fails, the error says why, and the
// Ledger still works, as if the sweep were alone.
func Open(sweep Sweep, h host.Host) (*Ledger, error) {
	ctx, stop := context.WithCancel(context.Background())
	l := &Ledger{sweep: sweep, limits: h.Limits, nudged: make(chan struct{}, 1), stop: stop, board: newBoard(),
		watch: newCardWatch(h, heldCards(liveEntries()...)), leases: map[int]*lease{}}
	err := l.board.post(l.entry())
	if err != nil {
		err = fmt.Errorf("this sweep cannot take turns with others on this machine: %w", err)
	}
	l.serving.Go(func() { l.serve(ctx) })
	return l, err
}

// Close frees all that the sweep holds.
func (l *Ledger) Close() {
	l.stop()
	l.serving.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.board.remove()
	l.board = nil
}

// Claim puts a trial in line, and does not wait. Claims are granted in the order
// in which they are made. A claim for a frozen lease asks only for its CPUs
// again, and goes first.
func (l *Ledger) Claim(lease int, demand resources.Demand) *Claim {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := &Claim{lease: lease, demand: demand, answered: make(chan struct{}), obstacles: make(chan string, 1)}
	if l.leases[lease] != nil {
		l.line, l.wants = slices.Insert(l.line, 0, c), nil
	} else {
		l.line = append(l.line, c)
	}
	if l.line[0] == c {
		l.grantWhatFits()
	}
	if len(l.line) > 0 {
		l.nudge()
	}
	return c
}

// Release frees what a lease holds, and withdraws its claim if that still waits.
func (l *Ledger) Release(lease int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.leases, lease)
	if i := slices.IndexFunc(l.line, func(c *Claim) bool { return c.lease == lease }); i >= 0 {
		l.line[i].withdraw()
		l.leaveLine(i)
	}
	l.post()
	if len(l.line) > 0 {
		l.nudge()
	}
}

// Freeze frees a lease's CPUs. Its memory and its GPUs stay taken.
func (l *Ledger) Freeze(lease int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if held := l.leases[lease]; held != nil {
		held.frozen = true
		l.post()
		l.nudge()
	}
}

func (l *Ledger) leaveLine(i int) {
	l.line = slices.Delete(l.line, i, i+1)
	if i == 0 {
		l.wants = nil
	}
}

func (l *Ledger) entry() entry {
	e := entry{Sweep: l.sweep, PID: os.Getpid(), Limits: l.limits, Wants: l.wants, GPUs: map[string]resources.Amount{}}
	if l.board != nil {
		e.File = l.board.name
	}
	for _, held := range l.leases {
		size := held.size
		if held.frozen {
			size.CPU = 0
		} else {
			e.Running++
		}
		e.Held = e.Held.Plus(size)
		for i, share := range held.gpus {
			if share > 0 {
				e.GPUs[l.watch.cards[i].key] += share
			}
		}
	}
	return e
}

func (l *Ledger) post() {
	if l.board != nil {
		_ = l.board.post(l.entry()) // a sweep that cannot post goes on as if alone
	}
}

func (l *Ledger) nudge() {
	select {
	case l.nudged <- struct{}{}:
	default:
	}
}

// serve looks again and again whether the first in line may start.
func (l *Ledger) serve(ctx context.Context) {
	upkeep := time.NewTicker(lapseAfter)
	defer upkeep.Stop()
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-upkeep.C:
			l.mu.Lock()
			l.board.follow()
			l.mu.Unlock()
			continue
		case <-l.nudged:
		case <-again:
		}
		l.mu.Lock()
		l.grantWhatFits()
		again = nil
		if len(l.line) > 0 {
			again = time.After(l.pause())
		}
		l.mu.Unlock()
	}
}

// pause grows with the wait, so that short trials change hands quickly and a
// long wait costs nothing.
func (l *Ledger) pause() time.Duration {
	const shortest, longest = time.Millisecond, 100 * time.Millisecond
	return min(max(time.Since(cmp.Or(l.wants, &want{}).Since)/8, shortest), longest)
}
