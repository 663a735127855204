package cleanup

import (
	"math"

	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

// Sorted holds a sweep's trials by what is to become of their files.
type Sorted struct {
	// Best are the trials of the best configurations. Open are those others that may
	// still go on or win, or that one of these has gone on from.
	Best, Open, Losers []int
}

// Sort keeps the best n configurations. Without a winner, there are no losers.
// The settings may be nil if they are lost.
func Sort(sweep *state.Sweep, settings *spec.Sweep, n int) (sorted Sorted) {
	standings, winner := sweep.Standings(), sweep.Best()
	if winner == nil {
		return sorted
	}
	best := map[int]bool{}
	for _, s := range standings[:min(n, len(standings))] {
		best[s.Config] = true
	}
	pending := func(t *state.Trial) bool {
		return !t.Status.Over() || t.Status == event.StatusFailed && mayRecover(sweep, t, winner)
	}
	// A configuration that has runs ahead of it may still fall, so it takes none of the n places.
	unsettled, places := lackingRuns(sweep, settings), n
	for _, t := range sweep.Trials {
		unsettled[t.Config] = unsettled[t.Config] || pending(t)
	}
	for i := 0; i < min(places, len(standings)); i++ {
		if unsettled[standings[i].Config] {
			places++
		}
	}
	contenders, needed := sweep.Contenders(places), map[int]bool{}
	for _, t := range sweep.Trials {
		if contenders[t.Config] || pending(t) || unsettled[t.Config] && t.Status == event.StatusCompleted {
			// A checkpoint may name files of the trial that it was copied from.
			for _, ancestor := range sweep.Lineage(t) {
				needed[ancestor.ID] = true
			}
		}
	}
	for _, t := range sweep.Trials {
		switch {
		case best[t.Config]:
			sorted.Best = append(sorted.Best, t.ID)
		case needed[t.ID]:
			sorted.Open = append(sorted.Open, t.ID)
		default:
			sorted.Losers = append(sorted.Losers, t.ID)
		}
	}
	return sorted
}

// lackingRuns returns the configurations that have completed a run, and may get more.
func lackingRuns(sweep *state.Sweep, settings *spec.Sweep) map[int]bool {
	lacking, runs := map[int]bool{}, map[int]int{}
	if last := sweep.Run.Finished; last != nil && last.Outcome == event.Done {
		return lacking
	}
	for _, t := range sweep.Trials {
		runs[t.Config]++
	}
	for _, t := range sweep.Trials {
		if t.Status == event.StatusCompleted {
			lacking[t.Config] = settings == nil || runs[t.Config] < settings.Search.Repeats*max(1, len(sweep.Tasks))
		}
	}
	return lacking
}

// mayRecover reports whether a failed trial could win after resume --failed. It
// cannot if it has diverged, or got as far as the winner and is behind there.
func mayRecover(sweep *state.Sweep, t, winner *state.Trial) bool {
	isBehind := t.Last.Step >= winner.Last.Step && sweep.Rules.Mode.Gain(t.Last.Value) < sweep.Rules.Mode.Gain(winner.Last.Value)
	return t.Reports == 0 || !math.IsNaN(t.Last.Value) && !isBehind
}
