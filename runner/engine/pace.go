package engine

import (
	"slices"
	"time"
)

// pace is how long trials of this sweep take to their first report, and from
// one to the next.
type pace struct{ first, later gaps }

func (p *pace) of(w *watchdog) *gaps {
	if w.reported {
		return &p.later
	}
	return &p.first
}

// note takes a batch of reports. Several that come together are also a sample
// of how long later ones take.
func (p *pace) note(w *watchdog, reports int, now time.Duration) {
	if w.running {
		p.of(w).add(now - w.progressedAt)
		if !w.reported && reports > 1 {
			p.later.add(now - w.progressedAt)
		}
	}
	w.reported = true
	w.progress(now)
}

const (
	leastPatience   = 10 * time.Second
	defaultPatience = 10 * time.Minute
)

// gaps holds the most recent waits for a report.
type gaps struct {
	recent [128]time.Duration
	count  int
}

func (g *gaps) add(gap time.Duration) { g.recent[g.count%len(g.recent)], g.count = gap, g.count+1 }

// patience returns the silence that is far longer than usual. It leaves room
// for a slow step that comes only now and then, such as an evaluation.
func (g *gaps) patience() time.Duration {
	if g.count == 0 {
		return defaultPatience
	}
	sorted := slices.Sorted(slices.Values(g.recent[:min(g.count, len(g.recent))]))
	return max(leastPatience, 10*sorted[len(sorted)/2], 2*sorted[len(sorted)-1])
}
