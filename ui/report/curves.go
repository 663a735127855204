package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/state"
)

const mostCurves = 200

func curves(sweep *state.Sweep) figure {
	best := sweep.Best()
	all := slices.DeleteFunc(sweep.Ranked(), func(t *state.Trial) bool { return len(curveOf(t)) == 0 })
	drawn := sample(all, mostCurves)
	var values []float64
	for _, t := range drawn {
		for _, point := range curveOf(t) {
			values = append(values, point.Y)
		}
	}
	if len(values) == 0 {
		return figure{}
	}
	shown, p := boundsOf(values, best.Last.Value), newPlot("step", sweep.Metric)
	add := func(t *state.Trial, style draw.LineStyle) {
		points := curveOf(t)
		for i := range points {
			points[i].Y = shown.clamp(points[i].Y)
		}
		// The dot shows where a trial ended, and all of one with a single report.
		p.Add(&plotter.Line{XYs: points, LineStyle: style},
			&plotter.Scatter{XYs: points[max(len(points)-1, 0):], GlyphStyle: draw.GlyphStyle{Color: style.Color, Radius: style.Width + 1, Shape: draw.CircleGlyph{}}})
	}
	for _, t := range slices.Backward(drawn) {
		add(t, draw.LineStyle{Color: colourOf(t.Status), Width: 0.8})
	}
	add(best, draw.LineStyle{Color: winnerColour, Width: 2.2})

	caption := "Values as reported."
	for _, step := range reachedRungs(sweep) {
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: step, Y: shown.low}, {X: step, Y: shown.high}},
			LineStyle: draw.LineStyle{Color: ruleColour, Width: 0.6, Dashes: []vg.Length{3, 3}}})
		caption = "Values as reported. Dashed lines are the rungs, where trials are compared."
	}
	if len(drawn) < len(all) {
		caption += fmt.Sprintf(" These are %d of %d curves: the best, and a sample of the rest.", len(drawn), len(all))
	}
	p.Y.Min, p.Y.Max = shown.low, shown.high
	return figure{svg(p, wide, tall), caption}
}

func curveOf(t *state.Trial) (points plotter.XYs) {
	for _, m := range t.History {
		if !math.IsNaN(m.Value) {
			points = append(points, plotter.XY{X: m.Step, Y: m.Value})
		}
	}
	return points
}

func reachedRungs(sweep *state.Sweep) (steps []float64) {
	for _, bracket := range sweep.Referee.Brackets {
		for _, rung := range bracket {
			if rung.Reached > 0 && !slices.Contains(steps, rung.Step) {
				steps = append(steps, rung.Step)
			}
		}
	}
	return steps
}
