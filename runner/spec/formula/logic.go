package formula

import (
	"errors"

	"github.com/expr-lang/expr/ast"

	"sweeptui/sched/space"
)

// logic is a formula taken apart at its and, or and not. That gives "a or b" an
// outcome when a is inactive and b holds, whichever is written first.
type logic struct {
	operator string
	operands []logic
	// leaf is set in place of those where there is no such operator.
	leaf *Formula
}

var logicalOperators = map[string]string{"and": "and", "&&": "and", "or": "or", "||": "or", "not": "not", "!": "not"}

func (f *Formula) split(node ast.Node) (logic, error) {
	var l logic
	var operands []ast.Node
	switch n := node.(type) {
	case *ast.BinaryNode:
		l.operator, operands = logicalOperators[n.Operator], []ast.Node{n.Left, n.Right}
	case *ast.UnaryNode:
		l.operator, operands = logicalOperators[n.Operator], []ast.Node{n.Node}
	}
	if l.operator == "" {
		leaf := &Formula{Source: f.Source, variables: f.variables}
		ast.Walk(&node, paramLister{leaf})
		var err error
		leaf.program, err = compile(node.String())
		return logic{leaf: leaf}, err
	}
	for _, operand := range operands {
		inner, err := f.split(operand)
		if err != nil {
			return l, err
		}
		l.operands = append(l.operands, inner)
	}
	return l, nil
}

// paramLister fills in the Params of a part of a formula.
type paramLister struct{ part *Formula }

func (l paramLister) Visit(node *ast.Node) {
	if i, ok := variableNumber(*node); ok {
		l.part.Params = append(l.part.Params, l.part.variables[i])
	}
}

// holds follows Kleene's logic, with space.ErrInactive as its unknown.
func (l logic) holds(p space.Point) (bool, error) {
	if l.leaf != nil {
		return l.leaf.Holds(p)
	}
	if l.operator == "not" {
		holds, err := l.operands[0].holds(p)
		return !holds && err == nil, err
	}
	decisive := l.operator == "or"
	var unknown error
	for _, operand := range l.operands {
		holds, err := operand.holds(p)
		switch {
		case errors.Is(err, space.ErrInactive):
			unknown = err
		case err != nil && unknown == nil:
			return false, err
		case err == nil && holds == decisive:
			return decisive, nil
		}
	}
	return !decisive && unknown == nil, unknown
}

// Conjuncts returns those parts of a condition that must each hold for the
// whole to, as far as they are plain comparisons. They may read fewer parameters.
func (f *Formula) Conjuncts() []space.Rule { return f.logic.conjuncts() }

func (l logic) conjuncts() []space.Rule {
	switch {
	case l.leaf != nil:
		return []space.Rule{l.leaf}
	case l.operator == "and":
		return append(l.operands[0].conjuncts(), l.operands[1].conjuncts()...)
	}
	return nil
}
