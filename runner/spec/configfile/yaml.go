package configfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sweeptui/resources"
	"sweeptui/sched/space"
)

const nullTag = "!!null"

func readYAML(source []byte) (*Node, error) {
	root, more, err := ReadYAML(source)
	if more {
		return nil, errors.New("it holds several YAML documents; keep one")
	}
	return root, err
}

var yamlErrorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// ReadYAML reads a file's first document, and reports whether there are more. Bad
// syntax gives a *SyntaxError.
func ReadYAML(source []byte) (root *Node, more bool, err error) {
	var document, next yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	switch err := decoder.Decode(&document); {
	case err == io.EOF:
		return newTable(), false, nil
	case err != nil:
		syntax := &SyntaxError{Message: yamlErrorLine.ReplaceAllString(err.Error(), ""), Remedy: "mend the YAML, and indent it with spaces"}
		if match := yamlErrorLine.FindStringSubmatch(err.Error()); match != nil {
			syntax.Line, _ = strconv.Atoi(match[1]) // some errors have no line
		}
		return nil, false, syntax
	}
	err = decoder.Decode(&next)
	more = err != io.EOF && (err != nil || next.Content[0].Tag != nullTag)
	r := yamlReader{first: map[*yaml.Node]*Node{}}
	root, err = r.read(document.Content[0], 0)
	return root, more, err
}

// YAML returns how a YAML file has written the node, without its children.
func (n *Node) YAML() *yaml.Node { return cmp.Or(n.yaml.value, &yaml.Node{}) }

// yamlReader writes out aliases and merge keys, so that setting one value can
// change no other.
type yamlReader struct {
	nodes int
	size  resources.Bytes
	// first finds the node that stands where an anchor stood.
	first map[*yaml.Node]*Node
}

func (r *yamlReader) read(y *yaml.Node, depth int) (*Node, error) {
	r.nodes++
	r.size += resources.Bytes(len(y.Value) + len(y.Tag) + 2*depth)
	if r.nodes > mostNodes || r.size > mostBytes || depth > mostDepth {
		return nil, errTooLarge
	}
	if y.Kind == yaml.AliasNode {
		r.first[y.Alias].yaml.aliased = true
		return r.read(y.Alias, depth+1)
	}
	n := yamlNode(y)
	if y.Anchor != "" {
		r.first[y] = cmp.Or(r.first[y], n)
	}
	for _, content := range y.Content {
		child, err := r.read(content, depth+1)
		if err != nil {
			return nil, err
		}
		n.Children = append(n.Children, child)
	}
	if n.Kind == space.KindTable {
		n.Children = merge(pairUp(n.Children))
	}
	return n, nil
}

// yamlNode returns a node without its children. Which type a plain scalar has
// is for the script's parser to say, so it is held as a text.
func yamlNode(y *yaml.Node) *Node {
	n := NewNode("", space.Text(y.Value))
	switch {
	case y.Kind == yaml.MappingNode:
		n = newTable()
	case y.Kind == yaml.SequenceNode:
		n = &Node{Kind: space.KindList}
	case y.Tag == nullTag:
		n = &Node{}
	}
	n.line = func() int { return y.Line }
	// The library does not write comments, flow style and blocks of text faithfully.
	n.yaml.value = &yaml.Node{Kind: y.Kind, Tag: y.Tag, Value: y.Value, Style: y.Style &^ yaml.FlowStyle}
	if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(y.Value, "\n") {
		n.yaml.value.Style = y.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	return n
}

// pairUp turns keys and values that alternate into the entries of a table.
func pairUp(keysAndValues []*Node) (entries []*Node) {
	for pair := range slices.Chunk(keysAndValues, 2) {
		key, value := pair[0].toYAML(), pair[1]
		value.Key, value.yaml.key, value.line = key.Value, key, pair[0].line
		entries = append(entries, value)
	}
	return entries
}

// merge replaces each "<<" by the entries that it brings and no other key has.
func merge(entries []*Node) (merged []*Node) {
	taken := map[string]bool{}
	for _, entry := range entries {
		taken[entry.Key] = true
	}
	for _, entry := range entries {
		if entry.yaml.key.Tag != "!!merge" {
			merged = append(merged, entry)
			continue
		}
		sources := []*Node{entry}
		if entry.Kind == space.KindList {
			sources = entry.Children
		}
		for _, source := range sources {
			for _, brought := range source.Children {
				if source.Kind == space.KindTable && !taken[brought.Key] {
					merged, taken[brought.Key] = append(merged, brought), true
				}
			}
		}
	}
	return merged
}

func writeYAML(root *Node, _ []byte) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(root.toYAML()), encoder.Close())
	return out.Bytes(), err
}

func (n *Node) toYAML() *yaml.Node {
	var y yaml.Node
	switch {
	case n.yaml.value != nil:
		y = *n.yaml.value
	case n.Kind == space.KindTable:
		y.Kind = yaml.MappingNode
	case n.Kind == space.KindList:
		y.Kind = yaml.SequenceNode
	case n.Kind == space.KindText:
		return yamlText(n.Scalar.String())
	default:
		y.Kind, y.Value = yaml.ScalarNode, strings.Replace(n.Scalar.String(), "inf", ".inf", 1)
	}
	for _, child := range n.Children {
		if n.Kind == space.KindTable {
			y.Content = append(y.Content, cmp.Or(child.yaml.key, yamlText(child.Key)))
		}
		y.Content = append(y.Content, child.toYAML())
	}
	return &y
}

func yamlText(s string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s, Style: yaml.DoubleQuotedStyle}
}
