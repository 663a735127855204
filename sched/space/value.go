// Package space describes the parameters of a sweep and the values that they
// take. It leaves the choice of what to try to package search.
package space

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds of value, which are JSON's with integers apart from floats.
const (
	KindNull Kind = iota
	KindBool
	KindInt
	KindFloat
	KindText
	KindList
	KindTable
)

// Value is one value of a parameter. It keeps its type through JSON, so that
// 4.0 stays a float, and can be compared with ==. The zero Value is null.
type Value struct {
	kind Kind
	bits uint64 // of a bool, integer or float
	text string // a text itself, or the JSON of a list or table
}

// Bool returns a boolean value.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, bits: 1}
	}
	return Value{kind: KindBool}
}

// Int returns an integer value.
func Int(n int64) Value { return Value{kind: KindInt, bits: uint64(n)} }

// Float returns a floating-point value, which must not be NaN.
func Float(f float64) Value { return Value{kind: KindFloat, bits: math.Float64bits(f)} }

// Text returns a string value.
func Text(s string) Value { return Value{kind: KindText, text: s} }

// List returns a list value.
func List(items ...Value) Value {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = item.JSON()
	}
	return Value{kind: KindList, text: "[" + strings.Join(parts, ",") + "]"}
}

// Table returns a table value that keeps the order of its entries.
func Table(entries Point) Value {
	parts := make([]string, len(entries))
	for i, e := range entries {
		parts[i] = quote(e.Name) + ":" + e.Value.JSON()
	}
	return Value{kind: KindTable, text: "{" + strings.Join(parts, ",") + "}"}
}

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// True reports whether the value is the boolean true.
func (v Value) True() bool { return v == Bool(true) }

// Number returns an integer or a float as a float.
func (v Value) Number() (float64, bool) {
	switch v.kind {
	case KindInt:
		return float64(int64(v.bits)), true
	case KindFloat:
		return math.Float64frombits(v.bits), true
	}
	return 0, false
}

// Items returns the items of a list, and nothing for another kind.
func (v Value) Items() []Value {
	var items []Value
	if v.kind == KindList {
		_ = json.Unmarshal([]byte(v.text), &items) // List wrote it
	}
	return items
}

// Entries returns the entries of a table, and nothing for another kind.
func (v Value) Entries() Point {
	var entries Point
	if v.kind == KindTable {
		_ = entries.UnmarshalJSON([]byte(v.text)) // Table wrote it
	}
	return entries
}

// String returns the value as a trial receives it. Numbers are written so that
// Python, YAML and Hydra read back the same value and type.
func (v Value) String() string {
	switch v.kind {
	case KindNull:
		return "null"
	case KindBool:
		return strconv.FormatBool(v.True())
	case KindInt:
		return strconv.FormatInt(int64(v.bits), 10)
	case KindFloat:
		return formatFloat(math.Float64frombits(v.bits))
	}
	return v.text
}

func formatFloat(f float64) string {
	if math.IsInf(f, 0) {
		return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(f, 'f', -1, 64)), "+")
	}
	format := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-20 || size >= 1e21) {
		format = 'e'
	}
	// YAML 1.1 takes a number for a float only if it has a point.
	digits, exponent, hasExponent := strings.Cut(strconv.FormatFloat(f, format, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if hasExponent {
		return digits + "e" + exponent
	}
	return digits
}

// JSON returns the value as JSON. That has no infinity, but every reader
// rounds 1e999 to it.
func (v Value) JSON() string {
	switch v.kind {
	case KindText:
		return quote(v.text)
	case KindFloat:
		return strings.Replace(v.String(), "inf", "1e999", 1)
	}
	return v.String()
}

func quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

// Python returns the value as Python's repr writes it.
func (v Value) Python() string {
	var parts []string
	switch v.Kind() {
	case KindNull:
		return "None"
	case KindBool:
		return strings.ToUpper(v.String()[:1]) + v.String()[1:]
	case KindFloat:
		if x, _ := v.Number(); x != 0 && !math.IsInf(x, 0) && (math.Abs(x) < 1e-4 || math.Abs(x) >= 1e16) {
			return strconv.FormatFloat(x, 'e', -1, 64)
		}
	case KindText:
		quoted := strconv.Quote(v.String())
		if strings.Contains(v.String(), "'") && !strings.Contains(v.String(), `"`) {
			return quoted
		}
		return "'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`, "'", `\'`).Replace(quoted[1:len(quoted)-1]) + "'"
	case KindList:
		for _, item := range v.Items() {
			parts = append(parts, item.Python())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case KindTable:
		for _, e := range v.Entries() {
			parts = append(parts, Text(e.Name).Python()+": "+e.Value.Python())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return v.String()
}

// MarshalJSON writes the value's JSON.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.JSON()), nil }

// UnmarshalJSON reads any JSON value.
func (v *Value) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case 'n':
		*v = Value{}
	case 't', 'f':
		*v = Bool(data[0] == 't')
	case '"':
		*v = Value{kind: KindText}
		return json.Unmarshal(data, &v.text)
	case '[':
		var items []Value
		err := json.Unmarshal(data, &items)
		*v = List(items...)
		return err
	case '{':
		var entries Point
		err := entries.UnmarshalJSON(data)
		*v = Table(entries)
		return err
	default:
		if !bytes.ContainsAny(data, ".eE") {
			n, err := strconv.ParseInt(string(data), 10, 64)
			*v = Int(n)
			return err
		}
		f, err := strconv.ParseFloat(string(data), 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return err
		}
		*v = Float(f)
	}
	return nil
}
