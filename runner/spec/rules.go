package spec

import (
	"errors"
	"slices"
	"strings"

	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/formula"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// readRules reads when and expr, which may name parameters that come later.
func (l *loader) readRules() {
	plain := slices.Clone(l.Search.Space)
	for i, name := range l.names {
		t, p := l.detailed[name], &l.Search.Space[i]
		if t == nil {
			continue
		}
		if f := l.readRule(t["expr"]); f != nil {
			p.Domain = space.Derived{Rule: f}
		}
		if f := l.readRule(t.at("when")); f != nil {
			p.Domain = space.Conditional{Domain: p.Domain, When: f}
		}
	}
	l.solveSums()
	if cycle := findCycle(l.Search.Space); cycle != nil {
		l.declared[cycle[0]].fail("%s depends on itself (%s); take one of these out of its when or expr", cycle[0], strings.Join(cycle, " needs "))
		l.Search.Space = plain
	}
	l.refuseStrayConditions()
	l.foldConstants()
	l.findOptional()
}

func (l *loader) readRule(n *node) *formula.Formula {
	if n == nil {
		return nil
	}
	source, ok := n.text()
	if !ok {
		return nil
	}
	f, err := formula.Compile(source, l.names)
	if err != nil {
		n.failWith(err)
		return nil
	}
	return f
}

// findCycle returns a chain of parameters that ends where it began, or nil.
func findCycle(s space.Space) []string {
	needs := map[string][]string{}
	for _, p := range s {
		needs[p.Name] = p.DependsOn()
	}
	var follow func(chain, names []string) []string
	follow = func(chain, names []string) []string {
		for _, name := range names {
			if start := slices.Index(chain, name); start >= 0 {
				return append(chain[start:], name)
			}
			if cycle := follow(append(chain, name), needs[name]); cycle != nil {
				return cycle
			}
			delete(needs, name)
		}
		return nil
	}
	return follow(nil, s.Names())
}

// refuseStrayConditions finds a when that would pass for a constant in a group.
func (l *loader) refuseStrayConditions() {
	for _, group := range l.groups {
		for _, n := range group.entries() {
			if n.Kind != space.KindText || fold(n.Key) != "when" {
				continue
			}
			if f, err := formula.Compile(n.Scalar.String(), l.names); err == nil && len(f.Params) > 0 {
				n.fail("%s has no range to go with; put it beside one, as in { choice = [1], when = ... }", n.name())
			}
		}
	}
}

// foldConstants makes a constant of what is derived from constants alone, so
// that setup can use it and tables need no column for it.
func (l *loader) foldConstants() {
	s := l.Search.Space
	for i, p := range s {
		if !p.IsDerived() {
			continue
		}
		needed := s.Needed([]string{p.Name})
		if value, ok := needed.Resolve(nil).Get(p.Name); ok && len(needed.Searched()) == 0 {
			s[i].Domain = space.Choice{Values: []space.Value{value}}
			l.use(p.DependsOn()...)
		}
	}
}

func (l *loader) findOptional() {
	l.optional = map[string]bool{}
	if !l.Search.Space.HasRules() {
		return
	}
	for _, point := range l.probes(l.names) {
		if l.Search.Space.Check(point) != nil {
			continue
		}
		for _, p := range l.Search.Space {
			if _, active := point.Get(p.Name); !active || p.When() != nil {
				l.optional[p.Name] = true
			}
		}
	}
}

// refuseOptional reports whether a placeholder may be left without a value.
// The options are those that stand before the placeholders of a command.
func (l *loader) refuseOptional(n *node, required []string, options map[string]string) (refused bool) {
	for _, name := range required {
		if l.optional[name] {
			argument := name
			if option := strings.TrimLeft(options[name], "-"); command.SameOption(option, name) {
				argument = option
			}
			n.fail("{%s} has no value where that parameter is inactive; write {arg:%s} for the option with its value, and both are left out there, or derive a parameter with expr = \"%[1]s ?? 0\"", name, argument)
			refused = true
		}
	}
	return refused
}

// tryRules finds the rules that fail at a point that the constraints allow,
// and the conditions that never hold.
func (l *loader) tryRules() {
	s := l.Search.Space
	if !s.HasRules() {
		return
	}
	before := len(l.doc.mistakes)
	for _, p := range s {
		if when, ok := p.When().(*formula.Formula); ok {
			l.detailed[p.Name].at("when").failWith(l.tryCondition(when))
		}
	}
	if len(l.doc.mistakes) > before {
		return
	}
	seen := map[string]bool{}
	for _, point := range l.probes(l.names) {
		for _, setting := range point {
			seen[setting.Name] = true
		}
		failure, failed := errors.AsType[*space.RuleError](s.Check(point))
		if failed && l.meetsConstraints(point) {
			at := point.Only(s.Needed([]string{failure.Param}).Searched().Names())
			l.declared[failure.Param].fail("%v (at %s); mend it, or rule that out with a constraint", failure, text.Point(at))
			return
		}
	}
	for _, p := range s {
		if when := p.When(); when != nil && !seen[p.Name] && len(s.Needed(when.Reads()).Searched()) > 0 {
			l.detailed[p.Name].at("when").warn("%q held at none of the points looked at, so %s may never be active; check the values in it", when, p.Name)
		}
	}
}
