package report

import (
	"html/template"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"

	"sweeptui/runner/store/state"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// lineage is how the winner of population based training came to be.
type lineage struct {
	Plots figure
	Table table
}

// stint is the part of a trial's training that a descendant has inherited.
type stint struct {
	*state.Trial
	from, to float64
}

// ancestry returns the stints that make up a trial's training, the first one first.
func (m *maker) ancestry(t *state.Trial) (stints []stint) {
	for i, heir := range m.Lineage(t) {
		if i > 0 {
			stints[i-1].to = heir.ForkedAt
		}
		stints = append(stints, stint{heir, heir.ForkedAt, heir.Last.Step})
	}
	return stints
}

// winnersLineage returns nil unless some trial went on from another's checkpoint.
func (m *maker) winnersLineage() *lineage {
	if !slices.ContainsFunc(m.Trials, func(t *state.Trial) bool { return t.Parent != 0 }) {
		return nil
	}
	stints := m.ancestry(m.best)
	l := &lineage{Table: table{ID: "lineage", Header: append([]string{"from step", "to step", "trial"}, m.columns()...)}}
	for _, s := range stints {
		l.Table.Rows = append(l.Table.Rows, append([]string{text.Number(s.from), text.Number(s.to), strconv.Itoa(s.ID)}, cellsOf(s.Trial, m.columns())...))
	}
	l.Plots.Key = []keyEntry{keyOf(winnerColour, "the winner and its ancestors"), keyOf(grey, "the others")}
	l.Plots.Caption = "Each level stretch is one trial. A step up or down is a copy of a checkpoint, with a changed value."
	for _, p := range m.Params {
		if p.Varies && slices.Contains(m.columns(), p.Name) {
			l.Plots.SVG += m.schedule(p.Name, p.Log, stints)
		}
	}
	return l
}

// schedule draws one parameter over the steps. It draws none that is no number.
func (m *maker) schedule(name string, log bool, winners []stint) template.HTML {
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
		return ""
	}
	d := newDrawing("step", name, steps, values)
	for _, t := range others {
		x, isNumber := valueOf(t)
		if !isNumber {
			continue
		}
		line := plotter.XYs{{X: t.ForkedAt, Y: x}, {X: t.Last.Step, Y: x}}
		if parent := m.Trial(t.Parent); parent != nil {
			if before, isNumber := valueOf(parent); isNumber {
				line = slices.Insert(line, 0, plotter.XY{X: t.ForkedAt, Y: before})
			}
		}
		d.curve(line, grey, 0.8, m.about(t))
	}
	var path plotter.XYs
	for _, s := range winners {
		if x, isNumber := valueOf(s.Trial); isNumber {
			path = append(path, plotter.XY{X: s.from, Y: x}, plotter.XY{X: s.to, Y: x})
		}
	}
	d.curve(path, winnerColour, 2.2, "")
	return d.svg(narrow, narrow*3/4)
}
