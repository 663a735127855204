// Package compose writes sweep files for people to read: with comments, in the
// order given, and with every value safely quoted. Package spec reads them.
package compose

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// File is a sweep file being written. The zero value is empty.
type File struct{ out bytes.Buffer }

// Bytes returns all that was written.
func (f *File) Bytes() []byte { return f.out.Bytes() }

// Comment writes one line of comment.
func (f *File) Comment(format string, args ...any) {
	fmt.Fprintf(&f.out, "# %s\n", text.Clean(fmt.Sprintf(format, args...)))
}

// Section begins a table.
func (f *File) Section(name string) { fmt.Fprintf(&f.out, "\n[%s]\n", name) }

// Set writes a key, a value that is TOML already, and perhaps a remark.
func (f *File) Set(key, literal, remark string) {
	if remark != "" {
		literal += "  # " + text.Clean(remark)
	}
	fmt.Fprintf(&f.out, "%s = %s\n", key, literal)
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// Key writes the parts of a name that nests.
func Key(path ...string) string {
	parts := make([]string, len(path))
	for i, part := range path {
		parts[i] = part
		if !bareKey.MatchString(part) {
			parts[i] = quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// Text writes a string in the kind of quotes that needs the least escaping.
func Text(s string) string {
	unprintable := strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
	switch {
	case unprintable || strings.Contains(s, "'''") || !strings.ContainsAny(s, "\"\\\n"):
		return quote(s)
	case strings.ContainsAny(s, "'\n"):
		return "'''\n" + s + "'''"
	}
	return "'" + s + "'"
}

func quote(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch {
		case r == '"', r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\U%08X`, r)
		}
	}
	return `"` + out.String() + `"`
}

// Value writes any value on one line.
func Value(v space.Value) string {
	var parts []string
	switch x, _ := v.Number(); v.Kind() {
	case space.KindNull:
		return "{ null = true }"
	case space.KindText:
		return quote(v.String())
	case space.KindFloat:
		if math.IsInf(x, 0) {
			return strings.ToLower(fmt.Sprint(x))
		}
	case space.KindList:
		for _, item := range v.Items() {
			parts = append(parts, Value(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case space.KindTable:
		for _, e := range v.Entries() {
			parts = append(parts, Key(e.Name)+" = "+Value(e.Value))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return v.String()
}

// Constant writes a parameter with one value. A bare list would be read as
// choices, and a bare table as a group.
func Constant(v space.Value) string {
	if v.Kind() == space.KindList || v.Kind() == space.KindTable {
		v = space.List(v)
	}
	return Value(v)
}

// Range writes a parameter such as { uniform = [0, 1], step = 0.1 }.
func Range(kind string, a, b space.Value, more ...space.Setting) string {
	return Value(space.Table(append(space.Point{{Name: kind, Value: space.List(a, b)}}, more...)))
}
