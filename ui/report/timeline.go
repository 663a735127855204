package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/store/state"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// bar is a time for which a trial ran, in seconds since the sweep was opened.
type bar struct {
	trial, lane int
	from, to    float64
	colour      color.Color
}

type bars []bar

func (m *maker) timeline() figure {
	var all bars
	for _, t := range m.Trials {
		colour := colourOf(t.Status)
		if t == m.best {
			colour = winnerColour
		}
		for _, spell := range workingSpells(t) {
			if spell.To.IsZero() {
				spell.To = m.LastEvent
			}
			all = append(all, bar{trial: t.ID, from: spell.From.Sub(m.OpenedAt).Seconds(), to: spell.To.Sub(m.OpenedAt).Seconds(), colour: colour})
		}
	}
	if len(all) == 0 {
		return figure{}
	}
	slices.SortStableFunc(all, func(a, b bar) int { return cmp.Compare(a.from, b.from) })
	var laneEnds []float64
	for i := range all {
		b := &all[i]
		b.lane = slices.IndexFunc(laneEnds, func(free float64) bool { return free <= b.from })
		if b.lane < 0 {
			b.lane, laneEnds = len(laneEnds), append(laneEnds, 0)
		}
		laneEnds[b.lane] = b.to
	}
	times := scale.Of(false, 0, slices.Max(laneEnds), 1)
	d := newDrawing("time since the sweep began", "", times, scale.Of(false, 0, float64(len(laneEnds))))
	d.Add(all)
	d.HideY()
	d.X.Tick.Marker = timeTicks(times.High)
	if len(all) <= mostCurves {
		for _, b := range all {
			middle := float64(b.lane) + 0.5
			d.tips = append(d.tips, tip{plotter.XYs{{X: b.from, Y: middle}, {X: b.to, Y: middle}}, m.about(m.Trial(b.trial))})
		}
	}
	return figure{d.svg(wide, vg.Length(min(45+20*len(laneEnds), 2*tall))),
		fmt.Sprintf("Each bar is a time for which a trial ran. At most %s ran at once, on %v.", text.Count(len(laneEnds), "trial"), m.Run.Capacity), m.statusKey()}
}

// workingSpells leaves out the moment in which a trial that waited at a rung was
// thawed to be ended. That comes to all of them at once, and each would take a lane.
func workingSpells(t *state.Trial) []state.Spell {
	last := len(t.Spells) - 1
	if last > 0 && (t.Pruned() || t.WaitsAt > 0) && t.Spells[last].From.After(t.Attempt.ReportedAt) {
		return t.Spells[:last]
	}
	return t.Spells
}

// timeTicks labels round times from 0 to so many seconds.
func timeTicks(end float64) (ticks plot.ConstantTicks) {
	const most = 8
	// From a second to a day, by way of 5, 15 and 30 seconds and minutes.
	step := 1.0
	for _, factor := range []float64{5, 3, 2, 2, 2, 2.5, 3, 2, 2, 3, 2, 2, 2} {
		if end/step > most {
			step *= factor
		}
	}
	step *= math.Max(math.Ceil(end/step/most), 1)
	for at := 0.0; at <= end; at += step {
		ticks = append(ticks, plot.Tick{Value: at, Label: text.Duration(time.Duration(at * float64(time.Second)))})
	}
	return ticks
}

// Plot leaves out a bar that would lie wholly under the one before it, so that
// the drawing's size is bounded by its width.
func (all bars) Plot(c draw.Canvas, p *plot.Plot) {
	const thinnest = 2
	x, y := p.Transforms(&c)
	number := draw.TextStyle{Color: color.White, Font: sans(8), XAlign: draw.XCenter, YAlign: draw.YCenter, Handler: p.TextHandler}
	drawnTo := map[int]vg.Length{}
	for _, b := range all {
		left, bottom, top := x(b.from), y(float64(b.lane)+0.08), y(float64(b.lane)+0.92)
		if x(b.to) < drawnTo[b.lane] && b.colour != color.Color(winnerColour) {
			continue
		}
		right := max(x(b.to)-0.5, left+thinnest)
		drawnTo[b.lane] = right
		c.FillPolygon(b.colour, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
		if id := strconv.Itoa(b.trial); number.Width(id)+4 < right-left && number.Height(id) < top-bottom {
			c.FillText(number, vg.Point{X: (left + right) / 2, Y: (bottom + top) / 2}, id)
		}
	}
}
