package report

import (
	"html/template"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"sweeptui/runner/event"
	"sweeptui/runner/text"
)

// figure is a plot with what its reader should know. The zero value is none.
type figure struct {
	SVG     template.HTML
	Caption string
}

// Sizes of plots, in points.
const wide, narrow, tall = 780, 250, 260

// The colours are Okabe and Ito's, which the colour-blind can tell apart.
var (
	winnerColour = color.NRGBA{0xd5, 0x5e, 0x00, 0xff}
	ruleColour   = color.NRGBA{0x55, 0x55, 0x55, 0xff}
)

func colourOf(status event.Status) color.Color {
	switch status {
	case event.StatusCompleted:
		return color.NRGBA{0x00, 0x72, 0xb2, 0xff}
	case event.StatusPruned:
		return color.NRGBA{0xb4, 0xb9, 0xc0, 0xff}
	case event.StatusFailed, event.StatusKilled:
		return color.NRGBA{0xcc, 0x79, 0xa7, 0xff}
	}
	return color.NRGBA{0x00, 0x9e, 0x73, 0xff}
}

func newPlot(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = label(xLabel), label(yLabel)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(9)
		axis.Tick.Marker = briefTicks{plot.DefaultTicks{}}
	}
	return p
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func label(s string) string { return text.Shorten(text.Clean(s), 40) }

// briefTicks writes numbers as the rest of the program does.
type briefTicks struct{ plot.Ticker }

func (b briefTicks) Ticks(low, high float64) []plot.Tick {
	ticks := b.Ticker.Ticks(low, high)
	for i, tick := range ticks {
		if tick.Label != "" && (high-low) > math.Abs(high)/100 {
			ticks[i].Label = text.Number(tick.Value)
		}
	}
	return ticks
}

// svg draws a plot. The library escapes all text.
func svg(p *plot.Plot, width, height vg.Length) template.HTML {
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), 0, -8, 0, -6))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out) // to memory
	_, element, _ := strings.Cut(out.String(), "<svg")
	return template.HTML("<svg" + element)
}

// bounds is the range of values that a plot shows.
type bounds struct{ low, high float64 }

// boundsOf covers the values, but for those so far from the rest that they
// would flatten it. It always covers keep.
func boundsOf(values []float64, keep float64) bounds {
	const farthest, largest = 10, 1e150
	slices.Sort(values)
	lower, upper := values[len(values)/4], values[(len(values)-1)*3/4]
	b := bounds{values[0], values[len(values)-1]}
	if reach := farthest * (max(upper, keep) - min(lower, keep)); reach > 0 {
		b = bounds{max(b.low, min(lower, keep)-reach), min(b.high, max(upper, keep)+reach)}
	}
	b = bounds{max(min(b.low, keep), -largest), min(max(b.high, keep), largest)}
	margin := max((b.high-b.low)/25, math.Abs(b.high)/1e6, 1e-100)
	return bounds{b.low - margin, b.high + margin}
}

func (b bounds) clamp(x float64) float64 { return min(max(x, b.low), b.high) }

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
