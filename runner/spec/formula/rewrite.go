package formula

import (
	"fmt"
	"math"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"
	"github.com/expr-lang/expr/vm/runtime"

	"sweeptui/sched/space"
)

func compile(code string) (*vm.Program, error) {
	return expr.Compile(code, expr.Patch(rewriter{}),
		expr.Function("need", need), expr.Function("peek", peek), expr.Function("whole", whole), expr.Function("power", power),
		expr.Function("arithmetic", arithmetic))
}

// rewriter teaches the expression language about inactive parameters, keeps
// integers whole where Python would, and has it do arithmetic as on paper.
type rewriter struct{}

func (rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if _, ok := variableNumber(n); ok {
			ast.Patch(node, call("need", n))
		}
	case *ast.BuiltinNode:
		if slices.Contains([]string{"floor", "ceil", "round"}, n.Name) {
			ast.Patch(node, call("whole", n))
		}
	case *ast.BinaryNode:
		_, withNull := n.Right.(*ast.NilNode)
		switch {
		case n.Operator == "**", n.Operator == "^":
			ast.Patch(node, call("power", n.Left, n.Right))
		case operations[n.Operator] != nil:
			ast.Patch(node, call("arithmetic", &ast.StringNode{Value: n.Operator}, n.Left, n.Right))
		case n.Operator == "??", withNull:
			// These ask whether there is a value, and so can do without one.
			if read, ok := n.Left.(*ast.CallNode); ok && read.Callee.String() == "need" {
				n.Left = call("peek", read.Arguments...)
			}
		}
	}
}

func call(function string, arguments ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
}

// absent is the value of an inactive parameter.
type absent struct {
	// standIn is used in its place. Without one, evaluation stops.
	standIn any
}

func need(arguments ...any) (any, error) {
	missing, isAbsent := arguments[0].(absent)
	switch {
	case !isAbsent:
		return arguments[0], nil
	case missing.standIn == nil:
		return nil, space.ErrInactive
	}
	return missing.standIn, nil
}

func peek(arguments ...any) (any, error) {
	if _, isAbsent := arguments[0].(absent); isAbsent {
		return nil, nil
	}
	return arguments[0], nil
}

// largestWhole is where floats stop holding every integer.
const largestWhole = 1 << 53

func whole(arguments ...any) (any, error) {
	if x := runtime.ToFloat64(arguments[0]); math.Abs(x) <= largestWhole {
		return int(x), nil
	}
	return arguments[0], nil
}

func power(arguments ...any) (any, error) {
	for _, argument := range arguments {
		switch argument.(type) {
		case int, float64:
		default:
			return nil, fmt.Errorf("a power needs numbers, not %v", argument)
		}
	}
	result := runtime.Exponent(arguments[0], arguments[1])
	_, wholeBase := arguments[0].(int)
	if exponent, ok := arguments[1].(int); ok && wholeBase && exponent >= 0 {
		return whole(result)
	}
	return result, nil
}
