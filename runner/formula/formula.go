// Package formula evaluates the small expressions of a sweep file, such as
// "1 + shards" or "shards < workers". They have no loops, so their cost is
// bounded by their length.
package formula

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"sweeptui/resources"
	"sweeptui/runner/text"
	"sweeptui/sched/space"
)

// MaxLength is the most characters that an expression may have.
const MaxLength = 1000

var functions = []string{"min", "max", "abs", "ceil", "floor", "round", "int", "float", "len"}

// Formula is an expression over parameters.
type Formula struct {
	Source string
	// Params are the parameters that it reads.
	Params  []string
	program *vm.Program
}

// Compile reads an expression that may use the named parameters.
func Compile(source string, params []string) (*Formula, error) {
	if len(source) > MaxLength {
		return nil, fmt.Errorf("the expression has %d characters, and the limit is %d; split it up", len(source), MaxLength)
	}
	f := &Formula{Source: source}
	code, err := f.translate(params)
	if err != nil {
		return nil, err
	}
	tree, err := parser.Parse(code)
	if err == nil {
		check := checker{params: params}
		ast.Walk(&tree.Node, &check)
		err = check.err
	}
	if err == nil {
		f.program, err = expr.Compile(code)
	}
	return f, f.explain(err)
}

// variable names the i-th of Params in the translated code.
func variable(i int) string { return "$" + strconv.Itoa(i) }

var (
	token = regexp.MustCompile(`^("(\\.|[^"\\])*"|'(\\.|[^'\\])*'|//|/\*|[0-9.]+ ?(?i:[kmgt]i?b)\b|[\pL\d_]+|(?s:.))`)
	size  = regexp.MustCompile(`^[0-9.]+ ?(?i:[kmgt]i?b)$`)
	word  = regexp.MustCompile(`^[\pL\d_(]`)
)

// translate replaces what the expression language cannot spell: names such as
// batch-size or model.depth, sizes such as 2GiB, and Python's constants.
func (f *Formula) translate(params []string) (string, error) {
	longestFirst := slices.SortedFunc(slices.Values(params), func(a, b string) int { return len(b) - len(a) })
	var code strings.Builder
	for rest := f.Source; rest != ""; {
		i := slices.IndexFunc(longestFirst, func(name string) bool {
			after, ok := strings.CutPrefix(rest, name)
			return ok && name != "" && !word.MatchString(after)
		})
		if i >= 0 {
			name := longestFirst[i]
			if !slices.Contains(f.Params, name) {
				f.Params = append(f.Params, name)
			}
			code.WriteString(variable(slices.Index(f.Params, name)))
			rest = rest[len(name):]
			continue
		}
		next := token.FindString(rest)
		rest = rest[len(next):]
		switch {
		case next == "//", next == "/*":
			return "", fmt.Errorf("%q has %s, which is no operator here; write floor(a / b) to divide and round down", f.Source, next)
		case next == "{":
			return "", fmt.Errorf("%q has braces; name a parameter without them here", f.Source)
		case size.MatchString(next):
			bytes, err := resources.ParseBytes(next)
			if err != nil {
				return "", err
			}
			next = strconv.FormatInt(int64(bytes), 10)
		}
		code.WriteString(cmp.Or(pythonWords[next], next))
	}
	return code.String(), nil
}

var pythonWords = map[string]string{"True": "true", "False": "false", "None": "nil", "null": "nil"}

// checker refuses unknown names, and all that could loop or grow.
type checker struct {
	params []string
	err    error
}

func (c *checker) Visit(node *ast.Node) {
	refuse := func(what string) {
		c.err = fmt.Errorf("%s is not allowed; use arithmetic, comparisons and %s", what, strings.Join(functions, ", "))
	}
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if _, err := strconv.Atoi(strings.TrimPrefix(n.Value, "$")); err != nil {
			c.err = fmt.Errorf("%q is not a parameter; %s", n.Value, text.Suggest(n.Value, c.params))
		}
	case *ast.BuiltinNode:
		if !slices.Contains(functions, n.Name) {
			refuse(n.Name + "()")
		}
	case *ast.BinaryNode:
		if n.Operator == ".." || n.Operator == "matches" {
			refuse(n.Operator)
		}
	case *ast.VariableDeclaratorNode, *ast.SequenceNode:
		refuse("a statement")
	}
}

// explain drops the library's picture of the translated code.
func (f *Formula) explain(err error) error {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(located.Message)
	}
	return fmt.Errorf("in %q: %w", f.Source, err)
}

func (f *Formula) run(p space.Point) (any, error) {
	env := make(map[string]any, len(f.Params))
	for i, name := range f.Params {
		v, _ := p.Get(name)
		env[variable(i)] = native(v)
	}
	result, err := expr.Run(f.program, env)
	return result, f.explain(err)
}

func native(v space.Value) any {
	x, _ := v.Number()
	switch v.Kind() {
	case space.KindNull:
		return nil
	case space.KindBool:
		return v.True()
	case space.KindInt:
		return int(x)
	case space.KindFloat:
		return x
	case space.KindList:
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, native(item))
		}
		return items
	case space.KindTable:
		entries := map[string]any{}
		for _, e := range v.Entries() {
			entries[e.Name] = native(e.Value)
		}
		return entries
	}
	return v.String()
}

// Holds evaluates a condition.
func (f *Formula) Holds(p space.Point) (bool, error) {
	result, err := f.run(p)
	holds, ok := result.(bool)
	if err == nil && !ok {
		err = fmt.Errorf("%q gives %v, not true or false; compare it with something", f.Source, result)
	}
	return holds, err
}

// Number evaluates an amount. True is 1, null is 0, and a size is its bytes.
func (f *Formula) Number(p space.Point) (float64, error) {
	result, err := f.run(p)
	if err != nil {
		return 0, err
	}
	switch x := result.(type) {
	case nil:
		return 0, nil
	case bool:
		if x {
			return 1, nil
		}
		return 0, nil
	case int:
		return float64(x), nil
	case float64:
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			return x, nil
		}
	case string:
		if size.MatchString(x) {
			bytes, err := resources.ParseBytes(x)
			return float64(bytes), err
		}
	}
	return 0, fmt.Errorf("%q gives %v; it must give a number", f.Source, result)
}
