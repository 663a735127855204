package spec

import (
	"cmp"
	"slices"

	"sweeptui/sched/search"
	"sweeptui/sched/space"
	"sweeptui/text"
)

func (l *loader) readSearch() {
	s := &l.Search
	s.Mode, s.Repeats = l.Rules.Mode, max(s.Repeats, 1)
	if l.at("search.confirm") == nil {
		s.Confirm = search.Adaptive
	}
	l.readAcross()
	l.checkScales()
	l.checkCompare()
	s.Algorithm = cmp.Or(s.Algorithm, l.defaultAlgorithm())
	learns := s.Algorithm != search.Grid && s.Algorithm != search.Random
	if l.Metric.Name == "" {
		if s.Confirm > 0 {
			l.at("search.confirm").fail("search.confirm needs a metric to name finalists by; add [metric]")
		}
		if learns {
			l.at("search.algorithm").warn("without [metric], %s has nothing to learn from and draws at random", s.Algorithm)
		}
		s.Confirm = 0
	}
	switch runs := s.Repeats * s.Scoring.Tasks; {
	case l.Trials == 0:
	case l.Trials < s.Repeats:
		l.at("search.repeats").fail("search.repeats is %d, but trials allows only %d runs in all; raise trials", s.Repeats, l.Trials)
	case l.Trials < runs:
		l.at("search.across").fail("each configuration needs %d runs to cover search.across, but trials allows only %d in all; raise trials", runs, l.Trials)
	}
	if s.Algorithm == search.Grid {
		l.checkGrid()
	}
	if len(l.LearnFrom) > 0 && !learns {
		l.at("search.learn_from").warn(`a %s search learns nothing from earlier sweeps; set algorithm = "gp"`, s.Algorithm)
	}
	l.readConstraints()
	l.readBaselines()
}

func (l *loader) defaultAlgorithm() search.Algorithm {
	hasRange := slices.ContainsFunc(l.Search.Space, func(p space.Param) bool {
		_, ok := p.Base().(space.Range)
		return ok
	})
	switch {
	case !hasRange && l.Trials == 0:
		return search.Grid
	case l.Metric.Name == "":
		return search.Random
	}
	return search.Default
}

func (l *loader) checkGrid() {
	for _, p := range l.Search.Space {
		if p.Len() == 0 {
			l.declared[p.Name].fail("a grid cannot list the values of %s; give the range a step, or choose another algorithm", p.Name)
			return
		}
	}
	if size := l.Search.Space.Size() * float64(l.Search.Repeats); size > MaxTrials && l.Trials == 0 {
		l.at("params").fail("the grid has %s trials, and the limit is %d; set trials to sample it, or list fewer values", text.Number(size), MaxTrials)
	}
}
