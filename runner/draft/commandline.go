package draft

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	scriptName = regexp.MustCompile(`\.(py|sh|R|jl|js|lua)$`)
	joined     = regexp.MustCompile(`(?s)^((?:--?|\+{0,2})([A-Za-z_][\w.-]*)=)(.*)$`)
	flagAlone  = regexp.MustCompile(`^--?([A-Za-z_][\w.-]*)$`)
)

// programAt returns the index of the script or module that a command runs, or 0.
// What precedes it belongs to a launcher.
func programAt(argv []string) int {
	script := slices.IndexFunc(argv, scriptName.MatchString)
	if module := slices.Index(argv, "-m"); module > 0 && module+1 < len(argv) && (script < 0 || module < script) {
		// In "python -m torch.distributed.run train.py", the module is a launcher.
		if script < 0 || !strings.Contains(argv[module+1], "distributed") {
			return module + 1
		}
	}
	return max(script, 0)
}

func programName(argv []string) string {
	program := filepath.Base(argv[programAt(argv)])
	if scriptName.MatchString(program) {
		return strings.TrimSuffix(program, filepath.Ext(program))
	}
	return program
}

// optionsOf finds the options that a command gives its script.
func optionsOf(argv []string) (options []setting) {
	isValue := func(i int) bool {
		return i < len(argv) && (plainNumber.MatchString(argv[i]) || !strings.HasPrefix(argv[i], "-") && !joined.MatchString(argv[i]))
	}
	for i := programAt(argv) + 1; i < len(argv); i++ {
		if match := joined.FindStringSubmatch(argv[i]); match != nil {
			o := setting{name: match[2], value: valueOf(match[3]), flag: match[1], at: i}
			if s := hydraSweep(match[3]); s.values != nil && !strings.HasPrefix(o.flag, "-") {
				o.sweep, o.value = s, valueOf(s.values[0])
			}
			options = append(options, o)
		} else if match := flagAlone.FindStringSubmatch(argv[i]); match != nil && isValue(i+1) && !(isValue(i+2) && plainNumber.MatchString(argv[i+2])) {
			options = append(options, setting{name: match[1], value: valueOf(argv[i+1]), flag: argv[i], at: i + 1})
			i++
		}
	}
	return options
}

// namedArgument matches lr = float(sys.argv[1]) in Python, and LR=$1 in a shell.
var namedArgument = regexp.MustCompile(`(?m)^\s*(\w+)(?: *= *(?:float|int)\(sys\.argv\[(\d)\]\)|="?\$\{?(\d)\b)`)

// positionalsOf returns the numbers in a command that no flag names, but the script does.
func positionalsOf(argv []string, options []setting) (named []setting) {
	program := programAt(argv)
	if !scriptName.MatchString(argv[program]) || len(options) > 0 {
		return nil
	}
	for _, match := range namedArgument.FindAllStringSubmatch(string(readSource(argv[program])), -1) {
		place, _ := strconv.Atoi(match[2] + match[3]) // it is one digit
		at := program + place
		if at < len(argv) && plainNumber.MatchString(argv[at]) && !slices.ContainsFunc(named, func(s setting) bool { return s.at == at }) {
			named = append(named, setting{name: strings.ToLower(match[1]), value: valueOf(argv[at]), at: at, integer: strings.Contains(match[0], "int(")})
		}
	}
	return named
}

// oneRun returns the command for a single run, and its options: with the first of
// each set of Hydra's choices, and without the flag that has Hydra run them all.
func oneRun(argv []string) (single []string, options []setting) {
	sweeps := slices.ContainsFunc(optionsOf(argv), func(o setting) bool { return o.sweep.values != nil })
	for i, arg := range argv {
		if !sweeps || arg != "--multirun" && (arg != "-m" || i < programAt(argv)) {
			single = append(single, arg)
		}
	}
	options = optionsOf(single)
	for _, o := range options {
		if o.sweep.values != nil {
			single[o.at] = o.flag + o.sweep.values[0]
		}
	}
	return single, options
}

// assignment gives an option a value, which is text as the command needs it.
type assignment struct {
	setting
	text string
}

// withOptions returns a command in which options have new values. It replaces
// those that are given, and inserts those that are omitted.
func withOptions(words []string, assignments []assignment) (changed []string) {
	for i := range len(words) + 1 {
		word := slices.Clone(words[i:min(i+1, len(words))])
		for _, a := range assignments {
			switch {
			case a.at != i:
			case a.place == omittedOption:
				changed = append(changed, a.arguments(a.text)...)
			case a.place == givenOption:
				arguments := a.arguments(a.text)
				word = arguments[len(arguments)-1:]
			}
		}
		changed = append(changed, word...)
	}
	return changed
}
