package compare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/sched/stats"
	"sweeptui/text"
)

// Comparison is the winners of some searches, best first.
type Comparison struct {
	// first gives the metric and the tasks, which all the sweeps share.
	first *state.View
	rows  []*row
	// shown names the numbers that every sweep gives beside its score.
	shown []string
	// scales is nil unless a sweep is normalized. It then holds, for each task,
	// the scores that become 0 and 1 before the tasks are joined.
	scales [][2]float64
	// Warnings name the searches that are left out, or whose winner may yet change.
	Warnings []string
}

// row is one search's winner.
type row struct {
	Search
	winner *sched.Standing
	// runs are its scores by task, as they are joined.
	runs [][]float64

	tasks     []interval
	estimate  stats.Estimate
	mean, iqm interval
	// The first row's lead over this one, in the mean and in the IQM, and the
	// probability that one of its runs beats one of these.
	lead, iqmLead interval
	improvement   float64
}

// interval is a value with its 95% bounds, which are NaN if they are unknown.
type interval struct{ value, low, high float64 }

func around(value, margin float64) interval { return interval{value, value - margin, value + margin} }

func intervalOf(e stats.Estimate) interval { return around(e.Mean, e.Margin()) }

func bootstrapped(tasks [][]float64, statistic func([][]float64) float64) interval {
	low, high := stats.Bootstrap(tasks, statistic)
	if low == high { // runs that tie are no proof that all would
		low, high = math.NaN(), math.NaN()
	}
	return interval{statistic(tasks), low, high}
}

// New compares some sweeps, or the groups of one.
func New(views ...*state.View) (*Comparison, error) {
	searches, err := Searches(views...)
	if err != nil {
		return nil, err
	}
	if len(views) == 1 && views[0].Scoring.Compare == "" {
		return nil, fmt.Errorf("%s has no search.compare, so it holds one search; name another sweep's folder to compare it with", folder.Short(views[0].Folder))
	}
	c := &Comparison{first: views[0], shown: shownByAll(views)}
	for _, s := range searches {
		c.add(s)
	}
	if len(c.rows) < 2 {
		return nil, errors.New(strings.Join(append(c.Warnings, "it takes two winners to compare"), "\n"))
	}
	for _, r := range c.rows {
		r.join(c.scales)
	}
	// The groups of one sweep stay in the order of its ranking.
	if len(views) > 1 {
		slices.SortStableFunc(c.rows, func(a, b *row) int { return cmp.Compare(c.merit(b), c.merit(a)) })
	}
	for _, r := range c.rows[1:] {
		r.measureAgainst(c.rows[0])
	}
	return c, nil
}

func (c *Comparison) add(s Search) {
	unknown := around(math.NaN(), math.NaN())
	r := &row{Search: s, winner: s.Winner(), lead: unknown, iqmLead: unknown, improvement: math.NaN()}
	switch {
	case r.winner == nil:
		c.Warnings = append(c.Warnings, s.Name+" is left out, since it has no winner")
		return
	case !r.winner.Finished():
		c.Warnings = append(c.Warnings, s.Name+" is left out, since none of its configurations has run to the end")
		return
	case s.View.Running:
		c.Warnings = append(c.Warnings, s.Name+" is still running, so its winner may change")
	}
	if !r.winner.Feasible {
		c.Warnings = append(c.Warnings, s.Name+" has not kept metric.require on its fresh seeds")
	}
	if r.winner.Steps.Runs > 0 {
		c.Warnings = append(c.Warnings, s.Name+` stops once it has solved its task; to compare how soon, run it with metric.score = "reach"`)
	}
	if n := r.winner.Unreached; n > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s needs more steps than shown: %s never reached the target, and each counts with its last step", s.Name, text.Count(n, "run")))
	}
	own := s.View.Scales(s.View.Standings())
	for i := range max(len(c.first.Tasks), 1) {
		// The tasks go in the first sweep's order.
		task := 0
		if c.hasTasks() {
			task = s.Task(c.first.Tasks[i])
		}
		r.runs = append(r.runs, slices.Clone(r.winner.Runs[task]))
		r.tasks = append(r.tasks, intervalOf(stats.Describe(r.runs[i]).Estimate()))
		switch {
		case task >= len(own):
		case i == len(c.scales):
			c.scales = append(c.scales, own[task])
		default:
			c.scales[i] = [2]float64{min(c.scales[i][0], own[task][0]), max(c.scales[i][1], own[task][1])}
		}
	}
	c.rows = append(c.rows, r)
}

func (c *Comparison) hasTasks() bool { return len(c.first.Tasks) > 1 }

// join works out the mean and the IQM over all tasks.
func (r *row) join(scales [][2]float64) {
	if len(r.runs) == 1 {
		r.estimate, r.mean = r.winner.Estimate(), around(r.winner.Mean, r.winner.Margin())
		return
	}
	for task, ends := range scales {
		for i, x := range r.runs[task] {
			r.runs[task][i] = (x - ends[0]) / cmp.Or(ends[1]-ends[0], 1)
		}
	}
	sum := stats.Describe(r.runs[0]).Estimate()
	for _, runs := range r.runs[1:] {
		sum = sum.Plus(stats.Describe(runs).Estimate())
	}
	r.estimate = sum.Times(1 / float64(len(r.runs)))
	r.mean, r.iqm = intervalOf(r.estimate), bootstrapped(r.runs, func(tasks [][]float64) float64 { return stats.IQM(tasks...) })
}

func (c *Comparison) merit(r *row) float64 {
	if c.hasTasks() {
		return c.first.Rules.Mode.Gain(r.iqm.value)
	}
	return c.first.Rules.Mode.Gain(r.mean.value)
}

func (r *row) measureAgainst(first *row) {
	mode, tasks := r.View.Rules.Mode, len(r.runs)
	r.lead, r.improvement = intervalOf(first.estimate.Minus(r.estimate).Times(mode.Gain(1))), stats.Improvement(first.runs, r.runs)
	if mode == sched.Min {
		r.improvement = stats.Improvement(r.runs, first.runs)
	}
	if tasks > 1 {
		r.iqmLead = bootstrapped(slices.Concat(first.runs, r.runs), func(both [][]float64) float64 {
			return mode.Gain(stats.IQM(both[:tasks]...) - stats.IQM(both[tasks:]...))
		})
	}
}

func shownByAll(views []*state.View) []string {
	return slices.DeleteFunc(views[0].Scoring.Named(), func(name string) bool {
		return slices.ContainsFunc(views, func(v *state.View) bool { return !slices.Contains(v.Scoring.Named(), name) })
	})
}

func (r *row) shown(name string) interval {
	return intervalOf(r.winner.Shown[slices.Index(r.View.Scoring.Named(), name)])
}

// params returns the winner's tuned values.
func (r *row) params() space.Point { return r.View.Tuned(r.winner.Trials[0].Point) }

// spent returns how many configurations the search tried, and for how long its trials ran.
// For a rerun, that is the search that chose its configuration.
func (r *row) spent() (configurations int, ran time.Duration) {
	if search := r.View.Search; search != nil {
		for _, spent := range search.Spent {
			if r.params().Only(spent.Group.Names()).Key() == spent.Group.Key() {
				return spent.Configurations, time.Duration(spent.Seconds * float64(time.Second))
			}
		}
	}
	for _, t := range r.Trials {
		if ran += t.Runtime(r.View.LastEvent); t.Config == t.ID && t.Attempt.Number > 0 {
			configurations++
		}
	}
	return configurations, ran
}
