package spec

import (
	"errors"
	"slices"

	"sweeptui/runner/spec/formula"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
)

// Satisfies reports whether a point meets every constraint, as space.Meets
// says, and all its derived parameters could be computed.
func (s *Sweep) Satisfies(p space.Point) bool {
	return s.meetsConstraints(p) && s.Search.Space.Check(p) == nil
}

func (s *Sweep) meetsConstraints(p space.Point) bool {
	return !slices.ContainsFunc(s.constraints, func(c space.Rule) bool { return !space.Meets(p, c) })
}

// ConstrainedParams returns the parameters that some constraint depends on.
func (s *Sweep) ConstrainedParams() []string {
	var names []string
	for _, c := range s.constraints {
		names = append(names, c.Reads()...)
	}
	return s.Search.Space.Needed(names).Names()
}

// Unsatisfiable returns the mistake of constraints that no point meets.
func (s *Sweep) Unsatisfiable() error {
	return Mistake{s.File, s.constraintsLine, "no combination of the parameters meets the constraints; loosen them"}
}

// GridSize counts the points of the grid that meet the constraints, up to a
// limit. It returns the limit when they are too hard to find.
func (s *Sweep) GridSize(limit int) int {
	size := s.Search.Space.Size()
	if len(s.constraints) == 0 {
		return int(min(size, float64(limit)))
	}
	patience := search.MaxScan
	if size > search.MaxScan {
		patience = affordable(s.Search.Space)
	}
	count, cursor := 0, s.Search.Space.Cursor()
	for count < limit && patience > 0 {
		point, ok := cursor.Next()
		switch {
		case !ok:
			return count
		case s.Satisfies(point):
			count++
		default:
			cursor.Skip(s.Search.Constraints)
			patience--
		}
	}
	return limit
}

func (l *loader) readConstraints() {
	n := l.at("search.constraints")
	l.constraintsLine = n.line()
	for _, source := range l.constraintSources {
		f, err := formula.Compile(source, l.names)
		if err == nil {
			err = l.tryCondition(f)
		}
		if err != nil {
			n.failWith(err)
			continue
		}
		l.constraints = append(l.constraints, f)
		l.Search.Constraints = append(l.Search.Constraints, f.Conjuncts()...)
	}
}

// tryCondition returns an error if the formula gives true or false at no probe
// where it applies.
func (l *loader) tryCondition(f *formula.Formula) error {
	var failure error
	for _, p := range l.probes(f.Params) {
		_, err := f.Holds(p)
		if err == nil {
			return nil
		}
		if !errors.Is(err, space.ErrInactive) {
			failure = err
		}
	}
	return failure
}
