package runner

import (
	"fmt"
	"slices"

	"sweeptui/resources"
	"sweeptui/runner/event"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
)

// lookAhead is how far down the queue a trial is sought that fills a gap, and
// how many trials are told why they wait.
const lookAhead = 32

// queue holds the trials that wait, by number.
type queue []queued

type queued struct {
	*state.Trial
	// demand follows the sweep file as it is now.
	demand resources.Demand
}

func (q queue) find(id int) (int, bool) {
	return slices.BinarySearchFunc(q, id, func(e queued, id int) int { return e.ID - id })
}

func (q *queue) remove(id int) {
	if i, found := q.find(id); found {
		// Shifting the front is cheap, since that is where trials leave.
		copy((*q)[1:i+1], (*q)[:i])
		*q = (*q)[1:]
	}
}

// enqueue ends a trial as infeasible if it could never start.
func (r *Runner) enqueue(t *state.Trial) {
	demand, err := r.plan.Sweep.Resources.Demand(t.Point)
	switch {
	case err != nil:
		r.endUnstarted(t, event.Outcome{Status: event.StatusInfeasible, Detail: err.Error()})
	case len(r.plan.Report.Site.Shortfalls(demand)) > 0:
		r.endUnstarted(t, event.Outcome{Status: event.StatusInfeasible, Detail: r.plan.Report.Explain(r.plan.Report.Shape(t.Point, demand))})
	default:
		i, _ := r.queue.find(t.ID)
		r.queue = slices.Insert(r.queue, i, queued{t, demand})
	}
}

func (r *Runner) endUnstarted(t *state.Trial, outcome event.Outcome) {
	r.queue.remove(t.ID)
	r.record(&event.Ended{Of: of(t), Outcome: outcome})
	r.planner.noteEnd(t)
}

// hold says why no trial at all may start now, if so.
func (r *Runner) hold() string {
	switch throttle := r.sweep.Run.Throttle; {
	case r.cancelSetup != nil:
		return "waits for setup"
	case throttle.Paused:
		return "waits while launching is paused"
	case r.streak.broken():
		return "waits to see whether a running trial ends the streak of failures"
	case throttle.MaxConcurrent > 0 && len(r.attempts) >= throttle.MaxConcurrent:
		return fmt.Sprintf("waits for a slot: max_concurrent is %d", throttle.MaxConcurrent)
	}
	return ""
}

// launchWhatFits goes by the queue's order. Later trials may pass one that has
// no room only while older ones are in its way too, so it never starves.
func (r *Runner) launchWhatFits() {
	for i := 0; i < min(len(r.queue), lookAhead) && r.hold() == "" && r.ending == nil; {
		switch next := r.queue[i]; {
		case r.rivalForPath(next.Trial) != nil:
			i++
		case r.backend.HasRoom(next.demand):
			r.queue.remove(next.ID)
			r.launch(next)
		case r.backend.HasRoomBeside(next.demand, next.ID):
			return
		default:
			i++
		}
	}
}

// rivalForPath returns a running attempt that logs to the trial's metric.from.
func (r *Runner) rivalForPath(t *state.Trial) *attempt {
	if from := r.metricPath(t); from != "" {
		for _, a := range r.attempts {
			if a.from == from {
				return a
			}
		}
	}
	return nil
}

func (r *Runner) explainWaits() {
	if r.ending != nil {
		return
	}
	for _, next := range r.queue[:min(len(r.queue), lookAhead)] {
		if reason := r.obstacle(next); reason != next.Detail {
			r.record(&event.Waiting{Of: of(next.Trial), Reason: reason})
		}
	}
}

func (r *Runner) obstacle(next queued) string {
	if hold := r.hold(); hold != "" {
		return hold
	}
	if r.rivalForPath(next.Trial) != nil {
		return "waits for a trial that logs to the same metric.from"
	}
	_, busy := r.backend.Reserve(next.ID, next.demand)
	switch {
	case busy == nil:
		r.backend.Release(next.ID)
		return "waits behind a larger trial, so that it does not starve"
	case len(r.stuck) > 0:
		return fmt.Sprintf("%v; some are held by %s that cannot be ended", busy, text.Count(len(r.stuck), "tree"))
	}
	return busy.Error()
}
