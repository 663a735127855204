package report

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/text"
	"sweeptui/ui/scale"
)

// panel is one plot of a figure, on fixed scales. It marks what lies beyond them,
// and can say what a line or a dot stands for when the pointer rests on it.
type panel struct {
	*plot.Plot
	x, y     scale.Scale
	tips     []tip
	hasStrip bool
}

// tip is the text for a line, or for a dot if it has one point.
type tip struct {
	points plotter.XYs
	text   string
}

// newPanel takes scales that are not empty.
func newPanel(xLabel, yLabel string, x, y scale.Scale) *panel {
	p := &panel{Plot: plot.New(), x: padded(x, 0.03), y: padded(y, 0.05)}
	p.X.Label.Text, p.Y.Label.Text, p.Title.TextStyle.Font, p.Title.Padding = label(xLabel), label(yLabel), sans(9), 3
	for axis, along := range map[*plot.Axis]scale.Scale{&p.X: p.x, &p.Y: p.y} {
		axis.Min, axis.Max, axis.Padding, axis.Tick.Length, axis.Label.Padding = along.Low, along.High, 0, 3, 2
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Tick.Marker = sans(9), sans(8), ticksOf(along)
		if along.Log {
			axis.Scale = plot.LogScale{}
		}
	}
	return p
}

// padded leaves a margin at both ends. It also gives width to a scale whose ends
// are all but equal, on which no two ticks could be told apart.
func padded(s scale.Scale, margin float64) scale.Scale {
	if s.Low == s.High {
		s = s.AtLeast(0.1)
	}
	s = s.AtLeast(1e-6)
	return scale.Of(s.Log, s.Low, s.High, s.At(-margin), s.At(1+margin))
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func label(s string) string { return text.Shorten(text.Clean(s), 40) }

func (p *panel) clamp(points plotter.XYs) plotter.XYs {
	clamped := make(plotter.XYs, len(points))
	for i, at := range points {
		clamped[i] = plotter.XY{X: p.x.Clamp(at.X), Y: p.y.Clamp(at.Y)}
	}
	return clamped
}

// curve draws a line, which breaks off with a triangle where it leaves the scale.
// A single point is drawn as a dot.
func (p *panel) curve(points plotter.XYs, style draw.LineStyle, about string) {
	inside := func(i int) bool { return i >= 0 && i < len(points) && p.y.Holds(points[i].Y) }
	clamped, from := p.clamp(points), 0
	for i, at := range points {
		last := i == len(points)-1
		if !inside(i) && inside(i+1) && !inside(i-1) {
			from = i
		}
		if inside(i) && last || !inside(i) && inside(i-1) {
			p.Add(&plotter.Line{XYs: clamped[from : i+1], LineStyle: style})
			from = i
		}
		if len(points) == 1 || !inside(i) && (last || inside(i-1) || inside(i+1)) {
			p.dot(at, dot(style.Color, style.Width+1), "")
		}
	}
	p.tips = append(p.tips, tip{clamped, about})
}

// stairs draws a line that keeps its height until the next point.
func (p *panel) stairs(points plotter.XYs, style draw.LineStyle) {
	var corners plotter.XYs
	for i, at := range points {
		if i > 0 {
			corners = append(corners, plotter.XY{X: at.X, Y: points[i-1].Y})
		}
		corners = append(corners, at)
	}
	p.curve(corners, style, "")
}

// band shades what lies between two curves.
func (p *panel) band(low, high plotter.XYs, colour color.NRGBA) {
	high = slices.Clone(high)
	slices.Reverse(high)
	p.Add(&plotter.Polygon{XYs: []plotter.XYs{p.clamp(slices.Concat(low, high))}, Color: tint(colour)})
}

// rule draws a vertical line, if its place is on the scale.
func (p *panel) rule(x float64) {
	if p.x.Holds(x) {
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: x, Y: p.y.Low}, {X: x, Y: p.y.High}}, LineStyle: ruleLine})
	}
}

// dot draws a point, or a triangle at the edge that it lies beyond.
func (p *panel) dot(at plotter.XY, style draw.GlyphStyle, about string) {
	switch {
	case at.Y > p.y.High:
		style.Shape, style.Radius = arrowhead{1}, style.Radius+0.5
	case at.Y < p.y.Low:
		style.Shape, style.Radius = arrowhead{-1}, style.Radius+0.5
	}
	p.glyph(p.clamp(plotter.XYs{at}), style, about)
}

// aside marks a place in a strip under the plot, for what has no height in it.
func (p *panel) aside(x float64, style draw.GlyphStyle, about string) {
	const height = 0.1
	if !p.hasStrip {
		p.hasStrip, p.Y.Min = true, p.y.At(-height)
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: p.x.Low, Y: p.y.Low}, {X: p.x.High, Y: p.y.Low}}, LineStyle: line(grey, 0.4)})
	}
	p.glyph(plotter.XYs{{X: p.x.Clamp(x), Y: p.y.At(-height / 2)}}, style, about)
}

func (p *panel) glyph(at plotter.XYs, style draw.GlyphStyle, about string) {
	p.Add(unpadded{&plotter.Scatter{XYs: at, GlyphStyle: style}})
	p.tips = append(p.tips, tip{at, about})
}

// unpadded hides a glyph's size from the plot, which would shift its axes to make room.
type unpadded struct{ plot.Plotter }
