package command

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sweeptui/sched/space"
)

// ArgStyle is how {args} writes a parameter.
type ArgStyle string

// DefaultArgStyle writes --name=value.
const DefaultArgStyle ArgStyle = "equals"

var argStyles = map[ArgStyle]func(name, value string, kind space.Kind) []string{
	DefaultArgStyle: func(name, value string, _ space.Kind) []string { return []string{"--" + name + "=" + value} },
	"space":         func(name, value string, _ space.Kind) []string { return []string{"--" + name, value} },
	"hydra":         func(name, value string, _ space.Kind) []string { return []string{name + "=" + value} },
	"hydra_append":  func(name, value string, _ space.Kind) []string { return []string{"+" + name + "=" + value} },
	"hydra_force":   func(name, value string, _ space.Kind) []string { return []string{"++" + name + "=" + value} },
	"flags": func(name, value string, kind space.Kind) []string {
		switch {
		case kind != space.KindBool:
			return []string{"--" + name + "=" + value}
		case strings.EqualFold(value, "true"):
			return []string{"--" + name}
		}
		return nil
	},
}

// ArgStyles returns every style.
func ArgStyles() []ArgStyle { return slices.Sorted(maps.Keys(argStyles)) }

// Style is how values are spelled.
type Style struct {
	Args ArgStyle
	// Python spells values as W&B does: True, None, 1e-05, [1, 2], and in
	// {args} each group of parameters as one dict.
	Python bool
}

// Values are what the placeholders stand for.
type Values struct {
	Style
	Point space.Point
	Paths space.Paths

	Trial                          int
	Seed                           int64
	TrialDir, SweepDir, ParamsFile string
	// Repeat counts a configuration's runs on one task, from 1.
	Repeat int
	Port   int
	// Until is the step to train to.
	Until                     float64
	CheckpointDir, ConfigFile string
}

// SweepDir is the one built-in placeholder that needs no trial.
const SweepDir = "sweep_dir"

// The built-in placeholders whose use changes how a sweep runs.
const (
	Repeat        = "repeat"
	Port          = "port"
	Until         = "until"
	CheckpointDir = "checkpoint_dir"
	ConfigFile    = "config_file"
)

// Builtins returns the built-in placeholders, which a parameter of the same
// name overrides.
func Builtins() []string {
	names := []string{"trial", "trial_dir", SweepDir, "seed", "params_file", "params_json", "args", Repeat, Port, Until, CheckpointDir, ConfigFile}
	for _, style := range ArgStyles() {
		names = append(names, "args:"+string(style))
	}
	return names
}

var (
	builtins        = Builtins()
	numericBuiltins = []string{"trial", "seed", Repeat, Port, Until}
)

const seedPrefix = "seed:"

// SeedPlaceholder names a placeholder that stands for Values.SeedFrom(first). It
// takes the place of a fixed seed, and is not for users to write.
func SeedPlaceholder(first int64) string { return seedPrefix + strconv.FormatInt(first, 10) }

// SeedFrom returns this run's seed, given that of a configuration's first.
func (v Values) SeedFrom(first int64) int64 { return first + int64(max(v.Repeat, 1)) - 1 }

// PassesAll reports whether a built-in placeholder passes every parameter.
func PassesAll(name string) bool {
	return name == "args" || name == "params_file" || name == "params_json" || strings.HasPrefix(name, "args:")
}

// words returns what a placeholder stands for, as separate arguments.
func (v Values) words(p part) []string {
	if p.form == asArg {
		settings := v.within(p.name)
		if len(settings) == 1 && settings[0].Name == p.name {
			settings[0].Name = p.option
		}
		return v.arguments(v.Args, settings)
	}
	value, ok := v.lookup(p.name)
	switch {
	case p.form == asFlag && value.True():
		return []string{"--" + p.option}
	case p.form == asFlag:
		return nil
	case !ok:
		return v.builtin(p.name)
	case p.form == asSpread && value.Kind() == space.KindList:
		var words []string
		for _, item := range value.Items() {
			words = append(words, v.spell(item))
		}
		return words
	}
	return []string{v.spell(value)}
}

// lookup returns the value of a parameter or of a group.
func (v Values) lookup(name string) (space.Value, bool) {
	if value, ok := v.Point.Get(name); ok {
		return value, true
	}
	for _, path := range v.Paths {
		if path[0] == name {
			if group, ok := v.Point.Nested(v.Paths).Get(name); ok {
				return group, true
			}
			return space.Table(nil), true
		}
	}
	return space.Value{}, false
}

func (v Values) builtin(name string) []string {
	switch name {
	case "trial":
		return []string{strconv.Itoa(v.Trial)}
	case "seed":
		return []string{strconv.FormatInt(v.Seed, 10)}
	case "trial_dir":
		return []string{v.TrialDir}
	case SweepDir:
		return []string{v.SweepDir}
	case "params_file":
		return []string{v.ParamsFile}
	case Repeat:
		return []string{strconv.Itoa(v.Repeat)}
	case Port:
		return []string{strconv.Itoa(v.Port)}
	case Until:
		return []string{strconv.FormatFloat(v.Until, 'f', -1, 64)}
	case CheckpointDir:
		return []string{v.CheckpointDir}
	case ConfigFile:
		return []string{v.ConfigFile}
	case "args":
		return v.arguments(v.Args, v.Point)
	case "params_json":
		return []string{space.Table(v.Point.Nested(v.Paths)).JSON()}
	}
	if digits, ok := strings.CutPrefix(name, seedPrefix); ok {
		first, _ := strconv.ParseInt(digits, 10, 64) // SeedPlaceholder wrote it
		return []string{strconv.FormatInt(v.SeedFrom(first), 10)}
	}
	if style, ok := strings.CutPrefix(name, "args:"); ok {
		return v.arguments(ArgStyle(style), v.Point)
	}
	return nil
}

// within returns the setting of the named parameter, or those of the named group.
func (v Values) within(name string) space.Point {
	return slices.DeleteFunc(slices.Clone(v.Point), func(s space.Setting) bool {
		path := v.Paths[s.Name]
		return s.Name != name && (path == nil || path[0] != name)
	})
}

func (v Values) arguments(style ArgStyle, point space.Point) []string {
	if v.Python {
		point = point.Nested(v.Paths)
	}
	var words []string
	for _, s := range point {
		value := v.spell(s.Value)
		if strings.HasPrefix(string(style), "hydra") && !v.Python {
			value = hydraValue(s.Value)
		}
		words = append(words, argStyles[style](s.Name, value, s.Value.Kind())...)
	}
	return words
}

func (s Style) spell(v space.Value) string {
	if s.Python && v.Kind() != space.KindText {
		return v.Python()
	}
	return v.String()
}
