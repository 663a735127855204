package ui

import (
	"slices"

	"sweeptui/text"
	"sweeptui/ui/chart"
	"sweeptui/ui/insight"
)

// tradedFor returns the number that the front's pane plots the score against, or "".
func (c *scene) tradedFor(choice int) string {
	names := insight.TradeOffs(c.Scoring)
	if len(names) == 0 {
		return ""
	}
	return names[min(choice, len(names)-1)]
}

// front draws the finished configurations' scores against a further objective, or a number with a limit.
func (c *scene) front(name string, width, height int) []string {
	t := insight.TradeOffOf(c.Scoring, c.standings, name, c.logarithmic)
	if t.Scores.Empty() || height < chart.LeastHeight {
		return c.nothingToPlot(width, height)
	}
	beyond, others := chart.Series{Symbol: '○', Style: c.faint}, chart.Series{Symbol: '·', Style: c.faint}
	good, best := chart.Series{Symbol: '•', Style: c.accent}, chart.Series{Symbol: '◆', Style: c.good}
	hasFront := len(c.Scoring.Objectives) > 0
	for _, config := range t.Configs {
		series := &good
		switch {
		case !config.Feasible:
			series = &beyond
		case config.Standing == c.standings[0]:
			series = &best
		case hasFront && !config.OnFront:
			series = &others
		}
		series.Points = append(series.Points, chart.Point{X: config.Number, Y: config.Mean})
	}
	plot := chart.Chart{X: t.Numbers, Y: t.Scores, Axes: c.faint, Series: []chart.Series{beyond, others, good, best},
		Ticks: []chart.Tick{numberTick(t.Numbers.Low), numberTick(t.Numbers.High)}}
	for _, limit := range c.Scoring.Require {
		if limit.Name == name && plot.X.Holds(limit.Limit) {
			plot.Ticks = slices.Insert(plot.Ticks, 0, chart.Tick{At: limit.Limit, Label: limit.Operator + text.Number(limit.Limit), Notched: true})
		}
	}
	legend := c.good.Render("◆ best")
	if hasFront {
		legend += c.accent.Render("  • front")
	}
	if len(beyond.Points) > 0 {
		legend += c.faint.Render("  ○ breaks a limit")
	}
	return under(c.captioned(legend, width, insight.ScoreName(c.Sweep)), plot, width, height)
}
