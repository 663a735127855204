package report

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/sched"
	"sweeptui/text"
	"sweeptui/ui/insight"
	"sweeptui/ui/scale"
)

// mostDots is shared among the scatter plots, of which there are at most mostPlots.
const mostPlots, mostDots = 12, 1200

// progress draws the best so far against time, over the configurations' results.
func (m *maker) progress(log bool) figure {
	f := m.findings
	if len(f.Records) == 0 || f.Scores(log).Empty() {
		return figure{}
	}
	times := scale.Of(false, 0, 1)
	for _, c := range f.Configs {
		times.Include(c.At.Seconds())
	}
	d := newDrawing("time that the sweep has worked", insight.ScoreName(m.Sweep), times, f.Scores(log))
	d.X.Tick.Marker = timeTicks(times.High)
	var stairs plotter.XYs
	for _, c := range f.Records {
		stairs = append(stairs, plotter.XY{X: c.At.Seconds(), Y: c.Score})
	}
	stairs = append(stairs, plotter.XY{X: times.High, Y: stairs[len(stairs)-1].Y})
	d.Add(&plotter.Line{XYs: d.clamp(stairs), StepStyle: plotter.PostStep, LineStyle: draw.LineStyle{Color: winnerColour, Width: 1.6}})
	m.addDots(d, mostDots/4, func(rank int) float64 { return f.Configs[rank].At.Seconds() })
	return figure{d.svg(wide, tall*3/4), "The line is the best so far, by the present ranking. Each dot is a configuration, at the time of its first result.", m.statusKey()}
}

// scatters draws the score against each of the parameters that matter most.
func (m *maker) scatters(log bool) (all figure) {
	f := m.findings
	params := slices.DeleteFunc(slices.Clone(f.Params), func(p insight.Param) bool { return p.Scale.Empty() })
	params = params[:min(len(params), mostPlots)]
	if len(params) == 0 || f.Scores(log).Empty() {
		return figure{}
	}
	most := mostDots / max(len(params), 4)
	for _, p := range params {
		d := newDrawing(p.Name, insight.ScoreName(m.Sweep), p.Scale, f.Scores(log))
		if p.Labels != nil {
			d.X.Tick.Marker = levelTicks(p)
		}
		m.addDots(d, most, func(rank int) float64 { return p.Places[rank] })
		all.SVG += d.svg(narrow, narrow*3/4)
	}
	all.Key = m.statusKey()
	all.Caption = "Each dot is a configuration; a pruned one has the score with which it stopped. A triangle lies beyond the plot, and a cross failed or diverged."
	if len(f.Configs) > most {
		all.Caption += fmt.Sprintf(" These are %d of %d: the best, and a sample of the rest.", most, len(f.Configs))
	}
	return all
}

// addDots draws a sample of the configurations where x puts them, the best on top.
func (m *maker) addDots(d *drawing, most int, x func(rank int) float64) {
	ranks := make([]int, len(m.findings.Configs))
	for i := range ranks {
		ranks[i] = i
	}
	worst := d.y.Low
	if m.Rules.Mode == sched.Min {
		worst = d.y.High
	}
	for _, rank := range slices.Backward(sample(ranks, most)) {
		c := m.findings.Configs[rank]
		t, at := m.Trial(c.Trial), plotter.XY{X: x(rank), Y: c.Score}
		about := fmt.Sprintf("configuration of #%d, %s: %s\n%s", t.ID, m.Status(t), text.Number(c.Score), m.settings(t))
		switch {
		case math.IsNaN(at.X):
		case math.IsNaN(at.Y):
			d.glyph(plotter.XY{X: at.X, Y: worst}, draw.GlyphStyle{Color: purple, Radius: 4, Shape: draw.CrossGlyph{}}, m.about(t))
		case t == m.best:
			d.dot(at, winnerColour, 4.5, about)
		default:
			d.dot(at, colourOf(t.Status), 2.2, about)
		}
	}
}

// levelTicks labels the values that were tried, as far as there is room.
func levelTicks(p insight.Param) (ticks plot.ConstantTicks) {
	const letters = 40 // that fit along the axis
	free := math.Inf(-1)
	for i, level := range p.Levels {
		label := text.Shorten(p.Labels[i], max(letters/len(p.Labels), 7))
		middle, half := letters*p.Scale.Share(level), float64(utf8.RuneCountInString(label))/2
		if middle-half >= free {
			ticks, free = append(ticks, plot.Tick{Value: level, Label: label}), middle+half
		}
	}
	return ticks
}
