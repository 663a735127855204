package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"sweeptui/resources"
)

// Claim is a trial's place in line.
type Claim struct {
	lease  int
	demand resources.Demand
	// obstacles holds the latest reason to wait, if Wait has not taken it yet.
	obstacles chan string
	obstacle  string
	// answered is closed once shares or err is set.
	answered chan struct{}
	shares   []resources.Share
	err      error
}

// ErrWithdrawn is Wait's answer for a lease that was released before its turn.
var ErrWithdrawn = errors.New("the claim was withdrawn")

// Granted reports, without waiting, whether the trial may start, and with which GPUs.
func (c *Claim) Granted() ([]resources.Share, bool) {
	select {
	case <-c.answered:
		return c.shares, c.err == nil
	default:
		return nil, false
	}
}

// Wait returns the trial's GPUs once it may start, and until then calls waiting
// with each new reason. However it ends, the lease has to be released.
func (c *Claim) Wait(ctx context.Context, waiting func(reason string)) ([]resources.Share, error) {
	for {
		select {
		case <-c.answered:
			return c.shares, c.err
		case <-ctx.Done():
			return nil, ctx.Err()
		case reason := <-c.obstacles:
			waiting(reason)
		}
	}
}

func (c *Claim) explain(obstacle string) {
	if obstacle == c.obstacle {
		return
	}
	select {
	case <-c.obstacles:
	default:
	}
	c.obstacle = obstacle
	c.obstacles <- obstacle
}

func (c *Claim) withdraw() {
	c.err = ErrWithdrawn
	close(c.answered)
}

func (l *Ledger) grantWhatFits() {
	for len(l.line) > 0 && l.board != nil {
		first, now := l.line[0], time.Now()
		if first.demand.Total().GPU > 0 && !l.cardsAreRead(now) {
			return
		}
		if obstacle := l.tryToGrant(first, now); obstacle != "" {
			for _, c := range l.line {
				c.explain(obstacle)
			}
			return
		}
		close(first.answered)
		l.leaveLine(0)
	}
}

// tryToGrant gives the first in line its lease, or returns why it has to wait.
func (l *Ledger) tryToGrant(c *Claim, now time.Time) (obstacle string) {
	if len(l.others) > 0 {
		l.others = l.board.others()
	}
	before := l.leases[c.lease]
	t := turn{me: l.entry(), others: l.others, demand: c.demand, cards: l.watch.cards, now: now, resumes: before != nil}
	t.me.Wants = l.wantOf(c, now)
	taken, obstacle := t.decide()
	if obstacle != "" {
		l.keepPlace(t.me.Wants)
		return obstacle
	}

	granted := &lease{size: c.demand.Total(), gpus: taken}
	if t.resumes {
		granted.gpus = before.gpus
	}
	l.leases[c.lease], l.wants = granted, nil
	l.post()
	l.others = l.board.others()
	t.others = l.others
	if again, obstacle := t.decide(); obstacle != "" || !slices.Equal(again, taken) {
		l.leases[c.lease] = before
		if !t.resumes {
			delete(l.leases, c.lease)
		}
		l.keepPlace(t.me.Wants)
		if obstacle == "" {
			return l.tryToGrant(c, now) // other cards have become the better choice
		}
		return obstacle
	}
	for i, share := range granted.gpus {
		if share > 0 {
			c.shares = append(c.shares, resources.Share{Device: l.watch.cards[i].ID, Amount: share})
		}
	}
	return ""
}

func (l *Ledger) wantOf(c *Claim, now time.Time) *want {
	w := &want{Size: c.demand.Total(), Since: now, Renewed: now}
	if l.wants != nil {
		w.Since = l.wants.Since
	}
	if l.leases[c.lease] != nil {
		w.Size = resources.Size{CPU: w.CPU}
	}
	if w.GPU == 0 {
		return w
	}
	w.Devices = l.watch.usable()
	// While other programs are in the way, no sweep should hold back for this one.
	w.Stalled = len(w.Devices) < c.demand.WholeGPUs()
	return w
}

// keepPlace posts the want if it is new, or due to be renewed.
func (l *Ledger) keepPlace(w *want) {
	if l.wants == nil || w.Renewed.Sub(l.wants.Renewed) > renewEvery {
		l.wants = w
		l.post()
	}
}
