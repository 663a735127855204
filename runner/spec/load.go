package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sweeptui/resources"
	"sweeptui/resources/rllib"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

// ReadFile returns the text of a file that a user wrote, with plain line ends.
func ReadFile(path string) ([]byte, error) {
	source, err := readText(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, Mistakes{{path, 0, failure.Err.Error() + `; name a sweep file, or draft one with "sweeptui init -- COMMAND"`}}
	}
	if err != nil {
		return nil, Mistakes{{path, 0, err.Error()}}
	}
	return source, nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	if len(source) > MaxFileSize {
		return nil, fmt.Errorf("the file is larger than the limit of %v; keep data in files of its own", resources.Bytes(MaxFileSize))
	}
	return bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")), err
}

// Parse reads the text of a sweep file. Its messages name file, and dir is
// relative to the folder base. Its error is of type Mistakes.
func Parse(file string, source []byte, base string) (*Sweep, error) {
	l, err := load(file, source, base)
	if err != nil {
		return nil, err
	}
	if len(l.doc.mistakes) > 0 {
		return nil, l.doc.mistakes.Sorted()
	}
	l.Warnings = l.doc.warnings.Sorted()
	return l.Sweep, nil
}

// load fails only for bad syntax. After any other mistake it goes on as best it can.
func load(file string, source []byte, base string) (*loader, error) {
	root, err := parseDocument(file, source)
	if err != nil {
		return nil, err
	}
	l := &loader{Sweep: &Sweep{File: file, Source: source, Paths: space.Paths{}}, root: root, doc: root.doc,
		declared: map[string]*node{}, detailed: map[string]table{}, used: map[string]bool{}}
	// First each key by itself, then what keys mean together.
	l.doc.keys = l.keys()
	l.table = l.doc.readTable(root, l.doc.keys)
	l.locate(base)
	l.readParams()
	l.readMetric()
	l.readSearch()
	l.tryRules()
	l.readScheduler()
	l.readStop()
	l.Limits.HasFinish = l.at("limits.finish") != nil
	l.turnModeToScore()
	l.readResources()
	l.readCommands()
	l.readEnv()
	l.readConfig()
	l.checkDevices()
	l.checkSegments()
	l.checkLength()
	l.warnOfLiteralPlaceholders()
	l.warnOfLineEnds()
	l.warnOfUnusedParams()
	l.readSeeding()
	l.keepShells()
	return l, nil
}

// loader fills in a Sweep.
type loader struct {
	*Sweep
	table
	root *node
	doc  *document

	// These hold keys that reach the Sweep in another shape.
	valueStyle, configBase, rllibAlgorithm string
	rayVersion                             rllib.Version
	pin                                    bool
	rungs                                  sched.ASHA
	schedule                               sched.Schedule
	constraintSources                      []string

	// names holds every parameter, even one whose domain has a mistake.
	names    []string
	declared map[string]*node
	// detailed holds the parameters that are written as a table, such as a range.
	detailed map[string]table
	groups   []*node
	used     map[string]bool
	// optional holds the parameters that some points lack.
	optional       map[string]bool
	resolvedProbes []space.Point
}

// locate settles what follows from the file's name and place.
func (l *loader) locate(base string) {
	l.Name = cmp.Or(l.Name, strings.TrimSuffix(filepath.Base(l.File), filepath.Ext(l.File)))
	l.Dir = resolvePath(base, l.Dir)
	if info, err := os.Stat(l.Dir); err != nil || !info.IsDir() {
		cmp.Or(l.at("dir"), l.root).fail("dir is %s, which is not a folder; give one that exists, relative to the sweep file", l.Dir)
	}
	for i, path := range l.LearnFrom {
		l.LearnFrom[i] = resolvePath(base, path)
	}
}

// resolvePath returns a path that the file gives, relative to base or to ~.
func resolvePath(base, path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
