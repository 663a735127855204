package engine

import (
	"slices"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

// pace is how long trials of this sweep are usually silent.
type pace struct {
	// The silences up to a trial's first report, between two reports, and from its
	// last step to its exit.
	first, later, closing gaps
	// longestSilence is the longest of any kind that a trial has come out of, and
	// longestRest the longest in which it also did nothing.
	longestSilence, longestRest time.Duration
	// longestTrial is the running time of the slowest trial that has completed.
	longestTrial time.Duration
	// sideBySide says that two trials have been seen to train at the same time.
	sideBySide bool
}

func (p *pace) of(a *attempt) *gaps {
	switch {
	case a.Attempt.Verdict != nil:
		return &p.closing
	case a.reported:
		return &p.later
	}
	return &p.first
}

// note takes a batch of reports. Several that come together are also a sample
// of how long later ones take.
func (p *pace) note(w *watchdog, reports int, now time.Duration) {
	if silence := now - w.progressedAt; w.running {
		if !w.reported {
			p.first.add(silence)
		}
		if w.reported || reports > 1 {
			p.later.add(silence)
		}
	}
	w.reported = true
	p.progress(w, now)
}

// noteExit takes an attempt that has come to a good end by itself.
func (p *pace) noteExit(a *attempt, now time.Duration) {
	// The moment between a last report and the exit says nothing of the time between reports.
	if usual := p.of(a); a.running && usual != &p.later {
		usual.add(now - a.progressedAt)
	}
	p.progress(&a.watchdog, now)
}

func (p *pace) noteTrial(t *state.Trial) {
	if t.Status == event.StatusCompleted {
		p.longestTrial = max(p.longestTrial, t.Ran)
	}
}

// progress ends a silence.
func (p *pace) progress(w *watchdog, now time.Duration) {
	if w.running {
		p.longestSilence = max(p.longestSilence, now-w.progressedAt)
	}
	p.stir(w, now)
	w.progressedAt, w.workedAt, w.flagged, w.cause = now, now, false, ""
}

// stir ends a rest.
func (p *pace) stir(w *watchdog, now time.Duration) {
	if w.measured {
		p.longestRest = max(p.longestRest, now-w.stirredAt)
	}
	w.stirredAt, w.evictions = now, 0
}

const (
	leastPatience   = 10 * time.Second
	defaultPatience = 10 * time.Minute
)

// gaps holds the most recent silences of one kind.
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
