package spec

import (
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// maxTasks is the most combinations that search.across may have.
const maxTasks = 10_000

func (l *loader) readAcross(t *table) {
	scoring := &l.Search.Scoring
	names, before := t.texts("across"), len(t.doc.mistakes)
	aggregate := oneOf(t, "aggregate", sched.Mean, sched.Mean, sched.Normalized, sched.Worst, sched.IQM)
	if len(names) == 0 {
		if aggregate == sched.IQM { // which is over seeds too
			scoring.Aggregate = aggregate
		} else if n := t.get("aggregate"); n != nil {
			n.warn("search.aggregate does nothing without search.across")
		}
		return
	}
	for _, name := range names {
		l.checkAcross(t.get("across"), name)
	}
	if len(t.doc.mistakes) > before {
		return
	}
	tasks := l.Search.Space.Needed(names)
	if tasks.Size() > maxTasks {
		t.get("across").fail("search.across makes %s tasks, and the limit is %d; list fewer values", text.Number(tasks.Size()), maxTasks)
		return
	}
	scoring.Across, scoring.Tasks, scoring.Aggregate = tasks.Names(), int(tasks.Size()), aggregate
	for _, p := range l.Search.Space {
		if p.Searched() && !slices.Contains(names, p.Name) && l.DependsOnTask(p.Name) {
			l.declared[p.Name].fail("%s is tuned, so it cannot depend on search.across: a configuration is the same on every task; drop its when", p.Name)
		}
	}
}

func (l *loader) checkAcross(n *node, name string) {
	i := slices.IndexFunc(l.Search.Space, func(p space.Param) bool { return p.Name == name })
	switch {
	case i < 0:
		n.fail("search.across names %q, which is not a parameter; %s", name, text.Suggest(name, l.names))
	case len(l.Search.Space[i].DependsOn()) > 0:
		n.fail("search.across names %s, which depends on other parameters; give it a plain list of values", name)
	case l.Search.Space[i].Len() == 0:
		n.fail("search.across names %s, whose values cannot be listed; give it a list, such as [0, 1, 2]", name)
	}
}

func (l *loader) readCompare(t *table) {
	name := t.text("compare", "")
	if name == "" {
		return
	}
	n, i := t.get("compare"), slices.Index(l.names, name)
	switch {
	case i < 0:
		n.fail("search.compare names %q, which is not a parameter; %s", name, text.Suggest(name, l.names))
	case l.Metric.Name == "":
		n.fail("search.compare needs a metric to compare by; add [metric]")
	case len(l.Search.Space[i].DependsOn()) > 0 || l.Search.Space[i].Len() < 2:
		n.fail(`search.compare names %s, which must be a plain list of two or more values, such as ["ppo", "sac"]`, name)
	case l.DependsOnTask(name):
		n.fail("%s is in both search.compare and search.across; keep it in one", name)
	default:
		l.Search.Scoring.Compare = name
	}
}

// DependsOnTask reports whether a parameter is in search.across, or is computed
// from one that is.
func (s *Sweep) DependsOnTask(name string) bool {
	isTask := func(p space.Param) bool { return slices.Contains(s.Search.Scoring.Across, p.Name) }
	return len(s.Search.Scoring.Across) > 0 && slices.ContainsFunc(s.Search.Space.Needed([]string{name}), isTask)
}
