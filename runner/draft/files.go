package draft

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/spec"
	"sweeptui/runner/spec/configfile"
	"sweeptui/sched/space"
)

// settingsFile is a file from which a script takes settings. It may be the script.
type settingsFile struct {
	path    string
	entries []setting
	// argument is where the command names the file, if a trial is to get the path of
	// a copy there. Otherwise the copy takes the original's place.
	argument *setting
	// overrides means that the script reads the file for its settings, so its values
	// are likelier to hold than the defaults of options.
	overrides bool
}

var (
	includeKey   = regexp.MustCompile(`(?i)^(_base_|base_config|_?includes?_?|imports?|extends|inherit_from|defaults)$`)
	settingsName = regexp.MustCompile(`(?i)conf|cfg|setting|param|const|default|arg|opt[si]|hyp`)
)

func isPython(path string) bool { return filepath.Ext(path) == ".py" }

// fileToTune returns the file that trials get a copy of, or nil.
func (o *observation) fileToTune() *settingsFile {
	// Hydra's own overrides reach all that its files hold.
	if o.hydra {
		return nil
	}
	files := o.settingsFiles()
	// A default may only happen to be what a call passes, so it serves where nothing else does.
	isRate := func(s setting) bool { return s.family() == 0 && !s.isDefault }
	rateElsewhere := slices.ContainsFunc(slices.Concat(o.options, o.variables, o.config), isRate) ||
		slices.ContainsFunc(files, func(f settingsFile) bool { return slices.ContainsFunc(f.entries, isRate) })
	for i, f := range files {
		files[i].entries = slices.DeleteFunc(slices.Clone(f.entries), func(e setting) bool {
			besideRate := func(rate setting) bool { return rate.family() == 0 && rate.function == e.function }
			return e.isDefault && (rateElsewhere || !slices.ContainsFunc(f.entries, besideRate))
		})
	}
	// A script that takes its hyperparameters as options, or from wandb.config, keeps no
	// more of them in its functions and calls.
	if slices.ContainsFunc(slices.Concat(o.options, o.config), isRate) {
		for i, f := range files {
			files[i].entries = slices.DeleteFunc(f.entries, func(e setting) bool { return !f.overrides && strings.Contains(e.name, ".") })
		}
	}
	return mostToTune(files)
}

// settingsFiles returns the files that a command names or has read, and that hold
// settings. Those that it names come first, and then the more promising.
func (o *observation) settingsFiles() []settingsFile {
	var named, others []settingsFile
	argv := o.argv
	program := programAt(argv)
	for i := program + 1; i < len(argv); i++ {
		argument := setting{at: i}
		f := settingsFile{path: argv[i], overrides: true}
		if match := joined.FindStringSubmatch(argv[i]); match != nil {
			argument.flag, f.path = match[1], match[3]
		}
		f.entries = o.entriesInUse(f.path)
		if source := readSource(f.path); len(f.entries) == 0 && source != nil && configfile.Known(f.path) && settingsName.MatchString(argv[i-1]+argv[i]) {
			if _, err := configfile.Parse(f.path, source); err != nil {
				o.fileNotes = append(o.fileNotes, fmt.Sprintf("nothing in %s is tuned, since it cannot be read: %v", f.path, err))
			}
		}
		// A copy elsewhere would not find what the file imports or includes.
		needsItsPlace := isPython(f.path) || slices.ContainsFunc(f.entries, func(e setting) bool { return includeKey.MatchString(e.name) })
		if !needsItsPlace {
			f.argument = &argument
		}
		if len(f.entries) > 0 && (!needsItsPlace || filepath.IsLocal(f.path)) {
			named = append(named, f)
		}
	}
	script := filepath.Clean(o.program())
	for _, path := range append([]string{script}, o.files...) {
		known := slices.ContainsFunc(slices.Concat(named, others), func(f settingsFile) bool { return filepath.Clean(f.path) == path })
		if known || !filepath.IsLocal(path) {
			continue
		}
		f := settingsFile{path: path, entries: o.entriesInUse(path), overrides: !isPython(path)}
		// The constants of a model or a library are not the user's settings.
		hasRate := slices.ContainsFunc(f.entries, func(e setting) bool { return e.family() == 0 })
		if len(f.entries) > 0 && (path == script || settingsName.MatchString(path) || hasRate) {
			others = append(others, f)
		}
	}
	// Of two files that a command names, the later usually overrides the earlier.
	slices.Reverse(named)
	slices.SortStableFunc(others, func(a, b settingsFile) int { return promise(b.entries) - promise(a.entries) })
	// What the script writes holds over the defaults of the modules that it imports.
	at := slices.IndexFunc(others, func(f settingsFile) bool { return f.path == script })
	if first := slices.IndexFunc(others, func(f settingsFile) bool { return isPython(f.path) }); at > first && first >= 0 {
		own := others[at]
		others = slices.Insert(slices.Delete(others, at, at+1), first, own)
	}
	return slices.Concat(named, others)
}

// mostToTune returns the file that a sweep gains most by, or nil. A sweep sets
// only one, so it leaves out the entries that an earlier file overrides.
func mostToTune(files []settingsFile) (best *settingsFile) {
	overridden := map[string]bool{}
	for _, f := range files {
		all := f.entries
		f.entries = slices.DeleteFunc(slices.Clone(all), func(e setting) bool { return overridden[e.word()] })
		if promise(f.entries) > 0 && (best == nil || promise(f.entries) > promise(best.entries)) {
			best = &f
		}
		for _, e := range all {
			overridden[e.word()] = overridden[e.word()] || e.value.String() != ""
		}
	}
	return best
}

// entriesInUse returns a file's settings, but for those that the script is seen to do without.
func (o *observation) entriesInUse(path string) []setting {
	entries := slices.DeleteFunc(entriesOf(path), func(e setting) bool {
		if e.conditional && e.isTunable() {
			o.fileNotes = append(o.fileNotes, fmt.Sprintf("the draft leaves out %s: %s gives it another value under a condition", e.name, path))
			return true
		}
		arguments, called := o.calls[function{filepath.Clean(path), e.function}]
		if e.isDefault {
			return !sameValue(e.value, arguments[e.name[strings.LastIndexByte(e.name, '.')+1:]])
		}
		return e.function > 0 && !called && o.hasTrained() && len(o.files) > 0
	})
	return withoutAlternatives(entries, slices.Concat(o.options, entries), o.argv)
}

// withoutAlternatives drops the sections of a file that stand beside one which is picked by
// its name, as that of a data set is by --dataset cora, or by an entry of the file.
func withoutAlternatives(entries, settings []setting, argv []string) []setting {
	picked := map[string]bool{}
	for _, word := range argv {
		picked[strings.ToLower(word)] = true
	}
	for _, s := range settings {
		if s.value.Kind() == space.KindText {
			picked[strings.ToLower(s.value.String())] = true
		}
	}
	// A word such as "train" is a command or a mode, and picks no section.
	isPicked := func(section string) bool { return picked[strings.ToLower(section)] && vocab.SplitOf(section) == "" }
	// siblings returns, for each section on an entry's path, the path without that section's name.
	siblings := func(e setting, yield func(rest string, picked bool)) {
		parts := strings.Split(e.name, ".")
		for i, section := range parts[:len(parts)-1] {
			yield(strings.Join(slices.Replace(slices.Clone(parts), i, i+1, "*"), "."), isPicked(section))
		}
	}
	hasPick := map[string]bool{}
	for _, e := range entries {
		siblings(e, func(rest string, picked bool) { hasPick[rest] = hasPick[rest] || picked })
	}
	return slices.DeleteFunc(entries, func(e setting) (passedOver bool) {
		siblings(e, func(rest string, picked bool) { passedOver = passedOver || hasPick[rest] && !picked })
		return passedOver
	})
}

// entriesOf returns the settings in a file, or none if the path is not that of one.
func entriesOf(path string) (entries []setting) {
	if !configfile.Known(path) {
		return nil
	}
	file, err := configfile.Parse(path, readSource(path))
	if err != nil {
		return nil
	}
	for _, e := range file.Entries() {
		if !e.Quoted || !plainNumber.MatchString(e.Text) {
			entries = append(entries, setting{place: fileEntry, name: strings.Join(e.Path, "."), value: valueOf(e.Text), function: e.Function, isDefault: e.Default, conditional: e.Conditional})
		}
	}
	return entries
}

// readSource returns a file's text, or nil unless it is a small regular file.
func readSource(path string) []byte {
	const largest = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	source, _ := spec.ReadFile(path) // what cannot be read has nothing to tell
	return source
}

var shellDefault = regexp.MustCompile(`\$\{(\w+):?[-=]([^}\s]+)\}`)

// shellVariables returns what a shell script takes from its environment, as in ${LR:-0.01}.
func shellVariables(script string) (variables []setting) {
	if filepath.Ext(script) != ".sh" {
		return nil
	}
	for _, match := range shellDefault.FindAllStringSubmatch(string(readSource(script)), -1) {
		value, isSet := os.LookupEnv(match[1])
		if !isSet {
			value = match[2]
		}
		if plainNumber.MatchString(value) && !plainNumber.MatchString(match[1]) {
			variables = withSetting(variables, setting{place: variable, name: match[1], value: valueOf(value)})
		}
	}
	return variables
}
