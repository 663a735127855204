package report

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// figure is panels under one legend. One without panels is none.
type figure struct {
	panels  []*panel
	legend  []legendEntry
	caption string
	// height is that of a row of panels, or 0 to go by their width.
	height vg.Length
}

type legendEntry struct {
	label  string
	sample plot.Thumbnailer
}

// explain adds to the legend, unless that has the label already.
func (f *figure) explain(text string, sample plot.Thumbnailer) {
	if text = label(text); !slices.ContainsFunc(f.legend, func(e legendEntry) bool { return e.label == text }) {
		f.legend = append(f.legend, legendEntry{text, sample})
	}
}

// line returns a style, and notes in the legend what it stands for. So do dot and area.
func (f *figure) line(label string, style draw.LineStyle) draw.LineStyle {
	f.explain(label, &plotter.Line{LineStyle: style})
	return style
}

func (f *figure) dot(label string, style draw.GlyphStyle) draw.GlyphStyle {
	f.explain(label, &plotter.Scatter{GlyphStyle: style})
	return style
}

func (f *figure) area(label string, colour color.NRGBA) color.NRGBA {
	f.explain(label, &plotter.Polygon{Color: colour})
	return colour
}

const (
	margin, legendLine, sampleWidth = 4, 12, 16
	// pageWidth is that of a figure in the report, which the browser scales.
	pageWidth = 640
)

var legendText = draw.TextStyle{Color: color.Black, Font: sans(8), YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}

// tiles sets out the panels in rows of at most three.
func (f *figure) tiles() draw.Tiles {
	rows := (len(f.panels) + 2) / 3
	return draw.Tiles{Rows: rows, Cols: (len(f.panels) + rows - 1) / rows, PadX: 3 * margin, PadY: 2 * margin, PadRight: margin}
}

// legendPlaces returns where each entry begins, from the top left, and the height of all.
func (f *figure) legendPlaces(width vg.Length) (places []vg.Point, height vg.Length) {
	var x vg.Length
	for _, e := range f.legend {
		needs := sampleWidth + margin + legendText.Width(e.label)
		if len(places) == 0 || x+needs > width-2*margin {
			x, height = 0, height+legendLine
		}
		places, x = append(places, vg.Point{X: x, Y: -height}), x+needs+2*margin
	}
	return places, height + margin
}

func (f *figure) heightAt(width vg.Length) vg.Length {
	tiles, row := f.tiles(), f.height
	if row == 0 {
		row = min(0.72*width/vg.Length(tiles.Cols)+2*margin, 200)
	}
	_, legend := f.legendPlaces(width)
	return 2*margin + legend + row*vg.Length(tiles.Rows)
}

// draw fills a canvas, and returns the part of it that each panel has.
func (f *figure) draw(c draw.Canvas) (areas []draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	places, height := f.legendPlaces(c.Size().X)
	c = draw.Crop(c, margin, -margin, margin, -margin)
	for i, e := range f.legend {
		at := places[i].Add(vg.Point{X: c.Min.X, Y: c.Max.Y + legendLine/2})
		box := vg.Rectangle{Min: at.Add(vg.Point{Y: -3.5}), Max: at.Add(vg.Point{X: sampleWidth, Y: 3.5})}
		e.sample.Thumbnail(&draw.Canvas{Canvas: c.Canvas, Rectangle: box})
		c.FillText(legendText, at.Add(vg.Point{X: sampleWidth + margin, Y: 1}), e.label)
	}
	c, tiles := draw.Crop(c, 0, 0, 0, -height), f.tiles()
	for i, p := range f.panels {
		areas = append(areas, tiles.At(c, i%tiles.Cols, i/tiles.Cols))
		p.BackgroundColor = nil
		p.Draw(areas[i])
	}
	return areas
}

// svg returns the figure as an element. The library escapes its own text.
func (f *figure) svg(width, height vg.Length) (element string, areas []draw.Canvas) {
	canvas := vgsvg.New(width, height)
	areas = f.draw(draw.New(canvas))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out) // to memory
	_, element, _ = strings.Cut(out.String(), "<svg")
	// These fonts have the same widths, and any computer has one of them.
	return "<svg" + strings.ReplaceAll(element, "font-family:Liberation Sans;", "font-family:Liberation Sans,Arial,Helvetica,sans-serif;"), areas
}

// pageFigure is a figure as the report shows it. The zero value is none.
type pageFigure struct {
	SVG     template.HTML
	Caption string
}

// forPage adds the tips. The library cannot title a shape, so each is an unseen
// line of its own, laid over what it tells of.
func (f figure) forPage() pageFigure {
	if len(f.panels) == 0 {
		return pageFigure{}
	}
	height := f.heightAt(pageWidth)
	element, areas := f.svg(pageWidth, height)
	var out strings.Builder
	out.WriteString(strings.TrimSuffix(element, "</svg>\n"))
	for i, p := range f.panels {
		x, y := p.Transforms(new(p.DataCanvas(areas[i])))
		for _, tip := range p.tips {
			if tip.text == "" || len(tip.points) == 0 {
				continue
			}
			out.WriteString(`<polyline class="tip" points="`)
			// The last point comes twice, so that a lone one makes a line too.
			for _, at := range append(slices.Clip(tip.points), tip.points[len(tip.points)-1]) {
				fmt.Fprintf(&out, "%.0f,%.0f ", x(at.X), height-y(at.Y))
			}
			fmt.Fprintf(&out, `"><title>%s</title></polyline>`, html.EscapeString(tip.text))
		}
	}
	return pageFigure{template.HTML(out.String() + "</svg>"), f.caption}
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
