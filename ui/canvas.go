package ui

import (
	"math"
	"strings"

	"github.com/charmbracelet/lipgloss"
)

// span is the range of an axis.
type span struct{ low, high float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func (s span) empty() bool { return s.low > s.high }

func (s *span) include(x float64) {
	if !math.IsNaN(x) {
		s.low, s.high = min(s.low, x), max(s.high, x)
	}
}

// place returns which of n places a value falls on; one outside gets the nearest.
func (s span) place(x float64, n int) int {
	share := (x - s.low) / (s.high - s.low)
	if math.IsNaN(share) {
		return (n - 1) / 2
	}
	return int(math.Round(min(max(share, 0), 1) * float64(n-1)))
}

// canvas draws lines in braille, which has two by four dots to a cell. A cell
// shows only its highest layer, so that curves stay apart without colour too.
type canvas struct {
	width, height int
	dots, layers  []uint8
}

func newCanvas(width, height int) *canvas {
	return &canvas{width, height, make([]uint8, width*height), make([]uint8, width*height)}
}

// dot counts y from the bottom.
func (c *canvas) dot(x, y int, layer uint8) {
	bits := [2][4]uint8{{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}}
	cell := (c.height-1-y/4)*c.width + x/2
	if layer > c.layers[cell] {
		c.dots[cell], c.layers[cell] = 0, layer
	}
	if layer == c.layers[cell] {
		c.dots[cell] |= bits[x%2][y%4]
	}
}

// line sets every stride-th dot from one place to another.
func (c *canvas) line(x0, y0, x1, y1 int, layer uint8, stride int) {
	steps := max(x1-x0, x0-x1, y1-y0, y0-y1, 1)
	for i := 0; i <= steps; i += stride {
		along := func(from, to int) int { return from + int(math.Round(float64((to-from)*i)/float64(steps))) }
		c.dot(along(x0, x1), along(y0, y1), layer)
	}
}

// row renders one row, with a style for each layer.
func (c *canvas) row(y int, styles []lipgloss.Style) string {
	var out strings.Builder
	var run []rune
	for x := range c.width {
		cell := y*c.width + x
		if run = append(run, ' '); c.dots[cell] != 0 {
			run[len(run)-1] = 0x2800 + rune(c.dots[cell])
		}
		if x == c.width-1 || c.layers[cell+1] != c.layers[cell] {
			out.WriteString(styles[c.layers[cell]].Render(string(run)))
			run = run[:0]
		}
	}
	return out.String()
}
