package configfile

import (
	"cmp"
	"slices"
	"strings"

	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
)

func writeTOML(root *Node, _ []byte) ([]byte, error) {
	var out compose.File
	root.Compose(&out)
	return out.Bytes(), nil
}

// Compose writes a table as TOML.
func (n *Node) Compose(out *compose.File) { n.composeSection(out, nil) }

// composeSection keeps the order of the keys: a table gets a section of its own
// only if no plain value follows it.
func (n *Node) composeSection(out *compose.File, path []string) {
	plain := len(n.Children)
	for plain > 0 && n.Children[plain-1].Kind == space.KindTable {
		plain--
	}
	for _, child := range n.Children[:plain] {
		child.composeDotted(out, []string{child.Key})
	}
	for _, child := range n.Children[plain:] {
		inner := append(slices.Clip(path), child.Key)
		out.Section(compose.Key(inner...))
		child.composeSection(out, inner)
	}
}

func (n *Node) composeDotted(out *compose.File, path []string) {
	switch {
	case n.Kind == space.KindTable && len(n.Children) > 0:
		for _, child := range n.Children {
			child.composeDotted(out, append(slices.Clip(path), child.Key))
		}
	case n.Kind == space.KindText:
		out.Set(compose.Key(path...), cmp.Or(n.written, compose.Text(n.Scalar.String())), "")
	default:
		out.Set(compose.Key(path...), n.inlineTOML(), "")
	}
}

func (n *Node) inlineTOML() string {
	if n.isScalar() {
		return cmp.Or(n.written, compose.Value(n.Scalar))
	}
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = child.inlineTOML()
		if n.Kind == space.KindTable {
			parts[i] = compose.Key(child.Key) + " = " + parts[i]
		}
	}
	if n.Kind == space.KindTable {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
