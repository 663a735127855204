package spec

import (
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// maxTasks is the most combinations that search.across may have.
const maxTasks = 10_000

func (l *loader) readAcross() {
	n, scoring, before := l.at("search.across"), &l.Search.Scoring, len(l.doc.mistakes)
	// What search.zip ties to a task goes with it by itself.
	names := slices.DeleteFunc(slices.Clone(scoring.Across), func(name string) bool {
		return slices.Contains(scoring.Across, l.leaderOf(name))
	})
	scoring.Across = nil
	if len(names) == 0 {
		// The interquartile mean is over seeds too.
		if scoring.Aggregate != sched.IQM {
			scoring.Aggregate = ""
			if written := l.at("search.aggregate"); written != nil {
				written.warn("search.aggregate does nothing without search.across")
			}
		}
		return
	}
	for _, name := range names {
		l.checkListed(n, name)
	}
	if len(l.doc.mistakes) > before {
		return
	}
	tasks := l.Search.Space.Needed(names)
	if tasks.Size() > maxTasks {
		n.fail("search.across makes %s tasks, and the limit is %d; list fewer values", text.Number(tasks.Size()), maxTasks)
		return
	}
	scoring.Across, scoring.Tasks = tasks.Names(), int(tasks.Size())
	for _, p := range l.Search.Space {
		if p.Searched() && !slices.Contains(names, p.Name) && l.DependsOnTask(p.Name) {
			l.declared[p.Name].fail("%s is tuned, so it cannot depend on search.across: a configuration is the same on every task; drop its when", p.Name)
		}
	}
}

func (l *loader) readScales(n *node) {
	for _, item := range n.items() {
		if pair := numbers(item); item.must(len(pair) == 2, "a list of pairs, such as [[0, 100], [-5, 5]]") {
			l.Search.Scoring.Scales = append(l.Search.Scoring.Scales, [2]float64(pair))
		}
	}
}

func (l *loader) checkScales() {
	if s := l.Search.Scoring; len(s.Scales) > 0 && (s.Aggregate != sched.Normalized || len(s.Scales) != s.Tasks) {
		l.at("search.scales").fail(`search.scales goes with aggregate = "normalized", and needs a pair for each of the %d tasks`, s.Tasks)
	}
}

// checkListed reports whether a name in a key is that of a plain list of values.
func (l *loader) checkListed(n *node, name string) bool {
	switch p := l.param(name); {
	case p == nil:
		n.fail("%s names %q, which is not a parameter; %s", n.name(), name, text.Suggest(name, l.names))
	case len(p.DependsOn()) > 0:
		n.fail("%s names %s, which depends on other parameters; give it a plain list of values", n.name(), name)
	case p.Len() == 0:
		n.fail("%s names %s, whose values cannot be listed; give it a list, such as [0, 1, 2]", n.name(), name)
	default:
		return true
	}
	return false
}

func (l *loader) checkCompare() {
	n, name := l.at("search.compare"), l.Search.Scoring.Compare
	switch {
	case name == "" || !l.checkListed(n, name):
	case l.param(name).Len() == 1:
		n.fail(`search.compare names %s, which has only one value; list those to compare, as in ["ppo", "sac"]`, name)
	case l.DependsOnTask(name):
		n.fail("%s is in both search.compare and search.across; keep it in one", name)
	}
}

// DependsOnTask reports whether a parameter is in search.across, or is computed
// from one that is.
func (s *Sweep) DependsOnTask(name string) bool {
	isTask := func(p space.Param) bool { return slices.Contains(s.Search.Scoring.Across, p.Name) }
	return len(s.Search.Scoring.Across) > 0 && slices.ContainsFunc(s.Search.Space.Needed([]string{name}), isTask)
}
