package report

import (
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// pdfCanvas draws text that is not ASCII, such as λ, as outlines. The library
// embeds its font with one byte to a letter, and would garble that.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.Canvas.FillString(face, at, text)
		return
	}
	const em = 1024
	place := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / vg.Length(fixed.I(em))))
	}
	var path vg.Path
	for _, letter := range text {
		// A letter that the font lacks has the index 0, which is an empty box.
		index, _ := face.Face.GlyphIndex(nil, letter)
		outline, _ := face.Face.LoadGlyph(nil, index, fixed.I(em), nil)
		var from vg.Point
		for _, segment := range outline {
			to := place(segment.Args[0])
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpLineTo:
				path.Line(to)
			default: // TrueType's curves are quadratic, and PDF's cubic
				control := to.Scale(2.0 / 3)
				to = place(segment.Args[1])
				path.CubeTo(control.Add(from.Scale(1.0/3)), control.Add(to.Scale(1.0/3)), to)
			}
			from = to
		}
		at.X += face.Width(string(letter))
	}
	c.Fill(path)
}
