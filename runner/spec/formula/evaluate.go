package formula

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/expr-lang/expr"

	"sweeptui/resources"
	"sweeptui/sched/space"
)

// run evaluates the program, in which a parameter that the point lacks stands
// for missing.
func (f *Formula) run(p space.Point, missing any) (any, error) {
	env := make(map[string]any, len(f.variables))
	for i, name := range f.variables {
		env[variable(i)] = absent{missing}
		if v, ok := p.Get(name); ok {
			env[variable(i)] = native(v)
		}
	}
	result, err := expr.Run(f.program, env)
	if errors.Is(err, space.ErrInactive) {
		return nil, space.ErrInactive
	}
	return result, f.explain(err)
}

func (f *Formula) result(p space.Point) (any, error) {
	result, err := f.run(p, nil)
	if errors.Is(err, space.ErrInactive) && f.logic.operator != "" {
		return f.logic.holds(p)
	}
	return result, err
}

// Value evaluates a derived parameter or a condition.
func (f *Formula) Value(p space.Point) (space.Value, error) {
	result, err := f.result(p)
	if err == nil {
		err = f.explain(checkSize(size(result)))
	}
	if err != nil {
		return space.Value{}, err
	}
	v, ok := valueOf(result)
	if !ok {
		return v, fmt.Errorf("%q gives %v, which no parameter can be", f.Source, result)
	}
	return v, nil
}

func valueOf(result any) (space.Value, bool) {
	switch x := result.(type) {
	case nil:
		return space.Value{}, true
	case bool:
		return space.Bool(x), true
	case int:
		return space.Int(int64(x)), true
	case float64:
		return space.Float(x), !math.IsNaN(x) && !math.IsInf(x, 0)
	case string:
		return space.Text(x), true
	case []any:
		items := make([]space.Value, len(x))
		for i, item := range x {
			var ok bool
			items[i], ok = valueOf(item)
			if !ok {
				return space.Value{}, false
			}
		}
		return space.List(items...), true
	case map[string]any:
		var entries space.Point
		for _, key := range slices.Sorted(maps.Keys(x)) {
			v, ok := valueOf(x[key])
			if !ok {
				return space.Value{}, false
			}
			entries = append(entries, space.Setting{Name: key, Value: v})
		}
		return space.Table(entries), true
	}
	return space.Value{}, false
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

// Holds evaluates a condition. Its error is space.ErrInactive if the outcome
// hangs on a parameter that the point lacks.
func (f *Formula) Holds(p space.Point) (bool, error) {
	result, err := f.result(p)
	holds, ok := result.(bool)
	if err == nil && !ok {
		err = fmt.Errorf("%q gives %v, not true or false; compare it with something", f.Source, result)
	}
	return holds, err
}

// Number evaluates an amount. True is 1, null and an inactive parameter are 0,
// and a size is its bytes.
func (f *Formula) Number(p space.Point) (float64, error) {
	result, err := f.run(p, 0)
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
		if byteSize.MatchString(x) {
			bytes, err := resources.ParseBytes(x)
			return float64(bytes), err
		}
	}
	return 0, fmt.Errorf("%q gives %v; it must give a number", f.Source, result)
}
