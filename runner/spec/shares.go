package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/spec/formula"
	"sweeptui/sched/space"
)

// solveSums rewrites each constraint such as "a + b + c == 1" that no draw would
// meet, because a term is a range of floats. The last such term becomes what the
// others leave, and the constraint becomes that term's bounds.
func (l *loader) solveSums() {
	for i, source := range l.constraintSources {
		terms, total, ok := l.parseSum(source)
		if !ok {
			continue
		}
		for j, term := range slices.Backward(terms) {
			r, isRange := l.param(term).Domain.(space.Range)
			if !isRange || !r.Bounded() || r.Step+r.Round > 0 {
				continue
			}
			rest, err := formula.Compile(total+" - "+strings.Join(slices.Delete(terms, j, j+1), " - "), l.names)
			if err == nil {
				l.param(term).Domain = space.Derived{Rule: rest}
				l.constraintSources[i] = fmt.Sprintf("%s >= %v and %[1]s <= %[3]v", term, space.Float(r.A), space.Float(r.B))
			}
			break
		}
	}
}

// parseSum reads a sum of parameters that is to equal a number. The total is
// written as a float, as the term that is derived from it must be one.
func (l *loader) parseSum(source string) (terms []string, total string, ok bool) {
	left, right, _ := strings.Cut(source, "==")
	x, err := strconv.ParseFloat(strings.TrimSpace(right), 64)
	for term := range strings.SplitSeq(left, "+") {
		term = strings.TrimSpace(term)
		if p := l.param(term); p == nil || p.When() != nil || slices.Contains(terms, term) {
			return nil, "", false
		}
		terms = append(terms, term)
	}
	return terms, space.Float(x).String(), err == nil && len(terms) > 1
}
