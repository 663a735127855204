// Package chart draws curves and scatter plots as lines of text.
package chart

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"sweeptui/text"
	"sweeptui/ui/scale"
)

// LeastHeight is the fewest lines in which a chart can be drawn.
const LeastHeight = 4

// Chart is what to draw. Its scales must not be empty.
type Chart struct {
	X, Y scale.Scale
	// Ticks are labelled in their order, as far as there is room.
	Ticks []Tick
	// Later series cover earlier ones.
	Series []Series
	// Aside are points that have no height. Their symbols go on the horizontal axis.
	Aside []Series
	// Axes is the style of the axes and their labels.
	Axes lipgloss.Style
}

// Tick is a labelled place on the horizontal axis. A notched one shows on the
// axis even where its label has no room.
type Tick struct {
	At      float64
	Label   string
	Notched bool
}

// Point is a place on the chart. A curve has a gap where Y is NaN.
type Point struct{ X, Y float64 }

// Series is a curve, or with a Symbol a set of separate points.
type Series struct {
	Points []Point
	Style  lipgloss.Style
	Symbol rune
	Dotted bool
}

// Draw returns exactly so many lines. A point beyond the vertical scale is drawn
// at its edge as ▲ or ▼, and so is the place where a curve leaves it.
func (c Chart) Draw(width, height int) []string {
	labels := make([]string, height-2)
	if len(labels) > 4 {
		middle := c.Y.Middle()
		labels[len(labels)-1-c.Y.Place(middle, 4*len(labels))/4] = text.Number(middle)
	}
	labels[0], labels[len(labels)-1] = text.Number(c.Y.High), text.Number(c.Y.Low)
	margin := len(slices.MaxFunc(labels, func(a, b string) int { return len(a) - len(b) }))
	plot := newCanvas(max(width-margin-1, 1), len(labels))
	styles := make([]lipgloss.Style, len(c.Series)+1)
	for i, s := range c.Series {
		styles[i+1] = s.Style
		c.trace(plot, s, i+1)
	}
	var lines []string
	for y, label := range labels {
		lines = append(lines, c.Axes.Render(spaces(margin-len(label))+label+"│")+plot.row(y, styles))
	}
	axis, under := c.axis(plot.width)
	return append(lines, c.Axes.Render(spaces(margin)+"└"+axis), c.Axes.Render(spaces(margin+1)+under))
}

func (c Chart) trace(plot *canvas, s Series, layer int) {
	stride := 1
	if s.Dotted {
		stride = 3
	}
	lastX, lastY, joined := 0, 0, false
	for _, p := range s.Points {
		x, y := c.X.Place(p.X, 2*plot.width), c.Y.Place(p.Y, 4*plot.height)
		if !joined {
			lastX, lastY = x, y
		}
		switch {
		case math.IsNaN(p.Y):
		case !c.Y.Holds(p.Y) && s.Symbol == 0 && !joined:
		case p.Y > c.Y.High:
			plot.symbol(x, y, layer, '▲')
		case p.Y < c.Y.Low:
			plot.symbol(x, y, layer, '▼')
		case s.Symbol != 0:
			plot.symbol(x, y, layer, s.Symbol)
		default:
			plot.line(lastX, lastY, x, y, layer, stride)
		}
		lastX, lastY, joined = x, y, c.Y.Holds(p.Y)
	}
}

// axis returns the horizontal axis, and the line of labels under it.
func (c Chart) axis(width int) (axis, labels string) {
	type placed struct {
		from, to int
		label    string
	}
	var all []placed
	line := []rune(strings.Repeat("─", width))
	for _, s := range c.Aside {
		for _, p := range s.Points {
			line[c.X.Place(p.X, 2*width)/2] = s.Symbol
		}
	}
	for _, tick := range c.Ticks {
		at, size := c.X.Place(tick.At, 2*width)/2, ansi.StringWidth(tick.Label)
		if tick.Notched {
			line[at] = '┬'
		}
		from := min(max(at-size/2, 0), width-size)
		touches := func(other placed) bool { return from <= other.to && other.from <= from+size }
		if from >= 0 && !slices.ContainsFunc(all, touches) {
			all = append(all, placed{from, from + size, tick.Label})
		}
	}
	slices.SortFunc(all, func(a, b placed) int { return a.from - b.from })
	end := 0
	for _, p := range all {
		labels, end = labels+spaces(p.from-end)+p.label, p.to
	}
	return string(line), labels
}

func spaces(n int) string { return strings.Repeat(" ", n) }
