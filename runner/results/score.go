package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/stats"
	"sweeptui/text"
)

// Rule says how a sweep's trials are ranked.
func Rule(sweep *state.Sweep) string {
	basis := Meaning(sweep)
	switch rule := sweep.Referee.Rule; {
	case rule.Race:
		return "Ranked by the fewest steps to solve the task. The trials that did not follow by " + basis + "."
	case len(sweep.Tasks) > 0 || sweep.Scoring.Aggregate == sched.IQM:
		return fmt.Sprintf("Ranked by configuration, by %s. A trial's score is %s.", aggregates[sweep.Scoring.Aggregate], basis)
	case slices.ContainsFunc(sweep.Trials, func(t *state.Trial) bool { return t.ID != t.Config }):
		return fmt.Sprintf("Ranked by configuration, by the mean over its seeds. A trial's score is %s.", basis)
	case rule.Statistic == score.Last && !rule.Smooth:
		basis = "each trial's last value, not its best"
	}
	return fmt.Sprintf("Ranked by %s: completed trials first, then those that got furthest.", basis)
}

var aggregates = map[sched.Aggregate]string{
	sched.Mean:       "the mean over the tasks",
	sched.Normalized: "the mean over the tasks, each scaled from 0 to 1",
	sched.Worst:      "the worst task",
	sched.IQM:        "the interquartile mean of all runs",
}

// Meaning says what a trial's score is now, as in "the last value".
func Meaning(sweep *state.Sweep) string {
	rule := sweep.Referee.Rule
	percent := text.Number(100 * cmp.Or(rule.Share, score.AdaptiveShare))
	switch {
	case rule.Statistic == score.Mean:
		return "the mean over all steps"
	case rule.Statistic == score.Reach:
		return "the step at which it reached " + text.Number(rule.Target)
	case rule.Statistic == score.Rate:
		return "its steps a second"
	case !rule.Smooth:
		return fmt.Sprintf("the %s value", rule.Statistic)
	case rule.Window > 0 && rule.Statistic == score.Best:
		return fmt.Sprintf("the best mean of %d values in a row", rule.Window)
	case rule.Window > 0:
		return fmt.Sprintf("the mean of the last %d values", rule.Window)
	case rule.Statistic == score.Best:
		return fmt.Sprintf("the best mean over %s%% of the steps", percent)
	}
	return fmt.Sprintf("the mean over the last %s%% of the steps", percent)
}

// ScoreName names a trial's score, for the head of a column or an axis.
func ScoreName(sweep *state.Sweep) string {
	unit := cmp.Or(sweep.Step, "reports")
	if unit == sched.Seconds {
		unit = "seconds"
	}
	switch rule := sweep.Referee.Rule; rule.Statistic {
	case score.Mean:
		return "mean " + sweep.Metric
	case score.Reach:
		return fmt.Sprintf("%s to %s %s", unit, sweep.Metric, text.Number(rule.Target))
	case score.Rate:
		return unit + "/s"
	}
	return sweep.Metric
}

// Score writes a configuration's mean, with its 95% interval if its runs allow one.
func Score(s *sched.Standing) string {
	written := text.Number(s.Mean)
	switch margin := s.Margin(); {
	case s.Unreached > 0:
		written = fmt.Sprintf("over %s (not reached in %d of %s)", written, s.Unreached, text.Count(s.Counted(), "run"))
	case !math.IsNaN(margin):
		written += fmt.Sprintf(" ± %s (95%%, %d seeds)", text.Number(margin), s.Seeds)
	case s.Seeds > 1:
		written += fmt.Sprintf(" (%d seeds)", s.Seeds)
	}
	if len(s.Tasks) > 1 {
		written += fmt.Sprintf(" on %d tasks", len(s.Tasks))
	}
	return written
}

// WithMargin writes a mean, with half the width of its 95% interval unless that is NaN.
func WithMargin(mean, margin float64) string {
	switch {
	case math.IsNaN(mean):
		return "-"
	case math.IsNaN(margin):
		return text.Number(mean)
	}
	return fmt.Sprintf("%s ± %s (95%%)", text.Number(mean), text.Number(margin))
}

// Estimate is WithMargin for a number's own interval.
func Estimate(e stats.Estimate) string { return WithMargin(e.Mean, e.Margin()) }

// Judged writes a trial's score, and the step that it has reached.
func Judged(sweep *state.Sweep, t *state.Trial) (value, step string) {
	switch {
	case t.Reports == 0:
		return "-", "-"
	case isUnreached(sweep, t):
		return "-", text.Number(t.Last.Step)
	}
	return text.Number(t.Last.Value), text.Number(t.Last.Step)
}

// lastJudged is Judged in numbers, with NaN for one that a trial lacks.
func lastJudged(sweep *state.Sweep, t *state.Trial) (step, value float64) {
	switch {
	case t.Reports == 0:
		return math.NaN(), math.NaN()
	case isUnreached(sweep, t):
		return t.Last.Step, math.NaN()
	}
	return t.Last.Step, t.Last.Value
}

func isUnreached(sweep *state.Sweep, t *state.Trial) bool {
	return sweep.Scoring.Statistic == score.Reach && !t.Reached
}
