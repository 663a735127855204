package draft

import (
	"bytes"
	"embed"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/sched/space"
)

//go:embed python/*.py
var pythonModules embed.FS

const findingsFile = "settings.jsonl"

// listenToPython returns an environment in which every Python process tells of
// its settings, in a file under scratch.
func listenToPython(scratch, workDir string, env []string) ([]string, error) {
	modules := filepath.Join(scratch, "python")
	path := os.Getenv("PYTHONPATH")
	for _, change := range env {
		if value, ok := strings.CutPrefix(change, "PYTHONPATH="); ok {
			path = value
		}
	}
	// Python gives its working folder without links.
	realDir, err := filepath.EvalSymlinks(workDir)
	if err != nil {
		return nil, err
	}
	return append(env,
		"PYTHONPATH="+strings.TrimSuffix(modules+":"+path, ":"),
		"SWEEPTUI_SETTINGS_FILE="+filepath.Join(scratch, findingsFile),
		"SWEEPTUI_SETTINGS_DIR="+realDir,
	), os.CopyFS(scratch, pythonModules)
}

// finding is one line that sweeptui_settings.py writes.
type finding struct {
	Process int
	Options []parsedOption
	// FollowedBy is how many of the command's last arguments must come after the options.
	FollowedBy int `json:"followed_by"`
	Hydra      bool

	File string
	// Function is the line in File of one that was called with these Arguments.
	Function  int
	Arguments map[string]space.Value

	Variable, Value string
	// Read and Overwritten name attributes of what argparse returned.
	Read, Overwritten string
}

type parsedOption struct {
	// Flags has the longest first.
	Flags   []string
	Value   space.Value
	Integer bool
	Choices []space.Value
	// Attribute holds the value in what argparse returned.
	Attribute string
}

// asked is what a running Python script has told of its settings.
type asked struct {
	// options are all that it parsed, as if the command gave none of them.
	options []setting
	// spellings holds the name of the option that each flag stands for.
	spellings map[string]string
	hydra     bool
	variables []setting
	// files are those of the project that it read or ran, in that order.
	files []string
	// calls holds the numbers that each function of those files was first called with.
	calls map[function]map[string]space.Value
	// unused names the options whose values it never looked at.
	unused []string
}

type function struct {
	file string
	line int
}

// readAsked takes the options of the process that has most to tune, since a
// launcher such as torchrun parses options too.
func readAsked(scratch string, argv []string) asked {
	a := asked{spellings: map[string]string{}, calls: map[function]map[string]space.Value{}}
	lines, _ := os.ReadFile(filepath.Join(scratch, findingsFile)) // other programs write none
	byProcess, attributes := map[int][]setting{}, map[string]string{}
	read, overwritten := map[string]bool{}, map[string]bool{}
	for line := range bytes.Lines(lines) {
		var f finding
		if json.Unmarshal(line, &f) != nil {
			continue // it is still being written
		}
		read[f.Read], overwritten[f.Overwritten] = true, true
		if f.Hydra {
			a.hydra, byProcess[f.Process] = true, nil // until now, Hydra has parsed its own options
		}
		if f.File != "" && !slices.Contains(a.files, f.File) {
			a.files = append(a.files, f.File)
		}
		if f.Function > 0 {
			a.calls[function{f.File, f.Function}] = f.Arguments
		}
		if f.Variable != "" {
			a.variables = withSetting(a.variables, setting{place: variable, name: f.Variable, value: valueOf(f.Value)})
		}
		for _, o := range f.Options {
			s := setting{
				place: omittedOption, name: strings.Trim(o.Flags[0], "-="), value: o.Value, choices: o.Choices, integer: o.Integer,
				flag: o.Flags[0], at: max(len(argv)-f.FollowedBy, programAt(argv)+1),
			}
			for _, flag := range o.Flags {
				a.spellings[flagKey(flag)] = s.name
			}
			byProcess[f.Process], attributes[s.name] = withSetting(byProcess[f.Process], s), o.Attribute
		}
	}
	for _, process := range slices.Sorted(maps.Keys(byProcess)) {
		if options := byProcess[process]; promise(options) >= promise(a.options) {
			a.options = options
		}
	}
	// vars, copy and pickle take all options at once.
	readsAll := read["__dict__"] || read["__reduce_ex__"]
	for _, s := range a.options {
		if attribute := attributes[s.name]; attribute != "" && (overwritten[attribute] || !readsAll && !read[attribute]) {
			a.unused = append(a.unused, s.name)
		}
	}
	return a
}

// flagKey is the same for the spellings of a flag that parsers take as one.
func flagKey(flag string) string { return strings.ReplaceAll(strings.Trim(flag, "-+="), "-", "_") }

// withSetting adds a setting, or replaces the one of that name: a script may parse twice.
func withSetting(settings []setting, s setting) []setting {
	if i := slices.IndexFunc(settings, func(known setting) bool { return known.name == s.name }); i >= 0 {
		settings[i] = s
		return settings
	}
	return append(settings, s)
}

// promise says how much some settings have to offer a sweep.
func promise(settings []setting) (points int) {
	for _, s := range settings {
		if i := s.family(); i >= 0 {
			points += 2 * (len(families) - i)
		} else if s.isSeed() || s.isLength() {
			points++
		}
	}
	return points
}

// completing returns the command's own options with what the script has told of
// them, and then those that the command leaves out.
func (a asked) completing(given []setting) []setting {
	all := slices.Clone(given)
	for _, o := range a.options {
		i := slices.IndexFunc(all, func(g setting) bool { return g.place == givenOption && a.spellings[flagKey(g.flag)] == o.name })
		if i >= 0 {
			all[i].name, all[i].choices, all[i].integer = o.name, o.choices, o.integer
			continue
		}
		// A script that converts a text by itself gives its default as one.
		if o.value.Kind() == space.KindText {
			o.value = valueOf(o.value.String())
		}
		all = append(all, o)
	}
	return all
}
