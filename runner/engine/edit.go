package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sweeptui/runner/control"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// replan goes on with an edited sweep file. No running trial is touched.
func (e *Engine) replan(in Replan) {
	if e.ending != nil {
		e.refuse(in.Call, errStopping)
		return
	}
	before, limits := e.plan.Sweep.Limits, in.Plan.Sweep.Limits
	e.callOffPreparations()
	e.follow(in.Plan)
	e.takeOnEdit()
	e.requeueAll(false)

	// What the user has set meanwhile by other means stays, unless the edit is about it.
	budget := e.sweep.Run.BudgetSeconds
	if limits.Budget != before.Budget {
		budget = limits.Budget.Seconds()
	}
	e.recordPlan(budget)
	if limits.MaxConcurrent != before.MaxConcurrent {
		throttle := e.sweep.Run.Throttle
		throttle.MaxConcurrent = cmp.Or(limits.MaxConcurrent, in.Plan.Report.Site.MaxConcurrent)
		e.record(&throttle)
	}
	e.do(Reply{in.Call, control.Reply{Lines: in.Plan.Edit.Lines()}})
}

// Lines says what an edit changes, or that there is none.
func (edit *Edit) Lines() []string {
	switch {
	case edit == nil || len(edit.Changes) == 0:
		return []string{"nothing has changed"}
	case edit.Doubt != "":
		return append(slices.Clip(edit.Changes), "warning: "+edit.Doubt)
	}
	return edit.Changes
}

func (e *Engine) recordPlan(budgetSeconds float64) {
	e.record(&event.Replanned{Planned: e.planner.planned(e.plan.Sweep), Extended: e.plan.Trials, BudgetSeconds: budgetSeconds})
}

// takeOnEdit records the plan's sweep file, if the sweep has had another.
func (e *Engine) takeOnEdit() {
	edit := e.plan.Edit
	if edit == nil {
		return
	}
	e.revise(e.sweep.Trials)
	if names := e.changedConstants(); len(names) > 0 {
		edit.Doubt = strings.TrimSpace(fmt.Sprintf("%s Trials from before and after the change to %s are ranked together, though they may not compare. To compare like with like, start a new sweep.",
			edit.Doubt, text.List(names, 3)))
	}
	params := Describe(e.plan.Sweep)
	for i, p := range e.plan.Sweep.Search.Space {
		differs := func(t *state.Trial) bool {
			value, _ := t.Point.Get(p.Name)
			return value != p.Index(0)
		}
		params[i].Varies = params[i].Varies || slices.ContainsFunc(e.sweep.Trials, differs)
	}
	file := e.plan.Sweep
	e.record(&event.Amended{Source: string(file.Source), Changes: edit.Changes, Params: params, Seeding: file.Seeding, Metric: file.Metric.Name, Step: file.Metric.Step})
	if edit.Doubt != "" {
		e.warn(edit.Doubt)
	}
}

// changedConstants names the parameters that are not searched, and that the file
// now sets otherwise than some trial has them that runs or has a score.
func (e *Engine) changedConstants() (names []string) {
	file := e.plan.Sweep
	for i, p := range file.Search.Space {
		// To fix a parameter that was searched only narrows the search.
		wasSearched := e.sweep.Params[i].Varies && !e.sweep.Params[i].Derived
		differs := func(t *state.Trial) bool {
			then, _ := t.Point.Get(p.Name)
			now, _ := file.WithConstants(t.Point).Get(p.Name)
			return then != now && !t.Requested && (t.Scored() || e.attempts[t.ID] != nil)
		}
		if !p.Searched() && !wasSearched && slices.ContainsFunc(e.sweep.Trials, differs) {
			names = append(names, p.Name)
		}
	}
	return names
}

// revise gives the file's present constants to those of the trials that have yet
// to produce a result. One that would then repeat another configuration is left
// as it is, and so is not wanted.
func (e *Engine) revise(trials []*state.Trial) {
	// The seeds of one configuration move together.
	movedFrom := map[string]int{}
	for _, t := range trials {
		hasResult := t.Phase == state.Ended && t.Status != event.StatusFailed && t.Status != event.StatusInfeasible
		if hasResult || e.attempts[t.ID] != nil || t.Requested || t.Checkpoint > 0 || t.WaitsAt > 0 {
			continue
		}
		point := e.plan.Sweep.WithConstants(t.Point)
		key := e.planner.keyOf(point)
		config, taken := e.planner.configs[key]
		if slices.Equal(point, t.Point) || taken && movedFrom[key] != t.Config {
			continue
		}
		movedFrom[key] = t.Config
		e.record(&event.Revised{Of: of(t), Config: cmp.Or(config, t.ID), Params: point})
		e.planner.noteConfig(t)
		e.planner.study = nil
	}
}

// isWanted reports whether the sweep file, as it is now, still asks for a trial.
func (e *Engine) isWanted(t *state.Trial) bool {
	return t.Requested || t.Spared || t.Checkpoint > 0 || e.plan.Sweep.Contains(t.Point)
}

// Describe lists a sweep file's parameters for those who read results.
func Describe(file *spec.Sweep) []event.Param {
	params := []event.Param{}
	for _, p := range file.Search.Space {
		d := event.Param{Name: p.Name, Path: file.Paths[p.Name], Varies: p.Varies(), Count: p.Len(), Derived: p.IsDerived(), Across: file.VariesByRun(p.Name)}
		d.Chance = file.ChanceOf(p) != spec.NoChance
		if r, ok := p.Base().(space.Range); ok {
			d.Log = r.Shape == space.LogUniform || r.Shape == space.LogNormal
			if r.Bounded() {
				d.Bounds = []float64{r.A, r.B}
			}
		}
		params = append(params, d)
	}
	return params
}

// Opening returns the first event of a sweep, but for its ID and its paths.
func Opening(file *spec.Sweep) *event.Opened {
	opened := &event.Opened{Format: event.NewestFormat, Seeding: file.Seeding, Name: file.Name, Metric: file.Metric.Name, Step: file.Metric.Step, Rules: file.Rules,
		Scoring: file.Search.Scoring, Schedule: file.Schedule, Params: Describe(file), Source: string(file.Source)}
	if len(opened.Scoring.Across) > 0 {
		opened.Tasks = file.Search.Tasks()
	}
	return opened
}
