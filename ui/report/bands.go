package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"sweeptui/runner/results"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/ui/scale"
)

var bandColours = []color.NRGBA{winnerColour, blue, green, purple, yellow}

// band is the curves of one configuration's seeds, taken together.
type band struct{ mean, low, high plotter.XYs }

// bands draws the best configurations, if any of them ran on several seeds.
func (m *maker) bands(log bool) figure {
	leading := m.standings[:min(len(m.standings), len(bandColours))]
	if !slices.ContainsFunc(leading, func(s *sched.Standing) bool { return s.Seeds > 1 }) {
		return figure{}
	}
	f := m.eachTask(func(task int) *drawing { return m.bandsOf(leading, task, log) })
	f.Caption = "The best configurations. Each line is the mean of the seeds that reached a step, and its band spans them from the least to the greatest." + f.Caption
	for rank, s := range leading {
		f.Key = append(f.Key, keyOf(bandColours[rank], rankLabel(rank, s)))
	}
	return f
}

func rankLabel(rank int, s *sched.Standing) string {
	return fmt.Sprintf("rank %d: %s", rank+1, results.Score(s))
}

// bandsOf returns nil if there is nothing to draw.
func (m *maker) bandsOf(leading []*sched.Standing, task int, log bool) *drawing {
	runs := make([][]*state.Trial, len(leading))
	for rank, s := range leading {
		runs[rank] = slices.DeleteFunc(m.runsOf(s), func(t *state.Trial) bool { return t.Task != task })
	}
	steps, values := m.scalesOf(slices.Concat(runs...), task, log)
	if values.Empty() {
		return nil
	}
	d := newDrawing("step", m.Metric, steps, values)
	for rank, s := range slices.Backward(leading) {
		var curves []plotter.XYs
		for _, t := range runs[rank] {
			curves = append(curves, m.curveOf(t))
		}
		if len(curves) == 0 || len(curves[0]) == 0 {
			continue
		}
		b, tint := bandOf(curves), bandColours[rank]
		tint.A = 0x30
		slices.Reverse(b.high)
		d.Add(&plotter.Polygon{XYs: []plotter.XYs{d.clamp(slices.Concat(b.low, b.high))}, Color: tint})
		d.curve(b.mean, bandColours[rank], 1.6, rankLabel(rank, s)+"\n"+m.settings(runs[rank][0]))
	}
	return d
}

func (m *maker) runsOf(s *sched.Standing) (runs []*state.Trial) {
	for _, t := range s.Trials {
		runs = append(runs, m.Trial(t.ID))
	}
	return runs
}

// bandOf follows the steps of the first curve, since seeds need not report at the same ones.
func bandOf(curves []plotter.XYs) (b band) {
	for _, p := range curves[0] {
		span, mean, seeds := scale.Of(false, p.Y), p.Y, 1.0
		for _, curve := range curves[1:] {
			if y := valueAt(curve, p.X); !math.IsNaN(y) {
				span.Include(y)
				seeds++
				mean += y/seeds - mean/seeds
			}
		}
		b.mean = append(b.mean, plotter.XY{X: p.X, Y: mean})
		b.low = append(b.low, plotter.XY{X: p.X, Y: span.Low})
		b.high = append(b.high, plotter.XY{X: p.X, Y: span.High})
	}
	return b
}

// valueAt interpolates a curve, and is NaN beyond its ends.
func valueAt(curve plotter.XYs, step float64) float64 {
	next := slices.IndexFunc(curve, func(p plotter.XY) bool { return p.X >= step })
	switch {
	case next >= 0 && curve[next].X == step:
		return curve[next].Y
	case next <= 0:
		return math.NaN()
	}
	before, after := curve[next-1], curve[next]
	share := (step - before.X) / (after.X - before.X)
	return before.Y*(1-share) + after.Y*share
}
