package importer

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sweeptui/runner/spec"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// mostNodes bounds a file with its aliases written out.
const mostNodes = 20_000

// node is a YAML value with its aliases and merges resolved. Its methods take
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

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func (c *conversion) parse(source []byte) *node {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return &node{}
	} else if err != nil {
		at := &node{}
		if match := syntaxError.FindStringSubmatch(err.Error()); match != nil {
			at.line, _ = strconv.Atoi(match[1]) // some errors have no line
		}
		c.fail(at, "%s; mend the YAML, and indent it with spaces", syntaxError.ReplaceAllString(err.Error(), ""))
		return at
	}
	if decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null" {
		c.warn(&node{line: second.Line}, "only the first YAML document is carried over")
	}
	return (&resolver{conversion: c}).resolve(document.Content[0], 0)
}

type resolver struct {
	*conversion
	nodes int
}

func (r *resolver) resolve(y *yaml.Node, depth int) *node {
	n := &node{line: y.Line}
	r.nodes++
	if len(r.mistakes) == 0 && (r.nodes > mostNodes || depth > spec.MaxNesting) {
		r.fail(n, "with its aliases written out, the file has more than %d values or %d levels, which is the limit; simplify it", mostNodes, spec.MaxNesting)
	}
	switch {
	case len(r.mistakes) > 0:
	case y.Kind == yaml.AliasNode:
		return r.resolve(y.Alias, depth+1)
	case y.Kind == yaml.SequenceNode:
		n.kind = space.KindList
		for _, item := range y.Content {
			n.children = append(n.children, r.resolve(item, depth+1))
		}
	case y.Kind == yaml.MappingNode:
		n.kind = space.KindTable
		r.resolveMap(n, y, depth)
	default:
		n.scalar = scalar(y)
		n.kind = n.scalar.Kind()
		// An alias repeats its text at no cost to the file's size.
		r.nodes += len(y.Value) / 100
	}
	if y.Style&yaml.TaggedStyle != 0 && !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!python/tuple"}, y.Tag) {
		r.warn(n, "the tag %s is not carried over", y.Tag)
	}
	return n
}

// resolveMap lets the last of two keys win, as PyYAML does, and any key win
// over a merged one.
func (r *resolver) resolveMap(n *node, y *yaml.Node, depth int) {
	index := map[string]int{}
	var merged []*node
	for pair := range slices.Chunk(y.Content, 2) {
		child := r.resolve(pair[1], depth+1)
		child.key, child.line = pair[0].Value, pair[0].Line
		switch i, twice := index[child.key]; {
		case pair[0].Tag == "!!merge" && child.kind == space.KindList:
			for _, source := range child.children {
				merged = append(merged, source.children...)
			}
		case pair[0].Tag == "!!merge":
			merged = append(merged, child.children...)
		case twice:
			r.warn(child, "duplicate key %q replaces the one on line %d", child.key, n.children[i].line)
			n.children[i] = child
		default:
			index[child.key], n.children = len(n.children), append(n.children, child)
		}
	}
	for _, child := range merged {
		if _, has := index[child.key]; !has {
			index[child.key], n.children = len(n.children), append(n.children, child)
		}
	}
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
