package draft

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/spec/command"
	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
)

// option is a named value on the command line.
type option struct {
	name, given string
	// before is what precedes the value in its own word, such as "--lr=".
	before string
	at     int
	// sweep is set if the command line gives several values; given is then the first.
	sweep sweep
	// inFile means that it is an entry of a configuration file, named by its path.
	inFile bool
}

var (
	script     = regexp.MustCompile(`\.(py|sh|R|jl|js|lua)$`)
	joined     = regexp.MustCompile(`(?s)^((?:--?|\+{0,2})([A-Za-z_][\w.-]*)=)(.*)$`)
	flagAlone  = regexp.MustCompile(`^--?([A-Za-z_][\w.-]*)$`)
	fixed      = regexp.MustCompile(`(^|_)(epochs?|iters?|iterations?|timesteps|episodes|rounds|dir|path|file|folder|out|output|logdir|outdir|config|device|gpus?|port|verbose)$|^((max|total|num|train|training|num_train)_)?steps$|(^|_)(every|interval|freq)(_|$)`)
	output     = regexp.MustCompile(`(^|_)(out|output|save|log|ckpt|checkpoint)_?(dir|path|folder)?$`)
	plainValue = regexp.MustCompile(`^-?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)
)

// optionsOf finds the script's own options: those of its launcher are left alone.
func optionsOf(argv []string) (options []option) {
	first := slices.IndexFunc(argv, script.MatchString) + 1
	if module := slices.Index(argv, "-m"); module > 0 && (first == 0 || module < first) {
		first = module + 2
	}
	isValue := func(i int) bool {
		return i < len(argv) && (plainValue.MatchString(argv[i]) || !strings.HasPrefix(argv[i], "-") && !joined.MatchString(argv[i]))
	}
	for i := max(first, 1); i < len(argv); i++ {
		if match := joined.FindStringSubmatch(argv[i]); match != nil {
			o := option{name: match[2], given: match[3], before: match[1], at: i}
			if s := hydraSweep(o.given); s.values != nil && !strings.HasPrefix(o.before, "-") {
				o.sweep, o.given = s, s.values[0]
			}
			options = append(options, o)
		} else if match := flagAlone.FindStringSubmatch(argv[i]); match != nil && isValue(i+1) && !(isValue(i+2) && plainValue.MatchString(argv[i+2])) {
			i++
			options = append(options, option{name: match[1], given: argv[i], at: i})
		}
	}
	return options
}

// word returns the option's last part in one spelling, such as batch_size.
func (o option) word() string {
	return strings.ToLower(strings.ReplaceAll(o.name[strings.LastIndex(o.name, ".")+1:], "-", "_"))
}

func (o option) value() space.Value {
	if !plainValue.MatchString(o.given) {
		return space.Text(o.given)
	}
	if n, err := strconv.ParseInt(o.given, 10, 64); err == nil {
		return space.Int(n)
	}
	x, _ := strconv.ParseFloat(o.given, 64)
	return space.Float(x)
}

// staysFixed reports whether the option is a path, a length of training or the like.
func (o option) staysFixed() bool {
	if o.sweep.values != nil {
		return false
	}
	if o.value().Kind() != space.KindText {
		return fixed.MatchString(o.word())
	}
	_, missing := os.Stat(o.given)
	return fixed.MatchString(o.word()) || missing == nil || strings.ContainsAny(o.given, "/ \n") || len(o.name) == 1 || o.given == ""
}

// parameter returns the name under which the option is swept.
func (o option) parameter() string {
	if o.inFile {
		return o.name
	}
	name := strings.ReplaceAll(o.name, "-", "_")
	if slices.Contains(command.Builtins(), name) {
		return name + "_"
	}
	return name
}

// wellKnown gives a range around the given value for each family of names.
var wellKnown = []struct {
	names  *regexp.Regexp
	domain func(x float64) string
}{
	{regexp.MustCompile(`(^|_)(lr|learning_rate|learningrate|eta|step_size)$`), scaled(10, 0)},
	{regexp.MustCompile(`(^|_)(weight_decay|wd|l1|l2|reg_lambda|reg_alpha|ent_coef|entropy_coeff?|tau)$`), scaled(10, 0.01)},
	{regexp.MustCompile(`(^|_)(clip_range|clip_param|clip_coef|max_grad_norm|vf_coef|temperature)$`), scaled(2, 0)},
	{regexp.MustCompile(`(^|_)(batch_size|batchsize|batch|bs|minibatch_size|n_steps|hidden|hidden_size|hidden_dim|units|width|dim|num_leaves)$`), doubled},
	{regexp.MustCompile(`(^|_)(layers|depth)$`), counted},
	{regexp.MustCompile(`dropout|drop_rate|drop_path`), between(0, 0.5)},
	{regexp.MustCompile(`(^|_)(label_smoothing|warmup_ratio)$`), between(0, 0.2)},
	{regexp.MustCompile(`(^|_)(momentum|beta1|gae_lambda)$`), between(0.8, 0.99)},
	{regexp.MustCompile(`(^|_)(gamma|discount)$`), between(0.9, 0.999)},
	{regexp.MustCompile(`(^|_)(subsample|colsample_bytree)$`), between(0.5, 1)},
}

func (o option) varies() bool { return o.domain() != "" }

// domain returns the values that the command gives, the range for a well-known option, or "".
func (o option) domain() string {
	if o.sweep.values != nil {
		return o.sweep.domain()
	}
	if x, isNumber := o.value().Number(); isNumber && x >= 0 && x < 1e9 {
		for _, known := range wellKnown {
			if known.names.MatchString(o.word()) {
				return known.domain(x)
			}
		}
	}
	return ""
}

// scaled goes a factor either way. A logarithm cannot start from 0, so there
// the range is from 0 to ifZero.
func scaled(factor, ifZero float64) func(float64) string {
	return func(x float64) string {
		if x == 0 {
			return between(0, ifZero)(x)
		}
		high := x * factor
		if x < 1 {
			high = min(high, 1)
		}
		return compose.Range("loguniform", tidy(x/factor), tidy(high))
	}
}

func between(low, high float64) func(float64) string {
	return func(x float64) string {
		if high == 0 || x > 1 {
			return ""
		}
		return compose.Range("uniform", space.Float(min(low, x)), space.Float(max(high, x)))
	}
}

func doubled(x float64) string {
	n := int64(x)
	if x != math.Trunc(x) || n == 0 {
		return ""
	}
	return compose.Value(space.List(slices.Compact([]space.Value{space.Int(max(n/2, 1)), space.Int(n), space.Int(2 * n)})...))
}

func counted(x float64) string {
	if x != math.Trunc(x) || x == 0 {
		return ""
	}
	return compose.Range("int", space.Int(int64(max(x/2, 1))), space.Int(int64(max(x*1.5, x+1))))
}

func tidy(x float64) space.Value {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return space.Float(x)
}
