package sched

import (
	"math"
	"slices"

	"sweeptui/sched/score"
)

// Verdict is what a report means for its trial.
type Verdict string

// The verdicts. Continue is the zero value.
const (
	Continue Verdict = ""
	Prune    Verdict = "prune"
	Complete Verdict = "complete"
	Suspend  Verdict = "suspend"
)

// Rules are the settings by which reports are judged.
type Rules struct {
	Mode Mode `json:"mode"`
	// Window is how many values are averaged; 0 adapts to the noise.
	Window int   `json:"window"`
	ASHA   *ASHA `json:"asha,omitempty"`
}

// Decision is the judgement of one report. A value that is not finite is NaN.
type Decision struct {
	score.Report
	// Score is what the trial is judged by as of this report.
	Score   float64
	Verdict Verdict
	// Ruling is set if the report was entered at a rung.
	Ruling *Ruling
}

// Referee keeps all trials of a sweep on one rule for scores, and holds the rungs
// where they meet. Judging changes nothing and recording decides nothing, so that
// recording a journal's decisions again rebuilds the referee exactly.
type Referee struct {
	Rules
	Scoring Scoring
	// Rule is the one that counts now, as Evidence has settled it.
	Rule     score.Rule
	Evidence score.Evidence
	// Rescored counts how often all trials were scored anew.
	Rescored int
	// LengthsDiffer says that a tuned parameter sets how long a trial trains.
	LengthsDiffer bool
	// Brackets holds each bracket's rungs, lowest first. See BracketOf.
	Brackets [][]Rung

	ladder []float64
	// awaitsLadder says that SetLadder is to come, and needs the reports so far.
	awaitsLadder bool
	trials       []*Trial
}

// NewReferee returns a referee that has seen no report.
func NewReferee(rules Rules, scoring Scoring, schedule Schedule) *Referee {
	r := &Referee{Rules: rules, Scoring: scoring, awaitsLadder: schedule.Traits().PlacesRungs}
	r.Rule = r.Evidence.Settle(scoring.rule(rules))
	if rules.ASHA != nil && schedule.Traits().FixedRungs {
		r.ladder = rules.ASHA.Steps()
	}
	if rules.ASHA != nil {
		r.BracketOf(0, 0, rules.ASHA.Brackets-1)
	}
	return r
}

// assess scores a trial's next report, and says whether it is the last.
func (r *Referee) assess(t *Trial, report score.Report) Decision {
	if math.IsInf(report.Value, 0) {
		report.Value = math.NaN()
	}
	d := Decision{Report: report, Score: r.Rule.Of(r.asOf(r.lastStep(), t, report).Candidates)}
	if last := r.lastStep(); last > 0 && report.Step >= last {
		d.Verdict = Complete
	}
	return d
}

// cutAt puts a report that overshoots a step on an equal footing with those that
// do not. A window of 1 asks for values as they were printed, as Ray Tune takes them.
func (r *Referee) cutAt(step float64, t *Trial, report score.Report) score.Report {
	if step == 0 || r.Window == 1 {
		return report
	}
	return t.CutAt(step, report)
}

// asOf returns what a trial's next report makes of its curve, up to a step unless that is 0.
func (r *Referee) asOf(step float64, t *Trial, report score.Report) score.Summary {
	return t.With(r.cutAt(step, t, report), r.Rule)
}

// Record enters a decision in the trial's curve and at its rung. The score is
// worked out anew from the raw value. The trial must stay where it is in memory.
func (r *Referee) Record(t *Trial, d Decision) {
	r.list(t)
	if d.Ruling != nil {
		arrival := r.asOf(d.Ruling.Rung, t, d.Report)
		if rung := r.enter(t, d.Ruling.Rung, &arrival); rung != nil && d.Verdict == Continue {
			rung.WentOn++
		}
	}
	r.Evidence.Discount(&t.Summary)
	t.Add(r.cutAt(r.lastStep(), t, d.Report), r.Rule)
	r.Evidence.Count(&t.Summary)
	t.stage, t.laddered = r.stageAt(d.Step), len(r.ladder) > 0
	r.score(t)
	r.settle()
}

func (r *Referee) list(t *Trial) {
	if !t.listed {
		t.listed, r.trials = true, append(r.trials, t)
	}
}

// Inherit makes a new trial's curve go on from another's.
func (r *Referee) Inherit(t, parent *Trial) {
	if parent.Reports == 0 {
		return
	}
	r.list(t)
	t.Curve, t.inherited = parent.Fork(), parent.Reports
	r.Evidence.Count(&t.Summary)
	r.score(t)
	r.settle()
}

// End takes a trial that has met its fate.
func (r *Referee) End(t *Trial) {
	// One that failed may yet go on from a checkpoint, with resume --failed.
	if t.Fate != Failed && (!r.awaitsLadder || r.ladder != nil) {
		t.Retire()
	}
	if t.Fate != Finished || t.Reports == 0 {
		return
	}
	r.Evidence.Finish(&t.Summary, t.Stated, !r.LengthsDiffer, r.Rule)
	r.Evidence.NoRace = r.hasGroupThatOutrunsSolvers()
	r.settle()
	if r.Rule.Race {
		for _, other := range r.trials {
			r.score(other)
		}
	}
}

// hasGroupThatOutrunsSolvers reports whether one of the compared methods never stops
// at a solution, though it has got as far as the others did where they stopped.
func (r *Referee) hasGroupThatOutrunsSolvers() bool {
	if r.Scoring.Compare == "" {
		return false
	}
	solves, solution := map[int]bool{}, map[int]float64{}
	gain := func(t *Trial) float64 { return r.Mode.Gain(score.Rule{}.Of(t.Candidates)) }
	for _, t := range r.trials {
		if t.Fate == Finished && r.Evidence.HasSolved(&t.Summary, t.Stated, r.Rule) {
			if before, known := solution[t.Task]; !known || gain(t) > before {
				solution[t.Task] = gain(t)
			}
			solves[t.Group] = true
		}
	}
	return slices.ContainsFunc(r.trials, func(t *Trial) bool {
		best, solved := solution[t.Task]
		return t.Fate == Finished && !solves[t.Group] && solved && gain(t) >= best
	})
}

// Forget takes back all that a trial has reported, for it to run afresh.
func (r *Referee) Forget(t *Trial) {
	t.Curve, t.Last, t.Entries, t.entries, t.inherited = score.Curve{}, Mark{}, nil, nil, 0
	t.stage, t.Solved, t.Stated, t.Shown, t.Further, t.Violation = 0, false, "", nil, nil, 0
	r.Evidence = score.Evidence{}
	for _, other := range r.trials {
		r.Evidence.Count(&other.Summary)
		if other.Fate == Finished && other.Reports > 0 {
			r.Evidence.Finish(&other.Summary, other.Stated, !r.LengthsDiffer, r.Rule)
		}
	}
	r.Evidence.NoRace = r.hasGroupThatOutrunsSolvers()
	r.Rule = r.Evidence.Settle(r.Scoring.rule(r.Rules))
	r.rescore()
}

// OtherRules returns the rules that further curves could still bring in.
func (r *Referee) OtherRules() []score.Rule {
	return slices.DeleteFunc(r.Scoring.rule(r.Rules).Settlements(), func(rule score.Rule) bool { return rule == r.Rule })
}

func (r *Referee) score(t *Trial) {
	t.Last = Mark{t.Step, r.Rule.Of(t.Candidates)}
	t.Solved = t.Reached || r.Rule.Race && t.Fate == Finished && r.Evidence.HasSolved(&t.Summary, t.Stated, r.Rule)
}

func (r *Referee) settle() {
	if rule := r.Evidence.Settle(r.Scoring.rule(r.Rules)); rule != r.Rule {
		r.Rule = rule
		r.rescore()
	}
}

// rescore puts every trial and every rung on the rule that counts now.
func (r *Referee) rescore() {
	for _, t := range r.trials {
		r.score(t)
		// A new slice, since a search may still be reading the old one.
		t.Entries = make([]Mark, len(t.entries))
		for i, e := range t.entries {
			t.Entries[i] = Mark{e.rung, r.Rule.Of(e.score)}
		}
	}
	r.refillRungs()
	r.Rescored++
}
