package configfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"sweeptui/resources"
	"sweeptui/sched/space"
)

// Python's json writes these beside JSON's own numbers. Each has a stand-in of
// its own length for the decoder, so that offsets still lead to what was written.
var (
	textOrPythonNumber = regexp.MustCompile(`"(\\.|[^"\\])*"|Infinity|NaN`)
	standIns           = map[string][]byte{"Infinity": []byte("1e000999"), "NaN": []byte("0e0")}
)

type jsonReader struct {
	*json.Decoder
	source []byte
	// indentation is what a copy will spend on it.
	indentation resources.Bytes
}

func readJSON(source []byte) (*Node, error) {
	standard := textOrPythonNumber.ReplaceAllFunc(source, func(match []byte) []byte {
		if standIn, ok := standIns[string(match)]; ok {
			return standIn
		}
		return match
	})
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(standard, new(json.RawMessage))); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(source[:syntax.Offset], []byte("\n")), syntax)
	}
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(standard)), source: source}
	r.UseNumber()
	return r.read(0)
}

func (r *jsonReader) read(depth int) (*Node, error) {
	if r.indentation += resources.Bytes(2 * depth); depth > mostDepth || r.indentation > mostBytes {
		return nil, errTooLarge
	}
	start := r.InputOffset()
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	n := &Node{Kind: space.KindList}
	switch token := token.(type) {
	case json.Delim:
		if token == '{' {
			n.Kind = space.KindTable
		}
		return n, r.readChildren(n, depth+1)
	case string:
		n.Scalar = space.Text(token)
	case bool:
		n.Scalar = space.Bool(token)
	case json.Number:
		x, _ := token.Float64() // one out of range is infinite
		n.Scalar = space.Float(x)
	}
	n.Kind, n.written = n.Scalar.Kind(), string(bytes.TrimLeft(r.source[start:r.InputOffset()], ",: \t\r\n"))
	return n, nil
}

func (r *jsonReader) readChildren(n *Node, depth int) error {
	for r.More() {
		var key string
		if n.Kind == space.KindTable {
			token, _ := r.Token() // the syntax has been checked
			key, _ = token.(string)
		}
		child, err := r.read(depth)
		if err != nil {
			return err
		}
		child.Key = key
		n.Children = append(n.Children, child)
	}
	_, err := r.Token()
	return err
}

func writeJSON(root *Node, _ []byte) ([]byte, error) { return []byte(root.json("\n") + "\n"), nil }

func (n *Node) json(newline string) string {
	if n.isScalar() {
		return cmp.Or(n.written, n.Scalar.JSON())
	}
	brackets, inner := "[]", newline+"  "
	if n.Kind == space.KindTable {
		brackets = "{}"
	}
	if len(n.Children) == 0 {
		return brackets
	}
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = child.json(inner)
		if n.Kind == space.KindTable {
			parts[i] = space.Text(child.Key).JSON() + ": " + parts[i]
		}
	}
	return brackets[:1] + inner + strings.Join(parts, ","+inner) + newline + brackets[1:]
}
