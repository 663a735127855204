package draft

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/spec/compose"
	"sweeptui/sched/space"
)

// family is a kind of hyperparameter, known by its usual names.
type family struct {
	names *regexp.Regexp
	// around returns a range about a script's own value, or "" if the value shows
	// that the name means something else here.
	around func(x float64) string
	// whole means that its values are whole numbers.
	whole bool
	// most is how many of a script's settings a first sweep takes from the family. It
	// is 0 where the names often mean something else, and serve only if nothing else does.
	most int
}

func endingIn(words string) *regexp.Regexp { return regexp.MustCompile(`(^|_)(` + words + `)$`) }

// families come in the order of how much tuning them usually gains.
var families = []family{
	{regexp.MustCompile(`(^|_)(lr|lrate|l_rate|lr_rate|learn_rate|lr0)$|^lr_?(actor|critic|policy|value|pi|vf|[abcdgqv]|gen|dis|disc|generator|discriminator|init|base|max|peak|head|backbone|enc|encoder|dec|decoder|model|net|meta|inner|outer|start|initial|classifier|adam|sgd)$|^(eta|[bpqvdg]lr)$`), scaled(10, 0), false, 2},
	{regexp.MustCompile(`^step_?size$`), within(0, 0.5, scaled(10, 0)), false, 1},
	{endingIn(`num_leaves|n_neighbors`), doubled, true, 1},
	{endingIn(`max_depth`), counted, true, 1},
	{endingIn(`batch_size|batch|batchsz|bs|bsize|bsz|mb_size|minibatch_size`), doubled, true, 1},
	{endingIn(`ent_coef|entropy_coeff?|entropy_(cost|weight|beta)`), scaled(10, 0.01), false, 1},
	{endingIn(`weight_decay|wd|wdecay|l2|l2_reg|reg|regs|regularization|reg_lambda|lambda_l2|l2_leaf_reg`), scaled(10, 0.01), false, 1},
	{regexp.MustCompile(`(^|_)(dropout|drop_out|drop_rate|drop_prob|drop_path|p_?drop)(_(rate|prob|p|ratio))?$|^drop$`), between(0, 0.5), false, 1},
	{endingIn(`gamma|discount|discount_factor|discounting`), within(0.9, 1, between(0.9, 0.999)), false, 1},
	{endingIn(`subsample|colsample_bytree|feature_fraction|bagging_fraction`), within(0.1, 1, between(0.5, 1)), false, 2},
	{endingIn(`min_child_(samples|weight)|min_data_in_leaf|min_samples_leaf|n_estimators`), doubled, true, 2},
	{regexp.MustCompile(`(^|_)(hidden|hid|nhid|(hidden|hid|embed|embedding|emb)_?(size|dim|units|channels)|units|d_model|n_embd|factors)$|^(width|dim)$`), doubled, true, 1},
	{endingIn(`clip_(range|param|coef|ratio|eps)|eps_clip`), scaled(2, 0), false, 1},
	{endingIn(`momentum|gae_lambda`), within(0.5, 1, between(0.8, 0.99)), false, 1},
	{endingIn(`label_smoothing|warmup_ratio`), between(0, 0.2), false, 1},
	{endingIn(`tau|l1|reg_alpha|lambda_l1`), scaled(10, 0), false, 1},
	{regexp.MustCompile(`(^|_)n?layers?$|^depth$`), counted, true, 1},
	{endingIn(`max_grad_norm|vf_coef|temperature|margin`), scaled(2, 0), false, 1},
	{endingIn(`beta1`), within(0.5, 1, between(0.8, 0.99)), false, 1},
	{endingIn(`l1_ratio`), between(0, 1), false, 0},
	{regexp.MustCompile(`^(c|alpha|lambda|lam|lambd|lmbda)$`), scaled(10, 0), false, 0},
}

// aside matches names whose setting is not the one that training itself uses: it
// belongs to a schedule, to inference or to a layer's statistics.
var aside = regexp.MustCompile(`(^|_)(sched[a-z]*|(decay|min|final|end|warmup|last)_lr|bn|ema|sample|sampling|generate|` +
	`infer|inference|predict|plot|log|per_batch|freeze|frozen)(_|$)`)

var lossTerm = endingIn(`label_smoothing|temperature|tau|margin|(ent|entropy|vf)_[a-z]+|l[12](_reg)?|regs?|regularization|alpha|lambda|lam|lambd|lmbda`)

// shapesLoss reports whether the setting is usually part of the loss's formula.
func (s setting) shapesLoss() bool { return s.sweep.values == nil && lossTerm.MatchString(s.word()) }

func (s setting) isAside() bool {
	data := vocab.DataOf(s.name)
	return data == vocab.ValidationData || data == vocab.TestData || aside.MatchString(synonyms.Replace(vocab.Snake(s.name)))
}

// family returns the index in families of a setting that is worth tuning, or -1.
func (s setting) family() int {
	x, isNumber := s.value.Number()
	if !isNumber || x < 0 || x >= 1e9 || s.isAside() {
		return -1
	}
	return slices.IndexFunc(families, func(f family) bool {
		return f.names.MatchString(s.word()) && (f.whole && x == math.Trunc(x) || !f.whole && !s.integer) && f.around(x) != ""
	})
}

func (s setting) isTunable() bool { return s.sweep.values != nil || s.family() >= 0 }

// domain returns, as TOML, the values that are worth trying for a setting, or "".
func (s setting) domain() string {
	x, _ := s.value.Number()
	switch i := s.family(); {
	case s.sweep.values != nil:
		return s.sweep.domain()
	case len(s.choices) > 1 && (i < 0 || slices.Contains(s.choices, s.value)):
		return compose.Value(space.List(s.choices...))
	case i >= 0:
		return families[i].around(x)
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

// within gives a range only to a value between low and high. A gamma of 0.1, for
// one, belongs to a schedule and is no discount.
func within(low, high float64, around func(float64) string) func(float64) string {
	return func(x float64) string {
		if x < low || x > high {
			return ""
		}
		return around(x)
	}
}

func doubled(x float64) string {
	n := int64(x)
	if n == 0 {
		return ""
	}
	return compose.Value(space.List(slices.Compact([]space.Value{space.Int(max(n/2, 1)), space.Int(n), space.Int(2 * n)})...))
}

func counted(x float64) string {
	if x == 0 {
		return ""
	}
	return compose.Range("int", space.Int(int64(max(x/2, 1))), space.Int(int64(max(x*1.5, x+1))))
}

func tidy(x float64) space.Value {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return space.Float(x)
}
