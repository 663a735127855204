package spec

import (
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

// Fix gives every tuned parameter its value at the point. Conditions, what expr
// computes and search.across stay as they are.
func (r *Rewrite) Fix(point space.Point) {
	r.Remove("search.compare")
	for _, p := range r.sweep.Search.Space {
		declaration := r.declarationOf(p.Name)
		isComputed := slices.ContainsFunc(declaration.Children, func(n *configfile.Node) bool { return fold(n.Key) == "expr" })
		if isComputed || r.sweep.DependsOnTask(p.Name) {
			continue
		}
		value, active := point.Get(p.Name)
		if !active {
			value = p.Default()
		}
		if when := p.When(); when != nil {
			value = space.Table(space.Point{{Name: "choice", Value: space.List(value)}, {Name: "when", Value: space.Text(when.String())}})
		} else if value.Kind() == space.KindList || value.Kind() == space.KindTable {
			value = space.List(value)
		}
		*declaration = *declaration.WithValue(value)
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
