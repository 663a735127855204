package draft

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/spec"
	"sweeptui/runner/spec/compose"
	"sweeptui/runner/spec/configfile"
	"sweeptui/sched/space"
)

// configFile is a configuration file that the command names.
type configFile struct {
	path string
	// at is the argument that names it, and before what precedes the path there.
	at      int
	before  string
	options []option
	// includes means that it names other files, relative to itself.
	includes bool
}

var (
	includeKey = regexp.MustCompile(`(?i)^(_base_|_?includes?_?|imports?|extends|inherit_from|defaults)$`)
	outputDir  = regexp.MustCompile(`(^|_)(out|output|save|log)_?(dir|folder)$`)
)

// configFileOf returns the first file in the command that has something to sweep.
func configFileOf(argv []string) *configFile {
	for i, arg := range argv {
		c := &configFile{path: arg, at: i}
		if match := joined.FindStringSubmatch(arg); match != nil {
			c.before, c.path = match[1], match[3]
		}
		c.options = optionsIn(c.path)
		if len(toSweep(c.options)) > 0 {
			c.includes = slices.ContainsFunc(c.options, func(o option) bool { return includeKey.MatchString(o.name) })
			return c
		}
	}
	return nil
}

// optionsIn returns the entries of a configuration file, or nothing if the path
// is not that of one.
func optionsIn(path string) (options []option) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !configfile.Known(path) {
		return nil
	}
	source, unreadable := spec.ReadFile(path)
	file, err := configfile.Parse(path, source)
	if unreadable != nil || err != nil {
		return nil
	}
	for _, e := range file.Entries() {
		if !e.Quoted || !plainValue.MatchString(e.Text) {
			options = append(options, option{name: strings.Join(e.Path, "."), given: e.Text, inFile: true})
		}
	}
	return options
}

// toSweep returns as many of a file's well-known options as a first sweep can tune.
func toSweep(options []option) []option {
	const most = 6
	// The gamma of a learning-rate schedule is no discount.
	varying := slices.DeleteFunc(slices.Clone(options), func(o option) bool {
		return !o.varies() || o.staysFixed() || strings.Contains(strings.ToLower(o.name), "sched")
	})
	return varying[:min(len(varying), most)]
}

// lookInFiles finds what to sweep for a command that has no such option itself:
// in the file that it names, or else in what Hydra has saved.
func (s *sketch) lookInFiles(argv []string) []string {
	if slices.ContainsFunc(slices.Concat(s.options, s.configParams()), option.varies) {
		return argv
	}
	switch file := configFileOf(argv); {
	case file == nil:
		argv = slices.Concat(argv, hydraOverrides(s.outputs))
		s.options = optionsOf(argv)
	case file.includes:
		s.notes = append(s.notes, file.path+" includes other files, which a copy in a trial's folder may not find; to sweep its values, add [config] and set those to absolute paths")
	default:
		s.file, s.params = file, toSweep(file.options)
	}
	return argv
}

// writeConfig gives each trial its own seed and output folder.
func (s *sketch) writeConfig() {
	s.Section("config")
	s.Set("base", compose.Text(s.file.path), "each trial gets a copy, with [params] set in it")
	var set space.Point
	for _, o := range s.file.options {
		switch {
		case o.word() == "seed" && o.value().Kind() == space.KindInt:
			set = append(set, space.Setting{Name: o.name, Value: space.Text("{seed}")})
		case outputDir.MatchString(o.word()) && o.given != "":
			set = append(set, space.Setting{Name: o.name, Value: space.Text("{trial_dir}")})
		}
	}
	if len(set) > 0 {
		s.Set("set", compose.Value(space.Table(set)), "")
	}
}

// hydraOverrides returns arguments such as optim.lr=0.001 for what is worth
// sweeping in the configuration that Hydra saved during the brief run.
func hydraOverrides(outputs []string) (overrides []string) {
	var saved []string
	for _, path := range outputs {
		// Hydra's folders are named by date and time, so the last is the newest.
		for _, below := range []string{"", "*", "*/*", "*/*/*"} {
			found, _ := filepath.Glob(filepath.Join(path, below, ".hydra", "config.yaml")) // a bad pattern finds nothing
			saved = append(saved, found...)
		}
	}
	if len(saved) == 0 {
		return nil
	}
	for _, o := range toSweep(optionsIn(slices.Max(saved))) {
		overrides = append(overrides, o.name+"="+o.given)
	}
	return overrides
}
