package ui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"sweeptui/runner/state"
	"sweeptui/runner/text"
)

// cellsPerCurve says how many other trials fit behind the selected one before
// they turn into a fog.
const cellsPerCurve = 80

const (
	restLayer uint8 = iota + 1
	bestLayer
	selectedLayer
)

func (c *scene) curve(width, height int) []string {
	if c.Metric == "" {
		return paragraph(c.faint, "This sweep has no [metric].", width, height)
	}
	front := []*state.Trial{c.selected}
	if best := c.best(); best != nil && best != c.selected {
		front = append(front, best)
	}
	var rest []*state.Trial
	for i := 0; i < len(c.standings); i += len(c.standings)/(width*height/cellsPerCurve+1) + 1 {
		rest = append(rest, c.Trial(c.standings[i].Trials[0].ID))
	}
	steps, values := c.axes(front, rest)
	if values.empty() || height < 5 {
		return paragraph(c.faint, "No report of "+text.Clean(c.Metric)+" to draw yet.", width, height)
	}
	labels := make([]string, height-3)
	if len(labels)%2 == 1 {
		labels[len(labels)/2] = text.Number(values.low/2 + values.high/2)
	}
	labels[0], labels[len(labels)-1] = text.Number(values.high), text.Number(values.low)
	margin := len(slices.MaxFunc(labels, func(a, b string) int { return len(a) - len(b) }))
	plot := newCanvas(width-margin-1, len(labels))
	for _, t := range rest {
		trace(plot, t, steps, values, restLayer, 3)
	}
	for i, t := range front {
		trace(plot, t, steps, values, selectedLayer-uint8(i), 1)
	}
	lines := []string{alignRight(c.legend(front), width)}
	styles := []lipgloss.Style{c.plain, c.faint, c.good, c.accent.Bold(true)}
	for y, label := range labels {
		lines = append(lines, c.faint.Render(alignRight(label, margin)+"│")+plot.row(y, styles))
	}
	axis, marks := c.stepAxis(steps, plot.width)
	return append(lines, c.faint.Render(spaces(margin)+"└"+axis), c.faint.Render(spaces(margin+1)+marks))
}

// axes scales to the trials in front, and to the others as far as they stay
// near: one that diverged would flatten all the rest.
func (c *scene) axes(front, rest []*state.Trial) (steps, values span) {
	steps, values = emptySpan(), emptySpan()
	all := emptySpan()
	for i, t := range slices.Concat(front, rest) {
		for _, m := range t.History {
			steps.include(m.Step)
			if all.include(m.Value); i < len(front) {
				values.include(m.Value)
			}
		}
	}
	if asha := c.Rules.ASHA; asha != nil && asha.MaxT > 0 {
		steps.include(asha.MaxT)
	}
	if reach := values.high - values.low; reach > 0 {
		return steps, span{max(all.low, values.low-reach), min(all.high, values.high+reach)}
	}
	return steps, all
}

func trace(plot *canvas, t *state.Trial, steps, values span, layer uint8, stride int) {
	lastX, lastY, joined := 0, 0, false
	for _, m := range t.History {
		if math.IsNaN(m.Value) || m.Value < values.low || m.Value > values.high {
			joined = false
			continue
		}
		x, y := steps.place(m.Step, 2*plot.width), values.place(m.Value, 4*plot.height)
		if !joined {
			lastX, lastY = x, y
		}
		plot.line(lastX, lastY, x, y, layer, stride)
		lastX, lastY, joined = x, y, true
	}
}

// stepAxis marks the selected trial's rungs, and labels what there is room for.
func (c *scene) stepAxis(steps span, width int) (axis, labels string) {
	line, under := []rune(strings.Repeat("─", width)), []byte(spaces(width))
	label := func(step float64) {
		word := text.Number(step)
		at := min(steps.place(step, 2*width)/2, width-len(word))
		if at >= 0 && strings.TrimSpace(string(under[max(at-1, 0):min(at+len(word)+1, width)])) == "" {
			copy(under[at:], word)
		}
	}
	label(steps.high)
	if brackets := c.Referee.Brackets; c.selected.Bracket < len(brackets) {
		for _, rung := range slices.Backward(brackets[c.selected.Bracket]) {
			if rung.Step >= steps.low && rung.Step <= steps.high {
				line[steps.place(rung.Step, 2*width)/2] = '┬'
				label(rung.Step)
			}
		}
	}
	label(steps.low)
	return string(line), string(under)
}

func (c *scene) legend(front []*state.Trial) string {
	legend := c.accent.Bold(true).Render(fmt.Sprintf("━ #%d", c.selected.ID))
	if len(front) > 1 {
		legend += c.good.Render(fmt.Sprintf("  ─ best #%d", front[1].ID))
	}
	return legend + c.faint.Render("  ┄ others  ┬ rung")
}
