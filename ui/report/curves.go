package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"sweeptui/runner/results"
	"sweeptui/runner/store/state"
	"sweeptui/sched/score"
	"sweeptui/ui/scale"
)

// mostCurves is shared among the tasks.
const mostCurves = 150

// curves draws the trials one by one.
func (m *maker) curves() figure {
	f := figure{caption: "Each curve is a trial's score as it was judged. A triangle marks where one leaves the plot."}
	most, sampled := mostCurves/min(max(len(m.Tasks), 1), mostTasks), false
	m.eachTask(&f, func(task int) *panel {
		trials := slices.DeleteFunc(slices.Clone(m.ranked), func(t *state.Trial) bool { return t.Task != task || len(t.History) == 0 })
		sampled, trials = sampled || len(trials) > most, sample(trials, most)
		steps, values := m.scalesOf(trials, task)
		if values.Empty() {
			return nil
		}
		p := newPanel(m.stepName(), results.ScoreName(m.Sweep), steps, values)
		for _, step := range m.reachedRungs() {
			f.line("rung", ruleLine)
			p.rule(step)
		}
		for _, t := range slices.Backward(trials) {
			colour, status := statusLook(m.Status(t))
			p.curve(m.curveOf(t), f.line(status, line(colour, 0.7)), about(m.View, t))
		}
		for _, s := range m.winningLine(task) {
			inherited := slices.DeleteFunc(m.curveOf(s.Trial), func(at plotter.XY) bool { return at.X > s.to })
			p.curve(inherited, f.line("best", winnerLine), about(m.View, s.Trial))
		}
		return p
	})
	slices.Reverse(f.legend)
	if sampled {
		f.caption += fmt.Sprintf(" A plot has at most %d curves: the best, and a sample of the rest.", most)
	}
	return f
}

// winningLine returns the winner's best trial on a task, after its ancestors.
func (m *maker) winningLine(task int) []stint {
	if m.best == nil {
		return nil
	}
	for _, t := range runsOf(m.View, m.standings[0]) {
		if t.Task == task {
			return m.ancestry(t)
		}
	}
	return nil
}

// scalesOf holds all of the winner's curve, and the others as far as they stay near.
func (m *maker) scalesOf(trials []*state.Trial, task int) (steps, values scale.Scale) {
	steps, values = scale.Of(false), scale.Of(m.log)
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
func (m *maker) curveOf(t *state.Trial) plotter.XYs {
	scores := m.Scores(t)
	if parent := m.Trial(t.Parent); parent != nil {
		before := slices.DeleteFunc(m.Scores(parent), func(r score.Report) bool { return r.Step > t.ForkedAt })
		scores = append(before[max(len(before)-1, 0):], scores...)
	}
	return pointsOf(scores)
}

func pointsOf(curve state.Curve) (points plotter.XYs) {
	for _, r := range curve {
		if !math.IsNaN(r.Value) {
			points = append(points, plotter.XY{X: r.Step, Y: r.Value})
		}
	}
	return points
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
