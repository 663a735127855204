package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/text"
)

// luck is how many times its jitter a noisy curve's single value may be too good.
// That is about three standard deviations.
const luck = 6

// peakElsewhere tells if metric.score = "best" would name another winner.
func (r ranking) peakElsewhere() string {
	// A user who has written metric.score has chosen already.
	rule := r.Referee.Rule
	if r.Scoring.Statistic != "" || rule.Statistic == score.Best || rule.Race || !r.winner.Finished() {
		return ""
	}
	rule.Statistic = score.Best
	var peaks []*sched.Trial
	turnsBack := false
	for _, t := range r.Judged() {
		if t.Fate == sched.Finished || t.Fate == sched.Failed {
			peak := *t
			peak.Last.Value = rule.Of(t.Candidates)
			peaks, turnsBack = append(peaks, &peak), turnsBack || peak.Last.Value != t.Last.Value
		}
	}
	if !turnsBack {
		return ""
	}
	byPeak := r.mode.Rank(peaks, r.Scoring)
	i := slices.IndexFunc(byPeak, func(s *sched.Standing) bool { return s.Config == r.winner.Config })
	if i <= 0 || r.mode.Gain(byPeak[0].Mean-byPeak[i].Mean) <= luck*byPeak[0].Trials[0].Jitter() {
		return ""
	}
	rival := r.Trial(byPeak[0].Trials[0].ID)
	if rule.Of(rival.Candidates) == rival.Last.Value {
		return ""
	}
	return fmt.Sprintf(`#%d was better at its best, %s, and then got worse. If the script keeps its best epoch, set metric.score = "best".`,
		rival.ID, text.Number(byPeak[0].Trials[0].Last.Value))
}

// slowStarters tells of a rung that pruned trials although, among those that
// went on, it did not foretell the end.
func (r ranking) slowStarters() string {
	best := r.winner.Trials[0]
	if !r.winner.Finished() || len(r.Referee.Ladder()) == 0 {
		return ""
	}
	misleading := 0.0
	for _, entry := range best.Entries {
		rung := r.Referee.RungAt(best, entry.Step)
		if rung == nil || rung.WentOn == rung.Reached {
			continue
		}
		agreement, pairs := r.agreementWithEnd(best.Bracket, entry.Step)
		// Noise alone can put the winner low at a rung, so then it takes more trials to tell.
		const enoughPairs = 10
		winnerLagged := 2*(rung.Rank(r.mode.Gain(entry.Value))-1) >= rung.Reached
		if pairs > 0 && agreement <= 0 && (pairs >= enoughPairs || winnerLagged && !r.Referee.Evidence.Noisy()) {
			misleading = max(misleading, entry.Step)
		}
	}
	if misleading == 0 {
		return ""
	}
	later := min(misleading*r.Rules.ASHA.ReductionFactor, (misleading+best.Last.Step)/2)
	return fmt.Sprintf("Scores at rung %s say little about the end, so a slow starter may have been pruned there. Try scheduler.grace_period = %s.",
		text.Number(misleading), text.Number(math.Ceil(later)))
}

// prunedTooSoon tells of a trial that got to the end before it could be stopped,
// and was better there than the winner.
func (r ranking) prunedTooSoon() string {
	best := r.winner.Trials[0]
	if !r.winner.Finished() || r.slowStarters() != "" || ScoreName(r.Sweep) != r.Metric {
		return ""
	}
	for _, t := range r.Trials {
		late := t.Unjudged
		if late != nil && t.Config != best.Config && late.Step >= best.Last.Step && r.leadOver(float64(late.Value), t.Task) > luck*best.Jitter() {
			return fmt.Sprintf(`#%d was pruned, but had already reached %s at step %s, which beats the winner. %s runs it again; a later scheduler.grace_period lets slow starters through.`,
				t.ID, text.Number(float64(late.Value)), text.Number(late.Step), r.advice("spare", t.ID))
		}
	}
	return ""
}

// tunedLuck tells of a parameter that says what a run is tested on, not how it learns.
func (r ranking) tunedLuck() string {
	for _, p := range r.Params {
		if p.Chance && len(r.standings) > 1 {
			return fmt.Sprintf("%s was tuned like any other parameter, so the winner may only have had the easiest or luckiest of its values. To rank over all of them, list it in search.across.", p.Name)
		}
	}
	return ""
}

// agreementWithEnd compares the leading finished trials in pairs. It counts those
// that a rung put in their final order, less those that it did not.
func (r ranking) agreementWithEnd(bracket int, rung float64) (agreement, pairs int) {
	const mostTrials = 200
	var early, final []float64
	for _, t := range r.Trials {
		if score, entered := t.EntryAt(rung); entered && t.Bracket == bracket && t.Fate == sched.Finished && t.Scored() && len(early) < mostTrials {
			early, final = append(early, score), append(final, t.Last.Value)
		}
	}
	return concordance(early, final)
}

// concordance is the numerator of Kendall's tau, and its number of pairs that
// are tied on neither side.
func concordance(xs, ys []float64) (agreement, pairs int) {
	for i := range xs {
		for j := range i {
			order := cmp.Compare(xs[i], xs[j]) * cmp.Compare(ys[i], ys[j])
			agreement, pairs = agreement+order, pairs+order*order
		}
	}
	return agreement, pairs
}

// taskScale tells if one task's scores vary so much more than the others' that
// it alone has chosen the winner.
func (r ranking) taskScale() string {
	if len(r.Tasks) < 2 || r.Scoring.Aggregate != sched.Mean || !r.winner.Finished() {
		return ""
	}
	spans := make([]float64, len(r.Tasks))
	for task := range spans {
		low, high := math.Inf(1), math.Inf(-1)
		for _, s := range r.standings {
			// The early score of a pruned run would widen any task.
			if slices.ContainsFunc(s.Trials, func(t *sched.Trial) bool { return t.Task == task && t.Fate == sched.Finished }) {
				low, high = min(low, s.Tasks[task]), max(high, s.Tasks[task])
			}
		}
		spans[task] = high - low
	}
	sorted := slices.Sorted(slices.Values(spans))
	const lopsided = 3
	widest := sorted[len(sorted)-1]
	if second := sorted[len(sorted)-2]; !(second > 0 && widest > lopsided*second) {
		return ""
	}
	scoring := r.Scoring
	scoring.Aggregate = sched.Normalized
	even := r.mode.Rank(r.Judged(), scoring)
	if even[0].Config == r.winner.Config && !even[0].Ties(even[1]) {
		return ""
	}
	return fmt.Sprintf(`The scores on %s differ far more than on any other task, so its scale decides the mean. To give each task the same weight, set search.aggregate = "normalized".`,
		text.Point(r.Tasks[slices.Index(spans, widest)]))
}
