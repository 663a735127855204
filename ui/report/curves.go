package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"sweeptui/runner/results"
	"sweeptui/runner/store/state"
	"sweeptui/sched/score"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// mostCurves is shared among the tasks, of which at most mostTasks are drawn.
const mostCurves, mostTasks = 150, 6

// eachTask joins one plot for each task, since scores on different tasks do not compare.
func (m *maker) eachTask(plot func(task int) *drawing) (all figure) {
	tasks := min(max(len(m.Tasks), 1), mostTasks)
	for task := range tasks {
		d := plot(task)
		switch {
		case d == nil:
		case len(m.Tasks) == 0:
			all.SVG = d.svg(wide, tall)
		default:
			d.Title.Text, d.Title.TextStyle.Font = label(text.Point(m.Tasks[task])), sans(10)
			all.SVG += d.svg(wide/2-5, tall*3/4)
		}
	}
	if tasks < len(m.Tasks) {
		all.Caption = fmt.Sprintf(" These are the first %d of %d tasks.", tasks, len(m.Tasks))
	}
	return all
}

func (m *maker) curves(log bool) figure {
	most, sampled := mostCurves/min(max(len(m.Tasks), 1), mostTasks), false
	f := m.eachTask(func(task int) *drawing {
		trials := slices.DeleteFunc(slices.Clone(m.ranked), func(t *state.Trial) bool { return t.Task != task || len(t.History) == 0 })
		sampled = sampled || len(trials) > most
		return m.curvesOf(sample(trials, most), task, log)
	})
	caption := "Each curve is a trial's score as it was judged. A triangle marks where one leaves the plot."
	if len(m.reachedRungs()) > 0 {
		caption += " Dashed lines are the rungs, where trials are compared."
	}
	if sampled {
		caption += fmt.Sprintf(" A plot has at most %d curves: the best, and a sample of the rest.", most)
	}
	return figure{f.SVG, caption + f.Caption, m.statusKey()}
}

// curvesOf returns nil if there is nothing to draw.
func (m *maker) curvesOf(trials []*state.Trial, task int, log bool) *drawing {
	steps, values := m.scalesOf(trials, task, log)
	if values.Empty() {
		return nil
	}
	d := newDrawing("step", m.Metric, steps, values)
	for _, step := range m.reachedRungs() {
		d.Add(&plotter.Line{XYs: d.clamp(plotter.XYs{{X: step, Y: d.y.Low}, {X: step, Y: d.y.High}}),
			LineStyle: draw.LineStyle{Color: ruleColour, Width: 0.6, Dashes: []vg.Length{3, 3}}})
	}
	for _, t := range slices.Backward(trials) {
		d.curve(m.curveOf(t), colourOf(t.Status), 0.8, m.about(t))
	}
	for _, s := range m.winningLine(task) {
		inherited := slices.DeleteFunc(m.curveOf(s.Trial), func(p plotter.XY) bool { return p.X > s.to })
		d.curve(inherited, winnerColour, 2.2, m.about(s.Trial))
	}
	return d
}

// winningLine returns the winner's best trial on a task, after its ancestors.
func (m *maker) winningLine(task int) []stint {
	for _, t := range m.runsOf(m.standings[0]) {
		if t.Task == task {
			return m.ancestry(t)
		}
	}
	return nil
}

// scalesOf holds all of the winner's curve, and the others as far as they stay near.
func (m *maker) scalesOf(trials []*state.Trial, task int, log bool) (steps, values scale.Scale) {
	steps, values = scale.Of(false), scale.Of(log)
	for _, s := range m.winningLine(task) {
		for _, p := range m.curveOf(s.Trial) {
			steps.Include(p.X)
			values.Include(p.Y)
		}
	}
	var others []float64
	for _, t := range trials {
		for _, p := range m.curveOf(t) {
			steps.Include(p.X)
			others = append(others, p.Y)
		}
	}
	return steps, scale.Around(values, others)
}

// curveOf starts on the parent's curve, if the trial went on from a checkpoint.
func (m *maker) curveOf(t *state.Trial) (points plotter.XYs) {
	marks := m.Scores(t)
	if parent := m.Trial(t.Parent); parent != nil {
		before := slices.DeleteFunc(m.Scores(parent), func(mark score.Report) bool { return mark.Step > t.ForkedAt })
		marks = append(before[max(len(before)-1, 0):], marks...)
	}
	for _, mark := range marks {
		if !math.IsNaN(mark.Value) {
			points = append(points, plotter.XY{X: mark.Step, Y: mark.Value})
		}
	}
	return points
}

// about is what the pointer finds on a trial.
func (m *maker) about(t *state.Trial) string {
	score, step := results.Judged(m.Sweep, t)
	return fmt.Sprintf("#%d %s: %s at step %s\n%s", t.ID, m.Status(t), score, step, m.settings(t))
}

func (m *maker) settings(t *state.Trial) string {
	const longest = 300
	return text.Shorten(text.Point(t.Point.Only(m.varying)), longest)
}

func (m *maker) reachedRungs() (steps []float64) {
	for _, bracket := range m.Referee.Brackets {
		for _, rung := range bracket {
			if rung.Reached > 0 && !slices.Contains(steps, rung.Step) {
				steps = append(steps, rung.Step)
			}
		}
	}
	return steps
}
