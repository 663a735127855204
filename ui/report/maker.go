package report

import (
	"cmp"
	"fmt"
	"sync"

	"sweeptui/runner/results"
	"sweeptui/runner/results/compare"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
	"sweeptui/ui/insight"
)

// maker holds what figures and tables are made from. Of several sweeps, all but
// searches is about the first.
type maker struct {
	*state.View
	searches  []compare.Search
	standings []*sched.Standing
	ranked    []*state.Trial
	// best is nil while there is no winner.
	best     *state.Trial
	findings func() *insight.Findings

	// log puts the metric on a logarithmic scale.
	log bool
	// only names the parameters to plot, or is empty for all.
	only []string
}

func newMaker(views ...*state.View) (*maker, error) {
	searches, err := compare.Searches(views...)
	v := views[0]
	m := &maker{View: v, searches: searches, standings: v.Standings(), ranked: v.Ranked(), best: v.Best()}
	m.findings = sync.OnceValue(func() *insight.Findings { return insight.Gather(v.Sweep, v.Trials, m.standings).Analyse() })
	return m, err
}

// mostTasks is how many tasks get a panel.
const mostTasks = 12

// eachTask gives a figure a panel for each task, since scores on different tasks
// do not compare. draw returns nil if it has nothing to draw.
func (m *maker) eachTask(f *figure, draw func(task int) *panel) {
	for task := range min(max(len(m.Tasks), 1), mostTasks) {
		p := draw(task)
		if p == nil {
			continue
		}
		if len(m.Tasks) > 0 {
			p.Title.Text = label(compare.TaskName(m.Tasks[task]))
		}
		f.panels = append(f.panels, p)
	}
	if len(m.Tasks) > mostTasks {
		f.caption += fmt.Sprintf(" These are the first %d of %d tasks.", mostTasks, len(m.Tasks))
	}
}

// stepName labels an axis of steps.
func (m *maker) stepName() string {
	if m.Step == sched.Seconds {
		return "seconds"
	}
	return cmp.Or(m.Step, "report")
}

func runsOf(v *state.View, s *sched.Standing) (runs []*state.Trial) {
	for _, t := range s.Trials {
		runs = append(runs, v.Trial(t.ID))
	}
	return runs
}

// about is what the pointer finds on a trial.
func about(v *state.View, t *state.Trial) string {
	score, step := results.Judged(v.Sweep, t)
	return fmt.Sprintf("#%d %s: %s at step %s\n%s", t.ID, v.Status(t), score, step, settings(v, &t.Trial))
}

// aboutConfig is what it finds on a configuration.
func aboutConfig(v *state.View, t *sched.Trial, score string) string {
	return fmt.Sprintf("configuration #%d: %s\n%s", t.Config, score, settings(v, t))
}

func settings(v *state.View, t *sched.Trial) string {
	const longest = 300
	return text.Shorten(text.Point(t.Point.Only(v.Varying())), longest)
}
