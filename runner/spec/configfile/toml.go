package configfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"sweeptui/runner/spec/compose"
	"sweeptui/runner/spec/tomltext"
	"sweeptui/sched/space"
)

type tomlFormat struct{}

func (tomlFormat) read(source []byte, into *File) error {
	if tomltext.TooDeep(string(source), mostDepth) > 0 {
		return errTooLarge
	}
	var document map[string]any
	meta, err := toml.Decode(string(source), &document)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	into.root = tomlNode(document, nil, tomltext.OrderOf(meta))
	return nil
}

func tomlNode(value any, path toml.Key, order tomltext.Order) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode}
	switch value := value.(type) {
	case map[string]any:
		n.Kind = yaml.MappingNode
		for _, key := range order.Sort(path, slices.Sorted(maps.Keys(value))) {
			n.Content = append(n.Content, textNode(key), tomlNode(value[key], append(slices.Clip(path), key), order))
		}
	case []map[string]any:
		for _, item := range value {
			n.Content = append(n.Content, tomlNode(item, path, order))
		}
	case []any:
		for _, item := range value {
			n.Content = append(n.Content, tomlNode(item, path, order))
		}
	case string:
		return textNode(value)
	case float64:
		return literalNode(strings.Replace(space.Float(value).String(), "NaN.0", "nan", 1))
	case time.Time:
		return literalNode(tomltext.Time(value))
	default:
		return literalNode(fmt.Sprint(value))
	}
	return n
}

func (tomlFormat) spell(v space.Value) (string, error) {
	if v.Kind() == space.KindNull {
		return "", errors.New("TOML has no null; give the parameter a condition with when instead")
	}
	return v.String(), nil
}

func (tomlFormat) write(root *yaml.Node) ([]byte, error) {
	var out strings.Builder
	writeTable(&out, root, nil)
	return []byte(out.String()), nil
}

// writeTable gives a section to each table that no plain value follows.
func writeTable(out *strings.Builder, n *yaml.Node, path []string) {
	sections := len(n.Content)
	for sections > 0 && n.Content[sections-1].Kind == yaml.MappingNode {
		sections -= 2
	}
	for pair := range slices.Chunk(n.Content[:sections], 2) {
		fmt.Fprintf(out, "%s = %s\n", compose.Key(pair[0].Value), oneLine(pair[1], " = "))
	}
	for pair := range slices.Chunk(n.Content[sections:], 2) {
		inner := append(slices.Clip(path), pair[0].Value)
		fmt.Fprintf(out, "\n[%s]\n", compose.Key(inner...))
		writeTable(out, pair[1], inner)
	}
}
