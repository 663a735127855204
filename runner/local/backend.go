package local

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/keeper"
)

// Backend keeps one keeper for each trial that runs at once, and reuses them.
type Backend struct {
	*resources.Pool
	// marker is an entry in the environment of all that this backend starts.
	marker  string
	updates chan backend.Update
	closed  chan struct{}
	// inherited are children that this process had before it kept anything.
	inherited []proc.Process

	mu    sync.Mutex
	slots []*slot
}

// New returns a backend with no keeper yet. It makes this process a subreaper
// too, in case a keeper dies.
func New(pool *resources.Pool, marker string) (*Backend, error) {
	if err := proc.AdoptOrphans(); err != nil {
		return nil, fmt.Errorf("becoming a subreaper: %w", err)
	}
	b := &Backend{Pool: pool, marker: marker, updates: make(chan backend.Update, 64), closed: make(chan struct{}), inherited: proc.Descendants(os.Getpid())}
	go b.watch()
	return b, nil
}

// Updates returns the news of all jobs.
func (b *Backend) Updates() <-chan backend.Update { return b.updates }

func (b *Backend) send(u backend.Update) {
	select {
	case b.updates <- u:
	case <-b.closed:
	}
}

// Start hands a job to an idle keeper, or to a new one.
func (b *Backend) Start(job backend.Job) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.slots {
		if s.job == nil && s.assign(job) == nil {
			return nil
		}
	}
	s, err := newSlot(b.marker)
	if err != nil {
		return fmt.Errorf("starting a keeper: %w", err)
	}
	b.slots = append(b.slots, s)
	go b.listen(s)
	return s.assign(job)
}

// Adopt reports false: a local job does not outlive its runner.
func (b *Backend) Adopt(backend.Job) bool { return false }

// Stop ends a trial's tree.
func (b *Backend) Stop(trial int, grace time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.slots {
		if s.job != nil && s.job.Trial == trial {
			_ = s.orders.Encode(keeper.Order{Stop: &grace}) // listen deals with a dead keeper
		}
	}
}

// Close dismisses the keepers. It does not wait for one with a stuck process.
func (b *Backend) Close() {
	close(b.closed)
	b.mu.Lock()
	var idle []*slot
	for _, s := range b.slots {
		if s.socket.Close(); s.job == nil {
			idle = append(idle, s)
		}
	}
	b.mu.Unlock()
	for _, s := range idle {
		<-s.exited
	}
}

// listen passes on a keeper's news until it exits.
func (b *Backend) listen(s *slot) {
	for news := range s.news() {
		b.mu.Lock()
		trial := backend.Of(s.job.Trial)
		if news.Cleared || news.Ended != nil && len(news.Ended.Receipt.Stuck) == 0 {
			s.job = nil
		}
		b.mu.Unlock()
		switch {
		case news.Started != nil:
			b.send(backend.Started{Of: trial, Keeper: s.keeper, Root: *news.Started})
		case news.Ended != nil:
			b.send(backend.Ended{Of: trial, Exit: *news.Ended})
		default:
			b.send(backend.Cleared{Of: trial})
		}
	}
	s.socket.Close()
	err := s.cmd.Wait()
	b.mu.Lock()
	job := s.job
	b.slots = slices.DeleteFunc(b.slots, func(other *slot) bool { return other == s })
	b.mu.Unlock()
	if close(s.exited); job != nil {
		exit := keeper.Exit{Stopped: true, Receipt: proc.Tree{List: b.orphans}.End(job.Grace)}
		b.reapOrphans()
		b.send(backend.Ended{Of: backend.Of(job.Trial), Exit: exit, Cause: &backend.Cause{Detail: fmt.Sprintf("its keeper process died (%v)", err)}})
	}
}

// RunAlone runs one command, contained like a trial, until it ends or ctx does.
// started, if not nil, is told the keeper's pid.
func RunAlone(ctx context.Context, marker string, job keeper.Job, started func(keeper int)) (keeper.Exit, error) {
	b, err := New(nil, marker)
	if err != nil {
		return keeper.Exit{}, err
	}
	defer b.Close()
	if err := b.Start(backend.Job{Job: job}); err != nil {
		return keeper.Exit{}, err
	}
	defer context.AfterFunc(ctx, func() { b.Stop(0, job.Grace) })()
	for {
		switch u := (<-b.updates).(type) {
		case backend.Started:
			if started != nil {
				started(u.Keeper.PID)
			}
		case backend.Ended:
			return u.Exit, nil
		}
	}
}
