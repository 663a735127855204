package report

import (
	"fmt"
	"time"

	"sweeptui/runner/event"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
)

// savings estimates what the pruned trials would have taken to their end, at
// the pace of those that got there.
func savings(sweep *state.Sweep) string {
	var spent, completedTime time.Duration
	var completedSteps float64
	for _, t := range sweep.Trials {
		if spent += t.Runtime(sweep.LastEvent); t.Status == event.StatusCompleted {
			completedTime, completedSteps = completedTime+t.Ran, completedSteps+t.Last.Step
		}
	}
	pruned := sweep.Counts[event.StatusPruned]
	switch {
	case pruned == 0:
		return fmt.Sprintf("No trial was stopped early. All trials together took %s.", text.Duration(spent))
	case completedSteps <= 0:
		return fmt.Sprintf("Early stopping ended %s. What that saved is known once a trial has completed.", text.Count(pruned, "trial"))
	}
	whole, skipped := completedSteps/float64(sweep.Counts[event.StatusCompleted]), 0.0
	for _, t := range sweep.Trials {
		if t.Status == event.StatusPruned {
			skipped += max(whole-t.Last.Step, 0)
		}
	}
	saved := time.Duration(float64(completedTime) * skipped / completedSteps)
	return fmt.Sprintf("Early stopping ended %s and saved about %s of trial time, or %.0f%%: the trials took %s. The estimate is the %s steps that were skipped, at the pace of the completed trials.",
		text.Count(pruned, "trial"), text.Duration(saved), 100*saved.Seconds()/max((saved+spent).Seconds(), 1e-9), text.Duration(spent), text.Number(skipped))
}
