package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sweeptui/text"
)

// Effect is what it does to a sweep that has begun if a key is changed.
type Effect int

// The effects, from the least to the greatest.
const (
	Harmless Effect = iota
	// ChangesTraining may change what a trial does, or only mend a mistake.
	ChangesTraining
	// ChangesReading changes which number is read, or in what unit its steps are.
	ChangesReading
	// ChangesRanking changes the rule by which trials are compared.
	ChangesRanking
)

// Change is one key that differs between two sweep files. Its values are as in
// JSON, or empty where a file lacks the key.
type Change struct {
	Key, From, To string
	Effect        Effect
}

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
	old, unreadable := load("", before, "")
	edited, err := load("", after, "")
	if unreadable != nil || err != nil {
		return nil
	}
	add := func(n *node, from, to string) {
		changes = append(changes, Change{n.name(), from, to, effectOf(n.path, old.doc.keys, edited.doc.keys)})
	}
	oldLeaves, editedLeaves := leavesOf(old.root), leavesOf(edited.root)
	for _, n := range editedLeaves {
		if was := valueAt(oldLeaves, n.path); was != n.value().JSON() {
			add(n, was, n.value().JSON())
		}
	}
	for _, n := range oldLeaves {
		if valueAt(editedLeaves, n.path) == "" {
			add(n, n.value().JSON(), "")
		}
	}
	return changes
}

// effectOf takes the tables of keys as two files have filled them. To write out
// what was in force anyway is harmless.
func effectOf(path []string, before, after []key) (effect Effect) {
	for _, name := range path {
		was, now := find(before, fold(name)), find(after, fold(name))
		if now == nil {
			break
		}
		if now.stored != nil && reflect.DeepEqual(was.stored(), now.stored()) {
			return Harmless
		}
		effect, before, after = max(effect, now.edit), was.keys, now.keys
	}
	return effect
}

func leavesOf(root *node) (leaves []*node) {
	eachLeaf(root.entries(), "", func(n *node, _ string) {
		if !n.isTable() {
			leaves = append(leaves, n)
		}
	})
	return leaves
}

// valueAt prefers the same letter case. Keys may be written in any, but two
// parameters may differ in that alone.
func valueAt(leaves []*node, path []string) (value string) {
	for _, n := range leaves {
		if slices.Equal(n.path, path) || value == "" && slices.EqualFunc(n.path, path, strings.EqualFold) {
			value = n.value().JSON()
		}
	}
	return value
}
