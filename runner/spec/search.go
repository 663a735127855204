package spec

import (
	"math"
	"slices"

	"sweeptui/sched/search"
	"sweeptui/sched/space"
	"sweeptui/text"
)

func (l *loader) readSearch() {
	l.Trials = l.top.integer("trials", 0, 1, MaxTrials)
	t := l.top.section("search")
	s := &l.Search
	s.Mode = l.Rules.Mode
	s.Seed = int64(l.top.integer("seed", 0, 0, math.MaxUint32))
	s.Repeats = t.integer("repeats", 1, 1, MaxTrials)
	l.FirstRepeat = t.integer("first_repeat", 1, 1, math.MaxInt32)
	s.Confirm = t.integer("confirm", search.Adaptive, 0, MaxTrials)
	l.readAcross(t)
	l.readCompare(t)
	s.Algorithm = oneOf(t, "algorithm", l.defaultAlgorithm(), search.Grid, search.Random, search.TPE, search.GP)
	if l.Metric.Name == "" {
		if s.Confirm > 0 {
			t.get("confirm").fail("search.confirm needs a metric to name finalists by; add [metric]")
		}
		if s.Algorithm == search.TPE || s.Algorithm == search.GP {
			t.get("algorithm").warn("without [metric], %s has nothing to learn from and draws at random", s.Algorithm)
		}
		s.Confirm = 0
	}
	if l.Trials > 0 && l.Trials < s.Repeats {
		t.get("repeats").fail("search.repeats is %d, but trials allows only %d runs in all; raise trials", s.Repeats, l.Trials)
	}
	if runs := s.Repeats * s.Scoring.Tasks; l.Trials >= s.Repeats && l.Trials < runs {
		t.get("across").fail("each configuration needs %d runs to cover search.across, but trials allows only %d in all; raise trials", runs, l.Trials)
	}
	if s.Algorithm == search.Grid {
		l.checkGrid(t)
	}
	l.readConstraints(t)
	l.readBaselines(t)
	l.readLearnFrom(t)
}

func (l *loader) readLearnFrom(t *table) {
	for _, path := range t.texts("learn_from") {
		l.LearnFrom = append(l.LearnFrom, resolvePath(l.base, path))
	}
	if a := l.Search.Algorithm; len(l.LearnFrom) > 0 && (a == search.Grid || a == search.Random) {
		t.get("learn_from").warn(`a %s search learns nothing from earlier sweeps; set algorithm = "gp"`, a)
	}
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

func (l *loader) checkGrid(t *table) {
	for _, p := range l.Search.Space {
		if p.Len() == 0 {
			l.declared[p.Name].fail("a grid cannot list the values of %s; give the range a step, or choose another algorithm", p.Name)
			return
		}
	}
	if size := l.Search.Space.Size() * float64(l.Search.Repeats); size > MaxTrials && l.Trials == 0 {
		t.doc.note(&t.doc.mistakes, l.top.get("params"),
			"the grid has "+text.Number(size)+" trials, and the limit is "+text.Number(MaxTrials)+"; set trials to sample it, or list fewer values")
	}
}
