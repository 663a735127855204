package engine

import (
	"fmt"
	"slices"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/search"
	"sweeptui/text"
)

// review looks over the results when a trial has ended, and spares the sweep the
// trials that they have made needless.
func (e *Engine) review() {
	if e.reviewed == e.planner.ends || e.ending != nil {
		return
	}
	e.skipRepeats()
	// A request to go on is no reason to stop for what was known before.
	if file := e.plan.Sweep; e.sufficed == "" && e.sweep.Run.Ended > 0 && (file.Limits.Patience > 0 || file.Search.Scoring.Target != nil) {
		e.stopIfSatisfied()
	}
	e.reviewed = e.planner.ends
}

var skippedRepeat = event.Outcome{Status: event.StatusPruned, Detail: "not run, since it would only repeat an earlier run"}

// wouldOnlyRepeat reports whether a trial is a further run of a script that gets
// no other seed, and has shown that it then does the very same.
func (e *Engine) wouldOnlyRepeat(t *state.Trial) bool {
	s := e.sweep
	isTimed := e.isTimed() || s.Scoring.Statistic == score.Rate || slices.Contains(s.Scoring.Named(), sched.Seconds)
	return s.RunsAgree && !s.RunsDiffer && !s.Seeding.Varies() && !isTimed && t.Repeat > 1 && !t.Requested && !t.Spared && t.Attempt.Number == 0
}

func (e *Engine) skipRepeats() {
	if !e.sweep.RunsAgree || e.sweep.RunsDiffer || e.sweep.Seeding.Varies() || !e.isNews("repeats itself") {
		return
	}
	e.notice("two runs of one configuration printed the very same values, so none runs again; for other seeds, pass {seed} to the script")
	for _, next := range slices.Clone(e.queue) {
		if e.wouldOnlyRepeat(next.Trial) {
			e.endUnstarted(next.Trial, skippedRepeat)
		}
	}
}

// stopIfSatisfied ends the search at metric.target or after limits.patience, once
// its leader has had the runs that it is to be believed on.
func (e *Engine) stopIfSatisfied() {
	standings := e.sweep.Standings()
	winner := sched.Winner(standings)
	if winner == nil || !winner.Finished() {
		return
	}
	reason := e.whySatisfied(standings)
	settings, tasks := e.planner.settings, e.planner.settings.Tasks()
	isOwn := func(t *state.Trial) bool { return t.Config == winner.Config && t.Fate == sched.Pending }
	wantsSecondSeed := winner.Seeds == 1 && !e.planner.isGrid() && settings.Confirm == search.Adaptive && (e.sweep.RunsDiffer || !e.sweep.RunsAgree)
	switch {
	case reason == "" || slices.ContainsFunc(e.sweep.Trials, isOwn):
	case wantsSecondSeed && len(winner.Trials) == len(tasks) && e.planner.left() >= len(tasks):
		for _, task := range tasks {
			e.create(&event.Created{Params: settings.OnTask(winner.Trials[0].Point, task), Purpose: event.Confirm})
		}
	default:
		e.enough(reason)
	}
}

func (e *Engine) whySatisfied(standings []*sched.Standing) string {
	file, winner := e.plan.Sweep, standings[0]
	if scoring := file.Search.Scoring; scoring.Target != nil && scoring.Statistic != score.Reach && file.Rules.Mode.Gain(winner.Mean-*scoring.Target) >= 0 {
		return fmt.Sprintf("#%d holds metric.target (%s)", winner.Trials[0].ID, text.Number(*scoring.Target))
	}
	if patience := file.Limits.Patience; patience > 0 && e.configurationsSinceGain(standings) >= patience {
		return fmt.Sprintf("the last %s brought no gain (limits.patience)", text.Count(patience, "configuration"))
	}
	return ""
}

// configurationsSinceGain counts those that this run has tried since the last one
// that beat all before it by more than seeds differ, or is on the front.
func (e *Engine) configurationsSinceGain(standings []*sched.Standing) (count int) {
	mode, byConfig := e.sweep.Rules.Mode, map[int]*sched.Standing{}
	for _, s := range standings {
		byConfig[s.Config] = s
	}
	noise := mode.Noise(standings)
	var best *sched.Standing
	for _, t := range e.sweep.Trials {
		switch s := byConfig[t.Config]; {
		case t.ID != t.Config || t.Fate == sched.Pending || t.Attempt.Number == 0:
		case s != nil && s.Finished() && s.Feasible && (best == nil || s.OnFront || mode.Beats(s, best, 1, noise)):
			best, count = s, 0
		case !t.Attempt.EndedAt.Before(e.sweep.Run.At):
			count++
		}
	}
	return count
}
