package space

import (
	"errors"
	"slices"
)

// Rule is an expression over parameters.
type Rule interface {
	// Reads returns the names of those parameters.
	Reads() []string
	// Value returns ErrInactive if it needs a parameter that the point lacks.
	Value(Point) (Value, error)
	// String returns the rule as it was written.
	String() string
}

// ErrInactive says that a rule has no value, because it depends on a parameter
// that is inactive.
var ErrInactive = errors.New("it depends on an inactive parameter")

// RuleError is a parameter's rule that cannot be evaluated at some point.
type RuleError struct {
	Param string
	Err   error
}

func (e *RuleError) Error() string { return e.Param + ": " + e.Err.Error() }
func (e *RuleError) Unwrap() error { return e.Err }

// Conditional is the domain of a parameter that is active only where a rule
// holds. The other points lack that parameter.
type Conditional struct {
	Domain
	When Rule
}

// When returns the parameter's condition, or nil if it is always active.
func (p Param) When() Rule {
	conditional, _ := p.Domain.(Conditional)
	return conditional.When
}

// Base returns the parameter's domain without its condition.
func (p Param) Base() Domain {
	if conditional, ok := p.Domain.(Conditional); ok {
		return conditional.Domain
	}
	return p.Domain
}

// Derived is the domain of a parameter that is computed from others. It leaves
// nothing to choose, so it has one value, a null that Space.Resolve replaces.
type Derived struct{ Rule }

// At returns null.
func (Derived) At(float64) Value { return Value{} }

// Locate returns the middle.
func (Derived) Locate(Value) float64 { return 0.5 }

// Len returns 1.
func (Derived) Len() int { return 1 }

// Index returns null.
func (Derived) Index(int) Value { return Value{} }

// IsDerived reports whether the parameter is computed from others.
func (p Param) IsDerived() bool {
	_, derived := p.Base().(Derived)
	return derived
}

func (p Param) hasRule() bool { return p.When() != nil || p.IsDerived() }

// DependsOn returns the parameters that this one's own rules read.
func (p Param) DependsOn() []string {
	var names []string
	if when := p.When(); when != nil {
		names = append(names, when.Reads()...)
	}
	if derived, ok := p.Base().(Derived); ok {
		names = append(names, derived.Reads()...)
	}
	return names
}

// HasRules reports whether any parameter is conditional or derived.
func (s Space) HasRules() bool { return slices.ContainsFunc(s, Param.hasRule) }

// Needed returns the named parameters and all that they depend on, directly or
// not, as a space of their own.
func (s Space) Needed(names []string) Space {
	needed := s.inOrderOfNeed(names)
	slices.Sort(needed)
	part := make(Space, len(needed))
	for n, i := range needed {
		part[n] = s[i]
	}
	return part
}

// Free returns the space without its rules: no parameter is derived, and all
// are always active.
func (s Space) Free() Space {
	free := slices.DeleteFunc(slices.Clone(s), Param.IsDerived)
	for i := range free {
		free[i].Domain = free[i].Base()
	}
	return free
}

// inOrderOfNeed returns the indices of the named parameters and of all that
// they depend on. Each comes after those that it depends on.
func (s Space) inOrderOfNeed(names []string) []int {
	unseen := make(map[string]int, len(s))
	for i, p := range s {
		unseen[p.Name] = i
	}
	order := make([]int, 0, len(s))
	var visit func(names []string)
	visit = func(names []string) {
		for _, name := range names {
			if i, ok := unseen[name]; ok {
				delete(unseen, name)
				visit(s[i].DependsOn())
				order = append(order, i)
			}
		}
	}
	visit(names)
	return order
}

// Resolve returns the point of this space that has the given values. It drops
// the parameters that are inactive there, computes the derived ones, and gives
// its Default to any other that was not given. A parameter whose rule fails is
// left out; Check tells of that.
func (s Space) Resolve(given Point) Point {
	point, _ := s.resolve(given, s.inOrderOfNeed(s.Names()))
	return point
}

// Check returns a *RuleError if a rule fails at the point, as a division by
// zero does.
func (s Space) Check(p Point) error {
	if !s.HasRules() {
		return nil
	}
	_, err := s.resolve(p, s.inOrderOfNeed(s.Names()))
	return err
}

// applyRules is Resolve for a point that holds every parameter.
func (s Space) applyRules(whole Point) Point {
	if !s.HasRules() {
		return whole
	}
	return s.Resolve(whole)
}

func (s Space) resolve(given Point, order []int) (Point, error) {
	var failure error
	known, point := make(Point, 0, len(s)), make(Point, len(s))
	for _, i := range order {
		value, err := s[i].valueAt(given, known)
		if err == nil {
			point[i] = Setting{s[i].Name, value}
			known = append(known, point[i])
		} else if failure == nil && !errors.Is(err, ErrInactive) {
			failure = &RuleError{s[i].Name, err}
		}
	}
	return slices.DeleteFunc(point, func(s Setting) bool { return s == Setting{} }), failure
}

// valueAt returns ErrInactive if the parameter is. known holds the active ones
// among those that it depends on.
func (p Param) valueAt(given, known Point) (Value, error) {
	if when := p.When(); when != nil {
		active, err := when.Value(known)
		if err != nil {
			return Value{}, err
		}
		if !active.True() {
			return Value{}, ErrInactive
		}
	}
	if derived, ok := p.Base().(Derived); ok {
		return derived.Value(known)
	}
	if value, ok := given.Get(p.Name); ok {
		return value, nil
	}
	return p.Default(), nil
}

// Contains reports whether each of a point's values is one that its parameter can take.
func (s Space) Contains(point Point) bool {
	for _, p := range s {
		if value, active := point.Get(p.Name); active && !p.IsDerived() {
			if _, ok := p.Admit(value); !ok {
				return false
			}
		}
	}
	return true
}
