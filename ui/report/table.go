package report

import (
	"html/template"
	"strconv"

	"sweeptui/runner/results"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
)

const (
	mostColumns = 20
	// tableBytes leaves room for the plots in a page of 5 MB.
	tableBytes = 3 << 20
)

type table struct {
	Header []string
	Rows   [][]string
	// Partial means that rows or columns were left to results.csv.
	Partial bool
}

func tableOf(v *state.View) table {
	varying := v.Varying()
	t := table{Header: []string{"rank", "trial", "status"}, Partial: len(varying) > mostColumns}
	if v.Metric != "" {
		t.Header = append(t.Header, v.Metric, "step")
	}
	varying = varying[:min(len(varying), mostColumns)]
	t.Header = append(append(append(t.Header, "seconds"), varying...), "why")
	size := 0
	for rank, trial := range v.Ranked() {
		row := []string{strconv.Itoa(rank + 1), strconv.Itoa(trial.ID), string(v.Status(trial))}
		if value, step := results.Judged(trial); v.Metric != "" {
			row = append(row, value, step)
		}
		row = append(row, text.Number(trial.Runtime(v.LastEvent).Seconds()))
		for _, s := range trial.Point.Only(varying) {
			row = append(row, text.Value(s.Value))
		}
		row = append(row, text.Shorten(text.Clean(v.Why(trial)), 120))
		for _, cell := range row {
			size += len("<td>") + len(template.HTMLEscapeString(cell))
		}
		if size > tableBytes {
			t.Partial = true
			break
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
