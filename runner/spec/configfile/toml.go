package configfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"sweeptui/sched/space"
)

// SyntaxError is why a TOML file cannot be read.
type SyntaxError struct {
	Line    int
	Message string
	// Remedy is a guess at what to do about it.
	Remedy string
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Message + "; " + e.Remedy
	}
	return fmt.Sprintf("line %d: %s; %s", e.Line, e.Message, e.Remedy)
}

func readTOML(source []byte) (*Node, error) { return ReadTOML(string(source), mostDepth) }

// ReadTOML returns the tree of a TOML file. Its error is a *SyntaxError.
func ReadTOML(source string, mostDepth int) (*Node, error) {
	if line := tooDeep(source, mostDepth); line > 0 {
		return nil, &SyntaxError{line, fmt.Sprintf("this nests more than %d levels deep", mostDepth), "flatten it"}
	}
	r := &tomlReader{lines: strings.Split(source, "\n"), order: map[string]int{}}
	var root toml.Primitive
	var err error
	r.meta, err = toml.Decode(source, &root)
	if err != nil {
		syntax, _ := errors.AsType[toml.ParseError](err)
		line := min(max(syntax.Position.Line, 1), len(r.lines))
		return nil, &SyntaxError{line, cmp.Or(syntax.Message, err.Error()), syntaxRemedy(syntax.Message, r.lines[line-1])}
	}
	for i, key := range slices.Backward(r.meta.Keys()) {
		for n := range key {
			r.order[key[:n+1].String()] = i
		}
	}
	return r.read(nil, root, nil), nil
}

func syntaxRemedy(message, line string) string {
	switch {
	case strings.Contains(message, "already been"):
		return "keep one of the two"
	case strings.ContainsAny(line, "“”‘’"):
		return `replace the curly quotes with straight ones (")`
	case strings.ContainsAny(line, "\u00a0\u200b\u202f"):
		return "replace the invisible or no-break space with a plain one"
	case strings.Contains(message, "UTF-8"), strings.Contains(line, "\x00"):
		return "save the file as UTF-8"
	case strings.Contains(message, "escape"):
		return "put text with backslashes in single quotes"
	}
	return `in TOML a line is key = value, with text in "quotes", numbers such as 0.5, and true or false`
}

var (
	stringOrComment = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*`)
	notNewline      = regexp.MustCompile(`[^\n]+`)
)

// tooDeep returns the first line with too many open brackets or too long a
// dotted key, or 0. The parser's time grows with the square of either.
func tooDeep(source string, most int) int {
	bare := stringOrComment.ReplaceAllStringFunc(source, func(s string) string { return notNewline.ReplaceAllString(s, "") })
	line, depth, dots := 1, 0, 0
	for _, c := range []byte(bare) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '.':
			dots++
		case '\n':
			line, dots = line+1, 0
		case ',', '=':
			dots = 0
		}
		if depth > most || dots > most {
			return line
		}
	}
	return 0
}

// tomlReader adds what the library lacks: the order of keys, and their lines.
type tomlReader struct {
	meta  toml.MetaData
	lines []string
	// order says where each dotted key first stands.
	order map[string]int
}

// read converts a value. What lies within a list is given the line of its item.
func (r *tomlReader) read(path toml.Key, primitive toml.Primitive, itemLine func() int) *Node {
	var n *Node
	switch raw := decode[any](r, primitive).(type) {
	case map[string]any:
		n = newTable()
		entries := decode[map[string]toml.Primitive](r, primitive)
		for _, key := range r.inOrder(path, slices.Sorted(maps.Keys(raw))) {
			child := r.read(append(slices.Clip(path), key), entries[key], itemLine)
			child.Key = key
			n.Children = append(n.Children, child)
		}
	case []any, []map[string]any:
		n = &Node{Kind: space.KindList}
		for i, item := range decode[[]toml.Primitive](r, primitive) {
			n.Children = append(n.Children, r.read(path, item, func() int { return cmp.Or(r.headerLine(path, i), n.Line()) }))
		}
	default:
		n = tomlScalar(raw)
	}
	n.line = itemLine
	if itemLine == nil && path != nil {
		n.line = func() int { return r.lineOf(n, primitive) }
	}
	return n
}

func decode[T any](r *tomlReader, primitive toml.Primitive) (value T) {
	_ = r.meta.PrimitiveDecode(primitive, &value) // it is asked only for a type that it has
	return value
}

func (r *tomlReader) inOrder(path toml.Key, keys []string) []string {
	position := map[string]int{}
	for _, key := range keys {
		position[key] = r.order[append(slices.Clip(path), key).String()]
	}
	slices.SortStableFunc(keys, func(a, b string) int { return position[a] - position[b] })
	return keys
}

// The library marks a date or time without a zone by its location's name.
var layouts = map[string]string{"date-local": time.DateOnly, "time-local": "15:04:05.999999999", "datetime-local": "2006-01-02T15:04:05.999999999"}

func tomlScalar(raw any) *Node {
	var n Node
	switch x := raw.(type) {
	case bool:
		n.Scalar = space.Bool(x)
	case int64:
		n.Scalar = space.Int(x)
	case string:
		n.Scalar = space.Text(x)
	case float64:
		n.Scalar = space.Float(x)
		if math.IsNaN(x) {
			n.written = "nan"
		}
	case time.Time:
		n.written = x.Format(cmp.Or(layouts[x.Location().String()], time.RFC3339Nano))
		n.Scalar = space.Text(n.written)
	}
	n.Kind = n.Scalar.Kind()
	return &n
}

// locator fails to decode, which is the only way to have the library tell
// where a key stands.
type locator struct{}

func (*locator) UnmarshalTOML(any) error { return errors.ErrUnsupported }

func (r *tomlReader) lineOf(n *Node, primitive toml.Primitive) int {
	located, _ := errors.AsType[toml.ParseError](r.meta.PrimitiveDecode(primitive, &locator{}))
	line := located.Position.Line
	if line == 0 && n.Kind == space.KindTable && len(n.Children) > 0 {
		return n.Children[0].Line()
	}
	// For a text of several lines, the library names the last.
	for above := line; above > 0 && above <= len(r.lines); above-- {
		if key, _, ok := strings.Cut(r.lines[above-1], "="); ok && strings.TrimSpace(key) == n.Key {
			return above
		}
		if n.Kind != space.KindText || strings.Contains(r.lines[above-1], n.Key+" =") {
			break
		}
	}
	return line
}

// headerLine returns the line of the i-th [[path]], or 0.
func (r *tomlReader) headerLine(path toml.Key, i int) int {
	header := "[[" + path.String() + "]]"
	for above, line := range r.lines {
		if strings.HasPrefix(strings.TrimSpace(line), header) {
			if i == 0 {
				return above + 1
			}
			i--
		}
	}
	return 0
}
