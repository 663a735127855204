// Package insight answers three questions about a search: which parameters
// matter, whether it is still improving, and whether more trials would help.
// The screen and the report both show its findings. It takes the scores and
// the ranking from the sweep, and makes none of its own.
package insight

import (
	"math"
	"slices"
	"time"

	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

// Config is a configuration of which at least one run has a result.
type Config struct {
	// ID is the configuration's number, and Trial that of its best run.
	ID, Trial int
	Point     space.Point
	// Score is NaN if every run failed or diverged.
	Score float64
	// Finished is false if it was stopped early, with the score that it had then.
	Finished bool
	// Feasible is false if it breaks a limit of metric.require.
	Feasible bool
	// Spent is how long all trials of the search had run when its result came.
	Spent time.Duration

	ended time.Time
	// entries are its scores at the rungs.
	entries []sched.Mark
}

// Broke reports whether every run failed or diverged.
func (c Config) Broke() bool { return math.IsNaN(c.Score) }

// Stopped reports whether it was pruned, or waits at a rung.
func (c Config) Stopped() bool { return !c.Finished && !c.Broke() }

// ScoreName says what a configuration's score is a value of. Over several tasks,
// that need not be the metric as the trials report it.
func ScoreName(sweep *state.Sweep) string {
	if how := sweep.Scoring.Aggregate; len(sweep.Tasks) > 0 && how != sched.Mean && how != "" {
		return string(how) + " " + results.ScoreName(sweep)
	}
	return results.ScoreName(sweep)
}

// Evidence is a copy of what the findings rest on. It can be analysed while
// the sweep changes.
type Evidence struct {
	mode   sched.Mode
	params []event.Param
	// configs are ranked, best first.
	configs []Config
	// noise is the standard deviation between seeds, or 0 if it is unknown.
	noise float64
	// spells are the times in which trials ran, up to now.
	spells []state.Spell
	now    time.Time
	// planned is how many configurations the sweep is to try, or 0 if it is done or has no such limit.
	planned int
	// forks says that trials go on from each other's checkpoints, as under PBT.
	forks bool
}

// Gather copies the evidence from some of a sweep's trials and their standings.
func Gather(sweep *state.Sweep, trials []*state.Trial, standings []*sched.Standing) Evidence {
	e := Evidence{mode: sweep.Rules.Mode, planned: plannedConfigs(sweep), now: sweep.LastEvent, forks: sweep.Schedule.Traits().Forks, noise: sweep.Rules.Mode.Noise(standings).Spread, configs: make([]Config, 0, len(standings))}
	for _, p := range sweep.Params {
		if p.Varies && !p.Derived && !p.Across {
			e.params = append(e.params, p)
		}
	}
	listed := make(map[int]bool, len(standings))
	for _, s := range standings {
		listed[s.Config] = true
		first := firstResult(sweep, s)
		if first == nil {
			continue
		}
		c := Config{ID: s.Config, Trial: s.Trials[0].ID, Point: first.Point, Score: s.Mean, Finished: s.Finished(), Feasible: s.Feasible, ended: resultTime(first)}
		// One task's entries say nothing of a score over all tasks.
		if len(sweep.Tasks) == 0 {
			c.entries = slices.Clone(first.Entries)
		}
		e.configs = append(e.configs, c)
	}
	for _, t := range trials {
		e.spells = append(e.spells, t.Spells...)
		if t.Broke() && !listed[t.Config] && !t.Attempt.EndedAt.IsZero() {
			listed[t.Config] = true
			e.configs = append(e.configs, Config{ID: t.Config, Trial: t.ID, Point: t.Point, Score: math.NaN(), ended: t.Attempt.EndedAt})
		}
	}
	return e
}

func plannedConfigs(sweep *state.Sweep) int {
	if end := sweep.Run.Finished; end != nil && end.Outcome == event.Done {
		return 0
	}
	repeats := 1
	for _, t := range sweep.Trials {
		if t.Purpose == "" {
			repeats = max(repeats, t.Repeat)
		}
	}
	return sweep.Run.Planned / repeats / max(len(sweep.Tasks), 1)
}

// firstResult returns the run that first got as far as the configuration has. It
// is nil while that is under way, and if the user ended it.
func firstResult(sweep *state.Sweep, s *sched.Standing) (first *state.Trial) {
	for _, run := range s.Trials {
		t := sweep.Trial(run.ID)
		counts := t.Fate == sched.Finished || !s.Finished() && heldBack(t)
		if counts && s.Missing == 0 && (first == nil || resultTime(t).Before(resultTime(first))) {
			first = t
		}
	}
	return first
}

// heldBack reports whether a scheduler has pruned a trial or has it wait. The
// verdict counts before the trial has ended, since all that wait may get it at once.
func heldBack(t *state.Trial) bool {
	verdict := t.Attempt.Verdict
	return t.Pruned() || t.WaitsAt > 0 || t.Phase != state.Ended && verdict != nil && verdict.Status == event.StatusPruned
}

// resultTime is that of the last report, since a trial may wait at a rung for long before it ends.
func resultTime(t *state.Trial) time.Time {
	if t.Fate == sched.Finished || t.Attempt.ReportedAt.IsZero() {
		return t.Attempt.EndedAt
	}
	return t.Attempt.ReportedAt
}

// Findings are what the evidence says.
type Findings struct {
	Progress
	// Early is the first rung, or nil while no configuration has been stopped.
	Early *Stage
	// Params are those that were searched, the most important first.
	Params []Param
	// Weighed says whether the parameters have shares, and Basis says what
	// those rest on or why there are none.
	Weighed bool
	Basis   string
	Outlook Outlook
}

// Analyse works out the findings. The same evidence always gives the same ones.
// With thousands of configurations it takes about a second.
func (e Evidence) Analyse() *Findings {
	f := &Findings{Progress: e.Progress()}
	if stages := e.stages(); len(stages) > 1 {
		f.Early = &stages[0]
	}
	for _, p := range e.params {
		f.Params = append(f.Params, paramOf(p, e.configs))
	}
	f.Weighed, f.Basis = e.weigh(f.Params)
	slices.SortStableFunc(f.Params, func(a, b Param) int { return b.Percent - a.Percent })
	f.Outlook = e.outlook(f)
	return f
}
