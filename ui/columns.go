package ui

import (
	"cmp"
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// statusColumn is the same in every table. It is the last that a trial with no
// figures shows.
const statusColumn = 1

type column struct {
	// name is what sorting and filters go by, and alias is another for filters.
	name, alias string
	cell        func(*state.Trial) string
	// field is nil for a column that cannot be sorted or compared.
	field               func(*state.Trial) field
	right, largestFirst bool

	// title and width are set as the column is drawn. The width starts as the
	// least, so that columns seldom shift.
	title string
	width int
}

// heading is the name if that fits, and else as much of it as does, or the alias.
func (col column) heading(width int) string {
	lastPart := col.name[strings.LastIndexByte(col.name, '/')+1:]
	switch {
	case ansi.StringWidth(col.name) <= width || col.alias == "":
		return shortName(col.name, width)
	case lastPart != "" && ansi.StringWidth(lastPart) <= width:
		return text.Clean(lastPart)
	}
	return col.alias
}

func (col column) align(cell string) string {
	if col.right {
		return alignRight(cell, col.width)
	}
	return fit(cell, col.width)
}

// field is the value behind a cell: a number, or if that is NaN, a text.
type field struct {
	number float64
	text   string
}

func numberField(x float64) field { return field{number: x} }

func textField(s string) field { return field{math.NaN(), s} }

func (f field) missing() bool { return math.IsNaN(f.number) && f.text == "" }

func (f field) compare(other field) int {
	return cmp.Or(cmp.Compare(f.number, other.number), strings.Compare(f.text, other.text))
}

// numberColumn shows a dash where number gives no value.
func numberColumn(name string, number func(*state.Trial) (float64, bool)) column {
	return column{name: name, right: true,
		cell: func(t *state.Trial) string {
			if x, known := number(t); known {
				return text.Number(x)
			}
			return "-"
		},
		field: func(t *state.Trial) field {
			if x, known := number(t); known {
				return numberField(x)
			}
			return textField("")
		}}
}

func known(x float64) (float64, bool) { return x, !math.IsNaN(x) }

func yesNoColumn(name string, holds func(*state.Trial) bool) column {
	cell := func(t *state.Trial) string {
		if holds(t) {
			return "yes"
		}
		return "no"
	}
	return column{name: name, largestFirst: true, cell: cell, field: func(t *state.Trial) field { return textField(cell(t)) }}
}

// shownColumns has one for each number that the sweep file names beside the metric.
func (c *scene) shownColumns(value func(t *state.Trial, index int) float64) (columns []column) {
	for i, name := range c.Scoring.Named() {
		columns = append(columns, numberColumn(name, func(t *state.Trial) (float64, bool) { return known(value(t, i)) }))
	}
	return columns
}

// scoreColumn is named for the metric, and sorts the best first.
func (c *scene) scoreColumn(score func(*state.Trial) (float64, bool)) column {
	col := numberColumn(results.ScoreName(c.Sweep), score)
	col.alias, col.width, col.largestFirst = "score", 6, c.Rules.Mode == sched.Max
	return col
}

func stepColumn() column {
	return numberColumn("step", func(t *state.Trial) (float64, bool) { return t.Last.Step, t.Reports > 0 })
}

func (c *scene) statusColumn() column {
	return column{name: "status", width: 9,
		cell: func(t *state.Trial) string {
			if t.Attempt.Warning != "" || t.Status.Live() && c.usage.trees[t.ID].greedy {
				return string(c.Status(t)) + " !"
			}
			return string(c.Status(t))
		},
		field: func(t *state.Trial) field { return textField(string(c.Status(t))) }}
}

// paramColumns starts with the parameters that name a trial's task, if those are wanted.
func (c *scene) paramColumns(withTask bool) []column {
	var task, tuned []column
	for _, p := range c.byImportance() {
		if !p.Across {
			tuned = append(tuned, paramColumn(p.Name))
		} else if withTask {
			task = append(task, paramColumn(p.Name))
		}
	}
	return append(task, tuned...)
}

// paramColumn leaves a cell empty where the parameter is inactive.
func paramColumn(name string) column {
	return column{name: name,
		cell: func(t *state.Trial) string {
			if value, active := t.Point.Get(name); active {
				return ansi.Truncate(text.Value(value), 20, "…")
			}
			return ""
		},
		field: func(t *state.Trial) field {
			value, active := t.Point.Get(name)
			if x, isNumber := value.Number(); isNumber {
				return numberField(x)
			} else if active {
				return textField(value.String())
			}
			return textField("")
		}}
}

// hasNoFigures reports whether a trial's row is better used for the reason why.
func hasNoFigures(t *state.Trial) bool {
	return t.Reports == 0 && !t.Status.Live() && t.Status != event.StatusCompleted
}

// shortName cuts a long name in the middle, since names often differ only at one end.
func shortName(name string, width int) string {
	name = text.Clean(name)
	full := ansi.StringWidth(name)
	if full <= width {
		return name
	}
	head := (width - 1) / 3
	return ansi.Truncate(name, head, "") + ansi.TruncateLeft(name, full-(width-1-head), "…")
}
