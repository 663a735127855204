package engine

import (
	"errors"
	"fmt"
	"time"

	"sweeptui/runner/control"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched/space"
	"sweeptui/text"
)

func (e *Engine) vetSteering(r control.Request) error {
	switch r.Action {
	case control.Suspend:
		if !e.plan.Freezes {
			return fmt.Errorf("jobs cannot be frozen under %s; stop the sweep and resume it later", e.sweep.Run.Backend)
		}
	case control.Add:
		_, err := e.pointsToAdd(r)
		return err
	case control.Extend:
		return e.vetExtension(r.MoreTrials, r.MoreTime)
	}
	return nil
}

func (e *Engine) runAgain(t *state.Trial) string {
	again := e.create(&event.Created{Params: t.Point, Purpose: event.Again})
	return fmt.Sprintf("#%d runs again as #%d, on a fresh seed", t.ID, again.ID)
}

// pointsToAdd returns a configuration's point on each task. What the user has
// not set is as in the trial that the request names, or else in the best so far.
func (e *Engine) pointsToAdd(r control.Request) ([]space.Point, error) {
	if len(r.Params)+len(r.Trials) == 0 {
		return nil, errors.New("name at least one parameter, as in lr=0.001")
	}
	file := e.plan.Sweep
	var base space.Point
	if len(r.Trials) > 0 {
		base = file.WithConstants(e.sweep.Trial(r.Trials[0]).Point)
	} else if best := e.sweep.Best(); best != nil {
		base = file.WithConstants(best.Point)
	}
	point, err := file.Assign(base, r.Params)
	if err != nil {
		return nil, err
	}
	var points []space.Point
	for _, task := range file.Search.Tasks() {
		point := file.Search.OnTask(point, task)
		if !file.Satisfies(point) {
			return nil, fmt.Errorf("%s breaks search.constraints; choose other values", text.Point(point))
		}
		demand, err := file.Resources.Demand(point)
		if err != nil {
			return nil, err
		}
		if shape := e.plan.Report.Shape(point, demand); !shape.Fits() {
			return nil, errors.New(e.plan.Report.Explain(shape))
		}
		points = append(points, point)
	}
	return points, nil
}

// add runs a configuration on as many seeds and tasks as any other.
func (e *Engine) add(r control.Request) (lines []string) {
	points, _ := e.pointsToAdd(r) // the request has been vetted
	for range e.plan.Sweep.Search.Repeats {
		for _, point := range points {
			t := e.create(&event.Created{Params: point, Purpose: event.Added})
			lines = append(lines, fmt.Sprintf("added #%d: %s", t.ID, text.Point(t.Point)))
		}
	}
	for _, warning := range e.plan.Sweep.Unlisted(points[0]) {
		lines = append(lines, "warning: "+warning)
	}
	return lines
}

func (e *Engine) spare(t *state.Trial) string {
	if t.Phase == state.Ended && t.Status != event.StatusPruned {
		return fmt.Sprintf("#%d was not pruned, and has ended: %s", t.ID, t.Status)
	}
	e.record(&event.Spared{Of: of(t)})
	a := e.attempts[t.ID]
	switch verdict := t.Attempt.Verdict; {
	case t.Phase == state.Ended:
		e.requeue(t, &event.Requeued{Of: of(t), Detail: "spared"})
	case a != nil && verdict != nil && verdict.Status == event.StatusPruned:
		a.spared = true
	default:
		if e.isWaiting(t) {
			e.promote(t, true)
		}
		return fmt.Sprintf("#%d will not be pruned", t.ID)
	}
	return fmt.Sprintf("#%d was pruned, and runs again to its end", t.ID)
}

func (e *Engine) vetExtension(trials int, more time.Duration) error {
	p := e.planner
	switch {
	case trials < 0 || more < 0 || trials == 0 && more == 0:
		return errors.New("give a number of trials or a time above 0")
	case more > 0 && e.plan.Sweep.Limits.Budget == 0 && e.budget() == 0:
		return errors.New("the sweep has no limits.budget to add time to; add trials")
	case trials == 0:
		return nil
	case e.sweep.Schedule.Traits().Forks:
		return errors.New("PBT trains one population, so it takes no more trials")
	case p.limit == 0 && p.isGrid():
		return errors.New("a grid runs all its points; add values to the sweep file")
	case p.limit == 0:
		return errors.New("only limits.budget ends this sweep; add time")
	case trials > spec.MaxTrials-p.limit:
		return fmt.Errorf("a sweep has at most %s trials", text.Number(spec.MaxTrials))
	}
	return nil
}

func (e *Engine) extend(trials int, more time.Duration) (lines []string) {
	if trials > 0 {
		e.planner.limit += trials
		e.plan.Trials, e.planner.refusal = e.planner.limit, nil
		lines = append(lines, fmt.Sprintf("the sweep goes on to %s", text.Count(e.planner.limit+e.sweep.Extra, "trial")))
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("the budget is now %v", e.budget()+more))
	}
	e.recordPlan((e.budget() + more).Seconds())
	return lines
}

// suspendForUser freezes some trials, or with none the whole sweep.
func (e *Engine) suspendForUser(trials []*state.Trial) []string {
	if len(trials) > 0 {
		return each(trials, e.suspendTrial)
	}
	e.suspendSweep(true)
	for _, a := range e.sortedAttempts() {
		e.holdAttempt(a)
	}
	return []string{fmt.Sprintf("the sweep is suspended, with %s frozen; they keep their memory and GPUs", text.Count(len(e.attempts), "trial"))}
}

func (e *Engine) suspendTrial(t *state.Trial) string {
	a := e.attempts[t.ID]
	if a == nil || a.stopped || a.ended != nil {
		return fmt.Sprintf("#%d is not running: %s", t.ID, t.Status)
	}
	e.holdAttempt(a)
	return fmt.Sprintf("#%d is suspended; it keeps its memory and GPUs", t.ID)
}

func (e *Engine) suspendSweep(suspended bool) {
	throttle := e.sweep.Run.Throttle
	throttle.Suspended = suspended
	e.throttle(throttle)
}

// continueForUser thaws some trials, or with none all that the user has suspended.
func (e *Engine) continueForUser(trials []*state.Trial) []string {
	if len(trials) > 0 {
		return each(trials, e.continueTrial)
	}
	e.suspendSweep(false)
	for _, a := range e.sortedAttempts() {
		a.held = false
		e.wake(a.Trial)
	}
	return []string{"the sweep goes on"}
}

func (e *Engine) continueTrial(t *state.Trial) string {
	a := e.attempts[t.ID]
	held := a != nil && a.held
	if held {
		a.held = false
	}
	switch {
	case e.isWaiting(t):
		e.promote(t, false)
	case held:
		e.wake(t)
	case t.Phase != state.Frozen:
		return fmt.Sprintf("#%d is not suspended: %s", t.ID, t.Status)
	}
	if e.sweep.Run.Throttle.Suspended {
		return fmt.Sprintf("#%d goes on once the whole sweep does", t.ID)
	}
	return fmt.Sprintf("#%d goes on once there is room", t.ID)
}
