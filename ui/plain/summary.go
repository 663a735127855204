package plain

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs/diagnose"
	"sweeptui/runner/results"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// Summary writes the winner, the first rows of the ranking and the failures. It
// keeps the table within a width, unless that is 0.
func Summary(out io.Writer, v *state.View, rows, width int) {
	fmt.Fprintf(out, "%s: %s, %s\n", text.Clean(v.Name), v.Phase(), results.Tally(v.Tally()))
	standings := v.Standings()
	for i, line := range results.Headline(v.Sweep, standings) {
		fmt.Fprintln(out, strings.Repeat(" ", 2*min(i, 1))+text.Clean(line))
	}
	for _, doubt := range results.Doubts(v, standings) {
		fmt.Fprintln(out, text.Clean(doubt))
	}
	if ranked := v.Ranked(); len(ranked) > 0 {
		writeTable(out, v, trialRows(v, ranked[:min(len(ranked), rows)]), len(ranked), width)
		if v.Metric != "" {
			fmt.Fprintln(out, text.Clean(results.Rule(v.Sweep)))
		}
	}
	if winner := sched.Winner(standings); winner != nil {
		writeWayBack(out, v, v.Trial(winner.Trials[0].ID))
	}
	writeFailures(out, v)
	if night := results.Night(v); len(night) > 0 {
		fmt.Fprintf(out, "\nAlong the way:\n  %s\n", text.CleanLines(strings.Join(night, "\n  ")))
	}
}

// Configurations writes the ranking by configuration, within a width unless that is 0.
func Configurations(out io.Writer, v *state.View, width int) {
	var tuned []string
	for _, p := range v.Params {
		if p.Varies && !p.Across {
			tuned = append(tuned, p.Name)
		}
	}
	rows := [][]string{slices.Concat([]string{"configuration", "best trial", "finished", results.ScoreName(v.Sweep), "± (95%)", "seeds"}, v.Scoring.Named(), tuned)}
	for _, s := range v.Standings() {
		row := []string{strconv.Itoa(s.Config), fmt.Sprint("#", s.Trials[0].ID), "no", text.Number(s.Mean), "-", strconv.Itoa(s.Seeds)}
		if s.Finished() {
			row[2] = "yes"
		}
		if margin := s.Margin(); !math.IsNaN(margin) {
			row[4] = text.Number(margin)
		}
		for _, shown := range s.Shown {
			row = append(row, results.Estimate(shown))
		}
		rows = append(rows, append(row, paramCells(s.Trials[0].Point, tuned)...))
	}
	writeTable(out, v, rows, len(rows)-1, width)
}

func trialRows(v *state.View, trials []*state.Trial) [][]string {
	varying := v.Varying()
	header := []string{"#", "status"}
	if v.Metric != "" {
		header = slices.Concat(header, []string{results.ScoreName(v.Sweep), "step"}, v.Scoring.Named())
	}
	rows := [][]string{append(append(header, "time"), varying...)}
	for _, t := range trials {
		row := []string{strconv.Itoa(t.ID), string(v.Status(t))}
		if v.Metric != "" {
			value, step := results.Judged(v.Sweep, t)
			row = append(row, value, step)
			for i := range v.Scoring.Named() {
				row = append(row, "-")
				if t.Shown != nil && !math.IsNaN(t.Shown[i]) {
					row[len(row)-1] = text.Number(t.Shown[i])
				}
			}
		}
		row = append(row, text.Duration(t.Runtime(v.LastEvent)))
		rows = append(rows, append(row, paramCells(t.Point, varying)...))
	}
	return rows
}

func paramCells(point space.Point, names []string) []string {
	cells := make([]string, len(names))
	for i, name := range names {
		cells[i] = "-"
		if value, active := point.Get(name); active {
			cells[i] = text.Value(value)
		}
	}
	return cells
}

// writeTable writes the first rows of so many in all.
func writeTable(out io.Writer, v *state.View, rows [][]string, all, width int) {
	fmt.Fprintln(out)
	leftOut := tableWithin(out, rows, width)
	if more := all - (len(rows) - 1); more > 0 {
		fmt.Fprintf(out, "and %d more: %s\n", more, Hint("results", v.Folder))
	}
	if len(leftOut) > 0 {
		fmt.Fprintf(out, "No room for %s; --csv has all.\n", text.Count(len(leftOut), "more column"))
	}
}

// writeWayBack says where the winner's files and code are, and how to run it again.
func writeWayBack(out io.Writer, v *state.View, best *state.Trial) {
	if v.Folder.WasCleaned(best.ID) {
		fmt.Fprintln(out, "\nThe winner's files were deleted before it took the lead. Running it again makes them anew.")
	} else {
		fmt.Fprintf(out, "\nThe winner's files are in %s.\n", text.Clean(folder.Short(v.Folder.Trial(best.ID))))
	}
	if what, restore := results.Code(v, best); what != "" {
		fmt.Fprintf(out, "The code that it ran is kept: %s. To put that into a new folder:\n  %s\n", text.Clean(what), text.CleanLines(restore))
	}
	if again := results.Again(v, best); again != "" {
		fmt.Fprintf(out, "To run it again:\n  %s\n", text.CleanLines(again))
	}
}

func writeFailures(out io.Writer, v *state.View) {
	const mostCauses, tailLines = 8, 5
	failures := results.Failures(v.Sweep)
	for _, group := range failures[:min(len(failures), mostCauses)] {
		t := group[0]
		fmt.Fprintf(out, "\n%d failed (%s): %s\n", len(group), results.IDs(group), text.Clean(t.Detail))
		if t.Attempt.Launched == nil {
			continue
		}
		logs := diagnose.Logs{Paths: v.Folder.Logs(t.ID), Offsets: t.Attempt.Offsets}
		for _, line := range logs.Last(tailLines) {
			fmt.Fprintf(out, "  | %s\n", line)
		}
		fmt.Fprintf(out, "  see %s\n", text.Clean(folder.Short(logs.Telling())))
	}
	if len(failures) > mostCauses {
		fmt.Fprintf(out, "\nand %s; results.csv has them all\n", text.Count(len(failures)-mostCauses, "more cause"))
	}
}

// NextSteps says where the sweep is, and what can be done with it now.
func NextSteps(out io.Writer, v *state.View) {
	switch last := v.Run.Finished; {
	case last == nil && v.Running:
		fmt.Fprintf(out, "The sweep goes on. Come back with: %s\n", Hint("attach", v.Folder))
	case last == nil:
		fmt.Fprintf(out, "\nThe runner has died. Go on with: %s\n", Hint("resume", v.Folder))
	case last.Outcome != event.Stopped && lacksMetric(v):
		if last.Outcome != event.Done {
			fmt.Fprintf(out, "\nThe sweep is not done: %s", text.CleanLines(last.Detail))
		}
		fmt.Fprintf(out, "\nNo trial has a score. If metric.name is wrong, correct it in %s; or else mend the script.\nThen run: %s\n", text.Clean(folder.Short(v.Folder.SweepFile())), Hint("resume --failed", v.Folder))
	case last.Outcome != event.Done:
		fmt.Fprintf(out, "\nThe sweep is not done: %s\nGo on with: %s\n", text.CleanLines(last.Detail), Hint("resume", v.Folder))
	case v.Counts[event.StatusFailed] > 0:
		fmt.Fprintf(out, "\nAfter a fix, run the failures again with: %s\n", Hint("resume --failed", v.Folder))
	default:
		fmt.Fprintf(out, "\nAll is in %s. For plots: %s\n", text.Clean(folder.Short(v.Folder)), Hint("report", v.Folder))
	}
}

// lacksMetric reports whether trials ran well, and yet none has reported the metric.
func lacksMetric(v *state.View) bool {
	return !v.HasResult() && slices.ContainsFunc(v.Trials, func(t *state.Trial) bool { return t.Reason == event.ReasonNoMetric })
}

// Hint returns a command on a sweep, ready to paste.
func Hint(verb string, f folder.Folder) string {
	return "sweeptui " + verb + " " + command.Quote(folder.Short(f))
}
