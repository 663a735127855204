package report

import (
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/store/state"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// lineage is how the winner of population based training came to be.
type lineage struct {
	Plots pageFigure
	Table table
}

// stint is the part of a trial's training that a descendant has inherited.
type stint struct {
	*state.Trial
	from, to float64
}

// ancestry returns the stints that make up a trial's training, the first one first.
func (m *maker) ancestry(t *state.Trial) (stints []stint) {
	for i, t := range m.Lineage(t) {
		if i > 0 {
			stints[i-1].to = t.ForkedAt
		}
		stints = append(stints, stint{t, t.ForkedAt, t.Last.Step})
	}
	return stints
}

// hasLineage reports whether there is a winner, and some trial went on from another's checkpoint.
func (m *maker) hasLineage() bool {
	return m.best != nil && slices.ContainsFunc(m.Trials, func(t *state.Trial) bool { return t.Parent != 0 })
}

func (m *maker) winnersLineage() *lineage {
	if !m.hasLineage() {
		return nil
	}
	l := &lineage{m.lineagePlots().forPage(), table{ID: "lineage", Header: append([]string{"from step", "to step", "trial"}, m.columns()...)}}
	for _, s := range m.ancestry(m.best) {
		l.Table.Rows = append(l.Table.Rows, append([]string{text.Number(s.from), text.Number(s.to), strconv.Itoa(s.ID)}, cellsOf(s.Trial, m.columns())...))
	}
	return l
}

func (m *maker) lineagePlots() figure {
	if !m.hasLineage() {
		return figure{}
	}
	f := figure{caption: "Each level stretch is one trial. A step up or down is a copy of a checkpoint, with a changed value."}
	f.line("the winner and its ancestors", winnerLine)
	for _, param := range m.Params {
		if !param.Varies || !m.wants(param.Name) || len(f.panels) == mostPlots {
			continue
		}
		if p := m.schedule(param.Name, param.Log, f.line("the others", line(grey, 0.7))); p != nil {
			f.panels = append(f.panels, p)
		}
	}
	return f
}

// schedule draws one parameter over the steps. It returns nil for one that is no number.
func (m *maker) schedule(name string, log bool, otherLine draw.LineStyle) *panel {
	valueOf := func(t *state.Trial) (float64, bool) {
		value, _ := t.Point.Get(name)
		return value.Number()
	}
	steps, values := scale.Of(false, 0), scale.Of(log)
	others := sample(m.ranked, mostCurves/2)
	for _, t := range m.Trials {
		if x, isNumber := valueOf(t); isNumber {
			steps.Include(t.Last.Step)
			values.Include(x)
		}
	}
	if values.Empty() {
		return nil
	}
	p := newPanel(m.stepName(), name, steps, values)
	for _, t := range others {
		x, isNumber := valueOf(t)
		if !isNumber {
			continue
		}
		points := plotter.XYs{{X: t.ForkedAt, Y: x}, {X: t.Last.Step, Y: x}}
		if parent := m.Trial(t.Parent); parent != nil {
			if before, isNumber := valueOf(parent); isNumber {
				points = slices.Insert(points, 0, plotter.XY{X: t.ForkedAt, Y: before})
			}
		}
		p.curve(points, otherLine, about(m.View, t))
	}
	var path plotter.XYs
	for _, s := range m.ancestry(m.best) {
		if x, isNumber := valueOf(s.Trial); isNumber {
			path = append(path, plotter.XY{X: s.from, Y: x}, plotter.XY{X: s.to, Y: x})
		}
	}
	p.curve(path, winnerLine, "")
	return p
}
