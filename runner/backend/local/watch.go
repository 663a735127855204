package local

import (
	"slices"
	"strings"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/backend/keeper"
)

const (
	// A job is sampled often while it is young and measured, or has a memory limit to keep.
	sampleOften, sampleSeldom = 250 * time.Millisecond, time.Second
	young                     = 10 * time.Second
	// A tree that stays above its memory for this long has more than a peak.
	memoryPatience = time.Second
	// longLull is more than the pause between two steps of work.
	longLull = 20 * time.Second
)

// watched is what is known of one job's tree. Only the watching goroutine uses it.
type watched struct {
	*work
	keeper int
	frozen bool
	// elapsed is its running time as of seenAt.
	elapsed time.Duration
	seenAt  time.Time
	gauge   proc.Gauge
	usage   resources.Usage
	// withinAt is when it was last found within its memory.
	withinAt time.Duration
	known    map[proc.ID]bool
	// locks says whether it had locked a file that others may share, at locksReadAt.
	locks       bool
	locksReadAt time.Time
}

// watch samples all trees, off the runner's goroutine, until Close.
func (b *Backend) watch() {
	ticker := time.NewTicker(sampleOften)
	defer ticker.Stop()
	var jobs []*watched
	for {
		select {
		case <-b.closed:
			return
		case <-ticker.C:
		}
		jobs = b.running(jobs)
		for _, w := range jobs {
			if w.isDue() {
				b.sample(w, jobs)
			}
		}
	}
}

// running returns the jobs that have processes, with their clocks moved on.
func (b *Backend) running(before []*watched) (jobs []*watched) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.slots {
		if s.work == nil || s.work.stuck {
			continue
		}
		w := &watched{work: s.work, keeper: s.keeper.PID, seenAt: s.work.began, gauge: proc.Gauge{Thorough: s.work.Measured}}
		if i := slices.IndexFunc(before, func(w *watched) bool { return w.work == s.work }); i >= 0 {
			w = before[i]
		}
		if w.frozen = s.work.frozen; !w.frozen {
			w.elapsed += time.Since(w.seenAt)
		}
		w.seenAt = time.Now()
		jobs = append(jobs, w)
	}
	return jobs
}

func (w *watched) isDue() bool {
	every := sampleSeldom
	if w.Measured && w.elapsed < young || w.Size.Memory > 0 {
		every = sampleOften
	}
	return !w.frozen && w.elapsed-w.usage.Elapsed > every-sampleOften/2
}

func (b *Backend) sample(w *watched, jobs []*watched) {
	trial, tree := backend.Of(w.Trial), proc.Descendants(w.keeper)
	used := backend.Used{Of: trial, Usage: w.gauge.Sample(tree, w.elapsed)}
	if w.Measured {
		used.GPUMemory = b.gpus.memoryOf(w, tree, jobs)
	}
	if used.IdleSince(w.usage) {
		used.WaitsFor = lockHolder(jobs, w)
	}
	w.usage = used.Usage
	w.sampled.Store(true)
	updates := []backend.Update{used}
	if memory, tooLong := w.checkMemory(tree); tooLong {
		updates = append(updates, backend.OverMemory{Of: trial, Used: memory})
	}
	if unmarked := w.newlyUnmarked(tree, b.marker); len(unmarked) > 0 {
		updates = append(updates, backend.Unmarked{Of: trial, Processes: unmarked})
	}
	for _, update := range updates {
		// Once the job is over, what is below the keeper belongs to the next one.
		if !isClosed(w.over) {
			b.send(update)
		}
	}
}

func (w *watched) checkMemory(tree []proc.Process) (used resources.Bytes, tooLong bool) {
	limit, used := w.Size.Memory, w.usage.Memory
	// The exact count walks every page table, so it is the last resort.
	if limit > 0 && used > limit {
		used = proc.Memory(tree)
	}
	tooLong = w.elapsed-w.withinAt > memoryPatience
	if limit == 0 || used <= limit || tooLong {
		w.withinAt = w.elapsed
	}
	return used, limit > 0 && used > limit && tooLong
}

// lockHolder returns the trial for whose lock an idle one may be waiting, or 0. Who
// waits for which lock cannot be seen, since most libraries poll for theirs.
func lockHolder(jobs []*watched, idle *watched) (trial int) {
	for _, w := range jobs {
		switch {
		case w.frozen && w.holdsLock():
			return w.Trial
		// Two trials that hang must not excuse each other.
		case !w.frozen && w.lull() < longLull && idle.lull() >= longLull && w.holdsLock():
			trial = w.Trial
		}
	}
	return trial
}

// lull is how long the job has been idle.
func (w *watched) lull() time.Duration { return w.usage.Elapsed - w.usage.WorkedAt }

// holdsLock reports whether the job has locked a file outside its own folders.
func (w *watched) holdsLock() bool {
	if time.Since(w.locksReadAt) > sampleSeldom {
		shared := func(path string) bool { return !strings.HasPrefix(path, w.Folder+"/") && !keeper.InScratch(path) }
		w.locks, w.locksReadAt = slices.ContainsFunc(proc.WriteLocks(proc.Descendants(w.keeper)), shared), time.Now()
	}
	return w.locks
}

func (w *watched) newlyUnmarked(tree []proc.Process, marker string) (unmarked []proc.ID) {
	known := map[proc.ID]bool{}
	for _, p := range tree {
		known[p.ID] = true
		// One that has just exited shows no environment either.
		if !w.known[p.ID] && !p.HasEnv(marker) && p.Alive() {
			unmarked = append(unmarked, p.ID)
		}
	}
	w.known = known
	return unmarked
}
