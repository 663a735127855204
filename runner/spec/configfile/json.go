package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sweeptui/sched/space"
)

type jsonFormat struct{}

func (jsonFormat) read(source []byte, into *File) error {
	err := json.Unmarshal(source, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(source[:syntax.Offset], []byte("\n")), err)
	}
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	into.root, err = readJSON(decoder, 0)
	return err
}

func readJSON(decoder *json.Decoder, depth int) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	if depth > mostDepth {
		return nil, errTooLarge
	}
	switch token := token.(type) {
	case nil:
		return literalNode("null"), nil
	case string:
		return textNode(token), nil
	case json.Delim:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			n.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := readJSON(decoder, depth+1)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = decoder.Token()
		return n, err
	}
	return literalNode(fmt.Sprint(token)), nil
}

func (jsonFormat) spell(v space.Value) (string, error) { return v.JSON(), nil }

func (jsonFormat) write(root *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	err := json.Indent(&out, []byte(oneLine(root, ": ")+"\n"), "", "  ")
	return out.Bytes(), err
}

// oneLine writes a node as JSON does, and as TOML does but for what stands
// between a key and its value.
func oneLine(n *yaml.Node, between string) string {
	var parts []string
	switch {
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, oneLine(item, between))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			parts = append(parts, oneLine(pair[0], between)+between+oneLine(pair[1], between))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.Tag == textTag:
		// TOML has JSON's escapes, and wants one more character escaped.
		return strings.ReplaceAll(space.Text(n.Value).JSON(), "\x7f", `\u007f`)
	}
	return n.Value
}
