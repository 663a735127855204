// Package results says what a sweep has found: in sentences, JSON and CSV.
package results

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/command"
	"sweeptui/runner/event"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
	"sweeptui/sched"
)

// Score writes a configuration's mean, with its spread if it has several seeds.
func Score(s *sched.Standing) string {
	if s.Seeds == 1 {
		return text.Number(s.Mean)
	}
	return fmt.Sprintf("%s ± %s over %d seeds", text.Number(s.Mean), text.Number(s.Spread), s.Seeds)
}

// Doubts says how far the winner can be trusted. It is empty where nothing
// gives cause for either doubt or confidence.
func Doubts(sweep *state.Sweep, standings []*sched.Standing) string {
	if len(standings) == 0 {
		return ""
	}
	winner := standings[0]
	var doubts []string
	switch unsure := winner.Seeds == 1 && (winner.Doubt > 0 || sweep.Referee.Noisy()); {
	case !winner.Finished():
		doubts = append(doubts, "No trial has run to its end: this one got furthest.")
	case unsure && sweep.Run.Finished == nil:
		doubts = append(doubts, "The best so far rests on one noisy run, and may be a lucky seed.")
	case unsure:
		doubts = append(doubts, "The winner rests on one noisy run, and may be a lucky seed; search.confirm or search.repeats would tell.")
	case winner.Seeds > 1 && winner.Doubt == 0:
		doubts = append(doubts, "Its runs were identical, so the seed makes no difference.")
	}
	if winner.Broken > 0 {
		doubts = append(doubts, fmt.Sprintf("It also failed or diverged on %s.", text.Count(winner.Broken, "seed")))
	}
	if len(standings) > 1 && winner.Doubt > 0 && standings[1].Finished() {
		verdict := "cannot be told from it"
		if sweep.Rules.Mode.Distinct(standings) {
			verdict = "is clearly behind"
		}
		doubts = append(doubts, fmt.Sprintf("The runner-up, #%d with %s, %s.", standings[1].Trials[0].ID, Score(standings[1]), verdict))
	}
	return strings.Join(doubts, " ")
}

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

// Command returns a trial's command, to be pasted into a shell in the working
// directory. It is empty for a trial that never started.
func Command(t *state.Trial) string {
	launch := t.Attempt.Launched
	if launch == nil {
		return ""
	}
	var before string
	if here, _ := os.Getwd(); launch.Dir != here {
		before = "cd " + command.Quote(launch.Dir) + " && "
	}
	for _, entry := range launch.Env {
		before += "export " + command.Quote(entry) + " && "
	}
	// A subshell leaves the user's own as it was.
	switch {
	case before == "":
		return launch.Command
	case strings.ContainsAny(launch.Command, "\n#"):
		return "(" + before + launch.Command + "\n)"
	}
	return "(" + before + launch.Command + ")"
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
