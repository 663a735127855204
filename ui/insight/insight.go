// Package insight answers three questions about a search: which parameters
// matter, whether it is still improving, and whether more trials would help.
// The screen and the report both show its findings. It takes the scores and
// the ranking from the sweep, and makes none of its own.
package insight

import (
	"math"
	"slices"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/ui/scale"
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
	// At is how long the sweep had worked when the result came.
	At time.Duration

	ended time.Time
	// entries are its scores at the rungs, and projected is set by project.
	entries   []sched.Mark
	projected float64
}

// ScoreName says what a configuration's score is a value of. Over several tasks,
// that need not be the metric as the trials report it.
func ScoreName(sweep *state.Sweep) string {
	if how := sweep.Scoring.Aggregate; len(sweep.Tasks) > 0 && (how == sched.Normalized || how == sched.Worst) {
		return string(how) + " " + sweep.Metric
	}
	return sweep.Metric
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
	// spells are the times in which trials ran.
	spells []state.Spell
	// planned is how many configurations the sweep is to try, or 0 if it is done or has no such limit.
	planned int
	// bred says that trials go on from each other's checkpoints, as under PBT.
	bred bool
}

// Gather copies the evidence from a sweep and its standings.
func Gather(sweep *state.Sweep, standings []*sched.Standing) Evidence {
	e := Evidence{mode: sweep.Rules.Mode, planned: plannedConfigs(sweep), bred: sweep.Schedule.Traits().Forks, noise: seedNoise(standings), configs: make([]Config, 0, len(standings))}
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
		c := Config{ID: s.Config, Trial: s.Trials[0].ID, Point: first.Point, Score: s.Mean, Finished: s.Finished(), ended: resultTime(first)}
		// One task's entries say nothing of a score over all tasks.
		if len(sweep.Tasks) == 0 {
			c.entries = slices.Clone(first.Entries)
		}
		e.configs = append(e.configs, c)
	}
	for _, t := range sweep.Trials {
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

// seedNoise pools the spreads of the finished configurations.
func seedNoise(standings []*sched.Standing) float64 {
	var squares, freedom float64
	for _, s := range standings {
		if s.Finished() && s.Seeds > 1 {
			squares += s.Spread * s.Spread * float64(s.Seeds-1)
			freedom += float64(s.Seeds - 1)
		}
	}
	return math.Sqrt(squares / max(freedom, 1))
}

// Findings are what the evidence says.
type Findings struct {
	// Configs are ranked, best first, and those without a score come last.
	Configs []Config
	// Records are the configurations that each led for a time, in order.
	Records []Config
	// Params are those that were searched, the most important first.
	Params []Param
	// Weighed says whether the parameters have shares, and Basis says what
	// those rest on or why there are none.
	Weighed bool
	Basis   string
	// Outlook says in one sentence whether more trials are likely to help.
	Outlook string

	linear, log scale.Scale
}

// Scores returns the scale on which to plot the configurations. It holds the
// later records, and all others that would not flatten the plot.
func (f *Findings) Scores(log bool) scale.Scale {
	if log {
		return f.log
	}
	return f.linear
}

func (f *Findings) fitScores(log bool) scale.Scale {
	core, scores := scale.Of(log), make([]float64, len(f.Configs))
	for _, c := range f.Records[len(f.Records)/2:] {
		core.Include(c.Score)
	}
	for i, c := range f.Configs {
		scores[i] = c.Score
	}
	return scale.Around(core, scores)
}

// Analyse works out the findings. The same evidence always gives the same ones.
// With thousands of configurations it takes a few tenths of a second.
func (e Evidence) Analyse() *Findings {
	e.setClock()
	e.project()
	f := &Findings{Configs: e.configs, Records: records(e.configs)}
	f.linear, f.log = f.fitScores(false), f.fitScores(true)
	for _, p := range e.params {
		param := paramOf(p, e.configs)
		if e.bred {
			param.Edge = "" // the best's values are only the last of a schedule
		}
		f.Params = append(f.Params, param)
	}
	f.Weighed, f.Basis = e.weigh(f.Params)
	slices.SortStableFunc(f.Params, func(a, b Param) int { return b.Percent - a.Percent })
	f.Outlook = e.outlook(f)
	return f
}
