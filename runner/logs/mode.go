package logs

import (
	"regexp"
	"strings"

	"sweeptui/sched"
)

var (
	// The shorter a word is, the more it must stand apart: "wer" is in "power".
	lowerIsBetter = regexp.MustCompile(`loss|deviance|perplexity|cross.?entropy|neg[a-z]*.?log.?lik|` +
		`(err|errors?|msl?e|map?e|nll|ppl)([^a-z]|$)|` +
		`(^|[^a-z])(wer|cer|eer|ece|brier|fid|lpips|bp[bcd]|regret|cost|latency|time|seconds)([^a-z]|$)`)
	// negated is an error with its sign turned, as in neg_mean_squared_error.
	negated = regexp.MustCompile(`(^|[^a-z])neg(ative)?.(log.?loss|brier|root|mean|median|r?mse|mae)`)
	// camelCase is where a capital starts the next word, as in ValWER and FIDScore.
	camelCase = regexp.MustCompile(`([a-z])([A-Z])|([A-Z])([A-Z][a-z])`)
)

// LikelyMode guesses from a metric's name which way it improves.
func LikelyMode(name string) sched.Mode {
	words := strings.ToLower(camelCase.ReplaceAllString(name, "$1$3 $2$4"))
	if lowerIsBetter.MatchString(words) && !negated.MatchString(words) {
		return sched.Min
	}
	return sched.Max
}
