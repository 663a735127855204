// Package formula evaluates the small expressions of a sweep file, such as
// "1 + shards" or "shards < workers". They have no loops, so their cost is
// bounded by their length.
package formula

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"sweeptui/resources"
	"sweeptui/text"
)

// MaxLength is the most characters that an expression may have.
const MaxLength = 1000

var functions = []string{"min", "max", "abs", "ceil", "floor", "round", "int", "float", "len"}

// Formula is an expression over parameters. It is a space.Rule.
type Formula struct {
	Source string
	// Params are the parameters that it reads.
	Params []string
	// variables are the parameters by their numbers in the translated code.
	variables []string
	program   *vm.Program
	logic     logic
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
	f.variables = f.Params
	tree, err := parser.Parse(code)
	if err == nil {
		check := checker{params: params}
		ast.Walk(&tree.Node, &check)
		err = check.err
	}
	if err == nil {
		f.program, err = compile(code)
	}
	if err == nil {
		f.logic, err = f.split(tree.Node)
	}
	return f, f.explain(err)
}

// Reads returns Params.
func (f *Formula) Reads() []string { return f.Params }

func (f *Formula) String() string { return f.Source }

// variable names the i-th of Params in the translated code.
func variable(i int) string { return "$" + strconv.Itoa(i) }

func variableNumber(node ast.Node) (int, bool) {
	identifier, ok := node.(*ast.IdentifierNode)
	if !ok {
		return 0, false
	}
	i, err := strconv.Atoi(strings.TrimPrefix(identifier.Value, "$"))
	return i, err == nil
}

var (
	token    = regexp.MustCompile(`^("(\\.|[^"\\])*"|'(\\.|[^'\\])*'|//|/\*|[0-9.]+ ?(?i:[kmgt]i?b)\b|[\pL\d_]+|(?s:.))`)
	byteSize = regexp.MustCompile(`^[0-9.]+ ?(?i:[kmgt]i?b)$`)
	word     = regexp.MustCompile(`^[\pL\d_(]`)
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
		case next == "{", next == "$":
			return "", fmt.Errorf("%q has %s; name a parameter without braces or $ here", f.Source, next)
		case byteSize.MatchString(next):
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
		if _, ok := variableNumber(n); !ok {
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
