package local

import (
	"cmp"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
)

const (
	watchEvery = 500 * time.Millisecond
	// A tree above its memory in this many looks in a row has more than a peak.
	memoryStrikes = 3
	// Trees are looked through for unmarked processes on every such look.
	recordEvery = 4
)

// watched is what is known of one job's tree.
type watched struct {
	keeper, looks, strikes int
	frozen                 bool
	known                  map[proc.ID]bool
}

// watch looks after all trees, off the runner's goroutine, until Close.
func (b *Backend) watch() {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	var jobs map[*work]*watched
	for {
		select {
		case <-b.closed:
			return
		case <-ticker.C:
		}
		jobs = b.running(jobs)
		for job, w := range jobs {
			b.look(job, w)
		}
	}
}

func (b *Backend) running(before map[*work]*watched) map[*work]*watched {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := map[*work]*watched{}
	for _, s := range b.slots {
		if s.work != nil && !s.work.stuck {
			w := cmp.Or(before[s.work], &watched{keeper: s.keeper.PID})
			w.frozen = s.work.frozen
			now[s.work] = w
		}
	}
	return now
}

func (b *Backend) look(job *work, w *watched) {
	record := w.looks%recordEvery == 0
	w.looks++
	// A frozen tree cannot get past a peak, so its memory is not held against it.
	limited := job.Size.Memory > 0 && !w.frozen
	if !record && !limited {
		return
	}
	tree := proc.Descendants(w.keeper)
	var updates []backend.Update
	if limited {
		if used, tooLong := w.checkMemory(tree, job.Size.Memory); tooLong {
			updates = append(updates, backend.OverMemory{Of: backend.Of(job.Trial), Used: used})
		}
	}
	if unmarked := w.newlyUnmarked(tree, b.marker); len(unmarked) > 0 {
		updates = append(updates, backend.Unmarked{Of: backend.Of(job.Trial), Processes: unmarked})
	}
	for _, update := range updates {
		// Once the job is over, what is below the keeper belongs to the next one.
		if !isClosed(job.over) {
			b.send(update)
		}
	}
}

func (w *watched) checkMemory(tree []proc.Process, limit resources.Bytes) (used resources.Bytes, tooLong bool) {
	used, over := proc.MemoryAbove(tree, limit)
	if over {
		w.strikes++
	} else {
		w.strikes = 0
	}
	return used, w.strikes == memoryStrikes
}

func (w *watched) newlyUnmarked(tree []proc.Process, marker string) (unmarked []proc.ID) {
	known := map[proc.ID]bool{}
	for _, p := range tree {
		known[p.ID] = true
		if !w.known[p.ID] && !p.Dead() && !p.HasEnv(marker) {
			unmarked = append(unmarked, p.ID)
		}
	}
	w.known = known
	return unmarked
}
