package configfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sweeptui/sched/space"
)

// Node is one value in a file of any format.
type Node struct {
	// Key names the node within its table.
	Key  string
	Kind space.Kind
	// Children are the entries of a table or the items of a list, in the file's order.
	Children []*Node
	// Scalar is the value of any other kind.
	Scalar space.Value

	// written, if set, is the file's own spelling of a scalar. A copy keeps it,
	// since the script's parser may read it otherwise than ours.
	written string
	// line is dear to work out, and seldom needed.
	line func() int
	// changed marks a value that was set.
	changed bool
	// spans are where the value stands in a file that is edited in place. A program may
	// assign a name more than once.
	spans []span

	yaml   yamlForm
	python pythonForm
}

// yamlForm is what a node remembers of a YAML file.
type yamlForm struct {
	// key and value hold the tags and styles.
	key, value *yaml.Node
	// aliased means that the file refers to the node from elsewhere.
	aliased bool
}

// pythonForm is what a node remembers of a Python file.
type pythonForm struct {
	// computed means that the value is no literal, and so is unknown.
	computed bool
	tuple    bool
	// These are as in Entry.
	function               int
	isDefault, conditional bool
}

// NewNode returns the tree of a value.
func NewNode(key string, v space.Value) *Node {
	n := &Node{Key: key, Kind: v.Kind()}
	for _, item := range v.Items() {
		n.Children = append(n.Children, NewNode("", item))
	}
	for _, entry := range v.Entries() {
		n.Children = append(n.Children, NewNode(entry.Name, entry.Value))
	}
	if n.isScalar() {
		n.Scalar = v
	}
	return n
}

func newTable() *Node { return &Node{Kind: space.KindTable} }

func (n *Node) isScalar() bool { return n.Kind != space.KindList && n.Kind != space.KindTable }

// Line returns where a node of a TOML or YAML file stands, and otherwise 0.
func (n *Node) Line() int {
	if n.line == nil {
		return 0
	}
	return n.line()
}

// WithValue returns a node that has this one's key and line, and another value.
func (n *Node) WithValue(v space.Value) *Node {
	other := NewNode(n.Key, v)
	other.line = n.line
	return other
}

// holdsNull reports whether the node is null or has one within it.
func (n *Node) holdsNull() bool {
	return n.Kind == space.KindNull || slices.ContainsFunc(n.Children, (*Node).holdsNull)
}

// follow returns the nodes along a dotted path, or nil if there is no such path.
func (n *Node) follow(path string) []*Node {
	var nodes []*Node
	for path != "" {
		var i int
		i, path = n.step(path)
		if i < 0 {
			return nil
		}
		n = n.Children[i]
		nodes = append(nodes, n)
	}
	return nodes
}

// step returns the index of the child that a path goes through, or -1, and the
// rest of the path. A key may itself hold dots; the longest key wins, and among
// equal ones the last.
func (n *Node) step(path string) (child int, rest string) {
	if n.Kind == space.KindList {
		first, after, _ := strings.Cut(path, ".")
		if i, err := strconv.Atoi(first); err == nil && i >= 0 && i < len(n.Children) {
			return i, after
		}
		return -1, ""
	}
	child = -1
	for i, entry := range n.Children {
		after, ok := strings.CutPrefix(path+".", entry.Key+".")
		after = strings.TrimSuffix(after, ".")
		if ok && (child < 0 || len(after) <= len(rest)) {
			child, rest = i, after
		}
	}
	return child, rest
}

// with returns a copy of the node that has a value at the path. It shares all
// that is not on that path.
func (n *Node) with(path string, value *Node) (*Node, error) {
	if path == "" {
		return n.replacedBy(value), nil
	}
	if n.Kind == space.KindNull {
		n = n.replacedBy(newTable())
	}
	copied := *n
	copied.Children = slices.Clone(n.Children)
	i, rest := n.step(path)
	if i < 0 {
		var key string
		key, rest, _ = strings.Cut(path, ".")
		if n.Kind != space.KindTable {
			return nil, fmt.Errorf("what the file has there is no table, and has no entry %q", key)
		}
		i, copied.Children = len(n.Children), append(copied.Children, &Node{Key: key})
	}
	var err error
	copied.Children[i], err = copied.Children[i].with(rest, value)
	return &copied, err
}

// replacedBy returns a value that takes the node's place.
func (n *Node) replacedBy(value *Node) *Node {
	replaced := *value
	replaced.Key, replaced.changed = n.Key, true
	replaced.yaml.key, replaced.spans = n.yaml.key, n.spans
	// A list that was a tuple stays one.
	if n.Kind == value.Kind && !n.isScalar() {
		replaced.yaml.value, replaced.python.tuple = n.yaml.value, n.python.tuple
	}
	return &replaced
}

// replaceChanged replaces the values that were set, and leaves every other byte.
func replaceChanged(root *Node, source []byte, spell func(n *Node, old []byte) string) []byte {
	type replacement struct {
		span
		literal string
	}
	var replacements []replacement
	var visit func(*Node)
	visit = func(n *Node) {
		if n.changed {
			for _, s := range n.spans {
				replacements = append(replacements, replacement{s, spell(n, source[s.from:s.to])})
			}
			return
		}
		for _, child := range n.Children {
			visit(child)
		}
	}
	visit(root)
	slices.SortFunc(replacements, func(a, b replacement) int { return a.from - b.from })
	var out []byte
	done := 0
	for _, r := range replacements {
		out = append(append(out, source[done:r.from]...), r.literal...)
		done = r.to
	}
	return append(out, source[done:]...)
}
