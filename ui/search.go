package ui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sweeptui/text"
	"sweeptui/ui/chart"
	"sweeptui/ui/insight"
	"sweeptui/ui/scale"
)

// searchView shows the findings, and keeps them fresh.
type searchView struct {
	// param is the selected parameter's place among the findings.
	param int
	// objective is that of the number on the front's horizontal axis, among insight.TradeOffs.
	objective int

	// analysed is what the findings, or those under way, rest on.
	analysed  milestone
	busy      bool
	restUntil time.Time
}

// analyse returns the command that renews the findings, or nil if they will do.
func (s *screen) analyse() tea.Cmd {
	// The trials need the CPUs, so the analysis rests for much longer than it works.
	const restFactor = 20
	resting := s.live() && s.now.Before(s.search.restUntil)
	if s.Metric == "" || s.milestone == s.search.analysed || s.search.busy || resting {
		return nil
	}
	s.search.analysed, s.search.busy = s.milestone, true
	evidence := insight.Gather(s.Sweep, s.Trials, s.standings)
	return func() tea.Msg {
		start := time.Now()
		findings := evidence.Analyse()
		rest := restFactor * time.Since(start)
		return outcome(func(s *screen) tea.Cmd {
			s.findings, s.search.busy, s.search.restUntil = findings, false, s.now.Add(rest)
			s.search.move(&s.scene, 0)
			return nil
		})
	}
}

func (v *searchView) move(c *scene, by int) {
	if c.findings != nil {
		v.param = max(min(v.param+by, len(c.findings.Params)-1), 0)
	}
}

// summary says whether more trials would help, and which parameters matter. It
// leaves out the first bars if the selected one would be out of sight.
func (v *searchView) summary(c *scene, width, height int) []string {
	f := c.findings
	switch {
	case c.Metric == "":
		return paragraph(c.faint, "This sweep has no [metric], so it is no search.", width, 2)
	case f == nil:
		return paragraph(c.faint, "Weighing the results…", width, 1)
	}
	lines := paragraph(c.strong, f.Outlook.String(), width, 4)
	lines = append(lines, paragraph(c.faint, f.Basis, width, 3)...)
	shown := min(max(height-len(lines), 1), len(f.Params))
	first := max(v.param-shown+1, 0)
	nameWidth := 0
	for _, p := range f.Params {
		nameWidth = max(nameWidth, ansi.StringWidth(shortName(p.Name, width/3)))
	}
	for i := first; i < len(f.Params); i++ {
		lines = append(lines, c.importanceRow(f.Params[i], i == v.param, nameWidth, width))
	}
	return lines
}

func (c *scene) importanceRow(p insight.Param, selected bool, nameWidth, width int) string {
	line := "  " + fit(shortName(p.Name, nameWidth), nameWidth)
	if selected {
		line = c.chosen.Render(">" + line[1:])
	}
	if c.findings.Weighed {
		room := min(width/4, 25)
		filled := (p.Percent*room + 50) / 100
		line += fmt.Sprintf(" %4s ", p.Share()) + c.accent.Render(strings.Repeat("■", filled)) + c.faint.Render(strings.Repeat("·", room-filled))
	}
	if p.Best != "" {
		line += "  best " + p.Best
	}
	return line
}

// progress draws the best so far against the time that trials had run, over every finished configuration.
func (c *scene) progress(width, height int) []string {
	f := c.findings
	plot := c.dots(f.Final, func(i int) float64 { return f.Configs[i].Spent.Seconds() })
	if plot.Y.Empty() || height < chart.LeastHeight {
		return c.nothingToPlot(width, height)
	}
	plot.X = scale.Of(false, 0, 1, f.Spent.Seconds())
	var stairs []chart.Point
	for i, record := range f.Records {
		until := plot.X.High
		if i+1 < len(f.Records) {
			until = f.Records[i+1].Spent.Seconds()
		}
		stairs = append(stairs, chart.Point{X: record.Spent.Seconds(), Y: record.Score}, chart.Point{X: until, Y: record.Score})
	}
	plot.Series = slices.Insert(plot.Series, 0, chart.Series{Points: stairs, Style: c.good})
	for _, share := range []float64{1, 0, 0.5} {
		seconds := plot.X.At(share)
		plot.Ticks = append(plot.Ticks, chart.Tick{At: seconds, Label: text.Duration(time.Duration(seconds * float64(time.Second)))})
	}
	legend := c.good.Render("◆ best") + "  " + c.accent.Render("• finished") + c.faint.Render("  ┴ stopped")
	return under(c.captioned(legend, width, insight.ScoreName(c.Sweep)+" by trial time", "by trial time"), plot, width, height)
}

// dots returns a chart with a symbol for each configuration's score at a stage,
// at the place that x gives it. Those that did not get so far go on the axis.
func (c *scene) dots(stage *insight.Stage, x func(config int) float64) chart.Chart {
	stopped, broken := chart.Series{Symbol: '┴'}, chart.Series{Symbol: '×'}
	others, finished, best := chart.Series{Symbol: '·', Style: c.faint}, chart.Series{Symbol: '•', Style: c.accent}, chart.Series{Symbol: '◆', Style: c.good}
	for i, config := range c.findings.Configs {
		series, point := &others, chart.Point{X: x(i), Y: stage.Scores[i]}
		switch {
		case math.IsNaN(point.X):
			continue
		case config.Broke():
			series = &broken
		case math.IsNaN(point.Y):
			series = &stopped
		case config.Feasible && i == 0:
			series = &best
		case config.Feasible && config.Finished:
			series = &finished
		}
		series.Points = append(series.Points, point)
	}
	return chart.Chart{Y: stage.Scale(c.logarithmic), Axes: c.faint, Series: []chart.Series{others, finished, best}, Aside: []chart.Series{stopped, broken}}
}

// stage returns the scores that the scatter plots show: the final ones, or on
// request and while there are none, those at the first rung.
func (c *scene) stage() *insight.Stage {
	if f := c.findings; f.Early != nil && (c.early || f.Final.Scale(false).Empty()) {
		return f.Early
	}
	return c.findings.Final
}

// stageNote follows the title of the scatter plots.
func (c *scene) stageNote() string {
	switch stage := c.stage(); {
	case c.findings.Early == nil:
		return ""
	case stage == c.findings.Early:
		return ", at step " + text.Number(stage.Step)
	}
	return ", at the end"
}

// scatters draws the score against each parameter, on the page that has the selected one.
func (v *searchView) scatters(c *scene, width, height int) []string {
	const leastWidth, leastHeight, gap = 27, 10, 2
	params := c.findings.Params
	across := min(max(width/leastWidth, 1), len(params))
	down := min(max(height/leastHeight, 1), (len(params)+across-1)/across)
	across = min(across, (len(params)+down-1)/down) // eight make two rows of four, not seven and one
	first := v.param - v.param%(across*down)
	params = params[first:min(first+across*down, len(params))]
	plotWidth, plotHeight := (width+gap)/across-gap, height/down
	lines := make([]string, height)
	for i, p := range params {
		plot := c.scatter(p, first+i == v.param, plotWidth, plotHeight)
		plot = append(plot, make([]string, plotHeight-len(plot))...)
		for y, line := range plot {
			lines[i/across*plotHeight+y] += spaces(min(i%across, 1)*gap) + fit(line, plotWidth)
		}
	}
	return lines
}

func (c *scene) scatter(p insight.Param, selected bool, width, height int) []string {
	plot := c.dots(c.stage(), func(config int) float64 { return p.Places[config] })
	if plot.Y.Empty() || p.Scale.Empty() || height <= chart.LeastHeight {
		return c.nothingToPlot(width, height)
	}
	plot.X = p.Scale
	for i, label := range p.Labels {
		plot.Ticks = append(plot.Ticks, chart.Tick{At: p.Levels[i], Label: text.Shorten(label, max(width/len(p.Labels)-2, 7))})
	}
	if p.Labels == nil {
		plot.Ticks = []chart.Tick{numberTick(p.Scale.Low), numberTick(p.Scale.High), numberTick(p.Scale.Middle())}
	}
	title, style := shortName(p.Name, width-6), c.strong
	if p.Scale.Log {
		title += " (log)"
	}
	if selected {
		style = c.chosen
	}
	return append([]string{spaces((width-ansi.StringWidth(title))/2) + style.Render(title)}, plot.Draw(width, height-1)...)
}
