package engine

import (
	"fmt"
	"slices"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// lookAhead is how far down the queue a trial is sought that fills a gap, and
// how many trials are told why they wait.
const lookAhead = 32

// queue holds the trials that may run once there is room, by number.
type queue []queued

type queued struct {
	*state.Trial
	// demand follows the sweep file as it is now. A frozen trial needs only CPUs.
	demand resources.Demand
}

func (q queue) find(id int) (int, bool) {
	return slices.BinarySearchFunc(q, id, func(e queued, id int) int { return e.ID - id })
}

func (q *queue) insert(entry queued) {
	if i, found := q.find(entry.ID); !found {
		*q = slices.Insert(*q, i, entry)
	}
}

func (q *queue) remove(id int) {
	if i, found := q.find(id); found {
		// Shifting the front is cheap, since that is where trials leave.
		copy((*q)[1:i+1], (*q)[:i])
		*q = (*q)[1:]
	}
}

func (q queue) front() queue { return q[:min(len(q), lookAhead)] }

// enqueue ends a trial as infeasible if it could never start.
func (e *Engine) enqueue(t *state.Trial) {
	report := e.plan.Report
	demand, err := e.plan.Sweep.Resources.Demand(t.Point)
	switch {
	case e.wouldOnlyRepeat(t):
		e.endUnstarted(t, skippedRepeat)
	case err != nil:
		e.endUnstarted(t, event.Outcome{Status: event.StatusInfeasible, Detail: err.Error()})
	case len(report.Site.Shortfalls(demand)) > 0:
		e.endUnstarted(t, event.Outcome{Status: event.StatusInfeasible, Detail: report.Explain(report.Shape(t.Point, demand))})
	default:
		e.queue.insert(queued{t, demand})
	}
}

// endUnstarted ends a trial that has no processes.
func (e *Engine) endUnstarted(t *state.Trial, outcome event.Outcome) {
	e.queue.remove(t.ID)
	delete(e.parents, t.ID)
	e.record(&event.Ended{Of: of(t), Outcome: outcome})
	e.noteWait(t)
	e.planner.noteEnd(t)
}

// hold says why no trial at all may start now, if so.
func (e *Engine) hold() string {
	switch throttle := e.sweep.Run.Throttle; {
	case e.settingUp:
		return "waits for setup"
	case e.sufficed != "":
		return "is not needed: " + e.sufficed
	case throttle.Suspended:
		return "waits while the sweep is suspended"
	case throttle.Paused:
		return "waits while launching is paused"
	case e.streak.broken():
		return "waits to see whether a running trial ends the streak of failures"
	case throttle.MaxConcurrent > 0 && e.countAttempts(func(a *attempt) bool { return a.hasCPUs }) >= throttle.MaxConcurrent:
		return fmt.Sprintf("waits for a slot: max_concurrent is %d", throttle.MaxConcurrent)
	}
	return ""
}

// fits reports whether this sweep's own trials leave room for a demand.
func (e *Engine) fits(d resources.Demand) bool { return e.allocator.hasRoom(d) }

func (e *Engine) countAttempts(counts func(*attempt) bool) (n int) {
	for _, a := range e.attempts {
		if counts(a) {
			n++
		}
	}
	return n
}

// startNext starts one trial, if it can, by the queue's order. Later trials may
// pass one that has no room only while older ones are in its way too, so it
// never starves.
func (e *Engine) startNext() bool {
	if len(e.queue) == 0 || e.hold() != "" {
		return false
	}
	var tooLarge []resources.Bundle
	for _, next := range e.queue.front() {
		switch {
		case tooLarge != nil && slices.Equal(next.demand.Bundles, tooLarge), e.conflict(next.Trial) != "":
		case e.allocator.hasRoom(next.demand):
			e.queue.remove(next.ID)
			e.start(next)
			return true
		// A frozen trial in its way may be further down the queue, waiting for it.
		case e.allocator.hasRoomBesideOlder(next.demand, next.ID) && e.countAttempts(func(a *attempt) bool { return a.hasCPUs }) > 0:
			return false
		default:
			tooLarge = next.demand.Bundles
		}
	}
	return false
}

// conflict says what other than a lack of room keeps a trial from starting.
func (e *Engine) conflict(t *state.Trial) string {
	if t.Phase == state.Frozen {
		return ""
	}
	if most := e.plan.MostJobs; most > 0 && len(e.attempts) >= most {
		return fmt.Sprintf("waits for a slot: the limit on open files (ulimit -n) allows %s at once", text.Count(most, "trial"))
	}
	for _, parent := range e.parents {
		if parent == t.ID {
			return "waits until its checkpoint has been copied"
		}
	}
	if path := e.metricPath(t); path != "" && e.countAttempts(func(a *attempt) bool { return a.metricPath == path }) > 0 {
		return "waits for a trial that logs to the same metric.from"
	}
	return ""
}

func (e *Engine) metricPath(t *state.Trial) string {
	if e.plan.MetricPath == nil {
		return ""
	}
	return e.plan.MetricPath(t)
}

func (e *Engine) explainWaits() {
	if e.ending != nil {
		return
	}
	for _, next := range e.queue.front() {
		e.explain(next.Trial, e.obstacle(next))
	}
}

func (e *Engine) explain(t *state.Trial, reason string) {
	if reason != t.Detail {
		e.record(&event.Waiting{Of: of(t), Reason: reason})
	}
}

func (e *Engine) obstacle(next queued) string {
	if hold := e.hold(); hold != "" {
		return hold
	}
	if conflict := e.conflict(next.Trial); conflict != "" {
		return conflict
	}
	switch shortage, stuck := e.allocator.shortage(next.demand), len(e.allocator.stuck); {
	case shortage == nil:
		return "waits behind a larger trial, so that it does not starve"
	case stuck > 0:
		return fmt.Sprintf("%v; some are held by %s that cannot be ended", shortage, text.Count(stuck, "tree"))
	default:
		return shortage.Error()
	}
}
