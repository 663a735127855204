package report

import (
	"html/template"
	"math"
	"slices"
	"strconv"

	"sweeptui/runner/results"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
	"sweeptui/ui/insight"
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
func (m *maker) columns() []string { return m.Varying()[:min(len(m.Varying()), mostColumns)] }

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
	t := table{ID: "trials", Header: []string{"rank", "trial", "status"}, Partial: len(m.Varying()) > mostColumns}
	if m.Metric != "" {
		t.Header = slices.Concat(t.Header, []string{results.ScoreName(m.Sweep), "step"}, m.Scoring.Named())
	}
	t.Header = append(append(append(t.Header, "seconds"), m.columns()...), "why")
	columns := m.columns()
	for rank, trial := range m.ranked {
		row := []string{strconv.Itoa(rank + 1), strconv.Itoa(trial.ID), string(m.Status(trial))}
		if m.Metric != "" {
			value, step := results.Judged(m.Sweep, trial)
			row = append(row, value, step)
			for i := range m.Scoring.Named() {
				row = append(row, shownCell(trial, i))
			}
		}
		why := m.Why(trial)
		if why == "" && trial.Purpose.Reruns() {
			why = "a re-run of #" + strconv.Itoa(trial.Config)
		}
		row = append(append(row, text.Number(trial.Runtime(m.LastEvent).Seconds())), cellsOf(trial, columns)...)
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

func shownCell(t *state.Trial, i int) string {
	if t.Shown == nil {
		return "-"
	}
	return number(t.Shown[i])
}

func number(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return text.Number(x)
}

// configurationTable is empty if it would only repeat the table of trials.
func (m *maker) configurationTable() table {
	standings := m.standings[:min(len(m.standings), mostConfigurations)]
	if len(m.Scoring.Named()) == 0 && !slices.ContainsFunc(standings, func(s *sched.Standing) bool { return len(s.Trials) > 1 }) {
		return table{}
	}
	t := table{ID: "configurations", Rows: make([][]string, len(standings)), Partial: len(m.Varying()) > mostColumns || len(standings) < len(m.standings)}
	add := func(heading string, cell func(s *sched.Standing) string) {
		t.Header = append(t.Header, heading)
		for i, s := range standings {
			t.Rows[i] = append(t.Rows[i], cell(s))
		}
	}
	best, yesNo := func(s *sched.Standing) *state.Trial { return m.Trial(s.Trials[0].ID) }, map[bool]string{true: "yes", false: "no"}
	add("rank", func(s *sched.Standing) string { return strconv.Itoa(slices.Index(standings, s) + 1) })
	add("status", func(s *sched.Standing) string { return string(m.Status(best(s))) })
	add(insight.ScoreName(m.Sweep), func(s *sched.Standing) string { return number(s.Mean) })
	add("± 95%", func(s *sched.Standing) string { return number(s.Margin()) })
	add("seeds", func(s *sched.Standing) string { return strconv.Itoa(s.Seeds) })
	for i, name := range m.Scoring.Named() {
		add(name, func(s *sched.Standing) string { return number(s.Shown[i].Mean) })
		add("± 95%", func(s *sched.Standing) string { return number(s.Shown[i].Margin()) })
	}
	if len(m.Scoring.Require) > 0 {
		add("feasible", func(s *sched.Standing) string { return yesNo[s.Feasible] })
	}
	if len(m.Scoring.Objectives) > 0 {
		add("front", func(s *sched.Standing) string { return yesNo[s.OnFront] })
	}
	for _, name := range m.columns() {
		if !slices.Contains(m.Scoring.Across, name) {
			add(name, func(s *sched.Standing) string { return cellsOf(best(s), []string{name})[0] })
		}
	}
	if len(m.Tasks) > 1 {
		for i, task := range m.Tasks[:min(len(m.Tasks), mostColumns)] {
			add(text.Point(task), func(s *sched.Standing) string { return number(s.Tasks[i]) })
		}
	}
	add("trials", func(s *sched.Standing) string { return results.IDs(runsOf(m.View, s)) })
	return t
}
