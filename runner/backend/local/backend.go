package local

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"sweeptui/resources/host"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/backend/keeper"
)

// Backend keeps one keeper for each trial that runs at once, and reuses them.
type Backend struct {
	// marker is an entry in the environment of all that this backend starts.
	marker  string
	updates chan backend.Update
	closed  chan struct{}
	// inherited are children that this process had before it kept anything.
	inherited []proc.Process
	gpus      gpuWatch

	mu    sync.Mutex
	slots []*slot
}

// New returns a backend with no keeper yet. It makes this process a subreaper
// too, in case a keeper dies.
func New(marker string, h host.Host) (*Backend, error) {
	if err := proc.AdoptOrphans(); err != nil {
		return nil, fmt.Errorf("becoming a subreaper: %w", err)
	}
	b := &Backend{marker: marker, gpus: gpuWatch{devices: h.Devices}, updates: make(chan backend.Update, 64),
		closed: make(chan struct{}), inherited: proc.Descendants(os.Getpid())}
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
	// A keeper whose worker can run the job goes first, since that has its imports done.
	for _, anyWorker := range []bool{false, true} {
		for _, s := range b.slots {
			if s.work == nil && (anyWorker || s.worker == job.Worker) && s.assign(job) == nil {
				return nil
			}
		}
	}
	s, err := newSlot(b.marker)
	if err != nil {
		return fmt.Errorf("starting a keeper: %w", err)
	}
	b.slots = append(b.slots, s)
	// If the keeper has died already, listen reports that as the end of the job.
	if s.assign(job) != nil {
		s.work = newWork(job)
	}
	go b.listen(s)
	return nil
}

// Adopt reports whether an earlier runner's job came to its own end, and if so
// sends its Ended. That runner's survivors must have been ended first.
func (b *Backend) Adopt(job backend.Job) bool {
	exit, finished := recordOf(job).Finished(job.Job)
	if finished {
		exit.Receipt.Stuck = nil // no keeper is left to say when they are gone
		go b.send(backend.Ended{Of: backend.Of(job.Trial), Exit: exit})
	}
	return finished
}

func recordOf(job backend.Job) keeper.Record {
	return keeper.Record{File: job.Exits, Trial: job.Trial, Attempt: job.Attempt}
}

// Stop ends a trial's tree. A frozen one is thawed, so that it gets its grace.
func (b *Backend) Stop(trial int, grace time.Duration) {
	b.withSlotOf(trial, func(s *slot) {
		s.work.frozen = false
		s.order(keeper.Order{Stop: &grace})
		go s.enforceStop(grace, s.work.over)
	})
}

// Suspend freezes a trial's tree. Frozen follows, unless the job ends or is
// continued first.
func (b *Backend) Suspend(trial int) { b.setFrozen(trial, true) }

// Continue lets a frozen tree go on, on the cores that it has now.
func (b *Backend) Continue(trial int, cores []int) {
	b.withSlotOf(trial, func(s *slot) {
		if len(cores) > 0 && !slices.Equal(cores, s.cores) {
			proc.Move(proc.Descendants(s.keeper.PID), cores)
			s.cores, s.worker = cores, ""
		}
	})
	b.setFrozen(trial, false)
}

func (b *Backend) setFrozen(trial int, frozen bool) {
	b.withSlotOf(trial, func(s *slot) {
		s.work.frozen = frozen
		s.order(keeper.Order{Frozen: &frozen})
	})
}

// withSlotOf acts, under the lock, on the slot of a trial that has not ended.
func (b *Backend) withSlotOf(trial int, act func(*slot)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.slots {
		if s.work != nil && s.work.Trial == trial && !s.work.stuck {
			act(s)
		}
	}
}

// Close dismisses the keepers. It does not wait for one with a stuck process.
func (b *Backend) Close() {
	close(b.closed)
	b.mu.Lock()
	slots := slices.Clone(b.slots)
	idle := slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool { return s.work != nil })
	b.mu.Unlock()
	for _, s := range slots {
		s.socket.Close()
	}
	for _, s := range idle {
		s.awaitOrKill(s.exited)
		<-s.exited
	}
}

// RunAlone runs one command, contained like a trial, until it ends or ctx does.
// started, if not nil, is told the keeper's pid.
func RunAlone(ctx context.Context, marker string, job keeper.Job, started func(keeper int)) (keeper.Exit, error) {
	b, err := New(marker, host.Host{})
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
