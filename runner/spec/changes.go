package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// Change is one key that differs between two sweep files. Its values are as in
// JSON, or empty where a file lacks the key.
type Change struct{ Key, From, To string }

func (c Change) String() string {
	const longest = 80
	from, to := text.Shorten(c.From, longest), text.Shorten(c.To, longest)
	switch {
	case c.From == "":
		return fmt.Sprintf("%s is now %s", c.Key, to)
	case c.To == "":
		return fmt.Sprintf("%s is no longer set; it was %s", c.Key, from)
	}
	return fmt.Sprintf("%s changed from %s to %s", c.Key, from, to)
}

// Changes compares two sweep files by their keys, whatever their layout and comments.
func Changes(before, after []byte) (changes []Change) {
	old, edited := leavesOf(before), leavesOf(after)
	for _, leaf := range edited {
		if was := valueOf(old, leaf.Name); was != leaf.Value.JSON() {
			changes = append(changes, Change{leaf.Name, was, leaf.Value.JSON()})
		}
	}
	for _, leaf := range old {
		if valueOf(edited, leaf.Name) == "" {
			changes = append(changes, Change{Key: leaf.Name, From: leaf.Value.JSON()})
		}
	}
	return changes
}

func valueOf(leaves space.Point, key string) string {
	// Keys may be written in any letter case, but two parameters may differ in that alone.
	value, found := leaves.Get(key)
	if i := slices.IndexFunc(leaves, func(s space.Setting) bool { return strings.EqualFold(s.Name, key) }); !found && i >= 0 {
		value, found = leaves[i].Value, true
	}
	if !found {
		return ""
	}
	return value.JSON()
}

// leavesOf returns every value of a file that is not a table, by its dotted key.
func leavesOf(source []byte) (leaves space.Point) {
	var visit func(*node)
	visit = func(n *node) {
		if !n.isTable() {
			leaves = append(leaves, space.Setting{Name: n.name(), Value: n.value()})
		}
		for _, child := range n.children() {
			visit(child)
		}
	}
	if root, err := parseDocument("", string(source)); err == nil {
		visit(root)
	}
	return leaves
}

// AdapterOf returns the adapter that a sweep file names, without checking the file.
func AdapterOf(source string) Adapter {
	name, _ := strconv.Unquote(valueOf(leavesOf([]byte(source)), "adapter")) // without the key, there is none
	return Adapter(strings.ToLower(name))
}
