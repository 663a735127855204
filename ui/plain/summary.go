package plain

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/command"
	"sweeptui/runner/diagnose"
	"sweeptui/runner/event"
	"sweeptui/runner/folder"
	"sweeptui/runner/results"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
)

// Summary writes the first rows of the ranking, the winner and the failures.
func Summary(out io.Writer, v *state.View, rows int) {
	fmt.Fprintf(out, "%s: %s, %s\n", text.Clean(v.Name), v.Phase(), results.Tally(v.Tally()))
	if ranked := v.Ranked(); len(ranked) > 0 {
		writeRanking(out, v, ranked, rows)
		writeWinner(out, v, ranked[0])
	}
	writeFailures(out, v)
}

func writeRanking(out io.Writer, v *state.View, ranked []*state.Trial, most int) {
	varying := v.Varying()
	header := []string{"#", "status"}
	if v.Metric != "" {
		header = append(header, v.Metric, "step")
	}
	rows := [][]string{append(append(header, "time"), varying...)}
	for _, t := range ranked[:min(len(ranked), most)] {
		row := []string{strconv.Itoa(t.ID), string(v.Status(t))}
		if v.Metric != "" {
			value, step := results.Judged(t)
			row = append(row, value, step)
		}
		row = append(row, text.Duration(t.Runtime(v.LastEvent)))
		for _, s := range t.Point.Only(varying) {
			row = append(row, text.Value(s.Value))
		}
		rows = append(rows, row)
	}
	fmt.Fprintln(out)
	Table(out, rows)
	if len(ranked) > most {
		fmt.Fprintf(out, "and %d more: %s\n", len(ranked)-most, Hint("results", v.Folder))
	}
	if v.Metric != "" {
		fmt.Fprintln(out, results.RankingRule)
	}
}

func writeWinner(out io.Writer, v *state.View, first *state.Trial) {
	standings := v.Standings()
	if len(standings) == 0 {
		return
	}
	best := v.Trial(standings[0].Trials[0].ID)
	fmt.Fprintf(out, "\nBest: #%d with %s %s\n", best.ID, text.Clean(v.Metric), results.Score(standings[0]))
	if first.Config != best.Config {
		fmt.Fprintf(out, "#%d heads the table of single runs, but this configuration is expected to do better on a fresh seed.\n", first.ID)
	}
	if doubts := results.Doubts(v.Sweep, standings); doubts != "" {
		fmt.Fprintln(out, doubts)
	}
	fmt.Fprintf(out, "\n  %s\n", text.CleanLines(results.Command(best)))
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
	case last.Outcome != event.Done:
		fmt.Fprintf(out, "\nThe sweep is not done: %s\nGo on with: %s\n", text.CleanLines(last.Detail), Hint("resume", v.Folder))
	case v.Counts[event.StatusFailed] > 0:
		fmt.Fprintf(out, "\nAfter a fix, run the failures again with: %s\n", Hint("resume --failed", v.Folder))
	default:
		fmt.Fprintf(out, "\nAll is in %s. For plots: %s\n", text.Clean(folder.Short(v.Folder)), Hint("report", v.Folder))
	}
}

// Hint returns a command on a sweep, ready to paste.
func Hint(verb string, f folder.Folder) string {
	return "sweeptui " + verb + " " + command.Quote(folder.Short(f))
}

// Table writes rows in columns. Unlike tabwriter, it knows wide characters.
func Table(out io.Writer, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = text.Clean(row[i])
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			table.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		table.WriteString(row[len(row)-1] + "\n")
	}
	_, _ = io.WriteString(out, table.String())
}
