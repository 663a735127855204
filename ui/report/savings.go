package report

import (
	"fmt"
	"slices"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// savings estimates what the pruned trials would have taken to their end: as
// long as those that got there. It uses no time per step, since a trial's
// start-up is in its time whatever its steps.
func savings(sweep *state.Sweep) string {
	var spent, saved time.Duration
	var completed []time.Duration
	for _, t := range sweep.Trials {
		spent += t.Runtime(sweep.LastEvent)
		if t.Status == event.StatusCompleted {
			completed = append(completed, t.Ran)
		}
	}
	pruned := sweep.Counts[event.StatusPruned]
	switch {
	case sweep.Schedule.Traits().Forks:
		return fmt.Sprintf("PBT saves no time: a copy of a better trial takes the place of each one that is stopped. All trials together took %s.", text.Duration(spent))
	case pruned == 0:
		return fmt.Sprintf("No trial was stopped early. All trials together took %s.", text.Duration(spent))
	case len(completed) == 0:
		return fmt.Sprintf("Early stopping ended %s. What that saved is known once a trial has completed.", text.Count(pruned, "trial"))
	}
	slices.Sort(completed)
	whole := (completed[(len(completed)-1)/2] + completed[len(completed)/2]) / 2
	for _, t := range sweep.Trials {
		if t.Status == event.StatusPruned {
			saved += whole - t.Ran
		}
	}
	saved = max(saved, 0)
	return fmt.Sprintf("Early stopping ended %s and saved about %s of trial time, or %.0f%%: the trials took %s. "+
		"The estimate lets each of them run for %s, the median time of the completed trials.",
		text.Count(pruned, "trial"), text.Duration(saved), 100*saved.Seconds()/max((saved+spent).Seconds(), 1e-9), text.Duration(spent), text.Duration(whole))
}
