package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// Night returns the record of what went wrong while nobody watched: the trials
// that hung, failed or ran again, in order of time, and how much of the machine
// stood idle. It has no line if there is nothing to tell.
func Night(v *state.View) (lines []string) {
	const mostShown = 8
	all := incidents(v)
	for _, i := range all[:min(len(all), mostShown)] {
		lines = append(lines, fmt.Sprintf("%s  #%d %s", i.at.Local().Format("Mon 15:04"), i.trial, i.what))
	}
	if more := len(all) - mostShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, the last on %s", more, all[len(all)-1].at.Local().Format("Mon 15:04")))
	}
	lines = append(lines, suspects(v)...)
	if idle := idleness(v.Sweep); idle != "" {
		lines = append(lines, idle)
	}
	return lines
}

type incident struct {
	at    time.Time
	trial int
	what  string
}

var mishaps = map[event.Reason]string{
	event.ReasonStalled:     "hung",
	event.ReasonTimeout:     "ran out of time",
	event.ReasonOutOfMemory: "ran out of memory",
}

func incidents(v *state.View) (all []incident) {
	for _, r := range v.Repeats {
		what := cmp.Or(mishaps[r.Reason], "failed") + ", and was tried again"
		switch {
		case r.Afresh:
			what = "was repeated: " + text.Clean(r.Detail)
		case r.Alone != "":
			what += " alone"
		}
		all = append(all, incident{r.At, r.Trial, what})
	}
	for _, t := range v.Trials {
		if t.Status != event.StatusFailed || t.Attempt.EndedAt.IsZero() {
			continue
		}
		what := cmp.Or(mishaps[t.Reason], "failed")
		if t.Reason == event.ReasonStalled {
			what += ", and was ended"
		}
		all = append(all, incident{t.Attempt.EndedAt, t.ID, what})
	}
	slices.SortStableFunc(all, func(a, b incident) int { return a.at.Compare(b.at) })
	return all
}

// suspects tells of the running trials that have been flagged.
func suspects(v *state.View) (lines []string) {
	for _, id := range slices.Sorted(maps.Keys(v.Active)) {
		if t := v.Active[id]; t.Attempt.Warning != "" && v.Status(t).Live() {
			lines = append(lines, fmt.Sprintf("#%d %s", id, text.Clean(v.WhyAt(t, time.Now()))))
		}
	}
	return lines
}

var idleReasons = map[event.Obstacle]string{
	event.BySetup:         "during setup",
	event.BySuspension:    "while suspended",
	event.ByPause:         "while paused",
	event.ByFailures:      "after a streak of failures",
	event.ByMaxConcurrent: "under max_concurrent",
	event.BySizing:        "while trials were measured, or more would not have helped",
	event.ByOpenFiles:     "under the limit on open files",
	event.ByCheckpoint:    "while checkpoints were copied",
	event.BySharedLog:     "since trials share one metric.from",
	event.ByCPUs:          "with too few CPUs left for another trial",
	event.ByGPUs:          "for lack of a GPU",
	event.ByMemory:        "for lack of memory",
	event.ByLargerTrial:   "making room for a large trial",
	event.ByLoneTrial:     "so that a trial could run alone",
	event.ByOtherSweep:    "while other sweeps had their turn",
	event.ByOtherProgram:  "while other programs filled the GPUs",
	event.BySearch:        "while the search chose",
	event.ByHang:          "under hung trials",
	event.NoTrialLeft:     "with no trial left to start",
}

// idleness says nothing of a loss that is too small to act on.
func idleness(s *state.Sweep) string {
	const leastLoss, leastShare, mostReasons = 30 * time.Second, 0.05, 3
	var total time.Duration
	for _, length := range s.Idle {
		total += length
	}
	worked := max(s.Elapsed(), total)
	if total < leastLoss || total.Seconds() < leastShare*worked.Seconds() {
		return ""
	}
	percent := func(d time.Duration) float64 { return 100 * d.Seconds() / worked.Seconds() }
	longestFirst := func(a, b event.Obstacle) int { return cmp.Or(cmp.Compare(s.Idle[b], s.Idle[a]), cmp.Compare(a, b)) }
	var reasons []string
	for _, why := range slices.SortedFunc(maps.Keys(s.Idle), longestFirst) {
		if len(reasons) < mostReasons && percent(s.Idle[why]) >= 1 {
			reasons = append(reasons, fmt.Sprintf("%.0f%% %s", percent(s.Idle[why]), idleReasons[why]))
		}
	}
	return fmt.Sprintf("%.0f%% of the machine stood idle over %s: %s", percent(total), text.Duration(worked.Round(time.Second)), strings.Join(reasons, "; "))
}
