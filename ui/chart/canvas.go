package chart

import (
	"math"
	"strings"

	"github.com/charmbracelet/lipgloss"
)

// canvas draws lines in braille, which has two by four dots to a cell. A cell
// shows only its highest layer, so that curves stay apart without colour too.
type canvas struct {
	width, height int
	cells         []cell
}

// cell shows its symbol if it has one, and otherwise its dots.
type cell struct {
	layer  int
	symbol rune
	dots   uint8
}

func newCanvas(width, height int) *canvas {
	return &canvas{width, height, make([]cell, width*height)}
}

// claim returns the cell that holds a dot, or nil if a higher layer has it.
// The dot's y counts from the bottom.
func (c *canvas) claim(x, y, layer int) *cell {
	at := &c.cells[(c.height-1-y/4)*c.width+x/2]
	switch {
	case layer < at.layer:
		return nil
	case layer > at.layer:
		*at = cell{layer: layer}
	}
	return at
}

func (c *canvas) symbol(x, y, layer int, symbol rune) {
	if at := c.claim(x, y, layer); at != nil {
		at.symbol = symbol
	}
}

// line sets every stride-th dot from one place to another.
func (c *canvas) line(x0, y0, x1, y1, layer, stride int) {
	bits := [2][4]uint8{{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}}
	steps := max(x1-x0, x0-x1, y1-y0, y0-y1, 1)
	for i := 0; i <= steps; i += stride {
		along := func(from, to int) int { return from + int(math.Round(float64((to-from)*i)/float64(steps))) }
		x, y := along(x0, x1), along(y0, y1)
		if at := c.claim(x, y, layer); at != nil {
			at.dots |= bits[x%2][y%4]
		}
	}
}

// row renders one row, with a style for each layer.
func (c *canvas) row(y int, styles []lipgloss.Style) string {
	var out strings.Builder
	var run []rune
	cells := c.cells[y*c.width : (y+1)*c.width]
	for x, at := range cells {
		run = append(run, at.rune())
		switch {
		case x+1 < len(cells) && cells[x+1].layer == at.layer:
			continue
		case at.layer == 0:
			out.WriteString(string(run))
		default:
			out.WriteString(styles[at.layer].Render(string(run)))
		}
		run = run[:0]
	}
	return out.String()
}

func (c cell) rune() rune {
	switch {
	case c.symbol != 0:
		return c.symbol
	case c.dots != 0:
		return 0x2800 + rune(c.dots)
	}
	return ' '
}
