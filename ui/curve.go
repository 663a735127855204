package ui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/results"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
	"sweeptui/ui/chart"
	"sweeptui/ui/scale"
)

// curveOf returns the scores that a trial was judged by, or its raw values.
func (c *scene) curveOf(t *state.Trial, raw bool) []chart.Point {
	marks := c.CurveOf(t, cmp.Or(c.number, c.Metric))
	if !raw {
		marks = c.Scores(t)
	}
	points := make([]chart.Point, len(marks))
	for i, m := range marks {
		points[i] = chart.Point{X: m.Step, Y: m.Value}
	}
	return points
}

// nextNumber goes through the selected trial's other numbers, and back to its score.
func (s *screen) nextNumber() {
	if s.selected == nil {
		return
	}
	names := append(slices.DeleteFunc(s.selected.Names(), func(name string) bool { return name == s.Step }), "")
	s.number = names[(slices.Index(names, s.number)+1)%len(names)]
	s.raw = s.number != ""
}

// lineOf is a trial's curve after those of the trials whose checkpoints it went on from.
func (c *scene) lineOf(t *state.Trial) []chart.Point {
	var line []chart.Point
	for _, trial := range c.Lineage(t) {
		line = slices.DeleteFunc(line, func(p chart.Point) bool { return p.X > trial.ForkedAt })
		line = append(line, c.curveOf(trial, c.raw)...)
	}
	return line
}

// sampleCurves returns the curves on a task of at most so many configurations,
// from all through the ranking.
func (c *scene) sampleCurves(task, most int, raw bool) (curves [][]chart.Point) {
	for i := 0; i < len(c.standings); i += len(c.standings)/most + 1 {
		if t := c.bestOn(i, task); t != nil {
			curves = append(curves, c.curveOf(t, raw))
		}
	}
	return curves
}

// scalesOf holds all of the curves in front, and the others as far as they stay
// near: one that diverged would flatten all the rest.
func (c *scene) scalesOf(front, rest [][]chart.Point, log bool) (steps, values scale.Scale) {
	steps, values = scale.Of(false), scale.Of(log)
	for _, p := range slices.Concat(front...) {
		steps.Include(p.X)
		values.Include(p.Y)
	}
	var others []float64
	for _, curve := range rest {
		for i, p := range curve {
			steps.Include(p.X)
			// The ends of a curve, and a few places between, say how high it goes.
			if i%(len(curve)/16+1) == 0 || i == len(curve)-1 {
				others = append(others, p.Y)
			}
		}
	}
	if asha := c.Rules.ASHA; asha != nil && asha.MaxT > 0 {
		steps.Include(asha.MaxT)
	}
	return steps, scale.Around(values, others)
}

// trendColumn draws all trials of a task on the same scales.
func (c *scene) trendColumn() column {
	// A change that is small against the values is no trend.
	const width, sample, leastSpan = 9, 24, 0.1
	type scales struct{ steps, values scale.Scale }
	byTask := map[int]scales{}
	return column{name: "trend", width: width, cell: func(t *state.Trial) string {
		on, known := byTask[t.Task]
		if !known {
			curves := c.sampleCurves(t.Task, sample, false)
			on.steps, on.values = c.scalesOf(curves[:min(len(curves), 1)], curves, false)
			byTask[t.Task] = on
		}
		if on.values.Empty() {
			return ""
		}
		return chart.Sparkline(c.curveOf(t, false), on.steps, on.values.AtLeast(leastSpan), width)
	}}
}

// curves draws some trials of one task in front of the best one and a sample of the rest.
func (c *scene) curves(chosen []*state.Trial, label string, width, height int) []string {
	// More curves than one for so many cells turn into a fog.
	const cellsPerCurve = 80
	plot, legend := chart.Chart{Axes: c.faint}, c.accent.Bold(true).Render("━ "+label)
	task := chosen[0].Task
	rest := c.sampleCurves(task, width*height/cellsPerCurve+1, c.raw)
	for _, curve := range rest {
		plot.Series = append(plot.Series, chart.Series{Points: curve, Style: c.faint, Dotted: true})
	}
	var front [][]chart.Point
	if best := c.bestOn(0, task); best != nil && !slices.Contains(chosen, best) {
		front = append(front, c.lineOf(best))
		plot.Series = append(plot.Series, chart.Series{Points: front[0], Style: c.good})
		legend += c.good.Render(fmt.Sprintf("  ─ best #%d", best.ID))
	}
	for _, t := range chosen {
		front = append(front, c.lineOf(t))
		plot.Series = append(plot.Series, chart.Series{Points: front[len(front)-1], Style: c.accent.Bold(true)})
	}
	plot.X, plot.Y = c.scalesOf(front, rest, c.logarithmic)
	if plot.Y.Empty() || height < chart.LeastHeight {
		return c.nothingToPlot(width, height)
	}
	legend += c.faint.Render("  ┄ others")
	plot.Ticks = []chart.Tick{numberTick(plot.X.High)}
	for _, rung := range slices.Backward(c.rungsOf(chosen[0])) {
		if plot.X.Holds(rung.Step) {
			plot.Ticks = append(plot.Ticks, chart.Tick{At: rung.Step, Label: text.Number(rung.Step), Notched: true})
		}
	}
	if len(plot.Ticks) > 1 {
		legend += c.faint.Render("  ┬ rung")
	}
	plot.Ticks = append(plot.Ticks, numberTick(plot.X.Low))
	captions := []string{c.Metric + ": " + results.Meaning(c.Sweep), c.Metric}
	if c.raw {
		name := cmp.Or(c.number, c.Metric)
		captions = []string{name + ", as reported", name}
	}
	return under(c.captioned(legend, width, captions...), plot, width, height)
}

// under draws a plot under its legend, or in its place if the plot would be too low.
func under(legend string, plot chart.Chart, width, height int) []string {
	if height <= chart.LeastHeight+1 {
		return plot.Draw(width, height)
	}
	return append([]string{legend}, plot.Draw(width, height-1)...)
}

// captioned puts before a legend the first of the captions that has room.
func (c *scene) captioned(legend string, width int, captions ...string) string {
	room := width - ansi.StringWidth(legend) - 2
	for _, caption := range captions {
		if ansi.StringWidth(caption) <= room {
			return c.faint.Render(fit(text.Clean(caption), room+2)) + legend
		}
	}
	return alignRight(legend, width)
}

func (c *scene) rungsOf(t *state.Trial) []sched.Rung {
	if t.Bracket < len(c.Referee.Brackets) {
		return c.Referee.Brackets[t.Bracket]
	}
	return nil
}

func numberTick(at float64) chart.Tick { return chart.Tick{At: at, Label: text.Number(at)} }

// nothingToPlot says why a plot is missing.
func (c *scene) nothingToPlot(width, height int) []string {
	why := "There is no value of " + text.Clean(cmp.Or(c.number, c.Metric)) + " to plot yet."
	switch {
	case height <= chart.LeastHeight:
		why = "There is no room for the plot; enter zooms a pane."
	case c.logarithmic:
		why = "No value is above 0, as a log scale needs; L turns it off."
	}
	return paragraph(c.faint, why, width, height)
}

// plotNote follows the title of a plot that is not drawn in the usual way.
func (c *scene) plotNote(canBeRaw bool) (note string) {
	if c.raw && canBeRaw {
		note = ", raw values"
	}
	if c.logarithmic {
		note += ", log scale"
	}
	return note
}
