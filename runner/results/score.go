package results

import (
	"fmt"

	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// RankingRule describes a ranking by last values.
//
// Deprecated: Use Rule, which fits any sweep.
const RankingRule = "Ranked by the value last judged, not the peak: completed trials first, then those that got furthest."

// Rule says how a sweep's trials are ranked.
func Rule(sweep *state.Sweep) string {
	if len(sweep.Tasks) > 0 {
		return fmt.Sprintf("Ranked by configuration, by %s. A trial's score is %s.", aggregates[sweep.Scoring.Aggregate], Meaning(sweep))
	}
	basis := "each trial's last value, not its best"
	if sweep.Scoring.Best || sweep.Referee.Smooths() {
		basis = Meaning(sweep)
	}
	return fmt.Sprintf("Ranked by %s: completed trials first, then those that got furthest.", basis)
}

var aggregates = map[sched.Aggregate]string{
	sched.Mean:       "the mean over the tasks",
	sched.Normalized: "the mean over the tasks, each scaled from 0 to 1",
	sched.Worst:      "the worst task",
}

// Meaning says what a trial's score is now, as in "the last value".
func Meaning(sweep *state.Sweep) string {
	which := "last"
	if sweep.Scoring.Best {
		which = "best"
	}
	share := sweep.Scoring.Share
	switch {
	case !sweep.Referee.Smooths():
		return fmt.Sprintf("the %s value", which)
	case sweep.Rules.Window > 0 && sweep.Scoring.Best:
		return fmt.Sprintf("the best mean of %d values in a row", sweep.Rules.Window)
	case sweep.Rules.Window > 0:
		return fmt.Sprintf("the mean of the last %d values", sweep.Rules.Window)
	case sweep.Scoring.Best:
		return fmt.Sprintf("the best mean over %s%% of the steps", text.Number(100*share))
	case share == 0:
		share = sched.AdaptiveShare
	}
	return fmt.Sprintf("the mean over the last %s%% of the steps", text.Number(100*share))
}

// Score writes a configuration's mean, with its spread if it has several seeds.
func Score(s *sched.Standing) string {
	score := text.Number(s.Mean)
	if s.Seeds > 1 {
		score += fmt.Sprintf(" ± %s over %d seeds", text.Number(s.Spread), s.Seeds)
	}
	if len(s.Tasks) > 1 {
		score += fmt.Sprintf(" on %d tasks", len(s.Tasks))
	}
	return score
}

// Judged writes a trial's score, and the step that it has reached.
func Judged(t *state.Trial) (value, step string) {
	if t.Reports == 0 {
		return "-", "-"
	}
	return text.Number(t.Last.Value), text.Number(t.Last.Step)
}
