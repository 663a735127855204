package report

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"sweeptui/runner/store/event"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// figure is plots with what their reader should know. The zero value is none.
type figure struct {
	SVG     template.HTML
	Caption string
	Key     []keyEntry
}

// keyEntry says what a colour stands for.
type keyEntry struct {
	Colour template.CSS
	Label  string
}

func keyOf(c color.NRGBA, label string) keyEntry {
	return keyEntry{template.CSS(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)), label}
}

// statusKey explains the colours that colourOf gives this sweep's trials.
func (m *maker) statusKey() (key []keyEntry) {
	if m.best != nil {
		key = append(key, keyOf(winnerColour, "best"))
	}
	used := map[color.NRGBA]bool{}
	for status, n := range m.Counts {
		used[colourOf(status)] = used[colourOf(status)] || n > 0
	}
	for _, entry := range []struct {
		colour color.NRGBA
		label  string
	}{{blue, "completed"}, {grey, "pruned"}, {purple, "failed or killed"}, {yellow, "suspended"}, {green, "running or queued"}} {
		if used[entry.colour] {
			key = append(key, keyOf(entry.colour, entry.label))
		}
	}
	return key
}

// Sizes of plots, in points.
const wide, narrow, tall = 780, 250, 260

// The colours are Okabe and Ito's, which the colour-blind can tell apart.
var (
	winnerColour = color.NRGBA{0xd5, 0x5e, 0x00, 0xff}
	blue         = color.NRGBA{0x00, 0x72, 0xb2, 0xff}
	green        = color.NRGBA{0x00, 0x9e, 0x73, 0xff}
	purple       = color.NRGBA{0xcc, 0x79, 0xa7, 0xff}
	yellow       = color.NRGBA{0xe6, 0x9f, 0x00, 0xff}
	grey         = color.NRGBA{0xb4, 0xb9, 0xc0, 0xff}
	ruleColour   = color.NRGBA{0x55, 0x55, 0x55, 0xff}
)

func colourOf(status event.Status) color.NRGBA {
	switch status {
	case event.StatusCompleted:
		return blue
	case event.StatusPruned:
		return grey
	case event.StatusFailed, event.StatusKilled:
		return purple
	case event.StatusSuspended:
		return yellow
	}
	return green
}

// drawing is a plot on fixed scales. It marks what lies beyond them, and can say
// what a line or a dot stands for when the pointer rests on it.
type drawing struct {
	*plot.Plot
	x, y scale.Scale
	tips []tip
}

// tip is the text for a line, or for a dot if it has one point.
type tip struct {
	points plotter.XYs
	text   string
}

// newDrawing takes scales that are not empty.
func newDrawing(xLabel, yLabel string, x, y scale.Scale) *drawing {
	d := &drawing{Plot: plot.New(), x: padded(x, 0.02), y: padded(y, 0.04)}
	d.X.Label.Text, d.Y.Label.Text = label(xLabel), label(yLabel)
	for axis, along := range map[*plot.Axis]scale.Scale{&d.X: d.x, &d.Y: d.y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(9)
		axis.Tick.Marker = plot.TickerFunc(linearTicks)
		if along.Log {
			axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
		}
	}
	return d
}

// padded leaves a margin at both ends. It also gives width to a scale whose ends
// are all but equal, on which no two ticks could be told apart.
func padded(s scale.Scale, margin float64) scale.Scale {
	s = s.AtLeast(1e-6)
	return scale.Of(s.Log, s.Low, s.High, s.At(-margin), s.At(1+margin))
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func label(s string) string { return text.Shorten(text.Clean(s), 40) }

func (d *drawing) clamp(points plotter.XYs) plotter.XYs {
	clamped := make(plotter.XYs, len(points))
	for i, p := range points {
		clamped[i] = plotter.XY{X: d.x.Clamp(p.X), Y: d.y.Clamp(p.Y)}
	}
	return clamped
}

// curve draws a line with a dot at its end, which is all that shows of a single
// report. The line breaks off with a triangle where it leaves the scale.
func (d *drawing) curve(points plotter.XYs, colour color.Color, width vg.Length, about string) {
	inside := func(i int) bool { return i >= 0 && i < len(points) && d.y.Holds(points[i].Y) }
	clamped, from := d.clamp(points), 0
	for i, p := range points {
		last := i == len(points)-1
		if !inside(i) && inside(i+1) {
			from = i
		}
		if inside(i) && last || !inside(i) && inside(i-1) {
			d.Add(&plotter.Line{XYs: clamped[from : i+1], LineStyle: draw.LineStyle{Color: colour, Width: width}})
			from = i
		}
		if last || !inside(i) && (inside(i-1) || inside(i+1)) {
			d.dot(p, colour, width+1, "")
		}
	}
	d.tips = append(d.tips, tip{clamped, about})
}

// dot draws a point, or a triangle at the edge that it lies beyond.
func (d *drawing) dot(p plotter.XY, colour color.Color, radius vg.Length, about string) {
	style := draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}
	switch {
	case p.Y > d.y.High:
		style.Shape, style.Radius = arrowhead{1}, radius+1.5
	case p.Y < d.y.Low:
		style.Shape, style.Radius = arrowhead{-1}, radius+1.5
	}
	d.glyph(p, style, about)
}

func (d *drawing) glyph(p plotter.XY, style draw.GlyphStyle, about string) {
	at := d.clamp(plotter.XYs{p})
	d.Add(&plotter.Scatter{XYs: at, GlyphStyle: style})
	d.tips = append(d.tips, tip{at, about})
}

// arrowhead points up, or with -1 down.
type arrowhead struct{ way vg.Length }

func (a arrowhead) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	side, rise := style.Radius, a.way*style.Radius
	c.FillPolygon(style.Color, []vg.Point{{X: at.X - side, Y: at.Y - rise}, {X: at.X + side, Y: at.Y - rise}, {X: at.X, Y: at.Y + rise}})
}

// svg draws the plot. The library escapes its own text. It cannot title a shape,
// so each tip is an unseen line of its own, laid over what it tells of.
func (d *drawing) svg(width, height vg.Length) template.HTML {
	d.X.Min, d.X.Max, d.Y.Min, d.Y.Max = d.x.Low, d.x.High, d.y.Low, d.y.High
	canvas := vgsvg.New(width, height)
	area := draw.Crop(draw.New(canvas), 0, -8, 0, -6)
	d.Draw(area)
	var drawn, tips strings.Builder
	_, _ = canvas.WriteTo(&drawn) // to memory
	data := d.DataCanvas(area)
	x, y := d.Transforms(&data)
	for _, tip := range d.tips {
		if tip.text == "" || len(tip.points) == 0 {
			continue
		}
		tips.WriteString(`<polyline class="tip" points="`)
		// The last point comes twice, so that a lone one makes a line too.
		for _, p := range append(slices.Clip(tip.points), tip.points[len(tip.points)-1]) {
			fmt.Fprintf(&tips, "%.0f,%.0f ", x(p.X), height-y(p.Y))
		}
		fmt.Fprintf(&tips, `"><title>%s</title></polyline>`, html.EscapeString(tip.text))
	}
	_, element, _ := strings.Cut(drawn.String(), "<svg")
	element, _, _ = strings.Cut(element, "</svg>")
	return template.HTML("<svg" + element + tips.String() + "</svg>")
}

// linearTicks labels about six round numbers. They are written as in the rest of
// the program, unless it takes more digits to tell them apart.
func linearTicks(low, high float64) (ticks []plot.Tick) {
	const most = 8
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > most {
			step *= factor
		}
	}
	for i := range most + 1 {
		at := (math.Ceil(low/step) + float64(i)) * step
		label := text.Number(at)
		if step < math.Abs(at)/500 {
			label = strconv.FormatFloat(at, 'g', 9, 64)
		}
		if at <= high {
			ticks = append(ticks, plot.Tick{Value: at, Label: label})
		}
	}
	return ticks
}

// logTicks labels about five round numbers.
func logTicks(low, high float64) (ticks []plot.Tick) {
	first, last := math.Floor(math.Log10(low)), math.Log10(high)
	decades, multiples := last-math.Log10(low), []float64{1}
	switch {
	case decades < 1:
		return linearTicks(low, high)
	case decades < 2:
		multiples = []float64{1, 2, 5}
	case decades < 3:
		multiples = []float64{1, 3}
	}
	for power := first; power <= last; power += math.Ceil(decades / 5) {
		for _, multiple := range multiples {
			if at := multiple * math.Pow(10, power); at >= low && at <= high {
				ticks = append(ticks, plot.Tick{Value: at, Label: text.Number(at)})
			}
		}
	}
	return ticks
}

// sample returns at most n of a ranked list: its front, and the rest evenly thinned.
func sample[T any](ranked []T, n int) []T {
	if len(ranked) <= n {
		return ranked
	}
	front := n / 4
	kept := slices.Clone(ranked[:front])
	for i := range n - front {
		kept = append(kept, ranked[front+i*(len(ranked)-front)/(n-front)])
	}
	return kept
}
