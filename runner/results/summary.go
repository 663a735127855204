// Package results says what a sweep has found: in sentences, JSON and CSV.
package results

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// Tally writes how many trials have each status.
func Tally(counts map[event.Status]int) string {
	var parts []string
	for _, status := range event.Statuses {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no trials")
}

// Failure is the trials that failed of one cause.
type Failure []*state.Trial

var particulars = regexp.MustCompile(`[0-9][0-9.e+-]*|; (idle|busy|last lines).*`)

// Failures groups the failed trials by cause, the most common first.
func Failures(sweep *state.Sweep) []Failure {
	var groups []Failure
	index := map[string]int{}
	for _, t := range sweep.Trials {
		if t.Status != event.StatusFailed {
			continue
		}
		cause := string(t.Reason) + particulars.ReplaceAllString(t.Detail, "")
		if _, known := index[cause]; !known {
			index[cause], groups = len(groups), append(groups, nil)
		}
		groups[index[cause]] = append(groups[index[cause]], t)
	}
	slices.SortStableFunc(groups, func(a, b Failure) int { return len(b) - len(a) })
	return groups
}

// IDs lists the first few of the trials.
func IDs(trials []*state.Trial) string {
	ids := make([]string, len(trials))
	for i, t := range trials {
		ids[i] = fmt.Sprint("#", t.ID)
	}
	return text.List(ids, 5)
}
