package local

import (
	"time"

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
	known                  map[proc.ID]bool
}

// watch looks after all trees, off the runner's goroutine, until Close.
func (b *Backend) watch() {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	var jobs map[*backend.Job]*watched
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

func (b *Backend) running(before map[*backend.Job]*watched) map[*backend.Job]*watched {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := map[*backend.Job]*watched{}
	for _, s := range b.slots {
		if s.job != nil {
			if now[s.job] = before[s.job]; now[s.job] == nil {
				now[s.job] = &watched{keeper: s.keeper.PID}
			}
		}
	}
	return now
}

func (b *Backend) look(job *backend.Job, w *watched) {
	record := w.looks%recordEvery == 0
	if w.looks++; !record && job.Size.Memory == 0 {
		return
	}
	tree := proc.Descendants(w.keeper)
	if job.Size.Memory > 0 {
		if used, over := proc.MemoryAbove(tree, job.Size.Memory); !over {
			w.strikes = 0
		} else if w.strikes++; w.strikes == memoryStrikes {
			b.send(backend.OverMemory{Of: backend.Of(job.Trial), Used: used})
		}
	}
	known, unmarked := map[proc.ID]bool{}, []proc.ID(nil)
	for _, p := range tree {
		if known[p.ID] = true; !w.known[p.ID] && !p.Dead() && !p.HasEnv(b.marker) {
			unmarked = append(unmarked, p.ID)
		}
	}
	if w.known = known; len(unmarked) > 0 {
		b.send(backend.Unmarked{Of: backend.Of(job.Trial), Processes: unmarked})
	}
}
