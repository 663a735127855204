package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"sweeptui/runner/results"
	"sweeptui/runner/results/compare"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/stats"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// leader is a configuration that gets a line.
type leader struct {
	label    string
	search   compare.Search
	standing *sched.Standing
}

// leaders returns the winners of several searches, or the best of a single one and its baseline.
func (m *maker) leaders() (leaders []leader) {
	if len(m.searches) > 1 {
		for _, s := range m.searches {
			if winner := s.Winner(); winner != nil {
				leaders = append(leaders, leader{s.Name, s, winner})
			}
		}
		return leaders
	}
	const most = 3
	baseline := state.Baseline(m.standings)
	for rank, s := range m.standings {
		label := fmt.Sprintf("#%d %s", s.Config, text.Point(m.Tuned(s.Trials[0].Point).Only(m.Varying())))
		if s == baseline {
			leaders = append(leaders, leader{"baseline", m.searches[0], s})
		} else if rank == 0 || rank < most && s.Finished() && s.Feasible {
			leaders = append(leaders, leader{label, m.searches[0], s})
		}
	}
	return leaders
}

// bands draws the leaders' curves, each as the mean over its seeds.
func (m *maker) bands() figure {
	f := figure{caption: "Each line is the mean over a configuration's seeds, and its band is the 95% interval of that mean. " +
		"A run that ended before the others counts with its last value, and one that failed or was pruned is left out."}
	leaders, hasBand := m.leaders(), false
	m.eachTask(&f, func(task int) *panel {
		steps, means, bounds := scale.Of(false), scale.Of(m.log), []float64{}
		bands := make([]band, len(leaders))
		for i, l := range leaders {
			bands[i] = bandOf(m.seedsOf(l, task))
			for j, at := range bands[i].mean {
				steps.Include(at.X)
				means.Include(at.Y)
				bounds = append(bounds, bands[i].low[j].Y, bands[i].high[j].Y)
			}
		}
		if means.Empty() {
			return nil
		}
		p := newPanel(m.stepName(), m.Metric, steps, withBounds(means, bounds))
		for i, b := range bands {
			f.line(leaders[i].label, seriesOf(i).line)
			if !slices.Equal(b.low, b.high) {
				p.band(b.low, b.high, seriesOf(i).colour)
				hasBand = true
			}
		}
		for i, l := range slices.Backward(leaders) {
			p.curve(bands[i].mean, seriesOf(i).line, aboutConfig(l.search.View, l.standing.Trials[0], results.Score(l.standing)))
		}
		return p
	})
	if hasBand {
		f.area("95% interval of the mean", tint(slate))
	}
	return f
}

// withBounds makes some room for intervals. One over two seeds may be so wide
// that the means would be flat beside it.
func withBounds(means scale.Scale, bounds []float64) scale.Scale {
	const farthest = 0.5 // times the span of the means
	all := means
	for _, x := range bounds {
		if means.Low < means.High {
			x = min(max(x, means.At(-farthest)), means.At(1+farthest))
		}
		all.Include(x)
	}
	return all
}

// seedsOf returns the reported curves of a leader's runs on a task.
func (m *maker) seedsOf(l leader, task int) (curves []plotter.XYs) {
	if len(m.Tasks) > 0 {
		task = l.search.Task(m.Tasks[task])
	}
	runs := slices.DeleteFunc(runsOf(l.search.View, l.standing), func(t *state.Trial) bool { return t.Task != task || !t.Scored() })
	for i, t := range runs {
		// While none has finished, the furthest stands for them.
		if curve := lineOf(l.search.View, t); len(curve) > 0 && (i == 0 || t.Fate == sched.Finished) {
			curves = append(curves, curve)
		}
	}
	return curves
}

// lineOf returns what a trial reported, after what it took over from its ancestors.
func lineOf(v *state.View, t *state.Trial) (points plotter.XYs) {
	for _, t := range v.Lineage(t) {
		points = slices.DeleteFunc(points, func(p plotter.XY) bool { return p.X > t.ForkedAt })
		points = append(points, pointsOf(t.History)...)
	}
	return points
}

// band is the mean of some curves, with its 95% interval.
type band struct{ mean, low, high plotter.XYs }

// bandOf follows the steps of the longest curve, since seeds need not report at
// the same ones. Every point is of all the curves, or the mean would jump
// wherever one of them begins or ends.
func bandOf(curves []plotter.XYs) (b band) {
	var longest plotter.XYs
	start := math.Inf(-1)
	for _, curve := range curves {
		if longest == nil || curve[len(curve)-1].X > longest[len(longest)-1].X {
			longest = curve
		}
		start = max(start, curve[0].X)
	}
	values := make([]float64, len(curves))
	for _, at := range longest {
		if at.X < start {
			continue
		}
		for i, curve := range curves {
			values[i] = valueAt(curve, at.X)
		}
		mean := stats.Describe(values).Estimate()
		margin := mean.Margin()
		if math.IsNaN(margin) {
			margin = 0
		}
		b.mean = append(b.mean, plotter.XY{X: at.X, Y: mean.Mean})
		b.low = append(b.low, plotter.XY{X: at.X, Y: mean.Mean - margin})
		b.high = append(b.high, plotter.XY{X: at.X, Y: mean.Mean + margin})
	}
	return b
}

// valueAt interpolates a curve, which stays level after its end.
func valueAt(curve plotter.XYs, step float64) float64 {
	next := slices.IndexFunc(curve, func(p plotter.XY) bool { return p.X >= step })
	switch {
	case next < 0:
		return curve[len(curve)-1].Y
	case next == 0 || curve[next].X == step:
		return curve[next].Y
	}
	before, after := curve[next-1], curve[next]
	share := (step/2 - before.X/2) / (after.X/2 - before.X/2)
	return before.Y*(1-share) + after.Y*share
}
