// Package compare sets the winners of several searches side by side, and writes
// that as a table. It takes each winner and its runs from the sweep's own ranking.
package compare

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"sweeptui/runner/results"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// Search is a whole sweep, or one of its groups under search.compare.
type Search struct {
	Name string
	View *state.View
	// Trials are those of this search, and Standings ranks its configurations.
	Trials    []*state.Trial
	Standings []*sched.Standing
}

// Winner is nil if no configuration has a score and keeps within metric.require. A
// rerun chooses nothing, so its one configuration counts even if it breaks a limit.
func (s Search) Winner() *sched.Standing {
	if s.View.Search != nil && len(s.Standings) == 1 {
		return s.Standings[0]
	}
	return sched.Winner(s.Standings)
}

// Task returns the number that this search gives to a task, or -1.
func (s Search) Task(task space.Point) int {
	return slices.IndexFunc(s.View.Tasks, func(own space.Point) bool {
		return len(own) == len(task) && !slices.ContainsFunc(task, func(setting space.Setting) bool {
			value, _ := own.Get(setting.Name)
			return value != setting.Value
		})
	})
}

// Searches lists those of some sweeps, and refuses sweeps whose scores do not compare.
func Searches(views ...*state.View) (searches []Search, err error) {
	for i, name := range names(views) {
		if err := checkAlike(views[0], views[i]); err != nil {
			return nil, err
		}
		for _, s := range groupsOf(views[i]) {
			if s.Name == "" {
				s.Name = name
			} else if len(views) > 1 {
				s.Name = name + ": " + s.Name
			}
			searches = append(searches, s)
		}
	}
	return searches, nil
}

// names returns the briefest kind of name that tells all the sweeps apart.
func names(views []*state.View) (names []string) {
	for _, nameOf := range []func(*state.View) string{
		func(v *state.View) string { return v.Name },
		func(v *state.View) string { return filepath.Base(string(v.Folder)) },
		func(v *state.View) string { return folder.Short(v.Folder) },
	} {
		names = nil
		for _, v := range views {
			names = append(names, text.Clean(nameOf(v)))
		}
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(views) {
			break
		}
	}
	return names
}

// groupsOf returns the groups in the order of their winners. A sweep without
// search.compare is one group, which has no name.
func groupsOf(v *state.View) (searches []Search) {
	standings := v.Standings()
	for _, g := range v.GroupResults(standings) {
		trials := slices.DeleteFunc(slices.Clone(v.Trials), func(t *state.Trial) bool { return v.Groups[t.Group] != g.Value })
		searches = append(searches, Search{label(v.Scoring.Compare, g.Value), v, trials, g.Standings})
	}
	if searches == nil {
		return []Search{{"", v, v.Trials, standings}}
	}
	return searches
}

// label leaves out a parameter's name if its value speaks for itself.
func label(name string, value space.Value) string {
	if value.Kind() == space.KindText {
		return text.Value(value)
	}
	return text.Clean(name) + "=" + text.Value(value)
}

// TaskName is a task's heading in a table or a figure.
func TaskName(task space.Point) string {
	if len(task) == 1 {
		return label(task[0].Name, task[0].Value)
	}
	return text.Point(task)
}

// checkAlike says why two sweeps measure different things, if they do.
func checkAlike(a, b *state.View) error {
	differ := func(how, inA, inB string) error {
		return fmt.Errorf("%s and %s do not compare: they %s, %s and %s; run one again with the other's settings",
			folder.Short(a.Folder), folder.Short(b.Folder), how, inA, inB)
	}
	lacks := func(task space.Point) bool { return Search{View: b}.Task(task) < 0 }
	switch {
	case a.Metric != b.Metric || a.Rules.Mode != b.Rules.Mode:
		return differ("have different metrics", metricOf(a), metricOf(b))
	case !sameScore(a, b):
		return differ("score trials differently", results.Meaning(a.Sweep), results.Meaning(b.Sweep))
	case len(a.Tasks) < 2 && (a.Scoring.Aggregate == sched.IQM) != (b.Scoring.Aggregate == sched.IQM):
		return differ("join seeds differently", string(cmp.Or(a.Scoring.Aggregate, sched.Mean)), string(cmp.Or(b.Scoring.Aggregate, sched.Mean)))
	case len(a.Tasks) != len(b.Tasks) || slices.ContainsFunc(a.Tasks, lacks):
		return differ("have different tasks", tasksOf(a), tasksOf(b))
	}
	return nil
}

// sameScore accepts sweeps that have each settled on the rule that suits their
// script, as when only one of the scripts stops by patience.
func sameScore(a, b *state.View) bool {
	inA, inB := a.Referee.Rule, b.Referee.Rule
	return inA.Target == inB.Target && (inA.Statistic == inB.Statistic || a.Scoring.Statistic == "" && b.Scoring.Statistic == "")
}

func metricOf(v *state.View) string {
	if v.Metric == "" {
		return "none"
	}
	return fmt.Sprintf("%q (%s)", v.Metric, v.Rules.Mode)
}

func tasksOf(v *state.View) string {
	var tasks []string
	for _, task := range v.Tasks {
		tasks = append(tasks, text.Point(task))
	}
	return "[" + text.List(tasks, 6) + "]"
}
