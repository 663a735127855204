package spec

import (
	"fmt"
	"slices"
	"strings"

	"sweeptui/sched/space"
)

func (l *loader) readZip(n *node) {
	groups := n.items()
	if len(groups) > 0 && groups[0].Kind != space.KindList {
		groups = []*node{n}
	}
	for _, group := range groups {
		if names, ok := group.texts(); ok && group.must(len(names) > 1, `two or more parameters in a list, as in [["model", "batch_size"]]`) {
			l.zips = append(l.zips, names)
		}
	}
}

func (l *loader) isZipped(name string) bool { return slices.Contains(slices.Concat(l.zips...), name) }

// zip holds lists of one length that move together.
type zip struct {
	names   []string
	columns [][]space.Value
}

// applyZips lets one list of each group lead, and derives the others from it, so
// that a search has one choice to make. Only a list without repeats can lead.
// Where there is none, a constraint keeps the lists together.
func (l *loader) applyZips() {
	n, scoring := l.at("search.zip"), l.Search.Scoring
	isUntuned := func(name string) bool { return name == scoring.Compare || slices.Contains(scoring.Across, name) }
	var taken []string
	for _, names := range l.zips {
		z, ok := l.zipOf(n, names, &taken)
		if !ok || len(z.columns[0]) == 1 {
			continue
		}
		anyUntuned := slices.ContainsFunc(names, isUntuned)
		leader := slices.IndexFunc(names, func(name string) bool {
			return l.param(name).Len() == len(z.columns[0]) && isUntuned(name) == anyUntuned
		})
		switch {
		case leader < 0 && anyUntuned:
			n.fail("search.zip joins %s, of which one in search.across or search.compare must list each value once", strings.Join(names, " and "))
		case leader < 0:
			l.constraints, l.Search.Constraints = append(l.constraints, z), append(l.Search.Constraints, z)
		default:
			for i, name := range names {
				if i != leader {
					l.param(name).Domain = space.Derived{Rule: follower{names[leader], z.columns[leader], z.columns[i]}}
				}
			}
		}
	}
}

func (l *loader) zipOf(n *node, names []string, taken *[]string) (zip, bool) {
	z := zip{names: names}
	for _, name := range names {
		if slices.Contains(*taken, name) {
			n.fail("search.zip names %s twice; put all that move together in one list", name)
			return z, false
		}
		*taken = append(*taken, name)
		if !l.checkListed(n, name) {
			return z, false
		}
		if l.detailed[name] != nil {
			n.fail("search.zip names %s, which is no plain list; write its values, as in [1, 2, 3]", name)
			return z, false
		}
		var column []space.Value
		for _, item := range l.declared[name].items() {
			column = append(column, item.value())
		}
		z.columns = append(z.columns, column)
		if len(column) != len(z.columns[0]) {
			n.fail("search.zip joins %s, which lists %d, and %s, which lists %d; give them as many values each", names[0], len(z.columns[0]), name, len(column))
			return z, false
		}
	}
	return z, len(z.columns[0]) > 0
}

func (z zip) Reads() []string { return z.names }
func (z zip) String() string  { return "search.zip" }

// Value says whether the point has the values of one place in the lists.
func (z zip) Value(p space.Point) (space.Value, error) {
	for place := range z.columns[0] {
		row := make(space.Point, len(z.names))
		for i, name := range z.names {
			row[i] = space.Setting{Name: name, Value: z.columns[i][place]}
		}
		if !slices.ContainsFunc(row, func(s space.Setting) bool { return !slices.Contains(p, s) }) {
			return space.Bool(true), nil
		}
	}
	return space.Bool(false), nil
}

// follower is the rule of a list that moves with another.
type follower struct {
	leader   string
	from, to []space.Value
}

func (f follower) Reads() []string { return []string{f.leader} }
func (f follower) String() string  { return "paired with " + f.leader }

func (f follower) Value(p space.Point) (space.Value, error) {
	value, _ := p.Get(f.leader)
	place := slices.Index(f.from, value)
	if place < 0 {
		return space.Value{}, fmt.Errorf("search.zip pairs no value with %s = %s", f.leader, value.JSON())
	}
	return f.to[place], nil
}

// leaderOf returns the parameter that search.zip has another follow, or "".
func (s *Sweep) leaderOf(name string) string {
	var f follower
	if p := s.param(name); p != nil {
		derived, _ := p.Base().(space.Derived)
		f, _ = derived.Rule.(follower)
	}
	return f.leader
}
