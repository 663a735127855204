package engine

import (
	"slices"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

// lookAhead is how far down the queue a trial is sought that fills a gap, and
// how many trials are told why they wait.
const lookAhead = 32

// queue holds the trials that may run once there is room, by number.
type queue []queued

type queued struct {
	*state.Trial
	// demand is what the sweep file, as it is now, declares for the trial.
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

// startNext starts one trial, if it can, by the queue's order. Later trials may
// pass one that has no room only while older ones are in its way too, so it
// never starves.
func (e *Engine) startNext() bool {
	e.refusal = nil
	if len(e.queue) == 0 || e.hold() != "" {
		return false
	}
	var tooLarge []resources.Bundle
	for _, next := range e.queue.front() {
		if e.conflict(next.Trial) != "" {
			if next.Alone == resources.Memory {
				return false // or the machine would never empty
			}
			continue
		}
		switch need := e.need(next); {
		case tooLarge != nil && slices.Equal(need.Bundles, tooLarge):
		case e.allocator.Fits(need) == nil:
			return e.start(next)
		// A frozen trial in its way may be further down the queue, waiting for it.
		case e.allocator.FitsBeside(need, firstLease(next.ID+1)) && e.countRunning() > 0:
			return false
		default:
			tooLarge = need.Bundles
		}
	}
	return false
}
