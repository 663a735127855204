package runner

import (
	"fmt"
	"slices"
	"time"

	"sweeptui/runner/diagnose"
	"sweeptui/runner/event"
	"sweeptui/runner/text"
)

// clock counts the time for which the machine, and the runner, were awake.
type clock struct {
	awake time.Duration
	last  time.Time
}

func (c *clock) advance(now time.Time) {
	const longestTick = 2 * time.Second
	if passed := now.Sub(c.last); passed < longestTick {
		c.awake += passed
	}
	c.last = now
}

// vigil is an attempt's timeline, on the awake clock.
type vigil struct {
	running, reported bool
	startedAt         time.Duration
	// progressedAt is the time of the last report, or of the start.
	progressedAt time.Duration
	decidedAt    time.Duration
	finalStep    float64

	lookedAt time.Duration
	logSizes [2]int64
	// flagged is set from a silence being noticed to the next report.
	flagged   bool
	examining bool
	rayHint   string
}

func (v *vigil) begin(now time.Duration) {
	v.running, v.startedAt, v.progressedAt, v.lookedAt = true, now, now, now
}

// pace is how long trials of this sweep take to their first report, and from
// one to the next.
type pace struct{ first, later gaps }

func (p *pace) of(v *vigil) *gaps {
	if v.reported {
		return &p.later
	}
	return &p.first
}

// note takes a batch of reports. Several that come together are also a sample
// of how long later ones take.
func (p *pace) note(v *vigil, reports int, now time.Duration) {
	if v.running {
		p.of(v).add(now - v.progressedAt)
		if !v.reported && reports > 1 {
			p.later.add(now - v.progressedAt)
		}
	}
	v.reported, v.progressedAt, v.flagged, v.rayHint = true, now, false, ""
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

// watch holds an attempt to its limits.
func (r *Runner) watch(a *attempt) {
	if !a.running || a.stopped || a.ended != nil || a.examining {
		return
	}
	now, limits := r.clock.awake, r.plan.Sweep.Limits
	if a.Attempt.Verdict != nil {
		if now-a.decidedAt >= limits.Finish {
			r.stop(a, limits.KillGrace)
		}
		return
	}
	stalled := func() bool { return limits.Stall > 0 && now-a.progressedAt >= limits.Stall }
	looks := now-a.lookedAt >= time.Second || stalled()
	if looks {
		r.lookAtLogs(a)
	}
	switch silence := now - a.progressedAt; {
	case limits.Timeout > 0 && now-a.startedAt >= limits.Timeout:
		r.decide(a, event.Failure(event.ReasonTimeout, fmt.Sprintf("it ran longer than limits.timeout (%v)", limits.Timeout)))
	case stalled():
		r.examine(a, silence, func(finding string) { r.decide(a, event.Failure(event.ReasonStalled, finding)) })
	case looks && !a.flagged && silence >= leastPatience && silence >= r.pace.of(&a.vigil).patience():
		a.flagged = true
		r.examine(a, silence, func(finding string) { r.record(&event.Flagged{Of: of(a.Trial), Text: "may be hung: " + finding}) })
	}
}

// lookAtLogs reads output as progress only for plain jobs, which have no other.
func (r *Runner) lookAtLogs(a *attempt) {
	before, now := a.logSizes, r.clock.awake
	if a.lookedAt, a.logSizes = now, a.logs.Sizes(); a.logSizes == before {
		return
	}
	if r.plan.Sweep.Resources.DeclaresCPUs && a.rayHint == "" && now-a.progressedAt >= time.Second/2 {
		if hint, found := diagnose.Unschedulable(a.logs, a.Attempt.Reserved); found {
			a.rayHint = hint
			r.record(&event.Flagged{Of: of(a.Trial), Text: hint})
		}
	}
	if r.plan.Sweep.Metric.Name == "" {
		a.progressedAt, a.flagged = now, false
	}
}

// examine finds out what a silent attempt is doing, and passes that on unless
// the attempt has stirred meanwhile.
func (r *Runner) examine(a *attempt, silence time.Duration, then func(finding string)) {
	finding := "no report for " + text.Duration(silence)
	if r.plan.Sweep.Metric.Name == "" {
		finding = "no output for " + text.Duration(silence)
	}
	if a.rayHint != "" {
		finding += "; " + a.rayHint
	}
	keeper, progressedAt := a.Attempt.Keeper.PID, a.progressedAt
	a.examining = true
	r.inBackground(func() func() {
		doing := diagnose.Doing(keeper, a.logs)
		return func() {
			if a.examining = false; a.ended == nil && !a.stopped && a.progressedAt == progressedAt {
				then(finding + "; " + doing)
			}
		}
	})
}
