package results

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// mostNumberColumns keeps a script that prints ever new names from making a
// table too wide to open.
const mostNumberColumns = 300

// header is the names of a table's columns.
type header []string

// add appends a name of the user's, with a prefix if it is taken.
func (h *header) add(prefix, name string) {
	for slices.Contains(*h, Inert(name)) {
		name = prefix + name
	}
	*h = append(*h, Inert(name))
}

// addParams appends a column for each parameter, and returns what gives a
// point's cells. An inactive parameter's is empty.
func (h *header) addParams(params []event.Param) func(space.Point) []string {
	for _, p := range params {
		h.add("params.", p.Name)
	}
	return func(point space.Point) []string {
		cells := make([]string, len(params))
		for i, p := range params {
			value, _ := point.Get(p.Name)
			cells[i] = cell(value)
		}
		return cells
	}
}

func (h header) write(out io.Writer, rows func(write func(row []string))) error {
	table := csv.NewWriter(out)
	write := func(row []string) { _ = table.Write(row) } // Error, below, reports any failure
	write(h)
	rows(write)
	table.Flush()
	return table.Error()
}

// WriteCSV writes one row for each trial: its outcome, its parameters, and
// the last values of the numbers that it printed.
func WriteCSV(out io.Writer, v *state.View) error {
	h := header{"id", "status", "value", "step", "seed", "configuration", "attempts", "seconds", "exit_code", "reason", "detail"}
	paramCells, column := h.addParams(v.Params), map[string]int{}
	for _, t := range v.Trials {
		for _, n := range t.Numbers {
			if column[n.Name] == 0 && len(column) < mostNumberColumns {
				column[n.Name] = len(h)
				h.add("metrics.", n.Name)
			}
		}
	}
	for _, name := range v.Scoring.Named() {
		h.add("shown.", "shown."+name)
	}
	return h.write(out, func(write func([]string)) {
		for _, t := range v.Trials {
			step, value := lastJudged(v.Sweep, t)
			exitCode := ""
			if t.Attempt.ExitCode != nil {
				exitCode = strconv.Itoa(*t.Attempt.ExitCode)
			}
			row := []string{strconv.Itoa(t.ID), string(v.Status(t)), number(value), number(step), strconv.FormatInt(v.SeedOf(t), 10), strconv.Itoa(t.Config),
				strconv.Itoa(t.Attempt.Number), number(seconds(t, v.Sweep)), exitCode, string(t.Reason), Inert(v.Why(t))}
			row = slices.Concat(row, paramCells(t.Point), make([]string, len(column)))
			for _, n := range t.Numbers {
				if i := column[n.Name]; i > 0 {
					row[i] = cell(n.Value)
				}
			}
			for _, value := range t.Shown {
				row = append(row, number(value))
			}
			write(append(row, make([]string, len(h)-len(row))...))
		}
	})
}

// WriteConfigurationsCSV writes one row for each configuration that has a score, best first.
func WriteConfigurationsCSV(out io.Writer, v *state.View) error {
	h := header{"rank", "configuration", "mean", "spread", "seeds", "finished", "pruned", "failed", "trials"}
	paramCells := h.addParams(slices.DeleteFunc(slices.Clone(v.Params), func(p event.Param) bool { return p.Across }))
	for _, task := range v.Tasks {
		h.add("task.", "mean on "+text.Point(task))
	}
	for _, name := range []string{"margin", "feasible", "front"} {
		h.add("ranking.", name)
	}
	for _, name := range v.Scoring.Named() {
		h.add("shown.", "shown."+name)
		h.add("shown.", "shown."+name+".margin")
	}
	return h.write(out, func(write func([]string)) {
		for i, s := range v.Standings() {
			ids := make([]string, len(s.Trials))
			for i, t := range s.Trials {
				ids[i] = strconv.Itoa(t.ID)
			}
			row := []string{strconv.Itoa(i + 1), strconv.Itoa(s.Config), number(s.Mean), number(spread(s)), strconv.Itoa(s.Seeds),
				strconv.FormatBool(s.Finished()), strconv.Itoa(pruned(s)), strconv.Itoa(s.Broken), strings.Join(ids, " ")}
			row = append(row, paramCells(s.Trials[0].Point)...)
			for _, mean := range s.Tasks {
				row = append(row, number(mean))
			}
			row = append(row, make([]string, len(v.Tasks)-len(s.Tasks))...)
			row = append(row, number(s.Margin()), strconv.FormatBool(s.Feasible), strconv.FormatBool(s.OnFront))
			for _, shown := range s.Shown {
				row = append(row, number(shown.Mean), number(shown.Margin()))
			}
			write(row)
		}
	})
}

// WriteCurvesCSV writes one row for each report, with the trial's score as of
// it. The view must keep state.Everything.
func WriteCurvesCSV(out io.Writer, v *state.View) error {
	h := header{"trial", "configuration", "seed", "step", "value", "score"}
	paramCells := h.addParams(v.Params)
	h.add("trial.", "seconds")
	return h.write(out, func(write func([]string)) {
		for _, t := range v.Trials {
			trial, params := []string{strconv.Itoa(t.ID), strconv.Itoa(t.Config), strconv.FormatInt(v.SeedOf(t), 10)}, paramCells(t.Point)
			for i, score := range v.Scores(t) {
				write(slices.Concat(trial, []string{number(score.Step), number(t.History[i].Value), number(score.Value)}, params, []string{number(score.Seconds)}))
			}
		}
	})
}

func number(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strings.TrimSuffix(space.Float(x).String(), ".0")
}

func cell(v space.Value) string {
	switch v.Kind() {
	case space.KindNull:
		return ""
	case space.KindText:
		return Inert(v.String())
	}
	return v.String()
}

// Inert keeps a spreadsheet from taking a text for a formula.
func Inert(s string) string {
	if strings.IndexAny(strings.TrimLeft(s, " \n"), "=+-@\t\r") == 0 {
		return "'" + s
	}
	return s
}
