package draft

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// mostTuned is how many settings twenty trials can tell apart. Those that the
// command gives are tuned in any case.
const mostTuned = 4

const trialDir = "{trial_dir}"

// selection is what a draft does with each of a script's settings.
type selection struct {
	// tuned and fixed become parameters, and others comments.
	tuned, fixed, others []setting
	// assignments put placeholders in the settings' places.
	assignments []assignment
	// file is nil unless a trial needs its own copy of a settings file.
	file *settingsFile
}

func (o *observation) choose() (c selection) {
	c.file = o.fileToTune()
	settings, twins := o.effective(c.file)
	// Trials cannot be ranked by a loss that each of them defines in its own way.
	byLoss := strings.Contains(vocab.Snake(o.metric), "loss")
	c.tuned = worthTuning(slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return byLoss && s.shapesLoss() }))
	hasPlainSeed := slices.ContainsFunc(settings, func(s setting) bool { return s.isSeed() && s.word() == "seed" })
	taken := map[string]bool{}
	for _, s := range settings {
		placeholder := "{" + s.parameter() + "}"
		switch output := o.outputIn(s); {
		case taken[s.parameter()] && s.place != givenOption:
			continue
		case taken[s.parameter()]: // the command repeats it, and the last one holds
		case slices.ContainsFunc(c.tuned, s.is):
		case s.place == wandbConfig && !s.isLength():
			continue
		case s.isSeed() && (s.word() == "seed" || !hasPlainSeed):
			placeholder = "{seed}"
		case output != "":
			placeholder = output
		case s.isLength(), s.place == givenOption && !s.isPlumbing():
			c.fixed = append(c.fixed, s)
		default:
			if s.isWorthListing() {
				c.others = append(c.others, s)
			}
			continue
		}
		taken[s.parameter()] = placeholder == "{"+s.parameter()+"}"
		c.assignments = append(c.assignments, assignment{s, placeholder})
		if twin, ok := twins[s.name]; ok && s.place == fileEntry {
			c.assignments = append(c.assignments, assignment{twin, placeholder})
		}
	}
	c.dropIdleFile()
	slices.SortStableFunc(c.others, func(a, b setting) int { return cmp.Compare(uint(a.family()), uint(b.family())) })
	return c
}

func (s setting) is(other setting) bool { return s.place == other.place && s.name == other.name }

func (s setting) isWorthListing() bool {
	_, isNumber := s.value.Number()
	return s.place != givenOption && !s.isPlumbing() && s.word() != "default" && (isNumber || len(s.choices) > 1)
}

// effective returns the settings that hold, where several places have one of the
// same name. The command beats all, and a file that the script reads beats a
// default. Since scripts differ in that, such a default is returned as the twin
// of the file's entry, so that both can be set.
func (o *observation) effective(file *settingsFile) (settings []setting, twins map[string]setting) {
	var given, omitted, entries []setting
	for _, s := range o.options {
		if s.place == givenOption {
			given = append(given, s)
		} else {
			omitted = append(omitted, s)
		}
	}
	twins = map[string]setting{}
	if file != nil {
		entries = file.entries
	}
	variables := slices.Concat(o.variables, shellVariables(o.program()))
	// An option without a default leaves the choice to whatever else has one.
	omitted = slices.DeleteFunc(omitted, func(s setting) bool {
		return s.isUnset() && slices.ContainsFunc(entries, func(e setting) bool { return e.word() == s.word() })
	})
	byStrength := [][]setting{given, omitted, variables, o.unreachable, entries, o.config}
	if file != nil && file.overrides {
		byStrength = [][]setting{given, variables, o.unreachable, entries, omitted, o.config}
		for _, s := range omitted {
			if i := slices.IndexFunc(entries, func(e setting) bool { return e.word() == s.word() }); i >= 0 {
				twins[entries[i].name] = s
			}
		}
	}
	stronger := map[string]bool{}
	for _, group := range byStrength {
		for _, s := range group {
			// Within one parser, actor.lr is not critic.lr, whichever of them is given.
			sameParser := s.place == omittedOption && strings.Contains(s.name, ".") && (file == nil || !file.overrides)
			if (!stronger[s.word()] || sameParser) && !slices.ContainsFunc(o.unreachable, s.is) {
				settings = append(settings, s)
			}
		}
		for _, s := range group {
			stronger[s.word()] = true
		}
	}
	return settings, twins
}

// worthTuning returns the settings that matter most, in the order given.
func worthTuning(settings []setting) (tuned []setting) {
	fromFamily := map[int]int{}
	take := func(s setting) {
		if !slices.ContainsFunc(tuned, func(t setting) bool { return t.parameter() == s.parameter() }) {
			tuned = append(tuned, s)
			fromFamily[s.family()]++
		}
	}
	for _, s := range slices.Backward(settings) {
		if s.place == givenOption && (s.sweep.values != nil || s.isTunable() && families[s.family()].most > 0) {
			take(s)
		}
	}
	slices.Reverse(tuned)
	// A command with choices of its own has said what to search.
	if slices.ContainsFunc(tuned, func(s setting) bool { return s.sweep.values != nil }) {
		return tuned
	}
	for i, f := range families {
		for _, s := range settings {
			hasRoom := len(tuned) < mostTuned || i == 0 && fromFamily[i] == 0
			if hasRoom && fromFamily[i] < f.most && s.family() == i {
				take(s)
			}
		}
	}
	if len(tuned) > 0 {
		return tuned
	}
	for _, s := range settings {
		if s.isTunable() && len(tuned) < mostTuned {
			take(s)
		}
	}
	return tuned
}

// dropIdleFile does without a copy of the file if only outputs would be set in it.
func (c *selection) dropIdleFile() {
	inFile := func(a assignment) bool { return a.place == fileEntry }
	if !slices.ContainsFunc(c.assignments, func(a assignment) bool { return inFile(a) && !a.isOutput() }) {
		c.file, c.assignments = nil, slices.DeleteFunc(c.assignments, inFile)
	}
}

var (
	// mayBeRead matches outputs that a script may also load from.
	mayBeRead = regexp.MustCompile(`ckpt|checkpoint|snapshot|^run|^exp`)
	saysPath  = regexp.MustCompile(`(dir|directory|folder|root|path)$`)
)

// outputIn returns the path in a trial's folder that takes an output's place, or "".
func (o *observation) outputIn(s setting) string {
	if !s.isOutput() || s.place == wandbConfig {
		return ""
	}
	path := s.value.String()
	slash := path[len(strings.TrimRight(path, "/")):]
	info, missing := os.Stat(path)
	switch {
	case missing == nil && mayBeRead.MatchString(s.word()):
		return ""
	// The script may count on a folder being there. In the project, isolate sees to that.
	case missing == nil && info.IsDir() && filepath.IsLocal(path):
		return ""
	case missing == nil && info.IsDir():
		return trialDir + slash
	// The value of --out may be only a name, which the script makes a path of.
	case !saysPath.MatchString(s.word()) && !strings.Contains(path, "/") && !slices.ContainsFunc(o.written, under(path)):
		return ""
	}
	return trialDir + "/" + filepath.Base(path) + slash
}

// under returns a test of whether a file is at or below a path.
func under(path string) func(file string) bool {
	return func(file string) bool { return strings.HasPrefix(file+"/", filepath.Clean(path)+"/") }
}
