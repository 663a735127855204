package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/event"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

const mostPlots, mostPoints = 18, 400

// parameters says what each varying parameter did, the weightiest first.
type parameters struct {
	Each []parameter
	// Weighed is false if there were too few configurations to tell what mattered.
	Weighed bool
	Caption string
}

type parameter struct {
	Name    string
	Percent int
	Edge    string
	figure
}

func parametersOf(sweep *state.Sweep, standings []*sched.Standing) parameters {
	all := parameters{Weighed: len(standings) >= leastToWeigh, Caption: "One dot is one configuration, at the value it was last judged by."}
	axes := map[string]axis{}
	for i, p := range sweep.Params {
		if p.Varies {
			a := axisOf(p, i, standings)
			axes[p.Name] = a
			all.Each = append(all.Each, parameter{Name: p.Name, Percent: int(math.Round(100 * a.importance())), Edge: a.edge()})
		}
	}
	slices.SortStableFunc(all.Each, func(a, b parameter) int { return b.Percent - a.Percent })
	for i, p := range all.Each[:min(len(all.Each), mostPlots)] {
		all.Each[i].SVG = svg(axes[p.Name].scatter(sweep, standings), narrow, narrow*3/4)
	}
	if len(standings) > mostPoints {
		all.Caption += fmt.Sprintf(" These are %d of %d: the best, and a sample of the rest.", mostPoints, len(standings))
	}
	return all
}

// axis places the configurations along one parameter.
type axis struct {
	event.Param
	// places go with the standings, so the first is the winner's.
	places []float64
	// names label the places 0, 1, 2 of a parameter that is no number.
	names []string
}

func axisOf(p event.Param, index int, standings []*sched.Standing) axis {
	a, numeric := axis{Param: p}, true
	values := make([]space.Value, len(standings))
	for i, s := range standings {
		values[i] = s.Trials[0].Point[index].Value
		x, isNumber := values[i].Number()
		a.places, numeric = append(a.places, x), numeric && isNumber && math.Abs(x) < 1e150
	}
	if numeric {
		// Choices that span decades were meant as a logarithmic range.
		low, high := slices.Min(a.places), slices.Max(a.places)
		a.Log = low > 0 && low < high && (p.Log || p.Bounds == nil && high >= 50*low)
		return a
	}
	distinct := slices.Compact(slices.SortedFunc(slices.Values(values), byJSON))
	for i, v := range values {
		at, _ := slices.BinarySearchFunc(distinct, v, byJSON)
		a.places[i] = float64(at)
	}
	for _, v := range distinct {
		a.names = append(a.names, text.Shorten(text.Value(v), max(40/len(distinct), 4)))
	}
	return a
}

func byJSON(a, b space.Value) int { return cmp.Compare(a.JSON(), b.JSON()) }

func (a axis) scatter(sweep *state.Sweep, standings []*sched.Standing) *plot.Plot {
	ranks, means := make([]int, len(standings)), make([]float64, len(standings))
	for i, s := range standings {
		ranks[i], means[i] = i, s.Mean
	}
	ranks = slices.Clone(sample(ranks, mostPoints))
	slices.Reverse(ranks) // the winner is drawn last, on top
	shown, dots := boundsOf(means, standings[0].Mean), make(plotter.XYs, len(ranks))
	for i, rank := range ranks {
		dots[i] = plotter.XY{X: a.places[rank], Y: shown.clamp(standings[rank].Mean)}
	}
	p := newPlot(a.Name, sweep.Metric)
	p.Add(&plotter.Scatter{XYs: dots, GlyphStyleFunc: func(i int) draw.GlyphStyle {
		if ranks[i] == 0 {
			return draw.GlyphStyle{Color: winnerColour, Radius: 5, Shape: draw.PyramidGlyph{}}
		}
		return draw.GlyphStyle{Color: colourOf(sweep.Trial(standings[ranks[i]].Trials[0].ID).Status), Radius: 2.2, Shape: draw.CircleGlyph{}}
	}})
	p.Y.Min, p.Y.Max = shown.low, shown.high
	if len(a.Bounds) == 2 {
		p.X.Min, p.X.Max = min(p.X.Min, a.Bounds[0]), max(p.X.Max, a.Bounds[1])
	}
	if a.names != nil {
		var ticks plot.ConstantTicks
		for i := 0; i < len(a.names); i += len(a.names)/11 + 1 {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: a.names[i]})
		}
		p.X.Tick.Marker, p.X.Min, p.X.Max = ticks, -0.5, float64(len(a.names))-0.5
	} else if a.Log {
		p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	}
	return p
}

// logTicks labels the ends too, since a range may hold no power of ten.
func logTicks(low, high float64) []plot.Tick {
	ticks := []plot.Tick{{Value: low, Label: text.Number(low)}, {Value: high, Label: text.Number(high)}}
	decades := math.Log10(high / low)
	for power := math.Ceil(math.Log10(low)); power < math.Log10(high); power += math.Ceil(decades / 4) {
		if along := (power - math.Log10(low)) / decades; along > 0.2 && along < 0.8 {
			ticks = append(ticks, plot.Tick{Value: math.Pow(10, power), Label: text.Number(math.Pow(10, power))})
		}
	}
	return ticks
}
