package engine

import (
	"cmp"
	"fmt"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// wait is why a trial does not start.
type wait struct {
	event.Obstacle
	// room is set if the obstacle is a lack of it.
	room *resources.Wait
}

// hold says why no trial at all may start now, if so.
func (e *Engine) hold() event.Obstacle {
	switch throttle, running := e.sweep.Run.Throttle, e.countRunning(); {
	case e.hook == Setup:
		return event.BySetup
	case e.sufficed != "":
		return event.NoTrialLeft
	case throttle.Suspended:
		return event.BySuspension
	case throttle.Paused:
		return event.ByPause
	case e.streak.broken():
		return event.ByFailures
	case throttle.MaxConcurrent > 0 && running >= throttle.MaxConcurrent:
		return event.ByMaxConcurrent
	case running >= e.sizer.AtOnce():
		return event.BySizing
	case running == 1 && e.countAttempts(func(a *attempt) bool { return a.hasCPUs && a.Alone == resources.Memory }) > 0:
		return event.ByLoneTrial
	}
	return ""
}

// conflict says what other than a hold or a lack of room keeps a trial from starting.
func (e *Engine) conflict(t *state.Trial) event.Obstacle {
	if t.Alone == resources.Memory && e.countRunning() > 0 {
		return event.ByLoneTrial
	}
	if t.Phase == state.Frozen {
		return ""
	}
	if most := e.plan.MostJobs; most > 0 && len(e.attempts) >= most {
		return event.ByOpenFiles
	}
	for _, parent := range e.parents {
		if parent == t.ID {
			return event.ByCheckpoint
		}
	}
	if path := e.metricPath(t); path != "" && e.countAttempts(func(a *attempt) bool { return a.metricPath == path }) > 0 {
		return event.BySharedLog
	}
	return ""
}

func (e *Engine) metricPath(t *state.Trial) string {
	if e.plan.MetricPath == nil {
		return ""
	}
	return e.plan.MetricPath(t)
}

func (e *Engine) waitOf(next queued) wait {
	if obstacle := cmp.Or(e.hold(), e.conflict(next.Trial)); obstacle != "" {
		return wait{Obstacle: obstacle}
	}
	if room := cmp.Or(e.allocator.Fits(e.need(next)), e.refusal); room != nil {
		return waitFor(room)
	}
	return wait{Obstacle: event.ByLargerTrial}
}

// nextWait says why the next trial does not start, even if it has yet to be proposed.
func (e *Engine) nextWait() wait {
	switch {
	case e.ending != nil, len(e.queue) == 0 && e.planner.exhausted():
		return wait{Obstacle: event.NoTrialLeft}
	case len(e.queue) > 0:
		return e.waitOf(e.queue[0])
	case e.hold() != "":
		return wait{Obstacle: e.hold()}
	case e.hasRoom() || len(e.plan.Report.Fit) == 0:
		return wait{Obstacle: event.BySearch}
	}
	return waitFor(e.allocator.Fits(e.size(e.plan.Report.Fit[0].Demand)))
}

func waitFor(room *resources.Wait) wait {
	switch {
	case len(room.Sweeps) > 0:
		return wait{event.ByOtherSweep, room}
	case len(room.Filled) > 0:
		return wait{event.ByOtherProgram, room}
	case room.Resource == resources.Memory:
		return wait{event.ByMemory, room}
	case room.Resource == resources.GPU:
		return wait{event.ByGPUs, room}
	}
	return wait{event.ByCPUs, room}
}

// explainWaits tells the trials at the front of the queue why they wait, if that has changed.
func (e *Engine) explainWaits() {
	if e.ending != nil {
		return
	}
	for _, next := range e.queue.front() {
		w := e.waitOf(next)
		if reason := e.describe(w); reason != next.Detail {
			e.record(&event.Waiting{Of: of(next.Trial), Obstacle: w.Obstacle, Reason: reason})
		}
	}
}

func (e *Engine) describe(w wait) string {
	switch w.Obstacle {
	case event.BySetup:
		return "waits for setup"
	case event.NoTrialLeft:
		return "is not needed: " + e.sufficed
	case event.BySuspension:
		return "waits while the sweep is suspended"
	case event.ByPause:
		return "waits while launching is paused"
	case event.ByFailures:
		return "waits to see whether a running trial ends the streak of failures"
	case event.ByMaxConcurrent:
		return fmt.Sprintf("waits for a slot: max_concurrent is %d", e.sweep.Run.Throttle.MaxConcurrent)
	case event.BySizing:
		return fmt.Sprintf("waits for a slot: by what has been measured so far, %s at once", text.Count(e.sizer.AtOnce(), "trial"))
	case event.ByOpenFiles:
		return fmt.Sprintf("waits for a slot: the limit on open files (ulimit -n) allows %s at once", text.Count(e.plan.MostJobs, "trial"))
	case event.ByCheckpoint:
		return "waits until its checkpoint has been copied"
	case event.BySharedLog:
		return "waits for a trial that logs to the same metric.from"
	case event.ByLargerTrial:
		return "waits behind a larger trial, so that it does not starve"
	case event.ByLoneTrial:
		return "waits so that a trial that ran out of memory has the machine to itself"
	}
	if len(e.stuck) > 0 {
		return fmt.Sprintf("%v; some are held by %s that cannot be ended", w.room, text.Count(len(e.stuck), "tree"))
	}
	return w.room.String()
}
