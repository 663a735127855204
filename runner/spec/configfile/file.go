// Package configfile edits copies of a script's own configuration file, in
// YAML, JSON or TOML. What is not set keeps its value, its type and its order.
package configfile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sweeptui/sched/space"
)

// File is a parsed configuration file. In every format it is held as a YAML
// tree, whose scalars other than texts keep the format's own spelling.
type File struct {
	format format
	root   *yaml.Node
	// aliased holds the nodes that a YAML file referred to from elsewhere.
	aliased map[*yaml.Node]bool
}

type format interface {
	read(source []byte, into *File) error
	// spell writes a value that is no text, list or table.
	spell(space.Value) (string, error)
	write(root *yaml.Node) ([]byte, error)
}

var formats = map[string]format{".yaml": yamlFormat{}, ".yml": yamlFormat{}, ".json": jsonFormat{}, ".toml": tomlFormat{}}

// Limits on a file, far above real use.
const (
	mostNodes = 200_000
	mostDepth = 100
)

var errTooLarge = fmt.Errorf("it holds more than %d values, or nests more than %d deep; keep data in files of its own", mostNodes, mostDepth)

// Known reports whether the name is that of a file that Parse can read.
func Known(name string) bool { return formats[strings.ToLower(filepath.Ext(name))] != nil }

// Parse reads a file in the format that its name ends with.
func Parse(name string, source []byte) (*File, error) {
	f := &File{format: formats[strings.ToLower(filepath.Ext(name))], aliased: map[*yaml.Node]bool{}}
	if f.format == nil {
		return nil, fmt.Errorf("its name must end in .yaml, .yml, .json or .toml")
	}
	if err := f.format.read(source, f); err != nil {
		return nil, err
	}
	if f.root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("it must hold keys with values, not a list or a single value")
	}
	return f, nil
}

// With returns the text of the file with each setting at its dotted path. Keys
// that the file lacks are added.
func (f *File) With(settings space.Point) ([]byte, error) {
	root := f.root
	for _, s := range settings {
		value, err := f.nodeOf(s.Value)
		if err == nil {
			root, err = set(root, s.Name, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be set: %w", s.Name, err)
		}
	}
	return f.format.write(root)
}

// Has reports whether the file has a value at a dotted path.
func (f *File) Has(path string) bool { return f.follow(path) != nil }

// Aliased reports whether another part of a YAML file is an alias of the value
// at the path. That part keeps its value when this one is set.
func (f *File) Aliased(path string) bool {
	return slices.ContainsFunc(f.follow(path), func(n *yaml.Node) bool { return f.aliased[n] })
}

// follow returns the nodes along a path, or nil if the file lacks it.
func (f *File) follow(path string) []*yaml.Node {
	var nodes []*yaml.Node
	for n := f.root; path != ""; {
		var i int
		i, path = step(n, path)
		if i < 0 {
			return nil
		}
		n = n.Content[i]
		nodes = append(nodes, n)
	}
	return nodes
}

// step returns the index in n.Content of the child that a path goes through, or
// -1, and the rest of the path. A key may itself hold dots.
func step(n *yaml.Node, path string) (child int, rest string) {
	child = -1
	switch n.Kind {
	case yaml.SequenceNode:
		first, after, _ := strings.Cut(path, ".")
		if i, err := strconv.Atoi(first); err == nil && i >= 0 && i < len(n.Content) {
			return i, after
		}
	case yaml.MappingNode:
		for i := 0; i < len(n.Content); i += 2 {
			after, ok := strings.CutPrefix(path+".", n.Content[i].Value+".")
			after = strings.TrimSuffix(after, ".")
			if ok && (child < 0 || len(after) <= len(rest)) {
				child, rest = i+1, after
			}
		}
	}
	return child, rest
}

// set returns a copy of the node with a value at the path.
func set(n *yaml.Node, path string, value *yaml.Node) (*yaml.Node, error) {
	if path == "" {
		// A list that was a !!python/tuple stays one.
		if n.Kind == value.Kind && n.Kind != yaml.ScalarNode {
			return &yaml.Node{Kind: n.Kind, Tag: n.Tag, Style: n.Style, Content: value.Content}, nil
		}
		return value, nil
	}
	if n.Tag == nullTag {
		n = &yaml.Node{Kind: yaml.MappingNode}
	}
	changed := *n
	changed.Content = slices.Clone(n.Content)
	i, rest := step(n, path)
	if i < 0 {
		var key string
		key, rest, _ = strings.Cut(path, ".")
		if n.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("what the file has there is no table, and has no entry %q", key)
		}
		changed.Content = append(changed.Content, textNode(key), &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag})
		i = len(changed.Content) - 1
	}
	var err error
	changed.Content[i], err = set(changed.Content[i], rest, value)
	return &changed, err
}

const (
	textTag = "!!str"
	nullTag = "!!null"
)

func textNode(s string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: textTag, Value: s, Style: yaml.DoubleQuotedStyle}
}

func literalNode(literal string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: literal}
	if literal == "null" {
		n.Tag = nullTag
	}
	return n
}

func (f *File) nodeOf(v space.Value) (*yaml.Node, error) {
	n := &yaml.Node{Kind: yaml.MappingNode}
	children := v.Items()
	switch v.Kind() {
	case space.KindText:
		return textNode(v.String()), nil
	case space.KindList:
		n.Kind = yaml.SequenceNode
	case space.KindTable:
		for _, e := range v.Entries() {
			children = append(children, space.Text(e.Name), e.Value)
		}
	default:
		literal, err := f.format.spell(v)
		return literalNode(literal), err
	}
	for _, child := range children {
		inner, err := f.nodeOf(child)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, inner)
	}
	return n, nil
}

// Entry is a key of the file that is reached through tables alone.
type Entry struct {
	Path []string
	// Text is its value as written, if that is neither a list nor a table.
	Text string
	// Quoted means that the value is a text whatever it looks like.
	Quoted bool
}

// Entries returns every such key, in the file's order.
func (f *File) Entries() []Entry { return entriesOf(f.root, nil) }

func entriesOf(n *yaml.Node, path []string) []Entry {
	var entries []Entry
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		value, inner := n.Content[i+1], append(slices.Clip(path), n.Content[i].Value)
		entries = append(entries, Entry{inner, value.Value, value.Style != 0})
		entries = append(entries, entriesOf(value, inner)...)
	}
	return entries
}
