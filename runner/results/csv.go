package results

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/state"
	"sweeptui/sched/space"
)

// mostNumberColumns keeps a script that prints ever new names from making a
// table too wide to open.
const mostNumberColumns = 300

// WriteCSV writes one row for each trial: its outcome, its parameters, and
// the last values of the numbers that it printed.
func WriteCSV(out io.Writer, v *state.View) error {
	header := []string{"id", "status", "value", "step", "seed", "configuration", "attempts", "seconds", "exit_code", "reason", "detail"}
	addColumn := func(prefix, name string) {
		for slices.Contains(header, inert(name)) {
			name = prefix + name
		}
		header = append(header, inert(name))
	}
	for _, p := range v.Params {
		addColumn("params.", p.Name)
	}
	column := map[string]int{}
	for _, t := range v.Trials {
		for _, n := range t.Numbers {
			if column[n.Name] == 0 && len(column) < mostNumberColumns {
				column[n.Name] = len(header)
				addColumn("metrics.", n.Name)
			}
		}
	}
	table := csv.NewWriter(out)
	_ = table.Write(header) // Error, below, reports any failure
	for _, t := range v.Trials {
		step, value := lastJudged(t)
		exitCode := ""
		if t.Attempt.ExitCode != nil {
			exitCode = strconv.Itoa(*t.Attempt.ExitCode)
		}
		row := []string{strconv.Itoa(t.ID), string(v.Status(t)), number(value), number(step), strconv.FormatInt(t.Seed, 10), strconv.Itoa(t.Config),
			strconv.Itoa(t.Attempt.Number), number(seconds(t, v.Sweep)), exitCode, string(t.Reason), inert(v.Why(t))}
		for _, s := range t.Point {
			row = append(row, cell(s.Value))
		}
		row = append(row, make([]string, len(header)-len(row))...)
		for _, n := range t.Numbers {
			if i := column[n.Name]; i > 0 {
				row[i] = cell(n.Value)
			}
		}
		_ = table.Write(row)
	}
	table.Flush()
	return table.Error()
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
		return inert(v.String())
	}
	return v.String()
}

// inert keeps a spreadsheet from taking a text for a formula.
func inert(s string) string {
	if strings.IndexAny(strings.TrimLeft(s, " \n"), "=+-@\t\r") == 0 {
		return "'" + s
	}
	return s
}
