package spec

import (
	"slices"
	"strings"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// readBaselines reads one table, or a list of them.
func (l *loader) readBaselines() {
	for i, item := range l.at("search.baseline").items() {
		if baseline := l.readBaseline(item); i == 0 {
			l.Search.Baseline = baseline
		} else {
			l.Search.MoreBaselines = append(l.Search.MoreBaselines, baseline)
		}
	}
}

func (l *loader) readBaseline(n *node) space.Point {
	before := len(l.doc.mistakes)
	given := l.readSettings(n.ownKeys(), "")
	baseline := l.Search.Space.Resolve(given)
	if len(l.doc.mistakes) > before {
		return baseline
	}
	for _, s := range given {
		computed, active := baseline.Get(s.Name)
		if _, agrees := constant(computed).Admit(s.Value); active && !agrees {
			n.fail("the baseline sets %s to %s, but it is derived, and is %s there; set only what it is computed from", s.Name, s.Value.JSON(), computed.JSON())
		}
	}
	if !l.Satisfies(baseline) {
		n.fail("the baseline (%s) breaks a constraint; change one or the other", text.Point(baseline))
	}
	return baseline
}

func (l *loader) readSettings(entries []*node, prefix string) (settings space.Point) {
	for _, n := range entries {
		name := prefix + n.Key
		switch p := l.param(name); {
		case p != nil:
			value, ok := p.Admit(n.value())
			if !ok && !p.IsDerived() {
				n.fail("the baseline's %s = %s is not among that parameter's values; change it, or widen the parameter", name, n.value().JSON())
			}
			settings = append(settings, space.Setting{Name: name, Value: value})
		case n.isTable() && slices.ContainsFunc(l.names, func(known string) bool { return strings.HasPrefix(known, name+".") }):
			settings = append(settings, l.readSettings(n.entries(), name+".")...)
		default:
			n.fail("the baseline sets %q, which is not a parameter; %s", name, text.Suggest(name, l.names))
		}
	}
	return settings
}

func constant(v space.Value) space.Param {
	return space.Param{Domain: space.Choice{Values: []space.Value{v}}}
}
