package sched

import "sweeptui/sched/score"

// Scoring holds what decides scores and their ranking, beyond the Rules.
type Scoring struct {
	// Best is how formats 1 and 2 said that Statistic is score.Best.
	Best bool `json:"best,omitempty"`
	// Statistic is metric.score. It is empty if the sweep file leaves it out.
	Statistic score.Statistic `json:"score,omitempty"`
	// Target is metric.target, or nil.
	Target *float64 `json:"target,omitempty"`
	// TargetFalls says that score.Reach looks for values below the target. Under
	// that statistic and score.Rate, the sweep's Mode is the score's, not the metric's.
	TargetFalls bool `json:"target_falls,omitempty"`
	// Show names the numbers that are given beside the score.
	Show []string `json:"show,omitempty"`
	// Require holds the limits that a winner must keep.
	Require []Requirement `json:"require,omitempty"`
	// Objectives are those beyond the metric.
	Objectives []Objective `json:"objectives,omitempty"`
	// Compare is search.compare, the parameter whose values each have a search of their own.
	Compare string `json:"compare,omitempty"`
	// Share, if above 0, is the window as a share of a trial's steps so far.
	Share float64 `json:"share,omitempty"`
	// Across names the parameters that are not tuned. Each combination of their
	// values is a task, and Tasks counts those.
	Across    []string  `json:"across,omitempty"`
	Tasks     int       `json:"tasks,omitempty"`
	Aggregate Aggregate `json:"aggregate,omitempty"`
	// Scales, if set, holds for each task the two values that Normalized takes to 0 and to 1.
	Scales [][2]float64 `json:"scales,omitempty"`
}

// Seconds names a trial's own running time, as a step or as a number.
const Seconds = "@seconds"

// Aggregate is how a configuration's scores on several tasks become one.
type Aggregate string

// The aggregates. The empty one is Mean.
const (
	Mean       Aggregate = "mean"
	Normalized Aggregate = "normalized"
	Worst      Aggregate = "worst"
	IQM        Aggregate = "iqm"
)

// rule returns as much of the rule for scores as the sweep file says.
func (s Scoring) rule(rules Rules) score.Rule {
	rule := score.Rule{Statistic: s.Statistic, Falling: rules.Mode == Min, Window: rules.Window, Share: s.Share}
	if s.Statistic == score.Reach && s.Target != nil {
		rule.Falling, rule.Target = s.TargetFalls, *s.Target
	}
	return rule
}
