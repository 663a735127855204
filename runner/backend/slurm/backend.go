package slurm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/folder"
)

const (
	// Files on the shared disk are looked at often, and the controller seldom.
	lookEvery = 100 * time.Millisecond
	pollEvery = 3 * time.Second
)

// Backend talks to Slurm on a goroutine of its own.
type Backend struct {
	client client
	// program is a copy of this one that the nodes can reach.
	program, sweepID string
	updates          chan backend.Update
	closed           chan struct{}
	// cancels holds a token for each scancel that runs.
	cancels chan struct{}

	mu   sync.Mutex
	jobs map[int]*job
}

// New returns a backend for the sweep with the given ID.
func New(settings spec.Slurm, f folder.Folder, sweepID string) (*Backend, error) {
	b := &Backend{client: client{readOptions(settings)}, program: f.File("sweeptui"), sweepID: sweepID,
		updates: make(chan backend.Update), closed: make(chan struct{}), cancels: make(chan struct{}, mostCancels), jobs: map[int]*job{}}
	if err := copySelf(b.program); err != nil {
		return nil, fmt.Errorf("copying sweeptui for the nodes: %w", err)
	}
	go b.work()
	return b, nil
}

// copySelf replaces the file by renaming, since adopted jobs may be running it.
func copySelf(path string) error {
	self, err := os.Open(proc.Self())
	if err != nil {
		return err
	}
	defer self.Close()
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, self)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Start writes down the job for its keeper, and has it submitted.
func (b *Backend) Start(work backend.Job) error {
	j := b.newJob(work)
	data, err := json.Marshal(work.Job)
	if err != nil {
		return err
	}
	if err := os.WriteFile(j.file, data, 0o600); err != nil {
		return err
	}
	b.add(j)
	return nil
}

// Adopt looks for the job by its name. One that Slurm does not know and that
// left no trace ends as untraced.
func (b *Backend) Adopt(work backend.Job) bool {
	j := b.newJob(work)
	j.adopted, j.unsure = true, true
	b.add(j)
	return true
}

func (b *Backend) newJob(work backend.Job) *job {
	return &job{Job: work, name: fmt.Sprintf("sweeptui-%s-%d-%d", b.sweepID, work.Trial, work.Attempt),
		file: fmt.Sprintf("%s/.job-%d", work.Folder, work.Attempt)}
}

func (b *Backend) add(j *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.jobs[j.Trial] = j
}

// Stop has a trial's job ended.
func (b *Backend) Stop(trial int, grace time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if j := b.jobs[trial]; j != nil && grace == 0 {
		j.wish.Store(killNow)
	} else if j != nil {
		j.wish.CompareAndSwap(goOn, stopGently)
	}
}

// Updates returns the news of all jobs.
func (b *Backend) Updates() <-chan backend.Update { return b.updates }

// Close ends the watching, and leaves any job as it is.
func (b *Backend) Close() { close(b.closed) }

func (b *Backend) send(u backend.Update) {
	if _, ended := u.(backend.Ended); ended {
		b.mu.Lock()
		delete(b.jobs, u.TrialID())
		b.mu.Unlock()
	}
	select {
	case b.updates <- u:
	case <-b.closed:
	}
}

func (b *Backend) snapshot() []*job {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.SortedFunc(maps.Values(b.jobs), func(x, y *job) int { return x.Trial - y.Trial })
}

func (b *Backend) work() {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for polled := time.Now(); ; {
		select {
		case <-b.closed:
			return
		case <-ticker.C:
		}
		for _, j := range b.snapshot() {
			b.tend(j)
		}
		if jobs := b.snapshot(); len(jobs) > 0 && time.Since(polled) >= pollEvery {
			b.poll(jobs)
			polled = time.Now()
		}
	}
}

// poll asks about all jobs at once. No answer says nothing about any of them.
func (b *Backend) poll(jobs []*job) {
	names := make([]string, len(jobs))
	for i, j := range jobs {
		names[i] = j.name
	}
	entries, err := b.client.list(names)
	for _, j := range jobs {
		j.backOff = false
		if e, listed := entries[j.name]; err != nil {
			b.explain(j, "waits for Slurm to answer: "+err.Error())
		} else if listed {
			b.found(j, e)
		} else {
			b.missed(j)
		}
	}
}
