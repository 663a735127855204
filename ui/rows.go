package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/store/state"
	"sweeptui/text"
)

const (
	// The margin holds the signs of the selection and of a mark.
	marginWidth, columnGap = 2, 2
	mostStoryLines         = 2
)

// need returns the height in which every row shows.
func (l *table) need() int { return 1 + max(len(l.rows), 1) + mostStoryLines }

func (l *table) draw(c *scene, width, height int) []string {
	if len(l.rows) == 0 {
		return paragraph(c.faint, l.whyEmpty(c), width, 2)
	}
	var story []string
	if most := min(height/6, mostStoryLines); most > 0 && c.selected != nil {
		story = paragraph(c.ofStatus(c.Status(c.selected)), text.Clean(l.story(c, c.selected)), width, most)
	}
	selected := l.rowOf(c.selected)
	rows := l.visible(selected, max(height-1-len(story), 0))
	cells := l.fitColumns(c, rows, width)
	lines := []string{l.heading(c, width)}
	for i, t := range rows {
		lines = append(lines, l.drawRow(c, t, cells[i], l.top+i == selected, width))
	}
	return slices.Concat(lines, make([]string, max(height-len(story)-len(lines), 0)), story)
}

func (l *table) whyEmpty(c *scene) string {
	switch {
	case l.filter != "":
		return "No row matches the filter; esc clears it."
	case len(c.Trials) > 0:
		return "No configuration has a score."
	case c.live() && len(c.Run.Notices) > 0:
		return "No trial has started yet: " + text.Clean(c.Run.Notices[len(c.Run.Notices)-1])
	}
	return "No trial has started."
}

// fitColumns picks the pinned columns, and as many of the others as fit. It
// returns their cells, row by row.
func (l *table) fitColumns(c *scene, rows []*state.Trial, width int) [][]string {
	const signRoom = 4 // for the count of the columns beyond
	columns := l.columns(c)
	l.shift = max(min(l.shift, len(columns)-l.pinned-1), 0)
	columns = slices.Delete(columns, l.pinned, l.pinned+l.shift)
	cells, used := make([][]string, len(rows)), marginWidth
	l.shown = nil
	for j, col := range columns {
		col.title = col.heading(max(width/8, 10)) + l.arrow(col)
		col.width = max(col.width, ansi.StringWidth(col.title))
		for i, t := range rows {
			cells[i] = append(cells[i], col.cell(t))
			col.width = max(col.width, ansi.StringWidth(cells[i][j]))
		}
		room := width - signRoom
		if j == len(columns)-1 {
			room = width
		}
		if used+col.width > room && j > l.pinned {
			break
		}
		l.shown, used = append(l.shown, col), used+col.width+columnGap
	}
	l.beyond = len(columns) - len(l.shown)
	return cells
}

func (l *table) arrow(col column) string {
	switch {
	case col.name != l.sortedBy:
		return ""
	case col.largestFirst != l.reversed:
		return "▼"
	}
	return "▲"
}

// heading also says on which side there are more columns.
func (l *table) heading(c *scene, width int) string {
	line := spaces(marginWidth)
	for j, col := range l.shown {
		gap := spaces(columnGap)
		if j == l.pinned-1 && l.shift > 0 {
			gap = c.accent.Render(fit("‹", columnGap))
		}
		line += c.strong.Render(col.align(col.title)) + gap
	}
	if l.beyond == 0 {
		return strings.TrimRight(line, " ")
	}
	sign := fmt.Sprint(" ", l.beyond, "›")
	return fit(strings.TrimRight(line, " "), width-ansi.StringWidth(sign)) + c.accent.Render(sign)
}

func (l *table) drawRow(c *scene, t *state.Trial, cells []string, selected bool, width int) string {
	const leastNote = 12
	margin := []rune(spaces(marginWidth))
	if selected {
		margin[0] = '>'
	}
	if c.marked[t.ID] {
		margin[1] = '*'
	}
	note, columns := text.Clean(l.note(c, t)), l.shown
	if note != "" && hasNoFigures(t) {
		columns = columns[:statusColumn+1]
	}
	var parts []string
	for j, col := range columns {
		parts = append(parts, col.align(cells[j]))
	}
	if !selected {
		parts[statusColumn] = c.ofStatus(c.Status(t)).Render(parts[statusColumn])
	}
	line := string(margin) + strings.Join(parts, spaces(columnGap))
	if width-ansi.StringWidth(line) < leastNote {
		note = ""
	}
	if selected {
		return c.chosen.Render(fit(strings.TrimRight(line+spaces(columnGap)+note, " "), width))
	}
	return strings.TrimRight(line+spaces(columnGap)+c.faint.Render(note), " ")
}
