package main

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

const (
	cellWidth, cellHeight, margin = 8, 17, 12
	paper, ink, faintInk          = "#14171c", "#d8dee6", "#7d8794"
)

var palette = map[ansi.BasicColor]string{ansi.Red: "#f07178", ansi.Green: "#8fd67a", ansi.Yellow: "#e8c46b", ansi.Cyan: "#62cfe0"}

func writeSVG(out io.Writer, screen *vt.Emulator) error {
	svg := bufio.NewWriter(out)
	fmt.Fprintf(svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace" font-size="13.3">`+"\n",
		columns*cellWidth+2*margin, rows*cellHeight+2*margin)
	fmt.Fprintf(svg, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", paper)
	for y := range rows {
		for x := 0; x < columns; {
			style := screen.CellAt(x, y).Style
			var run []rune
			for from := x; x < columns && (x == from || screen.CellAt(x, y).Style.Equal(&style)); x++ {
				run = append(run, []rune(screen.CellAt(x, y).Content + " ")[0])
			}
			writeRun(svg, margin+(x-len(run))*cellWidth, margin+y*cellHeight, run, style)
		}
		fmt.Fprintln(svg)
	}
	fmt.Fprintln(svg, "</svg>")
	return svg.Flush()
}

// writeRun draws cells of one style. Each character is given its place, since
// the reader's font is unknown, and braille is drawn, since that may lack it.
func writeRun(svg io.Writer, left, top int, run []rune, style uv.Style) {
	colour, weight := ink, ""
	if basic, ok := style.Fg.(ansi.BasicColor); ok {
		colour = palette[basic]
	} else if style.Attrs&uv.AttrFaint != 0 {
		colour = faintInk
	}
	if style.Attrs&uv.AttrReverse != 0 {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, left, top, len(run)*cellWidth, cellHeight, colour)
		colour = paper
	}
	if style.Attrs&uv.AttrBold != 0 {
		weight = ` font-weight="bold"`
	}
	var places, text, dots strings.Builder
	for i, r := range run {
		switch x := left + i*cellWidth; {
		case r >= '⠀' && r <= '⣿':
			for bit, at := range [8][2]int{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
				if r&(1<<bit) != 0 {
					fmt.Fprintf(&dots, "M%d %dh0", x+2+4*at[0], top+2+4*at[1])
				}
			}
		case r != ' ':
			fmt.Fprint(&places, x, " ")
			text.WriteRune(r)
		}
	}
	if text.Len() > 0 {
		fmt.Fprintf(svg, `<text x="%s" y="%d" fill="%s"%s>%s</text>`, strings.TrimSpace(places.String()), top+13, colour, weight, html.EscapeString(text.String()))
	}
	if dots.Len() > 0 {
		fmt.Fprintf(svg, `<path d="%s" stroke="%s" stroke-width="2.4" stroke-linecap="round"/>`, dots.String(), colour)
	}
}
