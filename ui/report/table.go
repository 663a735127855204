package report

import (
	"html/template"
	"slices"
	"strconv"

	"sweeptui/runner/results"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

const mostColumns, mostConfigurations = 20, 200

type table struct {
	ID     string
	Header []string
	Rows   [][]string
	// Partial means that rows or columns were left to the CSV.
	Partial bool
}

// columns returns the parameters that a table has room for.
func (m *maker) columns() []string { return m.varying[:min(len(m.varying), mostColumns)] }

// cellsOf leaves a cell empty where its parameter is inactive.
func cellsOf(t *state.Trial, names []string) []string {
	cells := make([]string, len(names))
	for i, name := range names {
		if value, active := t.Point.Get(name); active {
			cells[i] = text.Value(value)
		}
	}
	return cells
}

// trialTable has as many rows as fit into so many bytes.
func (m *maker) trialTable(room int) table {
	t := table{ID: "trials", Header: []string{"rank", "trial", "status"}, Partial: len(m.varying) > mostColumns}
	if m.Metric != "" {
		t.Header = append(t.Header, m.Metric, "step")
	}
	t.Header = append(append(append(t.Header, "seconds"), m.columns()...), "why")
	for rank, trial := range m.ranked {
		row := []string{strconv.Itoa(rank + 1), strconv.Itoa(trial.ID), string(m.Status(trial))}
		if m.Metric != "" {
			value, step := results.Judged(m.Sweep, trial)
			row = append(row, value, step)
		}
		why := m.Why(trial)
		if why == "" && trial.Purpose.Reruns() {
			why = "a re-run of #" + strconv.Itoa(trial.Config)
		}
		row = append(append(row, text.Number(trial.Runtime(m.LastEvent).Seconds())), cellsOf(trial, m.columns())...)
		row = append(row, text.Shorten(text.Clean(why), 120))
		room -= len("<tr>")
		for _, cell := range row {
			room -= len("<td>") + len(template.HTMLEscapeString(cell))
		}
		if room < 0 {
			t.Partial = true
			break
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// configurationTable is empty if it would only repeat the table of trials.
func (m *maker) configurationTable() table {
	t := table{ID: "configurations", Partial: len(m.varying) > mostColumns || len(m.standings) > mostConfigurations}
	tuned := slices.DeleteFunc(slices.Clone(m.columns()), func(name string) bool { return slices.Contains(m.Scoring.Across, name) })
	t.Header = append([]string{"rank", "status", "mean", "spread", "seeds", "trials"}, tuned...)
	tasks := m.Tasks[:min(len(m.Tasks), mostColumns)]
	for _, task := range tasks {
		t.Header = append(t.Header, text.Point(task))
	}
	repeated := false
	for rank, s := range m.standings[:min(len(m.standings), mostConfigurations)] {
		best, spread := m.Trial(s.Trials[0].ID), "-"
		if s.Seeds > 1 {
			spread = text.Number(s.Spread)
		}
		repeated = repeated || len(s.Trials) > 1
		row := []string{strconv.Itoa(rank + 1), string(m.Status(best)), text.Number(s.Mean), spread, strconv.Itoa(s.Seeds), results.IDs(m.runsOf(s))}
		row = append(row, cellsOf(best, tuned)...)
		for _, mean := range s.Tasks[:len(tasks)] {
			row = append(row, text.Number(mean))
		}
		t.Rows = append(t.Rows, row)
	}
	if !repeated {
		return table{}
	}
	return t
}
