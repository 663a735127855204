package spec

import (
	"fmt"
	"slices"
	"strings"

	"sweeptui/runner/spec/configfile"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// table holds what a file has written for some keys, by their dotted names.
type table map[string]*node

// at returns a key's node, or nil if the file lacks it.
func (t table) at(name string) *node {
	n, known := t[name]
	if !known {
		panic("spec: the table of keys has no " + name)
	}
	return n
}

// readTable reads keys, in any letter case, from a table that may be nil. Any other
// key in it is a mistake.
func (d *document) readTable(from *node, keys []key) table {
	if from != nil && !from.mustBeTable() {
		from = nil
	}
	t, written := table{}, d.matchKeys(from, keys)
	for _, k := range keys {
		n := written[k.name]
		t[k.name] = n
		switch {
		case k.keys != nil:
			for name, inner := range d.readTable(n, k.keys) {
				t[k.name+"."+name] = inner
			}
		case n != nil && k.read != nil:
			k.read(n)
		case n == nil && k.byDefault != "":
			k.read(d.defaultOf(k))
		case n == nil && k.required != "" && from != nil:
			from.fail("%s has no %s; add one, as in %[2]s = %s", from.heading(), k.name, k.required)
		}
	}
	return t
}

func (d *document) matchKeys(from *node, keys []key) map[string]*node {
	written := map[string]*node{}
	for _, n := range from.entries() {
		name := fold(n.Key)
		switch {
		case find(keys, name) == nil:
			n.fail("unknown key %q; %s", n.Key, d.remedyFor(name, keys))
		case written[name] != nil:
			n.fail("%s and %s are the same key; keep one", written[name].name(), n.name())
		}
		written[name] = n
	}
	return written
}

func (d *document) defaultOf(k key) *node {
	var value space.Value
	if err := value.UnmarshalJSON([]byte(k.byDefault)); err != nil {
		panic("spec: the default of " + k.name + " is no JSON")
	}
	return &node{configfile.NewNode(k.name, value), d, []string{k.name}}
}

func (d *document) remedyFor(name string, among []key) string {
	if _, near := text.Nearest(name, namesOf(among)); near {
		return text.Suggest(name, namesOf(among))
	}
	if find(d.keys, name) != nil {
		return "it belongs at the top of the file, above the first [section]"
	}
	for _, section := range d.keys {
		if find(section.keys, name) != nil {
			return fmt.Sprintf("it belongs under [%s]", section.name)
		}
	}
	return text.Suggest(name, namesOf(among))
}

func find(keys []key, name string) *key {
	if i := slices.IndexFunc(keys, func(k key) bool { return k.name == name }); i >= 0 {
		return &keys[i]
	}
	return nil
}

func namesOf(keys []key) (names []string) {
	for _, k := range keys {
		names = append(names, k.name)
	}
	return names
}

func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// IsKey reports whether a dotted name begins with a top-level key of a sweep file.
func IsKey(name string) bool {
	first, _, _ := strings.Cut(name, ".")
	return find(unboundKeys(), first) != nil
}

// unboundKeys returns the table of keys for those who read no file by it.
func unboundKeys() []key { return (&loader{Sweep: &Sweep{}}).keys() }
