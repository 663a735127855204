package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// WithConstants returns a point of an earlier version of the file, with the
// constants and the derived values of this one.
func (s *Sweep) WithConstants(point space.Point) space.Point {
	return s.Search.Space.Resolve(point.Only(s.Search.Space.Searched().Names()))
}

// Contains reports whether a search of this file could have chosen a point.
func (s *Sweep) Contains(point space.Point) bool {
	return s.Search.Space.Contains(point) && s.Satisfies(point)
}

// Assign returns a point with some values set, each as name=value. A value may
// lie outside its parameter's range or list, but must be of the same kind.
func (s *Sweep) Assign(base space.Point, assignments []string) (space.Point, error) {
	var given space.Point
	for _, assignment := range assignments {
		setting, err := s.readAssignment(assignment)
		if err != nil {
			return nil, err
		}
		if _, twice := given.Get(setting.Name); twice {
			return nil, fmt.Errorf("%s is set twice; keep one", setting.Name)
		}
		given = append(given, setting)
	}
	point := s.Search.Space.Resolve(slices.Concat(given, base))
	for _, p := range s.Search.Space {
		_, set := given.Get(p.Name)
		if _, active := point.Get(p.Name); set && !active {
			return nil, fmt.Errorf("%s counts only when %v; set that too", p.Name, p.When())
		}
	}
	return point, s.Search.Space.Check(point)
}

// Unlisted speaks of each text in a point that is none of its parameter's
// choices, and so may be misspelt.
func (s *Sweep) Unlisted(point space.Point) (warnings []string) {
	for _, p := range s.Search.Space.Searched() {
		value, _ := point.Get(p.Name)
		choice, isChoice := p.Base().(space.Choice)
		if !isChoice || value.Kind() != space.KindText || slices.Contains(choice.Values, value) {
			continue
		}
		var listed []string
		for _, v := range choice.Values {
			listed = append(listed, v.String())
		}
		warnings = append(warnings, fmt.Sprintf("%q is none of the choices for %s; %s", value.String(), p.Name, text.Suggest(value.String(), listed)))
	}
	return warnings
}

func (s *Sweep) readAssignment(assignment string) (space.Setting, error) {
	name, written, isPair := strings.Cut(assignment, "=")
	name, written = strings.TrimSpace(name), strings.TrimSpace(written)
	i := slices.Index(s.Search.Space.Names(), name)
	switch {
	case !isPair || written == "":
		return space.Setting{}, fmt.Errorf("%q sets nothing; write name=value, as in lr=0.001", assignment)
	case i < 0:
		return space.Setting{}, fmt.Errorf("there is no parameter %q; %s", name, text.Suggest(name, s.Search.Space.Names()))
	case s.Search.Space[i].IsDerived():
		return space.Setting{}, fmt.Errorf("%s is derived; set what it is computed from", name)
	case s.DependsOnTask(name):
		return space.Setting{}, fmt.Errorf("%s is in search.across, so a configuration runs on all its values; leave it out", name)
	}
	value, ok := valueIn(s.Search.Space[i], written)
	if !ok {
		return space.Setting{}, fmt.Errorf("%s cannot be %s; give a value such as %s", name, written, s.Search.Space[i].Default().JSON())
	}
	return space.Setting{Name: name, Value: value}, nil
}

// readValue reads a value as TOML would, or else as bare text.
func readValue(written string) space.Value {
	if root, err := parseDocument("", []byte("value = "+written)); err == nil && len(root.Children) == 1 {
		return root.entries()[0].value()
	}
	return space.Text(written)
}

// valueIn reads a value, and gives it the type that the parameter's own have.
func valueIn(p space.Param, written string) (space.Value, bool) {
	value := readValue(written)
	x, isNumber := value.Number()
	if r, isRange := p.Base().(space.Range); isRange {
		value, _ = p.Admit(value)
		return value, isNumber && !math.IsNaN(x) && !math.IsInf(x, 0) && (!r.Integer || x == math.Trunc(x))
	}
	for _, candidate := range []space.Value{value, space.Text(written)} {
		if listed, ok := p.Admit(candidate); ok {
			return listed, true
		}
	}
	choices := p.Base().(space.Choice).Values
	has := func(kind space.Kind) bool {
		return slices.ContainsFunc(choices, func(v space.Value) bool { return v.Kind() == kind })
	}
	switch {
	case has(value.Kind()):
		return value, true
	case isNumber && has(space.KindFloat):
		return space.Float(x), true
	case isNumber && has(space.KindInt):
		return value, true
	}
	return space.Text(written), has(space.KindText)
}
