package configfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sweeptui/sched/space"
)

type yamlFormat struct{}

func (yamlFormat) read(source []byte, into *File) error {
	var document, next yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	switch err := decoder.Decode(&document); {
	case err == io.EOF:
		into.root = &yaml.Node{Kind: yaml.MappingNode}
		return nil
	case err != nil:
		return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if err := decoder.Decode(&next); err != io.EOF && (err != nil || next.Content[0].Tag != nullTag) {
		return errors.New("it holds several YAML documents; keep one")
	}
	e := expander{first: map[*yaml.Node]*yaml.Node{}, aliased: into.aliased}
	var err error
	into.root, err = e.expand(document.Content[0], 0)
	return err
}

// expander writes out aliases and merge keys, so that setting one value can
// change no other.
type expander struct {
	nodes int
	// first finds the copy of an anchored node that stands where it stood.
	first   map[*yaml.Node]*yaml.Node
	aliased map[*yaml.Node]bool
}

func (e *expander) expand(n *yaml.Node, depth int) (*yaml.Node, error) {
	e.nodes++
	if e.nodes > mostNodes || depth > mostDepth {
		return nil, errTooLarge
	}
	if n.Kind == yaml.AliasNode {
		e.aliased[e.first[n.Alias]] = true
		return e.expand(n.Alias, depth+1)
	}
	// The library does not write comments, flow style and blocks of text faithfully.
	plain := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value, Style: n.Style &^ yaml.FlowStyle}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(n.Value, "\n") {
		plain.Style = n.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	if n.Anchor != "" {
		e.first[n] = cmp.Or(e.first[n], plain)
	}
	for _, child := range n.Content {
		expanded, err := e.expand(child, depth+1)
		if err != nil {
			return nil, err
		}
		plain.Content = append(plain.Content, expanded)
	}
	if n.Kind == yaml.MappingNode {
		plain.Content = merge(plain.Content)
	}
	return plain, nil
}

// merge replaces each "<<" by the entries that it brings and no other key has.
func merge(entries []*yaml.Node) []*yaml.Node {
	taken := map[string]bool{}
	for pair := range slices.Chunk(entries, 2) {
		taken[pair[0].Value] = true
	}
	var merged []*yaml.Node
	for pair := range slices.Chunk(entries, 2) {
		if pair[0].Tag != "!!merge" {
			merged = append(merged, pair...)
			continue
		}
		sources := pair[1:]
		if pair[1].Kind == yaml.SequenceNode {
			sources = pair[1].Content
		}
		for _, source := range sources {
			for brought := range slices.Chunk(source.Content, 2) {
				if source.Kind == yaml.MappingNode && !taken[brought[0].Value] {
					merged, taken[brought[0].Value] = append(merged, brought...), true
				}
			}
		}
	}
	return merged
}

func (yamlFormat) spell(v space.Value) (string, error) {
	return strings.Replace(v.String(), "inf", ".inf", 1), nil
}

func (yamlFormat) write(root *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(root), encoder.Close())
	return out.Bytes(), err
}
