package importer

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sweeptui/runner/spec/configfile"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// mostNodes bounds a file with its aliases written out.
const mostNodes = 20_000

// node is a value of the file, and what the conversion has taken of it. Its methods take
// nil for a key that is absent.
type node struct {
	line     int
	key      string
	kind     space.Kind
	scalar   space.Value
	children []*node
	// asked are the keys that were looked up, so that the rest can be named.
	asked []string
}

func (n *node) find(key string) *node {
	if n == nil || n.kind != space.KindTable {
		return nil
	}
	if i := slices.IndexFunc(n.children, func(child *node) bool { return strings.EqualFold(child.key, key) }); i >= 0 {
		return n.children[i]
	}
	return nil
}

// take is find for a key that is dealt with. One that is null counts as absent.
func (n *node) take(key string) *node {
	if n != nil {
		n.asked = append(n.asked, key)
	}
	if found := n.find(key); found != nil && found.kind != space.KindNull {
		return found
	}
	return nil
}

func (n *node) value() space.Value {
	if n == nil {
		return space.Value{}
	}
	var items []space.Value
	var entries space.Point
	for _, child := range n.children {
		v := child.value()
		items, entries = append(items, v), append(entries, space.Setting{Name: child.key, Value: v})
	}
	switch n.kind {
	case space.KindList:
		return space.List(items...)
	case space.KindTable:
		return space.Table(entries)
	}
	return n.scalar
}

func (n *node) text() string {
	if n == nil {
		return ""
	}
	return strings.TrimSpace(n.value().String())
}

// number returns a key's number, or the fallback if there is no such key.
func (c *conversion) number(in *node, key string, fallback space.Value) (space.Value, float64) {
	v := fallback
	if n := in.take(key); n != nil {
		v = n.value()
	}
	x, ok := v.Number()
	if !ok || math.IsInf(x, 0) {
		c.fail(in, "%s needs a number as its %s, and has %s", in.key, key, v.JSON())
		return space.Int(1), 1
	}
	return v, x
}

// warnOfRest names the keys of a map that nothing has taken.
func (c *conversion) warnOfRest(n *node) {
	if n == nil || n.kind != space.KindTable {
		return
	}
	for _, child := range n.children {
		if slices.Contains(n.asked, strings.ToLower(child.key)) {
			continue
		}
		if near, ok := text.Nearest(child.key, n.asked); ok {
			c.warn(child, "unknown key %q is not carried over; did you mean %q?", child.key, near)
		} else {
			c.warn(child, "%q (%s) is not carried over", child.key, text.Value(child.value()))
		}
	}
}

func (c *conversion) parse(source []byte) *node {
	root, more, err := configfile.ReadYAML(source)
	if syntax, ok := errors.AsType[*configfile.SyntaxError](err); ok {
		c.fail(&node{line: syntax.Line}, "%s; %s", syntax.Message, syntax.Remedy)
		return nil
	}
	if err != nil || size(root) > mostNodes {
		c.fail(&node{}, "with its aliases written out, the file has more than %d values, which is the limit, or nests too deep; simplify it", mostNodes)
		return nil
	}
	if more {
		c.warn(&node{line: 1}, "only the first YAML document is carried over")
	}
	return c.typed(root)
}

// size counts a long text as several values, since an alias repeats it for nothing.
func size(n *configfile.Node) int {
	values := 1 + len(n.YAML().Value)/100
	for _, child := range n.Children {
		values += size(child)
	}
	return values
}

// typed gives each scalar its type. Of two equal keys the last wins, as in PyYAML.
func (c *conversion) typed(from *configfile.Node) *node {
	n, y := &node{line: from.Line(), key: from.Key, kind: from.Kind}, from.YAML()
	if y.Kind == yaml.ScalarNode {
		n.scalar = scalar(y)
		n.kind = n.scalar.Kind()
	}
	if y.Style&yaml.TaggedStyle != 0 && !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!python/tuple"}, y.Tag) {
		c.warn(n, "the tag %s is not carried over", y.Tag)
	}
	index := map[string]int{}
	for _, entry := range from.Children {
		child := c.typed(entry)
		if i, twice := index[child.key]; twice && n.kind == space.KindTable {
			c.warn(child, "duplicate key %q replaces the one on line %d", child.key, n.children[i].line)
			n.children[i] = child
		} else {
			index[child.key], n.children = len(n.children), append(n.children, child)
		}
	}
	return n
}

var (
	yaml11Booleans = map[string]bool{"yes": true, "on": true, "no": false, "off": false}
	anyFloat       = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?$`)
)

// scalar reads as PyYAML does, except that 1e-4 is the number that its author meant.
func scalar(y *yaml.Node) space.Value {
	if truth, ok := yaml11Booleans[strings.ToLower(y.Value)]; ok && y.Style == 0 {
		return space.Bool(truth)
	}
	var decoded any
	_ = y.Decode(&decoded) // what cannot be decoded stays text
	switch x := decoded.(type) {
	case bool:
		return space.Bool(x)
	case int:
		return space.Int(int64(x))
	case float64:
		if math.IsInf(x, 0) || anyFloat.MatchString(y.Value) {
			return space.Float(x)
		}
	}
	if y.ShortTag() == "!!null" {
		return space.Value{}
	}
	return space.Text(y.Value)
}
