package spec

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// readBaselines reads one table, or a list of them.
func (l *loader) readBaselines(search *table) {
	n := search.get("baseline")
	if n == nil || n.value().Kind() != space.KindList {
		l.Search.Baseline = l.readBaseline(search.section("baseline"))
		return
	}
	for i, item := range n.items() {
		if baseline := l.readBaseline(item.table()); i == 0 {
			l.Search.Baseline = baseline
		} else {
			l.Search.MoreBaselines = append(l.Search.MoreBaselines, baseline)
		}
	}
}

func (l *loader) readBaseline(t *table) space.Point {
	if !t.present() {
		return nil
	}
	// What the baseline leaves out is the first choice, or the middle of a range.
	baseline := l.Search.Space.Free().Resolve(nil)
	before := len(t.doc.mistakes)
	for _, n := range t.entries() {
		l.setBaseline(baseline, n, n.key())
	}
	baseline = l.Search.Space.Resolve(baseline)
	if len(t.doc.mistakes) == before && !l.Satisfies(baseline) {
		t.at.fail("the baseline (%s) breaks a constraint; change one or the other", text.Point(baseline))
	}
	return baseline
}

func (l *loader) setBaseline(baseline space.Point, n *node, name string) {
	i := slices.Index(l.names, name)
	switch {
	case i >= 0 && l.Search.Space[i].IsDerived():
		n.fail("the baseline sets %s, which is derived; set what it is computed from", name)
	case i >= 0:
		v, ok := l.Search.Space[i].Admit(n.value())
		if !ok {
			n.fail("the baseline's %s = %s is not among that parameter's values; change it, or widen the parameter", name, n.value().JSON())
		}
		copy(baseline, baseline.With(name, v))
	case n.isTable() && slices.ContainsFunc(l.names, func(known string) bool { return strings.HasPrefix(known, name+".") }):
		for _, child := range n.children() {
			l.setBaseline(baseline, child, name+"."+child.key())
		}
	default:
		n.fail("the baseline sets %q, which is not a parameter; %s", name, text.Suggest(name, l.names))
	}
}

// items returns the elements of a list. They have no line of their own, so a
// mistake in one is reported at the list's.
func (n *node) items() []*node {
	var primitives []toml.Primitive
	_ = n.doc.meta.PrimitiveDecode(n.primitive, &primitives) // any list decodes
	items := make([]*node, len(primitives))
	for i, primitive := range primitives {
		items[i] = &node{doc: n.doc, path: n.path, primitive: primitive}
		_ = n.doc.meta.PrimitiveDecode(primitive, &items[i].raw) // as does any value
	}
	return items
}
