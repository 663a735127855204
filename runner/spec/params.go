package spec

import (
	"slices"
	"strings"

	"sweeptui/sched/space"
)

func (l *loader) readParams() {
	for _, n := range l.at("params").ownKeys() {
		l.readParam(n, []string{n.Key})
	}
	l.applyZips()
	l.readRules()
}

func (l *loader) readParam(n *node, path []string) {
	if len(l.names) == MaxParams {
		l.at("params").fail("there are more than %d parameters, which is the limit; keep fixed settings in the script's own file", MaxParams)
		return
	}
	if isGroup(n) {
		l.groups = append(l.groups, n)
		for _, child := range n.entries() {
			l.readParam(child, append(slices.Clip(path), child.Key))
		}
		return
	}
	name := strings.Join(path, ".")
	if l.declared[name] != nil || name == "" {
		n.fail("the parameter %q is declared twice or has no name; rename it", name)
		return
	}
	if len(path) > 1 {
		l.Paths[name] = path
	}
	l.names, l.declared[name] = append(l.names, name), n
	l.Search.Space = append(l.Search.Space, space.Param{Name: name, Domain: l.readDomain(name, n)})
}

func isGroup(n *node) bool {
	kind, _ := kindOf(n)
	return kind == "" && len(n.entries()) > 0
}

// param returns the parameter of this name, or nil.
func (s *Sweep) param(name string) *space.Param {
	if i := slices.IndexFunc(s.Search.Space, func(p space.Param) bool { return p.Name == name }); i >= 0 {
		return &s.Search.Space[i]
	}
	return nil
}

func (l *loader) use(names ...string) {
	for _, name := range names {
		l.used[name] = true
	}
}

// isUsed reports whether the file names the parameter or its group anywhere.
func (l *loader) isUsed(name string) bool {
	path := l.Paths[name]
	return l.used[name] || path != nil && l.used[path[0]]
}

func (l *loader) warnOfUnusedParams() {
	used := slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return !l.isUsed(name) })
	// What a used parameter's rules read is used too.
	used = l.Search.Space.Needed(used).Names()
	for _, name := range l.names {
		if !slices.Contains(used, name) {
			l.declared[name].warn("nothing uses the parameter %q; add {%s} or {args} to the command", name, name)
		}
	}
}
