package vocab

import (
	"regexp"

	"sweeptui/sched"
)

// The usual names of two splits. The others are val, eval and dev.
const (
	Train = "train"
	Test  = "test"
)

// SplitOf returns the usual name of the last split that a text names, or "".
func SplitOf(text string) string { return Lookup(Find(text, Split)).Usual }

// Data is the part of the data that a metric is measured on.
type Data int

// The parts of the data.
const (
	UnknownData Data = iota
	TrainingData
	ValidationData
	TestData
)

var crossValidated = regexp.MustCompile(`(^|_)(cv|oof|cross_?val[a-z]*|out_of_fold)(_|$)`)

// IsCrossValidated reports whether a name says that it sums up folds.
func IsCrossValidated(name string) bool { return crossValidated.MatchString(Snake(name)) }

// DataOf says what a metric is measured on. The word "eval" yields to any other
// split, as in eval/test_acc and train_eval_loss.
func DataOf(name string) (data Data) {
	if IsCrossValidated(name) {
		return ValidationData
	}
	for text := range Words(name) {
		switch word := Lookup(text); {
		case !word.Is(Split), word.Usual == "eval" && data != UnknownData:
		case word.Usual == Train:
			data = TrainingData
		case word.Usual == Test:
			data = TestData
		default:
			data = ValidationData
		}
	}
	return data
}

// These match a name in snake case. The shorter a word is, the more it must stand
// apart: "wer" is in "power".
var (
	lowerIsBetter = regexp.MustCompile(`loss|deviance|perplexity|cross_?entropy|neg[a-z]*_?log_?lik|` +
		`(err|errors?|msl?e|mae|mape|nll|ppl)([^a-z]|$)|` +
		`(^|_)(lowest|wer|cer|eer|ece|brier|fid|lpips|bp[bcd]|regret|cost|latency|time|seconds)([^a-z]|$)`)
	higherIsBetter = regexp.MustCompile(`acc|auc|auroc|dice|bleu|rouge|score|rew|return|success|precision|recall|psnr|ssim|` +
		`fitness|ndcg|hmean|ep_?ret|log_?lik|pearson|spearman|exact_match|win_?rate|` +
		`(^|_)(highest|f1(m[a-z]+)?|m?ap|m?iou|r2|mrr|top_?1|mcc|kappa|hits?|hr|sharpe|silhouette)([^a-z]|$)`)
	// negated is an error with its sign turned, as in neg_mean_squared_error.
	negated   = regexp.MustCompile(`(^|_)neg(ative)?_(log_?loss|brier|root|mean|median|r?mse|mae)`)
	plainLoss = regexp.MustCompile(`^([a-z]+_)?loss$`)
)

// Direction says which way a metric improves, if its name tells. Otherwise the
// mode is Max.
func Direction(name string) (mode sched.Mode, known bool) {
	switch name := Snake(name); {
	case negated.MatchString(name):
		return sched.Max, true
	case lowerIsBetter.MatchString(name):
		return sched.Min, true
	default:
		return sched.Max, higherIsBetter.MatchString(name)
	}
}

// LikelyMode is Direction for those who need an answer in any case.
func LikelyMode(name string) sched.Mode {
	mode, _ := Direction(name)
	return mode
}

// IsPlainLoss reports whether a name is "loss", with at most a split before it.
// Nobody means to maximize that.
func IsPlainLoss(name string) bool {
	name = Snake(name)
	return name == "loss" || plainLoss.MatchString(name) && SplitOf(name) != ""
}
