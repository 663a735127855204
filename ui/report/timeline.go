package report

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/store/state"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// bar is a time for which a trial ran, since the sweep was opened.
type bar struct {
	trial, row int
	from, to   float64
	colour     color.Color
}

type bars []bar

func (m *maker) timeline() (f figure) {
	var all bars
	unit := unitFor(m.LastEvent.Sub(m.OpenedAt))
	for _, t := range m.Trials {
		colour, name := statusLook(m.Status(t))
		if t == m.best {
			colour, name = red, "best"
		}
		for _, spell := range workingSpells(t) {
			to := cmp.Or(spell.To, m.LastEvent)
			all = append(all, bar{trial: t.ID, from: unit.of(spell.From.Sub(m.OpenedAt)), to: unit.of(to.Sub(m.OpenedAt)), colour: f.area(name, colour)})
		}
	}
	if len(all) == 0 {
		return figure{}
	}
	ends := all.stack()
	p := newPanel("time since the sweep began ("+unit.name+")", "", scale.Of(false, 0, slices.Max(ends)), scale.Of(false, 0, float64(len(ends))))
	p.Add(all)
	p.HideY()
	if len(all) <= mostCurves {
		for _, b := range all {
			middle := float64(b.row) + 0.5
			p.tips = append(p.tips, tip{plotter.XYs{{X: b.from, Y: middle}, {X: b.to, Y: middle}}, about(m.View, m.Trial(b.trial))})
		}
	}
	f.panels, f.height = []*panel{p}, vg.Length(min(35+16*len(ends), 400))
	f.caption = fmt.Sprintf("Each bar is a time for which a trial ran. At most %s ran at once, on %v.", text.Count(len(ends), "trial"), m.Run.Capacity)
	return f
}

// stack puts each bar into the lowest row that is free, and returns where each row ends.
func (all bars) stack() (ends []float64) {
	slices.SortStableFunc(all, func(a, b bar) int { return cmp.Compare(a.from, b.from) })
	for i := range all {
		b := &all[i]
		b.row = slices.IndexFunc(ends, func(free float64) bool { return free <= b.from })
		if b.row < 0 {
			b.row, ends = len(ends), append(ends, 0)
		}
		ends[b.row] = b.to
	}
	return ends
}

// workingSpells leaves out the moment in which a trial that waited at a rung was
// thawed to be ended. That comes to all of them at once, and each would take a row.
func workingSpells(t *state.Trial) []state.Spell {
	last := len(t.Spells) - 1
	if last > 0 && (t.Pruned() || t.WaitsAt > 0) && t.Spells[last].From.After(t.Attempt.ReportedAt) {
		return t.Spells[:last]
	}
	return t.Spells
}

// Plot leaves out a bar that would lie wholly under the one before it, so that
// the drawing's size is bounded by its width.
func (all bars) Plot(c draw.Canvas, p *plot.Plot) {
	const thinnest = 2
	x, y := p.Transforms(&c)
	number := draw.TextStyle{Color: color.White, Font: sans(8), XAlign: draw.XCenter, YAlign: draw.YCenter, Handler: p.TextHandler}
	drawnTo := map[int]vg.Length{}
	for _, b := range all {
		left, bottom, top := x(b.from), y(float64(b.row)+0.08), y(float64(b.row)+0.92)
		if x(b.to) < drawnTo[b.row] && b.colour != color.Color(red) {
			continue
		}
		right := max(x(b.to)-0.5, left+thinnest)
		drawnTo[b.row] = right
		c.FillPolygon(b.colour, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
		if id := strconv.Itoa(b.trial); number.Width(id)+4 < right-left && number.Height(id) < top-bottom {
			c.FillText(number, vg.Point{X: (left + right) / 2, Y: (bottom + top) / 2}, id)
		}
	}
}
