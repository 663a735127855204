package plain

import (
	"fmt"
	"io"
	"slices"
	"strconv"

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

// Summary writes the first rows of the ranking, the winner and the failures.
func Summary(out io.Writer, v *state.View, rows int) { SummaryWithin(out, v, rows, 0) }

// SummaryWithin keeps the table within a width, unless that is 0.
func SummaryWithin(out io.Writer, v *state.View, rows, width int) {
	fmt.Fprintf(out, "%s: %s, %s\n", text.Clean(v.Name), v.Phase(), results.Tally(v.Tally()))
	standings := v.Standings()
	if ranked := v.Ranked(); len(ranked) > 0 {
		writeTable(out, v, trialRows(v, ranked[:min(len(ranked), rows)]), len(ranked), width)
		if v.Metric != "" {
			fmt.Fprintln(out, results.Rule(v.Sweep))
		}
		writeWinner(out, v, standings, ranked[0])
	}
	for _, doubt := range results.DoubtList(v.Sweep, standings) {
		fmt.Fprintln(out, text.Clean(doubt))
	}
	if len(standings) > 0 {
		writeWayBack(out, v, v.Trial(standings[0].Trials[0].ID))
	}
	writeFailures(out, v)
}

// Configurations writes the ranking by configuration, within a width unless that is 0.
func Configurations(out io.Writer, v *state.View, width int) {
	var tuned []string
	for _, p := range v.Params {
		if p.Varies && !p.Across {
			tuned = append(tuned, p.Name)
		}
	}
	rows := [][]string{append([]string{"configuration", "best trial", "finished", v.Metric, "spread", "seeds"}, tuned...)}
	for _, s := range v.Standings() {
		row := []string{strconv.Itoa(s.Config), fmt.Sprint("#", s.Trials[0].ID), "no", text.Number(s.Mean), "-", strconv.Itoa(s.Seeds)}
		if s.Finished() {
			row[2] = "yes"
		}
		if s.Seeds > 1 {
			row[4] = text.Number(s.Spread)
		}
		rows = append(rows, append(row, paramCells(s.Trials[0].Point, tuned)...))
	}
	writeTable(out, v, rows, len(rows)-1, width)
}

func trialRows(v *state.View, trials []*state.Trial) [][]string {
	varying := v.Varying()
	header := []string{"#", "status"}
	if v.Metric != "" {
		header = append(header, v.Metric, "step")
	}
	rows := [][]string{append(append(header, "time"), varying...)}
	for _, t := range trials {
		row := []string{strconv.Itoa(t.ID), string(v.Status(t))}
		if v.Metric != "" {
			value, step := results.Judged(t)
			row = append(row, value, step)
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

func writeWinner(out io.Writer, v *state.View, standings []*sched.Standing, first *state.Trial) {
	if len(standings) == 0 {
		return
	}
	winner := standings[0]
	best := v.Trial(winner.Trials[0].ID)
	metric := text.Clean(v.Metric)
	if v.Scoring.Aggregate == sched.Normalized {
		metric = "normalized " + metric
	}
	fmt.Fprintf(out, "\nBest: #%d with %s %s\n", best.ID, metric, results.Score(winner))
	for task, mean := range winner.Tasks {
		fmt.Fprintf(out, "  %s: %s\n", text.Clean(text.Point(v.Tasks[task])), text.Number(mean))
	}
	if len(winner.Trials) > 1 {
		fmt.Fprintf(out, "That is the score of configuration %d, which ran as trials %s.\n", winner.Config, results.IDs(trialsOf(v, winner)))
	}
	if v.Schedule.Type == sched.PBT {
		for _, t := range v.Lineage(best) {
			fmt.Fprintf(out, "  from step %s, as #%d: %s\n", text.Number(t.ForkedAt), t.ID, text.Clean(text.Point(t.Point.Only(v.Varying()))))
		}
	}
	if first.Config != best.Config {
		fmt.Fprintf(out, "#%d heads the table of single runs, but this configuration is expected to do better on a fresh seed.\n", first.ID)
	}
	if assurance := results.Assurance(v.Sweep, standings); assurance != "" {
		fmt.Fprintln(out, assurance)
	}
}

func trialsOf(v *state.View, s *sched.Standing) (trials []*state.Trial) {
	for _, t := range s.Trials {
		trials = append(trials, v.Trial(t.ID))
	}
	return trials
}

// writeWayBack says where the winner's files and code are, and how to run it again.
func writeWayBack(out io.Writer, v *state.View, best *state.Trial) {
	fmt.Fprintf(out, "\nIts files are in %s.\n", text.Clean(folder.Short(v.Folder.Trial(best.ID))))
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
