package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"sweeptui/runner/spec/tomltext"
	"sweeptui/sched/space"
)

// document is a parsed file, and what is found wrong while it is read.
type document struct {
	file     string
	lines    []string
	meta     toml.MetaData
	order    tomltext.Order
	tables   []*table
	mistakes Mistakes
	warnings Mistakes
}

// node is one key of the file with its value.
type node struct {
	doc       *document
	path      toml.Key
	primitive toml.Primitive
	raw       any
}

func parseDocument(file, source string) (*node, error) {
	if line := tomltext.TooDeep(source, MaxNesting); line > 0 {
		return nil, Mistakes{{file, line, fmt.Sprintf("this nests more than %d levels deep; flatten it", MaxNesting)}}
	}
	d := &document{file: file, lines: strings.Split(source, "\n")}
	root := &node{doc: d}
	var err error
	d.meta, err = toml.Decode(source, &root.primitive)
	if err != nil {
		syntax, _ := errors.AsType[toml.ParseError](err)
		return nil, Mistakes{{file, syntax.Position.Line, cmp.Or(syntax.Message, err.Error()) + "; " + d.syntaxRemedy(syntax)}}
	}
	d.order = tomltext.OrderOf(d.meta)
	return root, d.meta.PrimitiveDecode(root.primitive, &root.raw)
}

func (d *document) syntaxRemedy(e toml.ParseError) string {
	line := d.lines[min(max(e.Position.Line, 1), len(d.lines))-1]
	switch {
	case strings.Contains(e.Message, "already been"):
		return "keep one of the two"
	case strings.ContainsAny(line, "“”‘’"):
		return `replace the curly quotes with straight ones (")`
	case strings.ContainsAny(line, "\u00a0\u200b\u202f"):
		return "replace the invisible or no-break space with a plain one"
	case strings.Contains(e.Message, "UTF-8"), strings.Contains(line, "\x00"):
		return "save the file as UTF-8"
	case strings.Contains(e.Message, "escape"):
		return "put text with backslashes in single quotes"
	}
	return `in TOML a line is key = value, with text in "quotes", numbers such as 0.5, and true or false`
}

func (n *node) key() string  { return n.path[len(n.path)-1] }
func (n *node) name() string { return n.path.String() }

func (n *node) isTable() bool {
	_, ok := n.raw.(map[string]any)
	return ok
}

// children returns the keys of a table in the file's order.
func (n *node) children() []*node {
	raw, _ := n.raw.(map[string]any)
	var primitives map[string]toml.Primitive
	_ = n.doc.meta.PrimitiveDecode(n.primitive, &primitives) // any table decodes
	var children []*node
	for _, key := range n.doc.keysOf(n.path, raw) {
		children = append(children, &node{n.doc, append(slices.Clip(n.path), key), primitives[key], raw[key]})
	}
	return children
}

func (d *document) keysOf(path toml.Key, table map[string]any) []string {
	return d.order.Sort(path, slices.Sorted(maps.Keys(table)))
}

// locator fails to decode, which is the only way to have the library tell
// where a key stands.
type locator struct{}

func (*locator) UnmarshalTOML(any) error { return errors.ErrUnsupported }

func (n *node) line() int {
	if n == nil || n.path == nil {
		return 0
	}
	located, _ := errors.AsType[toml.ParseError](n.doc.meta.PrimitiveDecode(n.primitive, &locator{}))
	line := located.Position.Line
	if line == 0 && len(n.children()) > 0 {
		return n.children()[0].line()
	}
	// For a text of several lines, the library names the last.
	for above := line; above > 0 && above <= len(n.doc.lines); above-- {
		if key, _, ok := strings.Cut(n.doc.lines[above-1], "="); ok && strings.TrimSpace(key) == n.key() {
			return above
		}
		if _, isText := n.raw.(string); !isText || strings.Contains(n.doc.lines[above-1], n.key()+" =") {
			break
		}
	}
	return line
}

// mostMistakes keeps a file that is no sweep file at all from taking long.
const mostMistakes = 50

func (d *document) note(list *Mistakes, at *node, text string) {
	if len(*list) < mostMistakes {
		*list = append(*list, Mistake{d.file, at.line(), text})
	}
}

func (n *node) fail(format string, args ...any) {
	n.doc.note(&n.doc.mistakes, n, fmt.Sprintf(format, args...))
}

func (n *node) warn(format string, args ...any) {
	n.doc.note(&n.doc.warnings, n, fmt.Sprintf(format, args...))
}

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

// value converts the node's value, of whatever type.
func (n *node) value() space.Value { return n.convert(n.path, n.raw) }

func (n *node) convert(path toml.Key, raw any) space.Value {
	switch x := raw.(type) {
	case bool:
		return space.Bool(x)
	case int64:
		return space.Int(x)
	case float64:
		if math.IsNaN(x) {
			n.fail(`%s cannot be nan; write "nan" to pass that text`, n.name())
			x = 0
		}
		return space.Float(x)
	case string:
		if strings.Contains(x, "\x00") {
			n.fail("%s holds a NUL character, which no command can receive; remove it", n.name())
		}
		return space.Text(x)
	case time.Time:
		return space.Text(tomltext.Time(x))
	case []any:
		return convertList(n, path, x)
	case []map[string]any:
		return convertList(n, path, x)
	case map[string]any:
		if len(x) == 1 && x["null"] == true {
			break
		}
		var entries space.Point
		for _, key := range n.doc.keysOf(path, x) {
			entries = append(entries, space.Setting{Name: key, Value: n.convert(append(slices.Clip(path), key), x[key])})
		}
		return space.Table(entries)
	}
	return space.Value{}
}

func convertList[T any](n *node, path toml.Key, raw []T) space.Value {
	items := make([]space.Value, len(raw))
	for i, item := range raw {
		items[i] = n.convert(path, item)
	}
	return space.List(items...)
}
