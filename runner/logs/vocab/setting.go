package vocab

import (
	"regexp"
	"strings"
)

// These match the last part of a setting's name, in snake case.
var (
	seedName = regexp.MustCompile(`(^|_)((r|rand|random|rng|manual)?seed(_(everything|val|value|id|num|number))?|(random|rand|rng)_?state)$`)
	dataSeed = regexp.MustCompile(`(^|_)(data|dataset|split|fold|cv|val|valid|eval|test)_`)
	taskName = regexp.MustCompile(`(^|_)(fold|env|environment|data_?set|task|game)(_(id|idx|index|name))?$`)
	// amount is a number of them, such as n_fold and steps_per_env.
	amount = regexp.MustCompile(`(^|_)(n|k|num|per)_[a-z]+$`)

	lengthName = regexp.MustCompile(`^(?:(?:max|maximum|total|tot|num|number|of|n|train|training|nb|env|boost|comm)_?)*` +
		`(?:(epoch)s?|(?:time_?)?(iter|step|round|episode|update|frame|generation)(?:ation)?s|(iter))(?:_(?:num|count|max))?$`)
	// These look like lengths, but are those of a rollout or a clip.
	notLength = regexp.MustCompile(`^((n|num)_?)?frames$`)
	stepCount = regexp.MustCompile(`batch|estimators|boost_round`)

	outputName = regexp.MustCompile(`^((out|output|outputs|save|log|logs|logging|ckpt|checkpoint|checkpoints|results?|work|run|exp|experiment|snapshot|default_root)_?` +
		`(dir|directory|folder|root|path)|out|output|save_to|model_(save|out|output)_(dir|path))$`)
)

// IsSeed reports whether a setting of this name is a random seed.
func IsSeed(name string) bool {
	name = Leaf(name)
	return seedName.MatchString(name) && !amount.MatchString(name)
}

// IsTrainingSeed is IsSeed, but for seeds that choose the data, such as split_seed.
// Runs that differ in those would be scored on different examples.
func IsTrainingSeed(name string) bool { return IsSeed(name) && !dataSeed.MatchString(Snake(name)) }

// IsTask reports whether a setting says what a run is tested on, not how it learns.
func IsTask(name string) bool {
	name = Snake(name)
	return taskName.MatchString(name) && !amount.MatchString(name)
}

// LengthUnit returns the unit, such as "epoch", in which a setting of this name
// gives the length of training. For any other name it returns "".
func LengthUnit(name string) string {
	name = Leaf(name)
	match := lengthName.FindStringSubmatch(name)
	if match == nil || notLength.MatchString(name) {
		return ""
	}
	return strings.Join(match[1:], "")
}

// CountsIn reports whether a metric's step, such as global_step, counts in a unit
// that LengthUnit gave.
func CountsIn(step, unit string) bool {
	return unit != "" && strings.Contains(strings.Join(UsualWords(step), " "), unit)
}

// SetsLastStep reports whether a setting decides at which value of the given
// step training ends. A batch size does, unless epochs are counted.
func SetsLastStep(name, step string) bool {
	return LengthUnit(name) != "" || !CountsIn(step, "epoch") && stepCount.MatchString(Snake(name))
}

// IsOutput reports whether a setting names where a script writes its results.
func IsOutput(name string) bool { return outputName.MatchString(Leaf(name)) }
