package draft

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/spec/command"
	"sweeptui/sched/space"
)

// place is where a script keeps a setting, and so how a trial's value reaches it.
type place int

const (
	// givenOption is an option that the command has.
	givenOption place = iota
	// omittedOption is one that the script accepts, and that the command leaves out.
	omittedOption
	fileEntry
	variable
	wandbConfig
)

// setting is a named value that a script runs with.
type setting struct {
	place place
	name  string
	value space.Value
	// choices are the values that the script accepts, if it lists them.
	choices []space.Value
	// integer means that the script refuses a fraction.
	integer bool
	// sweep is set if the command gives several values; value is then the first.
	sweep sweep

	// These are as in configfile.Entry.
	function               int
	isDefault, conditional bool

	// flag precedes an option's value, unless that is positional. One that ends in "=" is part of the same argument.
	flag string
	// at is the index of the argument that holds a given option's value, or that an
	// omitted option goes before.
	at int
}

var plainNumber = regexp.MustCompile(`^-?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)

// valueOf reads a value as a script would read it from its command line.
func valueOf(written string) space.Value {
	if !plainNumber.MatchString(written) {
		return space.Text(written)
	}
	if n, err := strconv.ParseInt(written, 10, 64); err == nil {
		return space.Int(n)
	}
	if x, err := strconv.ParseFloat(written, 64); err == nil {
		return space.Float(x)
	}
	return space.Text(written)
}

var synonyms = strings.NewReplacer("learning_rate", "lr", "learningrate", "lr", "batchsize", "batch_size")

// word returns the last part of the name in one spelling, such as batch_size.
func (s setting) word() string { return synonyms.Replace(vocab.Leaf(s.name)) }

// parameter returns the name under which the setting is swept.
func (s setting) parameter() string {
	name := s.name
	switch s.place {
	case fileEntry, wandbConfig:
		return name
	case variable:
		name = strings.ToLower(name)
	}
	name = strings.ReplaceAll(name, "-", "_")
	if slices.Contains(command.Builtins(), name) {
		return name + "_"
	}
	return name
}

// arguments returns what gives an omitted option a value.
func (s setting) arguments(value string) []string {
	if strings.HasSuffix(s.flag, "=") {
		return []string{s.flag + value}
	}
	return []string{s.flag, value}
}

// isSeed reports whether {seed} can take the value's place.
func (s setting) isSeed() bool {
	kind := s.value.Kind()
	return vocab.IsTrainingSeed(s.name) && s.sweep.values == nil && (kind == space.KindInt || kind == space.KindNull)
}

// isLength reports whether the setting says how long training is.
func (s setting) isLength() bool {
	x, _ := s.value.Number()
	return vocab.LengthUnit(s.name) != "" && x > 0 && s.sweep.values == nil && !s.isAside()
}

// isOutput reports whether the setting is a path that the script writes to.
func (s setting) isOutput() bool {
	path := s.value.String()
	return vocab.IsOutput(s.name) && s.value.Kind() == space.KindText && s.sweep.values == nil && !notAPath.MatchString(path)
}

var (
	// notAPath matches an interpolation, a URL, a device, or a word such as "json".
	notAPath = regexp.MustCompile(`(?i)[${}%]|://|^/dev/|^(-|none|null|true|false|stdout|json|csv|text|\?\?\?|)$`)
	plumbing = regexp.MustCompile(`(^|_)(dir|path|root|file|folder|out|output|logdir|outdir|config|cfg|device|gpus?|port|verbose|rank|workers|token|key|secret|password)$|(^|_)(every|interval|freq|frequency)(_|$)`)
)

// isPlumbing reports whether the setting has no bearing on what is learned, as a
// path or a device has none.
func (s setting) isPlumbing() bool {
	if s.sweep.values != nil {
		return false
	}
	if plumbing.MatchString(s.word()) || vocab.IsSeed(s.name) {
		return true
	}
	if s.value.Kind() != space.KindText {
		return false
	}
	written := s.value.String()
	_, missing := os.Stat(written)
	return missing == nil || strings.ContainsAny(written, "/ \n") || len(s.name) == 1 || written == ""
}

func (s setting) isUnset() bool { return s.value.Kind() == space.KindNull }
