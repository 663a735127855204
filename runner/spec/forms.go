package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// form is what a key may hold.
type form struct {
	schema jsonschema.Schema
	// read checks a value and stores it. It is nil where that has to wait for
	// other keys, as a command waits for the parameters.
	read func(*node)
	// stored returns the value in force, if read stores it in one field.
	stored func() any
	// keys are those of a section.
	keys []key
	// each has the keys of each table in a list or a table of them.
	each []key
}

// into returns a form that keeps in a field what read returns.
func into[T any](field *T, schema jsonschema.Schema, read func(*node) (T, bool)) form {
	return form{schema: schema, stored: func() any { return *field }, read: func(n *node) {
		if value, ok := read(n); ok {
			*field = value
		}
	}}
}

// ofType is for a value that a later step of the loader reads.
func ofType(types ...string) form { return form{schema: jsonschema.Schema{Types: types}} }

// custom is for a value with a reader of its own.
func custom(read func(*node), types ...string) form {
	return form{schema: jsonschema.Schema{Types: types}, read: read}
}

func section(keys []key) form { return form{keys: keys} }

// tableOf is for a table whose keys are the user's own.
func tableOf(types ...string) form {
	return form{schema: jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Types: types}}}
}

func tablesOf(keys []key) form { return form{schema: jsonschema.Schema{Type: "object"}, each: keys} }
func listOf(keys []key) form   { return form{schema: jsonschema.Schema{Type: "array"}, each: keys} }

func someText(field *string) form {
	return into(field, jsonschema.Schema{Type: "string"}, (*node).text)
}

func texts(field *[]string) form {
	return into(field, jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}}, (*node).texts)
}

func duration(field *time.Duration) form {
	return into(field, jsonschema.Schema{Type: "string"}, (*node).duration)
}

func boolean(field *bool) form {
	return into(field, jsonschema.Schema{Type: "boolean"}, func(n *node) (bool, bool) {
		return n.Scalar.True(), n.must(n.Kind == space.KindBool, "true or false")
	})
}

func integer[T int | int64](field *T, least, most float64) form {
	return into(field, jsonschema.Schema{Type: "integer", Minimum: &least, Maximum: &most}, func(n *node) (T, bool) {
		x, ok := n.integer(least, most)
		return T(x), ok
	})
}

func above(field *float64, bound float64) form {
	return into(field, jsonschema.Schema{Type: "number", ExclusiveMinimum: &bound}, func(n *node) (float64, bool) {
		return n.number(func(x float64) bool { return x > bound }, fmt.Sprintf("a number above %v", bound))
	})
}

func optionalNumber(field **float64) form {
	return into(field, jsonschema.Schema{Type: "number"}, func(n *node) (*float64, bool) {
		x, ok := n.number(anyNumber, "a number")
		return &x, ok
	})
}

// oneOf takes an option in any letter case.
func oneOf[T ~string](field *T, options ...T) form {
	var schema jsonschema.Schema
	var names []string
	for _, option := range options {
		names, schema.Enum = append(names, string(option)), append(schema.Enum, string(option))
	}
	return into(field, schema, func(n *node) (T, bool) {
		given, ok := n.text()
		if !ok {
			return "", false
		}
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(given, name) }); i >= 0 {
			return options[i], true
		}
		remedy := text.Suggest(given, names)
		if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(fold(given), fold(name)) }); i >= 0 {
			remedy = fmt.Sprintf("did you mean %q?", names[i])
		}
		n.fail("%s cannot be %q; %s", n.name(), given, remedy)
		return "", false
	})
}

// text returns a text without the spaces around it.
func (n *node) text() (string, bool) {
	s := strings.TrimSpace(n.value().String())
	return s, n.must(n.Kind == space.KindText && s != "", `some text in "quotes"`)
}

func (n *node) texts() ([]string, bool) {
	var texts []string
	ok := n.Kind == space.KindList
	for _, item := range n.value().Items() {
		texts, ok = append(texts, strings.TrimSpace(item.String())), ok && item.Kind() == space.KindText
	}
	if !n.must(ok, `a list of texts, such as ["a", "b"]`) {
		return nil, false
	}
	return texts, true
}

func anyNumber(float64) bool { return true }

// number returns a finite number that is valid, which what puts in words.
func (n *node) number(valid func(float64) bool, what string) (float64, bool) {
	if n.Kind == space.KindText {
		what += ", without quotes"
	}
	x, ok := n.Scalar.Number()
	return x, n.must(ok && !math.IsNaN(x) && !math.IsInf(x, 0) && valid(x), what)
}

func (n *node) integer(least, most float64) (float64, bool) {
	valid := func(x float64) bool { return x == math.Trunc(x) && x >= least && x <= most }
	return n.number(valid, fmt.Sprintf("a whole number from %.0f to %.0f", least, most))
}

func (n *node) duration() (time.Duration, bool) {
	d, err := time.ParseDuration(strings.ReplaceAll(fold(n.value().String()), " ", ""))
	return d, n.must(err == nil && d >= 0, `a time with a unit, such as "90s", "20m" or "1h30m"`)
}
