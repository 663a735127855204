// Package configfile holds a file of settings as a tree, whether it is in YAML,
// JSON, TOML, INI or Python, and writes copies of it. What is not set in a copy keeps
// its value, its type and its order.
package configfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/resources"
	"sweeptui/sched/space"
)

// File is a script's own file of settings.
type File struct {
	format *format
	source []byte
	root   *Node
}

type format struct {
	read  func(source []byte) (*Node, error)
	write func(root *Node, source []byte) ([]byte, error)
	// inPlace means that a copy is the file's own text with values replaced, so no key can be added.
	inPlace bool
}

var (
	yamlFormat   = &format{read: readYAML, write: writeYAML}
	jsonFormat   = &format{read: readJSON, write: writeJSON}
	tomlFormat   = &format{read: readTOML, write: writeTOML}
	pythonFormat = &format{read: readPython, write: writePython, inPlace: true}
	iniFormat    = &format{read: readINI, write: writeINI, inPlace: true}

	formats = map[string]*format{
		".yaml": yamlFormat, ".yml": yamlFormat, ".json": jsonFormat, ".toml": tomlFormat, ".py": pythonFormat,
		".ini": iniFormat, ".cfg": iniFormat, ".conf": iniFormat, ".gin": iniFormat,
	}
)

func formatOf(name string) *format { return formats[strings.ToLower(filepath.Ext(name))] }

// Limits on a file, far above real use.
const (
	mostNodes = 200_000
	mostDepth = 100
	mostBytes = 8 * resources.MiB
)

var errTooLarge = fmt.Errorf("written out, it holds more than %d values or %v, or nests more than %d deep; keep data in files of its own", mostNodes, mostBytes, mostDepth)

// Known reports whether the name is that of a file that Parse can read.
func Known(name string) bool { return formatOf(name) != nil }

// Parse reads a file in the format that its name ends with.
func Parse(name string, source []byte) (*File, error) {
	f := &File{format: formatOf(name), source: source}
	if f.format == nil {
		return nil, errors.New("its name must end in .yaml, .yml, .json, .toml, .py, .ini, .cfg, .conf or .gin")
	}
	// These endings are given to JSON too.
	if f.format == iniFormat && bytes.HasPrefix(bytes.TrimSpace(source), []byte("{")) {
		f.format = jsonFormat
	}
	var err error
	f.root, err = f.format.read(source)
	if err != nil {
		return nil, err
	}
	if f.root.Kind != space.KindTable {
		return nil, errors.New("it must hold keys with values, not a list or a single value")
	}
	return f, nil
}

// With returns a copy of the file with each setting at its dotted path. Keys
// that the file lacks are added, unless it is a program or in INI.
func (f File) With(settings space.Point) (*File, error) {
	for _, s := range settings {
		if err := f.set(s.Name, NewNode("", s.Value)); err != nil {
			return nil, fmt.Errorf("%s cannot be set: %w", s.Name, err)
		}
	}
	return &f, nil
}

func (f *File) set(path string, value *Node) (err error) {
	switch nodes := f.root.follow(path); {
	case f.format == tomlFormat && value.holdsNull():
		return errors.New("TOML has no null; give the parameter a condition with when instead")
	case f.format.inPlace && (nodes == nil || nodes[len(nodes)-1].spans == nil):
		return errors.New("the file does not assign it a value")
	}
	f.root, err = f.root.with(path, value)
	return err
}

// TakesNewKeys reports whether a key that the file lacks can be set.
func (f *File) TakesNewKeys() bool { return !f.format.inPlace }

// IsProgram reports whether the file is code.
func (f *File) IsProgram() bool { return f.format == pythonFormat }

// Bytes returns the text of the file.
func (f *File) Bytes() ([]byte, error) { return f.format.write(f.root, f.source) }

// Has reports whether the file has a value at a dotted path.
func (f *File) Has(path string) bool { return f.root.follow(path) != nil }

// Computes reports whether a program works out the value at a path, as from an option.
func (f *File) Computes(path string) bool {
	nodes := f.root.follow(path)
	return nodes != nil && nodes[len(nodes)-1].python.computed
}

// Aliased reports whether another part of a YAML file is an alias of the value
// at the path. That part keeps its value when this one is set.
func (f *File) Aliased(path string) bool {
	return slices.ContainsFunc(f.root.follow(path), func(n *Node) bool { return n.yaml.aliased })
}

// Entry is a key of the file that is reached through tables alone.
type Entry struct {
	Path []string
	// Text is its value, or empty for a list, a table and a value that is computed.
	Text string
	// Quoted means that the value is a text whatever it looks like.
	Quoted bool
	// Function is the line of the def in which a program has the value, or 0. Default means
	// that it is the default of a parameter there, which holds only if a call leaves that out.
	Function int
	Default  bool
	// Conditional means that the program assigns another value under some condition.
	Conditional bool
}

// Entries returns every such key, in the file's order.
func (f *File) Entries() []Entry { return f.root.entries(Entry{}) }

func (n *Node) entries(outer Entry) []Entry {
	if n.Kind != space.KindTable {
		return nil
	}
	var entries []Entry
	for _, child := range n.Children {
		e := Entry{
			Path:     append(slices.Clip(outer.Path), child.Key),
			Function: cmp.Or(child.python.function, outer.Function), Default: child.python.isDefault || outer.Default, Conditional: child.python.conditional,
		}
		switch {
		case child.Kind == space.KindText:
			e.Text, e.Quoted = child.Scalar.String(), child.yaml.value == nil || child.yaml.value.Style != 0
		case child.isScalar() && !child.python.computed:
			e.Text = cmp.Or(child.written, child.Scalar.String())
		}
		entries = append(append(entries, e), child.entries(e)...)
	}
	return entries
}
