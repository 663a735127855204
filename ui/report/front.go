package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/results"
	"sweeptui/sched"
	"sweeptui/text"
	"sweeptui/ui/insight"
	"sweeptui/ui/scale"
)

// front draws the score against each number that it is traded for.
func (m *maker) front() figure {
	f := figure{caption: "Each dot is a configuration that ran to its end, and a bar is the 95% interval of the best one's mean. A triangle lies beyond the plot."}
	if len(m.Scoring.Objectives) > 0 {
		f.caption += " No configuration beats one on the Pareto front in every objective."
	}
	for _, name := range insight.TradeOffs(m.Scoring) {
		if p := m.tradeOff(&f, name); p != nil {
			f.panels = append(f.panels, p)
		}
	}
	slices.Reverse(f.legend)
	return f
}

// tradeOff returns nil if there is nothing to draw.
func (m *maker) tradeOff(f *figure, name string) *panel {
	plots := make([]insight.TradeOff, len(m.searches))
	numbers, scores := scale.Of(false), scale.Of(m.log)
	for i, s := range m.searches {
		plots[i] = insight.TradeOffOf(s.View.Scoring, s.Standings, name, m.log)
		numbers, scores = numbers.Union(plots[i].Numbers), scores.Union(plots[i].Scores)
	}
	if scores.Empty() {
		return nil
	}
	p := newPanel(name, insight.ScoreName(m.Sweep), numbers, scores)
	for _, limit := range m.Scoring.Require {
		if limit.Name == name && p.x.Holds(limit.Limit) {
			f.line("limit: "+text.Number(limit.Limit), ruleLine)
			p.rule(limit.Limit)
		}
	}
	for i, s := range m.searches {
		var stairs plotter.XYs
		for _, at := range plots[i].Stairs {
			stairs = append(stairs, plotter.XY{X: at.Number, Y: at.Mean})
		}
		if len(stairs) > 1 {
			p.stairs(stairs, line(m.frontLook(i).colour, 0.8))
		}
		for _, c := range slices.Backward(sample(plots[i].Configs, mostDots/3)) {
			at := plotter.XY{X: c.Number, Y: c.Mean}
			if margin := c.Margin(); c.Standing == s.Winner() && !math.IsNaN(margin) {
				p.Add(&plotter.Line{XYs: p.clamp(plotter.XYs{{X: at.X, Y: at.Y - margin}, {X: at.X, Y: at.Y + margin}}), LineStyle: line(slate, 0.7)})
			}
			p.dot(at, m.frontDot(f, i, c.Standing), aboutConfig(s.View, c.Trials[0], results.Score(c.Standing)))
		}
	}
	return p
}

// frontLook leaves the first colour to the winner of a single search.
func (m *maker) frontLook(search int) series {
	if len(m.searches) == 1 {
		return series{colour: blue, dot: dot(blue, 2.2)}
	}
	return seriesOf(search)
}

func (m *maker) frontDot(f *figure, search int, s *sched.Standing) draw.GlyphStyle {
	look, hasFront := m.frontLook(search), len(m.Scoring.Objectives) > 0
	switch {
	case !s.Feasible:
		return f.dot("breaks a limit", ring(slate))
	case hasFront && !s.OnFront:
		return f.dot("dominated", dot(grey, 1.8))
	case len(m.searches) > 1:
		return f.dot(m.searches[search].Name, look.dot)
	case s.Config == m.standings[0].Config:
		return f.dot("best", winnerDot)
	case hasFront:
		return f.dot("Pareto front", look.dot)
	}
	return f.dot("within the limits", look.dot)
}
