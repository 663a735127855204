// Package command fills a trial's values into the commands and texts of a
// sweep file. A value always arrives as literal text, whatever it holds.
package command

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sweeptui/sched/space"
	"sweeptui/text"
)

// Template is a text with placeholders.
type Template struct {
	parts []part
	// tail follows the last placeholder.
	tail string
}

// part is a placeholder with the text before it.
type part struct {
	before string
	name   string
	form   form
	// option is the name as {--name} or {arg:name} spells it, with - or with _.
	option string
	// Only in a shell script:
	quoting quoting
	ends    string // the word that ends the here-document
}

type form uint8

const (
	asValue  form = iota // {name}
	asFlag               // {--name}
	asSpread             // {name...}
	asArg                // {arg:name}
)

var (
	braces     = regexp.MustCompile(`\{\{([^{}]+)\}\}|\$?\{([^{}]+)\}`)
	identifier = regexp.MustCompile(`^[A-Za-z_][\w-]*([.:][\w-]+)*$`)
)

const (
	// maxLength is below the 128 KiB that Linux allows one argument or variable.
	maxLength  = 128_000
	mostErrors = 10
)

// Parse reads a text whose placeholders may have the given names. Other braces
// are left alone unless they look like a mistyped placeholder.
func Parse(source string, names []string) (*Template, error) {
	t := &Template{}
	if len(source) > maxLength {
		return t, fmt.Errorf("it has %d characters, and the limit is %d; move it into a file of its own", len(source), maxLength)
	}
	var errs []error
	done := 0
	for _, match := range braces.FindAllStringIndex(source, -1) {
		token := source[match[0]:match[1]]
		p := placeholder(strings.Trim(token, "{}"), names)
		known := slices.Contains(names, p.name)
		if token[0] == '$' || !known && !identifier.MatchString(p.name) {
			continue
		}
		t.tail += source[done:match[0]]
		done = match[1]
		switch {
		case token[1] == '{':
			t.tail += token[1 : len(token)-1]
		case known:
			p.before, t.tail = t.tail, ""
			t.parts = append(t.parts, p)
		case len(errs) < mostErrors:
			errs = append(errs, fmt.Errorf("unknown placeholder %s; %s (write {%s} for the literal text)", token, text.Suggest(p.name, names), token))
		}
	}
	t.tail += source[done:]
	return t, errors.Join(errs...)
}

func placeholder(inside string, names []string) part {
	if !slices.Contains(names, inside) {
		if name, ok := strings.CutPrefix(inside, "--"); ok {
			return optionPart(name, asFlag, names)
		}
		if name, ok := strings.CutPrefix(inside, "arg:"); ok {
			return optionPart(name, asArg, names)
		}
		if name, ok := strings.CutSuffix(inside, "..."); ok {
			return part{name: name, form: asSpread}
		}
	}
	return part{name: inside}
}

func optionPart(option string, form form, names []string) part {
	p := part{name: option, form: form, option: option}
	if i := slices.IndexFunc(names, func(name string) bool { return SameOption(option, name) }); i >= 0 && !slices.Contains(names, option) {
		p.name = names[i]
	}
	return p
}

// SameOption reports whether two names differ at most in - and _.
func SameOption(a, b string) bool {
	return strings.ReplaceAll(a, "-", "_") == strings.ReplaceAll(b, "-", "_")
}

// Names returns the names of the placeholders.
func (t *Template) Names() []string { return t.namesIn(asValue, asFlag, asSpread, asArg) }

// Required returns the names that must have a value. The other placeholders
// stand for nothing where their parameter is inactive.
func (t *Template) Required() []string { return t.namesIn(asValue, asSpread) }

func (t *Template) namesIn(forms ...form) []string {
	var names []string
	for _, p := range t.parts {
		if slices.Contains(forms, p.form) {
			names = append(names, p.name)
		}
	}
	return names
}

// Text fills in the values, with spaces between the words of one placeholder.
func (t *Template) Text(v Values) string {
	return t.Escaped(v, func(value string) string { return value })
}

// Value is Text, except that a placeholder that stands alone keeps its type.
func (t *Template) Value(v Values) space.Value {
	text := t.Text(v)
	if !t.isOnePlaceholder() || t.parts[0].form != asValue {
		return space.Text(text)
	}
	value, ok := v.lookup(t.parts[0].name)
	if ok || slices.Contains(numericBuiltins, t.parts[0].name) && value.UnmarshalJSON([]byte(text)) == nil {
		return value
	}
	return space.Text(text)
}

func (t *Template) isOnePlaceholder() bool {
	return len(t.parts) == 1 && t.parts[0].before == "" && t.tail == ""
}

// Escaped is Text with each value passed through escape.
func (t *Template) Escaped(v Values, escape func(string) string) string {
	return t.fill(func(_ int, p part) string { return escape(strings.Join(v.words(p), " ")) })
}

func (t *Template) fill(value func(i int, p part) string) string {
	var out strings.Builder
	for i, p := range t.parts {
		out.WriteString(p.before)
		out.WriteString(value(i, p))
	}
	return out.String() + t.tail
}

// arguments fills in one item of an argument list. A placeholder that stands
// alone may become several arguments, or none.
func (t *Template) arguments(v Values) []string {
	if t.isOnePlaceholder() {
		return v.words(t.parts[0])
	}
	return []string{t.Text(v)}
}

// Literal returns the source that Parse reads as exactly this text.
func Literal(s string) string {
	return braces.ReplaceAllStringFunc(s, func(token string) string {
		if token[0] != '$' && identifier.MatchString(placeholder(strings.Trim(token, "{}"), nil).name) {
			return "{" + token + "}"
		}
		return token
	})
}

// Word returns the source of one shell word that stands for exactly this text.
func Word(s string) string { return Literal(Quote(s)) }
