package spec

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/configfile"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// Config is the script's own configuration file, of which each trial gets a copy.
type Config struct {
	// Base is the file's absolute path, and Source its text when it was read.
	Base   string
	Source []byte
	// InPlace says that the copy stands where Base would in a trial's own tree,
	// so that the script finds it by itself. Base then lies within Dir.
	InPlace bool

	file *configfile.File
	// params are the parameters that go into the copy.
	params []string
	set    []configEntry
}

// configEntry is one entry of config.set.
type configEntry struct {
	path  string
	value func(command.Values) space.Value
}

// Fill returns the text of one trial's copy.
func (c *Config) Fill(v command.Values) ([]byte, error) {
	file, err := c.with(v)
	if err != nil {
		return nil, err
	}
	return file.Bytes()
}

func (c *Config) with(v command.Values) (*configfile.File, error) {
	settings := v.Point.Only(c.params)
	for _, entry := range c.set {
		settings = append(settings, space.Setting{Name: entry.path, Value: entry.value(v)})
	}
	return c.file.With(settings)
}

// From returns the Config with its base read from another copy of that file.
func (c Config) From(path string) (*Config, error) {
	var err error
	c.Source, err = readText(path)
	if err == nil {
		c.file, err = configfile.Parse(path, c.Source)
	}
	return &c, err
}

func (l *loader) readConfig() {
	if l.at("config") == nil {
		if l.Uses(command.ConfigFile) {
			cmp.Or(l.at("command"), l.root).fail(`{config_file} is a copy of config.base; add [config] with base = "..."`)
		}
		return
	}
	base := l.at("config.base")
	if l.configBase == "" || !l.readBase(base) {
		l.use(l.names...)
		return
	}
	l.placeCopy(base)
	before := len(l.doc.mistakes)
	eachLeaf(l.at("config.set").ownKeys(), "", l.readConfigEntry)
	l.placeParams()
	const mostTries = 50
	probes := l.probes(l.names)
	for _, p := range probes[:min(len(probes), mostTries)] {
		if _, err := l.Config.with(command.Values{Style: l.Style, Point: p, Paths: l.Paths}); err != nil && len(l.doc.mistakes) == before {
			base.fail("in %s, %v", l.configBase, err)
		}
	}
}

func (l *loader) readBase(n *node) bool {
	path := resolvePath(l.Dir, l.configBase)
	c, err := Config{Base: path}.From(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		n.fail("config.base is %s: %v; give its path relative to dir", path, failure.Err)
	} else if err != nil {
		n.fail("config.base: %s cannot be read: %v", l.configBase, err)
	} else {
		l.Config = c
	}
	return err == nil
}

// placeCopy decides how the script comes by its copy. A program belongs where its
// imports and __file__ expect it, even if the command names it by {config_file}.
func (l *loader) placeCopy(n *node) {
	relative, err := filepath.Rel(l.Dir, l.Config.Base)
	inside, passed := err == nil && filepath.IsLocal(relative), l.Uses(command.ConfigFile)
	l.Config.InPlace = inside && !l.Isolate.Off && (!passed || l.Config.file.IsProgram())
	switch {
	case passed || l.Command == nil:
	case !inside:
		n.fail("the script would never see its copy of a file outside dir; pass it {config_file}, as in --config {config_file}")
	case l.Isolate.Off:
		n.fail("with isolate = false, the script would never see its copy of the file; remove that key, or pass it {config_file}")
	}
}

func (l *loader) readConfigEntry(n *node, path string) {
	if l.declared[path] != nil {
		n.fail("%s is both a parameter and set here; keep one", path)
	}
	l.Config.set = append(l.Config.set, configEntry{path, l.configValue(n, n.value())})
	l.checkConfigPath(n, path)
}

// configValue reads the placeholders in a value, also within a list.
func (l *loader) configValue(n *node, v space.Value) func(command.Values) space.Value {
	if v.Kind() == space.KindText {
		return l.template(n, v.String()).Value
	}
	var items []func(command.Values) space.Value
	for _, item := range v.Items() {
		items = append(items, l.configValue(n, item))
	}
	return func(values command.Values) space.Value {
		if items == nil {
			return v
		}
		filled := make([]space.Value, len(items))
		for i, item := range items {
			filled[i] = item(values)
		}
		return space.List(filled...)
	}
}

// placeParams puts the parameters into the copy. One that serves elsewhere is left out
// if the base lacks it, since a strict script would refuse it, or computes it, as in
// batch_size = args.batch_size // devices.
func (l *loader) placeParams() {
	for _, p := range l.Search.Space {
		if derived, ok := p.Base().(space.Derived); ok && l.leaderOf(p.Name) == "" {
			l.use(derived.Reads()...)
		}
	}
	for _, name := range l.names {
		if l.isUsed(name) && l.Config.file.Computes(name) {
			continue
		}
		if servesElsewhere := l.isUsed(name) && !l.Config.file.Has(name); !servesElsewhere {
			l.Config.params = append(l.Config.params, name)
			l.checkConfigPath(l.declared[name], name)
		} else if nearest, ok := l.nearestConfigPath(name); ok && (l.Command == nil || l.Command.Options()[name] == "") {
			l.declared[name].warn("%s has no %s, and the trials' copies will not either; did you mean %q?", filepath.Base(l.Config.Base), name, nearest)
		}
	}
	l.use(l.names...)
}

func (l *loader) checkConfigPath(n *node, path string) {
	name := filepath.Base(l.Config.Base)
	switch {
	case l.Config.file.Aliased(path):
		n.warn("%s has an alias of %s elsewhere, which keeps the old value; add it to config.set if it should follow", name, path)
	case !l.Config.file.Has(path) && len(l.doc.warnings)+len(l.doc.mistakes) < mostMistakes:
		remedy := "check that the script reads it"
		if nearest, ok := l.nearestConfigPath(path); ok {
			remedy = "did you mean \"" + nearest + "\"?"
		}
		if !l.Config.file.TakesNewKeys() {
			n.fail("%s assigns no %s, so it cannot be set; %s", name, path, remedy)
		} else {
			n.warn("%s has no %s, so it is added to each copy; %s", name, path, remedy)
		}
	}
}

// nearestConfigPath also finds a key that lies in another table.
func (l *loader) nearestConfigPath(path string) (string, bool) {
	const mostCompared = 5000
	var paths []string
	for _, e := range l.Config.file.Entries() {
		paths = append(paths, strings.Join(e.Path, "."))
	}
	paths = paths[:min(len(paths), mostCompared)]
	key := func(path string) string { return path[strings.LastIndex(path, ".")+1:] }
	if i := slices.IndexFunc(paths, func(known string) bool { return key(known) == key(path) }); i >= 0 {
		if nearest, ok := text.Nearest(path, paths); ok && key(nearest) == key(path) {
			return nearest, true
		}
		return paths[i], true
	}
	// Any two short names are near each other.
	nearest, ok := text.Nearest(path, paths)
	return nearest, ok && len(path) > 2
}

// warnOfLiteralPlaceholders speaks of values that look like placeholders.
func (l *loader) warnOfLiteralPlaceholders() {
	for _, p := range l.Search.Space {
		value := p.Default()
		if value.Kind() != space.KindText || !strings.Contains(value.String(), "{") {
			continue
		}
		if t, _ := command.Parse(value.String(), command.Builtins()); len(t.Names()) > 0 {
			l.declared[p.Name].warn("a parameter's value is passed as it is written, so {%s} in %s is not filled in; put it in config.set, the command or [env]", t.Names()[0], p.Name)
		}
	}
}
