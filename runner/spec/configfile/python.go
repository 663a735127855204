package configfile

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/sched/space"
)

// block is an indented block of statements. Its assignments go into table, which
// is nil where they are no settings, as in a function or a loop.
type block struct {
	indent int
	table  *Node
	// prefix is what a target must begin with, as "self." in a constructor.
	prefix string
	// function is the line of the innermost def around it, or 0.
	function  int
	decorated bool
	// branchOf is the table of the block around an if that stands in no loop.
	branchOf *Node
}

// runsOnce matches the head of a block that is as good as none.
var runsOnce = regexp.MustCompile(`^(if\(?__name__==["']__main__["']\)?|try):$`)

// readPython finds the names that a program assigns, unless that is under a
// condition or in a loop. A class or a function is a table of its names.
func readPython(source []byte) (*Node, error) {
	statements, err := statementsOf(source)
	if err != nil {
		return nil, err
	}
	root, r := newTable(), pythonReader{}
	blocks := []block{{indent: -1, table: root}}
	for i, s := range statements {
		for s.indent <= blocks[len(blocks)-1].indent {
			blocks = blocks[:len(blocks)-1]
		}
		switch outer := blocks[len(blocks)-1]; {
		case outer.table == nil && outer.branchOf == nil:
		case outer.table == nil && s.tokens[len(s.tokens)-1].text != ":":
			outer.markConditional(s.tokens)
		case s.tokens[len(s.tokens)-1].text != ":":
			r.readAssignment(outer, s.tokens)
			r.readCall(outer, s.tokens)
		case len(blocks) > mostDepth:
			return nil, errTooLarge
		default:
			inner := r.open(outer, s)
			// A decorator may run the body without calling it, as Sacred's does.
			inner.decorated = inner.decorated || i > 0 && statements[i-1].tokens[0].text == "@" && s.tokens[0].text == "def"
			inner.indent = s.indent
			blocks = append(blocks, inner)
		}
	}
	return root, nil
}

// open returns the block that a statement heads.
func (r pythonReader) open(outer block, s statement) (inner block) {
	head := s.tokens
	switch keyword := head[0].text; {
	case keyword == "with", runsOnce.MatchString(head.String()):
		return outer
	case keyword == "if", keyword == "elif", keyword == "else":
		return block{branchOf: cmp.Or(outer.table, outer.branchOf), prefix: outer.prefix}
	case outer.table == nil:
		return block{}
	case keyword == "def" && head[1].text == "__init__":
		inner = block{table: outer.table, prefix: "self."}
	case keyword == "def", keyword == "class":
		inner = block{table: newTable(), function: outer.function}
		r.assign(outer.table, head[1].text, inner.table)
	}
	if head[0].text == "def" {
		inner.function = s.line
		signature, _, _ := head.cut("-") // of an arrow
		if len(signature) == len(head) {
			signature = head[:len(head)-1]
		}
		_, _, parameters := signature.enclosed()
		r.readDefaults(inner, parameters)
	}
	return inner
}

func (r pythonReader) readDefaults(in block, parameters tokens) {
	for _, parameter := range parameters.items() {
		if _, written, _ := parameter.cut("="); len(written) > 0 {
			value := r.readValue(written)
			value.python.function, value.python.isDefault = in.function, true
			r.assign(in.table, parameter[0].text, value)
		}
	}
}

// readCall takes the keywords of a call that stands alone or is returned, so that
// model.fit(x, epochs=9) has fit.epochs. Of several calls of one name, the first holds.
func (r pythonReader) readCall(in block, ts tokens) {
	if ts[0].text == "return" {
		ts = ts[1:]
	}
	callee, bracket, arguments := ts.enclosed()
	if bracket != "(" || !dottedName.MatchString(callee.String()) {
		return
	}
	for _, keyword := range r.readTable(arguments, "=", newTable()).Children {
		if key := callee[len(callee)-1].text + "." + keyword.Key; r[pythonName{in.table, key}] == nil {
			keyword.python.function = in.function
			r.assign(in.table, key, keyword)
		}
	}
}

// markConditional notes that a branch gives a name another number, which a value that
// is set would then not survive.
func (b block) markConditional(ts tokens) {
	left, right, _ := ts.cut("=")
	if len(left) == 0 || len(right) == 0 {
		return
	}
	key, _ := targetKey(left)
	if _, isLiteral := pythonScalar(right); isLiteral {
		if nodes := b.branchOf.follow(strings.TrimPrefix(key, b.prefix)); nodes != nil {
			nodes[len(nodes)-1].python.conditional = true
		}
	}
}

// pythonReader finds the node of each name that has been assigned.
type pythonReader map[pythonName]*Node

type pythonName struct {
	table *Node
	key   string
}

func (r pythonReader) readAssignment(in block, ts tokens) {
	left, right, _ := ts.cut("=")
	left, _, _ = left.cut(":")
	// In a = b = 1, one name cannot be set without the other.
	if _, _, chained := right.cut("="); chained || len(right) == 0 {
		return
	}
	targets, values := left.items(), []tokens{right}
	if len(targets) > 1 {
		values = right.items()
	}
	for i, target := range targets {
		key, isName := targetKey(target)
		if key, ok := strings.CutPrefix(key, in.prefix); ok && isName && len(values) == len(targets) {
			value := r.readValue(values[i])
			if !in.decorated {
				value.python.function = in.function
			}
			r.assign(in.table, key, value)
		}
	}
}

var (
	dottedName = regexp.MustCompile(`^[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*)*$`)
	subscript  = regexp.MustCompile(`\[["']([^"'\\]+)["']\]`)
	// After these, a colon begins no annotation.
	keywords = []string{"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "type"}
)

// targetKey returns the dotted key of a target such as lr, cfg.lr or cfg["lr"].
func targetKey(ts tokens) (string, bool) {
	key := subscript.ReplaceAllString(ts.String(), ".$1")
	return key, dottedName.MatchString(key) && (key == "type" || !slices.Contains(keywords, ts[0].text))
}

// assign records a value. Every literal that a name is given stands for that name,
// while what is later computed from it, as in lr = lr * 8, is left to follow.
func (r pythonReader) assign(table *Node, key string, value *Node) {
	value.Key = key
	earlier := r[pythonName{table, key}]
	switch {
	case earlier == nil:
		r[pythonName{table, key}] = value
		table.Children = append(table.Children, value)
	case value.python.computed && !earlier.python.computed:
	case value.isScalar() && earlier.isScalar() && !earlier.python.computed:
		value.spans = append(earlier.spans, value.spans...)
		*earlier = *value
	default:
		table.Children[slices.Index(table.Children, earlier)], r[pythonName{table, key}] = value, value
	}
}

func (r pythonReader) readValue(ts tokens) *Node {
	// In float(sys.argv[1]) if len(sys.argv) > 1 else 0.5, the setting is the 0.5.
	if given, otherwise, _ := ts.cut("else"); len(otherwise) > 0 && strings.Contains(given.String(), "iflen(sys.argv)>") {
		return r.readValue(otherwise)
	}
	n := &Node{python: pythonForm{computed: true}}
	before, bracket, inside := ts.enclosed()
	_, _, isTuple := ts.cut(",")
	_, _, holdsComma := inside.cut(",")
	_, _, isComprehension := inside.cut("for")
	switch scalar, isScalar := pythonScalar(ts); {
	case isScalar:
		n = NewNode("", scalar)
	case isTuple:
		n = r.readList(ts, true)
	case isComprehension:
	case bracket == "(" && (before.String() == "int" || before.String() == "float") && len(inside) > 0:
		// The cast stays, and what it holds is set.
		if cast := r.readValue(inside); cast.Kind == space.KindInt || cast.Kind == space.KindFloat {
			if x, _ := cast.Scalar.Number(); before.String() == "int" {
				cast.Kind, cast.Scalar = space.KindInt, space.Int(int64(x))
			}
			return cast
		}
	case len(before) == 0 && bracket == "(" && len(inside) > 0 && !holdsComma:
		n = r.readValue(inside)
	case len(before) == 0 && bracket == "{":
		n = r.readTable(inside, ":", n)
	case len(before) == 0:
		n = r.readList(inside, bracket == "(")
	case bracket == "(" && dottedName.MatchString(before.String()):
		n = r.readTable(inside, "=", n)
		// A field of a dataclass stands for its default.
		if field := r[pythonName{n, "default"}]; field != nil && strings.EqualFold(before[len(before)-1].text, "field") {
			return field
		}
	}
	n.spans = []span{ts.span()}
	return n
}

func (r pythonReader) readList(ts tokens, tuple bool) *Node {
	n := &Node{Kind: space.KindList, python: pythonForm{tuple: tuple}}
	for _, item := range ts.items() {
		n.Children = append(n.Children, r.readValue(item))
	}
	return n
}

// readTable reads the entries of a dict, or the keywords of a call. Without any,
// it returns otherwise.
func (r pythonReader) readTable(ts tokens, separator string, otherwise *Node) *Node {
	n := newTable()
	for _, item := range ts.items() {
		left, right, _ := item.cut(separator)
		if len(left) != 1 || len(right) == 0 {
			continue
		}
		if key, isLiteral := pythonScalar(left); isLiteral {
			r.assign(n, key.String(), r.readValue(right))
		} else if separator == "=" {
			r.assign(n, left.String(), r.readValue(right))
		}
	}
	if len(n.Children) == 0 {
		return otherwise
	}
	return n
}

var (
	pythonConstants = map[string]space.Value{"True": space.Bool(true), "False": space.Bool(false), "None": {}}
	pythonNumber    = regexp.MustCompile(`^[-+]?[\d.]`)
	// A text with escapes or fields counts as computed: it can be set, but is not listed.
	pythonText = regexp.MustCompile(`^(?:[rRuU]?"([^"\\]*)"|[rRuU]?'([^'\\]*)')$`)
)

func pythonScalar(ts tokens) (space.Value, bool) {
	if len(ts) > 2 {
		return space.Value{}, false
	}
	written := ts.String()
	if match := pythonText.FindStringSubmatch(written); match != nil {
		return space.Text(match[1] + match[2]), true
	}
	if !pythonNumber.MatchString(written) {
		value, ok := pythonConstants[written]
		return value, ok
	}
	if n, err := strconv.ParseInt(written, 0, 64); err == nil {
		return space.Int(n), true
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(written, "_", ""), 64)
	return space.Float(x), err == nil
}

func writePython(root *Node, source []byte) ([]byte, error) {
	return replaceChanged(root, source, func(n *Node, _ []byte) string { return n.pythonLiteral() }), nil
}

func (n *Node) pythonLiteral() string {
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = child.pythonLiteral()
		if n.Kind == space.KindTable {
			parts[i] = space.Text(child.Key).Python() + ": " + parts[i]
		}
	}
	switch x, _ := n.Scalar.Number(); {
	case math.IsInf(x, 0):
		return "float('" + n.Scalar.String() + "')"
	case n.isScalar():
		return n.Scalar.Python()
	case n.Kind == space.KindTable:
		return "{" + strings.Join(parts, ", ") + "}"
	case !n.python.tuple:
		return "[" + strings.Join(parts, ", ") + "]"
	case len(parts) == 1:
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
