package spec

import (
	"fmt"
	"slices"
	"strings"

	"sweeptui/runner/spec/compose"
	"sweeptui/runner/spec/configfile"
	"sweeptui/sched/space"
)

// Rewrite is a sweep file being made from another. It keeps that one's keys and
// their order, but not its comments.
type Rewrite struct {
	sweep *Sweep
	root  *configfile.Node
}

// Rewrite begins with the file as it is.
func (s *Sweep) Rewrite() *Rewrite {
	root, _ := configfile.ReadTOML(string(s.Source), MaxNesting) // it has been read before
	return &Rewrite{s, root}
}

// Fix gives every tuned parameter its value at some points: one, or one for each
// value of search.compare. Conditions, what expr computes and search.across stay as they are.
func (r *Rewrite) Fix(points []space.Point) error {
	var zipped []space.Value
	for _, p := range r.sweep.Search.Space {
		declaration := r.declarationOf(p.Name)
		isComputed := slices.ContainsFunc(declaration.Children, func(n *configfile.Node) bool { return fold(n.Key) == "expr" })
		if isComputed || r.sweep.DependsOnTask(p.Name) {
			continue
		}
		values, value := valuesAt(points, p.Name), p.Default()
		if len(values) > 0 {
			value = values[0]
		}
		switch when := p.When(); {
		case slices.ContainsFunc(values, func(other space.Value) bool { return other != value }):
			if len(values) < len(points) {
				return fmt.Errorf("%s is set otherwise in some groups, and not at all in others; give the number of one trial at a time", p.Name)
			}
			value, zipped = space.List(values...), append(zipped, space.Text(p.Name))
		case when != nil:
			value = space.Table(space.Point{{Name: "choice", Value: space.List(value)}, {Name: "when", Value: space.Text(when.String())}})
		case value.Kind() == space.KindList || value.Kind() == space.KindTable:
			value = space.List(value)
		}
		*declaration = *declaration.WithValue(value)
	}
	if len(zipped) == 0 {
		r.Remove("search.compare")
	}
	r.zipOnly(zipped)
	return nil
}

func valuesAt(points []space.Point, name string) (values []space.Value) {
	for _, point := range points {
		if value, active := point.Get(name); active {
			values = append(values, value)
		}
	}
	return values
}

// zipOnly replaces the groups of search.zip by one, but for those that go with the task.
func (r *Rewrite) zipOnly(names []space.Value) {
	var groups []space.Value
	for _, group := range r.sweep.zips {
		if slices.ContainsFunc(group, r.sweep.DependsOnTask) {
			texts := make([]space.Value, len(group))
			for i, name := range group {
				texts[i] = space.Text(name)
			}
			groups = append(groups, space.List(texts...))
		}
	}
	if len(names) > 1 {
		groups = append(groups, space.List(names...))
	}
	r.Remove("search.zip")
	if groups != nil {
		r.Set("search.zip", space.List(groups...))
	}
}

func (r *Rewrite) declarationOf(param string) *configfile.Node {
	path := r.sweep.Paths[param]
	if path == nil {
		path = []string{param}
	}
	return r.reach(append([]string{"params"}, path...))
}

// Set sets a key, such as "scheduler.max_t".
func (r *Rewrite) Set(key string, value space.Value) {
	n := r.reach(strings.Split(key, "."))
	*n = *n.WithValue(value)
}

// SetAsWritten is Set for a value as a user types it.
func (r *Rewrite) SetAsWritten(key, written string) { r.Set(key, readValue(written)) }

// reach returns the node at a path, and makes what is missing on the way.
func (r *Rewrite) reach(path []string) *configfile.Node {
	n := r.root
	for _, key := range path {
		if n.Kind != space.KindTable {
			*n = *n.WithValue(space.Table(nil))
		}
		if childOf(n, key) == nil {
			n.Children = append(n.Children, &configfile.Node{Key: key})
		}
		n = childOf(n, key)
	}
	return n
}

// Remove takes out keys, where the file has them.
func (r *Rewrite) Remove(keys ...string) {
	for _, key := range keys {
		remove(r.root, strings.Split(key, "."))
	}
}

func remove(n *configfile.Node, path []string) {
	switch child := childOf(n, path[0]); {
	case child == nil:
	case len(path) > 1:
		remove(child, path[1:])
	default:
		n.Children = slices.DeleteFunc(n.Children, func(other *configfile.Node) bool { return other == child })
	}
}

// childOf prefers a key in the same letter case, since that of [env] matters.
func childOf(n *configfile.Node, key string) (found *configfile.Node) {
	for _, child := range n.Children {
		if child.Key == key || found == nil && fold(child.Key) == key {
			found = child
		}
	}
	return found
}

// Bytes returns the file, beginning with some lines of comment.
func (r *Rewrite) Bytes(comments ...string) []byte {
	var f compose.File
	for _, comment := range comments {
		f.Comment("%s", comment)
	}
	// With the plain keys first, each table gets a section.
	var plain, sections []*configfile.Node
	for _, n := range r.root.Children {
		if n.Kind == space.KindTable {
			sections = append(sections, n)
		} else {
			plain = append(plain, n)
		}
	}
	r.root.Children = append(plain, sections...)
	r.root.Compose(&f)
	return f.Bytes()
}
