package command

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Command is a shell script or an argument list, with placeholders.
type Command struct {
	script *Template
	// firstWords are the script's first command, as far as it is plain text.
	firstWords []string
	// direct says that the script needs no shell if its words turn out plain.
	direct bool
	args   []*Template
}

// Line is a command with its values filled in.
type Line struct {
	Argv []string
	// Shell is the same command, safe to paste into a shell.
	Shell string
}

// ParseArgs reads an argument list, which runs without a shell.
func ParseArgs(items, names []string) (*Command, error) {
	c := &Command{}
	var errs []error
	for i, item := range items {
		t, err := Parse(item, names)
		c.args, errs = append(c.args, t), append(errs, err)
		if len(t.parts) == 0 && len(c.firstWords) == i {
			c.firstWords = append(c.firstWords, t.tail)
		}
	}
	return c, errors.Join(errs...)
}

// Names returns the names of all placeholders.
func (c *Command) Names() []string { return c.namesIn(asValue, asFlag, asSpread, asArg) }

// Required returns the names that must have a value, as Template.Required does.
func (c *Command) Required() []string { return c.namesIn(asValue, asSpread) }

// Flags returns the names that are used as {--name}.
func (c *Command) Flags() []string { return c.namesIn(asFlag) }

func (c *Command) namesIn(forms ...form) []string {
	var names []string
	for _, t := range c.templates() {
		names = append(names, t.namesIn(forms...)...)
	}
	return names
}

func (c *Command) templates() []*Template {
	if c.script != nil {
		return []*Template{c.script}
	}
	return c.args
}

var optionAtEnd = regexp.MustCompile(`(?:(--?[\w.-]+)\s+|([\w.-]+)=)["']?$`)

// Options returns, for each placeholder that is the value of an option, that
// option as it is written, such as --epochs.
func (c *Command) Options() map[string]string {
	options, previous := map[string]string{}, ""
	for _, t := range c.templates() {
		for _, p := range t.parts {
			if match := optionAtEnd.FindStringSubmatch(previous + p.before); match != nil {
				options[p.name] = match[1] + match[2]
			}
			previous = ""
		}
		previous = t.tail + " "
	}
	return options
}

// Words returns the pieces of the command that could be paths: those between
// spaces, quotes, operators and =, and without a placeholder.
func (c *Command) Words() []string {
	var words []string
	for _, t := range c.templates() {
		source := t.fill(func(int, part) string { return "\x00" })
		if c.script == nil {
			words = append(words, source)
		}
		for _, match := range pathLike.FindAllStringSubmatch(source, -1) {
			words = append(words, match[1]+match[2]+match[3])
		}
	}
	return slices.Compact(slices.DeleteFunc(words, func(word string) bool { return word == "" || strings.Contains(word, "\x00") }))
}

var pathLike = regexp.MustCompile(`'([^'=]*\.\w+)'|"([^"=]*\.\w+)"|([^\s'"=;&|<>()]+)`)

// Fill returns the command for the given values.
func (c *Command) Fill(v Values) (Line, error) {
	for _, name := range c.Required() {
		if _, ok := v.lookup(name); !ok && !slices.Contains(builtins, name) && !strings.HasPrefix(name, seedPrefix) {
			return Line{}, fmt.Errorf("{%s} has no value here, where that parameter is inactive; write {arg:%[1]s}", name)
		}
	}
	if c.script != nil {
		script, err := c.script.shell(v)
		return Line{Argv: c.argvFor(script), Shell: script}, err
	}
	var line Line
	for _, t := range c.args {
		line.Argv = append(line.Argv, t.arguments(v)...)
	}
	if len(line.Argv) == 0 {
		return line, errors.New("the command is empty")
	}
	line.Shell = Join(line.Argv)
	return line, nil
}

// Join writes an argument list as a line for a shell.
func Join(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = Quote(arg)
	}
	if len(argv) > 0 && strings.Contains(argv[0], "=") {
		words[0] = quoteAlways(argv[0])
	}
	return strings.Join(words, " ")
}
