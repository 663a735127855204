package report

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/store/event"
)

// The colours are Okabe and Ito's, which the colour-blind can tell apart.
var (
	red    = color.NRGBA{0xd5, 0x5e, 0x00, 0xff}
	blue   = color.NRGBA{0x00, 0x72, 0xb2, 0xff}
	green  = color.NRGBA{0x00, 0x9e, 0x73, 0xff}
	purple = color.NRGBA{0xcc, 0x79, 0xa7, 0xff}
	yellow = color.NRGBA{0xe6, 0x9f, 0x00, 0xff}
	sky    = color.NRGBA{0x56, 0xb4, 0xe9, 0xff}
	grey   = color.NRGBA{0xa8, 0xad, 0xb5, 0xff}
	slate  = color.NRGBA{0x55, 0x55, 0x55, 0xff}
)

var (
	winnerLine = line(red, 1.8)
	ruleLine   = draw.LineStyle{Color: slate, Width: 0.6, Dashes: []vg.Length{3, 3}}

	winnerDot  = draw.GlyphStyle{Color: red, Radius: 4, Shape: diamond{}}
	stoppedDot = draw.GlyphStyle{Color: slate, Radius: 2.5, Shape: stroke{}}
	brokenDot  = draw.GlyphStyle{Color: purple, Radius: 2.5, Shape: draw.CrossGlyph{}}
)

func line(colour color.Color, width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: colour, Width: width}
}

func dot(colour color.Color, radius vg.Length) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}
}

// ring is a hollow dot.
func ring(colour color.Color) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colour, Radius: 2, Shape: draw.RingGlyph{}}
}

func tint(colour color.NRGBA) color.NRGBA {
	colour.A = 0x30
	return colour
}

// series is the look of one among several things. They also differ without colour.
type series struct {
	colour color.NRGBA
	line   draw.LineStyle
	dot    draw.GlyphStyle
}

func seriesOf(i int) series {
	colours := []color.NRGBA{red, blue, green, purple, yellow, sky, slate}
	dashes := [][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {5, 1.5, 1.5, 1.5}}
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, diamond{}}
	colour := colours[i%len(colours)]
	return series{colour, draw.LineStyle{Color: colour, Width: 1.4, Dashes: dashes[i%len(dashes)]}, draw.GlyphStyle{Color: colour, Radius: 2.2, Shape: shapes[i%len(shapes)]}}
}

// statusLook is the colour of trials with a status, and its name in a legend.
func statusLook(status event.Status) (color.NRGBA, string) {
	switch status {
	case event.StatusCompleted:
		return blue, "completed"
	case event.StatusPruned:
		return grey, "pruned"
	case event.StatusFailed, event.StatusKilled:
		return purple, "failed or killed"
	case event.StatusSuspended:
		return yellow, "suspended"
	}
	return green, "under way"
}

// arrowhead points up, or with -1 down.
type arrowhead struct{ way vg.Length }

func (a arrowhead) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	side, rise := style.Radius, a.way*style.Radius
	c.FillPolygon(style.Color, []vg.Point{{X: at.X - side, Y: at.Y - rise}, {X: at.X + side, Y: at.Y - rise}, {X: at.X, Y: at.Y + rise}})
}

type diamond struct{}

func (diamond) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	r := style.Radius * 1.2
	c.FillPolygon(style.Color, []vg.Point{{X: at.X - r, Y: at.Y}, {X: at.X, Y: at.Y - r}, {X: at.X + r, Y: at.Y}, {X: at.X, Y: at.Y + r}})
}

// stroke is a short upright line.
type stroke struct{}

func (stroke) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	c.StrokeLine2(line(style.Color, 0.6), at.X, at.Y-style.Radius, at.X, at.Y+style.Radius)
}
