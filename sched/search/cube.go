package search

import (
	"sweeptui/sched/gp"
	"sweeptui/sched/space"
)

// absent is the coordinate of a parameter that a point lacks, or whose value
// is no longer among the choices.
const absent = gp.Absent

// cube maps points to and from the unit cube in which the models work. It has a
// dimension for each searched parameter.
type cube struct {
	space space.Space
	axes  space.Space
	// size is the number of points, which is dear to count.
	size float64
}

func newCube(s space.Space) *cube { return &cube{space: s, axes: s.Searched(), size: s.Size()} }

func (c *cube) locate(point space.Point) []float64 {
	at := make([]float64, len(c.axes))
	for d, p := range c.axes {
		at[d] = absent
		if value, ok := point.Get(p.Name); ok {
			at[d] = p.Locate(value)
		}
	}
	return at
}

func (c *cube) pointAt(at []float64) space.Point {
	d := -1
	return c.space.At(func(i int) float64 {
		if !c.space[i].Searched() {
			return 0
		}
		d++
		return max(at[d], 0)
	})
}

// unordered says for each dimension whether its values have no neighbours, so
// that a model can only tell same from different.
func (c *cube) unordered() []bool {
	unordered := make([]bool, len(c.axes))
	for d, p := range c.axes {
		choice, ok := p.Base().(space.Choice)
		unordered[d] = ok && (choice.Len() == 2 || !choice.Ordered())
	}
	return unordered
}

// snap moves a place to where its nearest point lies.
func (c *cube) snap(at []float64) {
	for d, p := range c.axes {
		at[d] = min(max(at[d], 0), 1)
		if p.Len() > 0 {
			at[d] = p.Locate(p.At(at[d]))
		}
	}
	if !c.space.HasRules() {
		return
	}
	point := c.pointAt(at)
	for d, p := range c.axes {
		if _, active := point.Get(p.Name); !active {
			at[d] = absent
		}
	}
}
