package results

import (
	"fmt"
	"math"
	"slices"

	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/text"
)

// earlyEnd tells if the winner may have crashed and yet exited with 0.
func (r ranking) earlyEnd() string {
	for _, run := range r.winner.Trials {
		t := r.Trial(run.ID)
		if usual, short := r.fallsShort(t); short && !wasSilent(t) && !r.stopsOnPurpose(t) {
			return fmt.Sprintf("#%d ended at step %s, though the others ran to about step %s. Unless it stopped early on purpose, it has crashed and still exited with 0; see its log.",
				t.ID, text.Number(t.Last.Step), text.Number(usual))
		}
	}
	return ""
}

func (r ranking) stopsOnPurpose(t *state.Trial) bool {
	return t.Stated != "" || t.Solved || r.Scoring.Statistic == "" && r.Referee.Rule.Statistic == score.Best
}

// otherPatience tells if the script does not wait equally long after each best
// value. Its patience then goes by another number, and so does its checkpoint.
func (r ranking) otherPatience() string {
	stopped := r.trialsThat(func(t *state.Trial) bool { return t.Stated == score.OutOfPatience })
	waitsOtherwise := func(t *state.Trial) bool { return t.SinceBest() != stopped[0].SinceBest() }
	if r.Scoring.Statistic != "" || r.Referee.Rule.Statistic != score.Best || !slices.ContainsFunc(stopped, waitsOtherwise) {
		return ""
	}
	return fmt.Sprintf("The script seems to stop by another number than %s, so the epoch that it keeps may be worse than its best. Make that number metric.name, and list %[1]s in metric.show.", r.Metric)
}

// earlySilence tells of trials that were cut off, and did not train on when they were started again.
func (r ranking) earlySilence() string {
	trials := r.trialsThat(func(t *state.Trial) bool {
		if !wasSilent(t) {
			return false
		}
		_, short := r.fallsShort(t)
		return short
	})
	if len(trials) == 0 {
		return ""
	}
	return fmt.Sprintf("%s reported nothing after a restart, and ended short of the others. Check that the script trains on from its checkpoint; sweeptui rerun starts afresh.", IDs(trials))
}

// wasSilent reports whether a trial's score is from an attempt before its last.
func wasSilent(t *state.Trial) bool { return t.Attempt.ReportedAt.IsZero() && t.Checkpoint == 0 }

// fallsShort reports whether a finished trial ended well before the usual step of
// its peers. Scripts that stop early by themselves end at all sorts of steps, so
// the margin grows with the spread.
func (r ranking) fallsShort(t *state.Trial) (usual float64, short bool) {
	// A restart that counts from 1 has a doubt of its own.
	if t.Fate != sched.Finished || t.Recounted {
		return 0, false
	}
	var ends []float64
	lengths := r.LengthParams()
	for _, other := range r.Trials {
		if other != t && other.Fate == sched.Finished && other.Task == t.Task && slices.Equal(other.Point.Only(lengths), t.Point.Only(lengths)) {
			ends = append(ends, other.Last.Step)
		}
	}
	if len(ends) == 0 {
		return 0, false
	}
	usual = median(ends)
	for i, end := range ends {
		ends[i] = math.Abs(end - usual)
	}
	const share, spreads = 0.9, 3
	return usual, t.Last.Step < share*usual-spreads*median(ends)
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }

// failedRival tells of a trial that had beaten the winner at the last step, and failed only then.
func (r ranking) failedRival() string {
	best := r.winner.Trials[0]
	if !r.winner.Finished() || r.handicappedRival() != "" {
		return ""
	}
	for _, t := range r.Trials {
		if t.Fate == sched.Failed && t.Reports > 0 && t.Config != best.Config && t.Last.Step >= best.Last.Step && r.leadOver(t.Last.Value, t.Task) > luck*best.Jitter() {
			return fmt.Sprintf("#%d failed, but had already reached %s at step %s, which beats the winner; after a fix, use resume --failed.",
				t.ID, text.Number(t.Last.Value), text.Number(t.Last.Step))
		}
	}
	return ""
}
