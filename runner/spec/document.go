package spec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"sweeptui/runner/spec/compose"
	"sweeptui/runner/spec/configfile"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// document is a sweep file, and what is found wrong while it is read.
type document struct {
	file               string
	lines              []string
	keys               []key
	mistakes, warnings Mistakes
}

// node is a value of the file, to which a mistake can be put down.
type node struct {
	*configfile.Node
	doc  *document
	path []string
}

func parseDocument(file string, source []byte) (*node, error) {
	root, err := configfile.ReadTOML(string(source), MaxNesting)
	if syntax, ok := errors.AsType[*configfile.SyntaxError](err); ok {
		return nil, Mistakes{{file, syntax.Line, syntax.Message + "; " + syntax.Remedy}}
	}
	return &node{Node: root, doc: &document{file: file, lines: strings.Split(string(source), "\n")}}, nil
}

func (n *node) name() string { return compose.Key(n.path...) }

// heading names a table in a sentence.
func (n *node) heading() string {
	if n.path == nil {
		return "the file"
	}
	return "[" + n.name() + "]"
}

func (n *node) line() int {
	if n == nil {
		return 0
	}
	return n.Line()
}

// isTable is false for { null = true }, which stands for null.
func (n *node) isTable() bool {
	return n.Kind == space.KindTable && !(len(n.Children) == 1 && n.Children[0].Key == "null" && n.Children[0].Scalar.True())
}

// says reports whether the node holds this word, in any letter case.
func (n *node) says(word string) bool {
	return n != nil && n.Kind == space.KindText && fold(n.Scalar.String()) == word
}

// entries returns the keys of a table in the file's order, and nothing for any
// other node.
func (n *node) entries() (entries []*node) {
	if n == nil || !n.isTable() {
		return nil
	}
	for _, child := range n.Children {
		entries = append(entries, &node{child, n.doc, append(slices.Clip(n.path), child.Key)})
	}
	return entries
}

// ownKeys is entries for a node that must be a table, if it is there.
func (n *node) ownKeys() []*node {
	if n == nil || !n.mustBeTable() {
		return nil
	}
	return n.entries()
}

// items returns the items of a list. Any other value counts as a list of one.
func (n *node) items() (items []*node) {
	switch {
	case n == nil:
		return nil
	case n.Kind != space.KindList:
		return []*node{n}
	}
	for _, child := range n.Children {
		items = append(items, &node{child, n.doc, n.path})
	}
	return items
}

// eachLeaf visits all that lies within tables of tables, by its dotted key.
func eachLeaf(entries []*node, prefix string, visit func(n *node, key string)) {
	for _, n := range entries {
		if inner := n.entries(); inner != nil {
			eachLeaf(inner, prefix+n.Key+".", visit)
		} else {
			visit(n, prefix+n.Key)
		}
	}
}

// value converts the node, of whatever kind.
func (n *node) value() space.Value {
	switch x, _ := n.Scalar.Number(); {
	case n.Kind == space.KindList:
		var items []space.Value
		for _, item := range n.items() {
			items = append(items, item.value())
		}
		return space.List(items...)
	case n.isTable():
		var entries space.Point
		for _, entry := range n.entries() {
			entries = append(entries, space.Setting{Name: entry.Key, Value: entry.value()})
		}
		return space.Table(entries)
	case math.IsNaN(x):
		n.fail(`%s cannot be nan; write "nan" to pass that text`, n.name())
		return space.Float(0)
	case n.Kind == space.KindText && strings.Contains(n.Scalar.String(), "\x00"):
		n.fail("%s holds a NUL character, which no command can receive; remove it", n.name())
	}
	return n.Scalar
}

// mostMistakes keeps a file that is no sweep file at all from taking long.
const mostMistakes = 50

func (n *node) note(list *Mistakes, format string, args ...any) {
	if len(*list) < mostMistakes {
		*list = append(*list, Mistake{n.doc.file, n.line(), fmt.Sprintf(format, args...)})
	}
}

func (n *node) fail(format string, args ...any) { n.note(&n.doc.mistakes, format, args...) }
func (n *node) warn(format string, args ...any) { n.note(&n.doc.warnings, format, args...) }

// failWith records an error, or each of several joined ones.
func (n *node) failWith(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			n.failWith(err)
		}
	} else if err != nil {
		n.fail("%s: %v", n.name(), err)
	}
}

// must returns ok, and records a mistake if it is false.
func (n *node) must(ok bool, what string) bool {
	if !ok {
		n.mustBe(what)
	}
	return ok
}

func (n *node) mustBe(what string) {
	n.fail("%s must be %s, not %s", n.name(), what, text.Shorten(n.value().JSON(), 60))
}

func (n *node) mustBeTable() bool {
	if !n.isTable() {
		n.fail("%s must be a table; write [%[1]s] with its keys below", n.name())
	}
	return n.isTable()
}
