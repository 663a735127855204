package ui

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/event"
	"sweeptui/runner/results"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
	"sweeptui/sched"
)

type column struct {
	title string
	cell  func(*state.Trial) string
	right bool
	// width starts as the least, so that columns seldom shift.
	width int
}

// statusColumn is also the last that a trial which never started has.
const statusColumn = 1

func (c *scene) columns(width int) []column {
	columns := []column{
		{title: "#", right: true, width: 2, cell: func(t *state.Trial) string { return strconv.Itoa(t.ID) }},
		{title: "status", width: 9, cell: c.statusCell},
	}
	if c.Metric != "" {
		columns = append(columns,
			column{title: lastPart(c.Metric, width/7), right: true, width: 6, cell: func(t *state.Trial) string { value, _ := results.Judged(t); return value }},
			column{title: "step", right: true, cell: func(t *state.Trial) string { _, step := results.Judged(t); return step }},
			column{title: "trend", cell: func(t *state.Trial) string { return sparkline(t.History, min(width/10, 16)) }, width: min(width/10, 16)})
	}
	columns = append(columns, column{title: "time", right: true, cell: func(t *state.Trial) string { return text.Duration(c.runtime(t).Truncate(time.Second)) }})
	for i, p := range c.Params {
		if p.Varies && len(columns) < width/4 {
			columns = append(columns, column{title: lastPart(p.Name, width/8),
				cell: func(t *state.Trial) string { return ansi.Truncate(text.Value(t.Point[i].Value), 20, "…") }})
		}
	}
	return columns
}

func (c *scene) runtime(t *state.Trial) time.Duration {
	if c.Running {
		return t.Runtime(c.now)
	}
	return t.Runtime(c.LastEvent)
}

func (c *scene) statusCell(t *state.Trial) string {
	if t.Attempt.Warning != "" || t.Status.Live() && c.usage.trees[t.ID].greedy {
		return string(c.Status(t)) + " !"
	}
	return string(c.Status(t))
}

// lastPart shortens a name from the front, where names differ least.
func lastPart(name string, width int) string {
	name = text.Clean(name)
	if ansi.StringWidth(name) > width {
		name = name[strings.LastIndexAny(name[:len(name)-1], "/.")+1:]
	}
	return ansi.Truncate(name, width, "…")
}

func (l *trialList) draw(c *scene, width, height int) []string {
	if len(l.rows) == 0 {
		return []string{c.faint.Render("No trial to show.")}
	}
	why := c.whySelected(width, min(height/5, 2))
	rows, columns := l.visible(c, height-1-len(why)), c.columns(width)
	cells := make([][]string, len(rows))
	var titles []string
	for j := range columns {
		col := &columns[j]
		col.width = max(col.width, ansi.StringWidth(col.title))
		for i, t := range rows {
			cells[i] = append(cells[i], col.cell(t))
			col.width = max(col.width, ansi.StringWidth(cells[i][j]))
		}
		titles = append(titles, col.align(col.title))
	}
	lines := []string{c.strong.Render("  " + strings.Join(titles, " "))}
	for i, t := range rows {
		for j, col := range columns {
			cells[i][j] = col.align(cells[i][j])
		}
		lines = append(lines, l.drawRow(c, t, cells[i], width))
	}
	return append(append(lines, make([]string, height-len(why)-len(lines))...), why...)
}

func (col column) align(cell string) string {
	if col.right {
		return alignRight(cell, col.width) + " "
	}
	return fit(cell, col.width)
}

func (l *trialList) drawRow(c *scene, t *state.Trial, cells []string, width int) string {
	// Where there are no figures to show, the reason takes their place.
	why := text.Clean(c.Why(t))
	if why != "" && t.Reports == 0 && !t.Status.Live() && t.Status != event.StatusCompleted {
		cells = cells[:statusColumn+1]
	}
	margin := []rune("  ")
	if l.marked[t.ID] {
		margin[1] = '*'
	}
	if t == c.selected {
		margin[0] = '>'
		return c.chosen.Render(fit(string(margin)+strings.Join(append(cells, why), " "), width))
	}
	cells[statusColumn] = c.ofStatus(c.Status(t)).Render(cells[statusColumn])
	return string(margin) + strings.Join(append(cells, c.faint.Render(why)), " ")
}

// whySelected returns so many lines, with the selected trial's story in full.
func (c *scene) whySelected(width, lines int) []string {
	t := c.selected
	if lines == 0 {
		return nil
	}
	story := c.Why(t)
	if story == "" {
		story = text.Point(t.Point.Only(c.Varying()))
	}
	told := paragraph(c.ofStatus(c.Status(t)), text.Clean(fmt.Sprintf("#%d %s  %s", t.ID, c.Status(t), story)), width, lines)
	return append(make([]string, lines-len(told)), told...)
}

// sparkline draws a whole history on a scale of its own.
func sparkline(history []sched.Mark, width int) string {
	bars := []rune("▁▂▃▄▅▆▇") // a full block would touch the row above
	values, scale := make([]float64, min(width, len(history))), emptySpan()
	for i := range values {
		values[i] = history[(i+1)*len(history)/len(values)-1].Value
		scale.include(values[i])
	}
	line := make([]rune, len(values))
	for i, v := range values {
		if line[i] = '?'; !math.IsNaN(v) {
			line[i] = bars[scale.place(v, len(bars))]
		}
	}
	return string(line)
}
