// Package importer turns an RLlib experiment file or a W&B sweep file into a
// sweep file. Whatever it cannot carry over, it names.
package importer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/compose"
)

// Options apply to RLlib files.
type Options struct {
	// Ray is a version, or empty for the newest known.
	Ray string
	// Experiment picks one from a file that holds several.
	Experiment string
}

// Takes reports whether a file's name says that it is YAML.
func Takes(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// conversion is one file being converted.
type conversion struct {
	compose.File
	path               string
	mistakes, warnings spec.Mistakes
}

func (c *conversion) fail(at *node, format string, args ...any) {
	c.mistakes = append(c.mistakes, spec.Mistake{File: c.path, Line: at.line, Text: fmt.Sprintf(format, args...)})
}

func (c *conversion) warn(at *node, format string, args ...any) {
	c.warnings = append(c.warnings, spec.Mistake{File: c.path, Line: at.line, Text: fmt.Sprintf(format, args...)})
}

// Convert returns the sweep file. Its warnings stand in the file's comments too.
func Convert(path string, source []byte, o Options) (file []byte, warnings spec.Mistakes, err error) {
	c := &conversion{path: path}
	root := c.parse(source)
	var origin string
	switch {
	case len(c.mistakes) > 0:
	case slices.ContainsFunc(root.children, func(n *node) bool { return n.find("run") != nil && n.key != "parameters" }):
		origin = "an RLlib experiment"
		c.convertRLlib(root, o)
	case root.find("parameters") != nil || root.find("method") != nil:
		origin = "a W&B sweep"
		c.convertWandB(root, o)
	default:
		c.fail(root, `this is neither an RLlib experiment (a name with "run" below it) nor a W&B sweep (with "method" and "parameters")`)
	}
	if len(c.mistakes) > 0 {
		return nil, nil, c.mistakes.Sorted()
	}
	var head compose.File
	head.Comment("Imported from %s, %s.", filepath.Base(path), origin)
	warnings = c.warnings.Sorted()
	for _, w := range warnings {
		head.Comment("Line %d there: %s.", w.Line, w.Text)
	}
	return slices.Concat(head.Bytes(), []byte("\n"), c.Bytes()), warnings, nil
}
