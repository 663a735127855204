package draft

import (
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/logs/vocab"
	"sweeptui/sched"
)

// word returns a pattern for any of some words, wherever no letter touches it.
func word(words string) string { return `(^|[^a-z])(` + words + `)([^a-z]|$)` }

// These match a name in snake case.
var (
	episodic = regexp.MustCompile(`rew|return|ep_?ret`)
	averaged = regexp.MustCompile(`mean|avg|average`)
	// sideline is what may move and yet is no measure of quality: a speed, a
	// size, a setting, or a spread or extreme of some other number.
	sideline = regexp.MustCompile(`runtime|per_sec|throughput|speed|memory|std$|^(std|max|min)|(max|min)$|param|accum|rank$|._s$|` +
		word(`min|max|std|var|len|length|[fsiwu]ps|lr|learning_rate|time|seconds|latency|duration|elapsed|eta|seed|pid|mem|size|scale|weight|coeff?|threshold|`+
			`num|n|count|images|instances|samples|tokens|fold|eps|epsilon|norm|wall|workers|initial|patience`))
	// namedCoefficient is a measure in spite of its last word.
	namedCoefficient = regexp.MustCompile(`(dice|corr[a-z]*|pearson|spearman)_coeff?$`)
	// evaluative is what is too costly, or makes no sense, to measure on training data.
	evaluative = regexp.MustCompile(word(`^2nd|[ewc]er|bleu|rouge[a-z]*|fid|map|ndcg|hr|hits?|mrr`))
	// neverASetting is what no script prints as a constant, as it may a threshold of IoU.
	neverASetting = regexp.MustCompile(`(loss|acc|accuracy|err|error|auc|f1)$`)
	// laterSet is not the first of several numbered sets, which is often that of training.
	laterSet        = regexp.MustCompile(`^valid(ation)?_[1-9]`)
	partOfSomething = regexp.MustCompile(`(^|_)(batch|bar)_|top_?5|acc_?5`)
)

const (
	// unknownMerit is that of a name which says nothing.
	unknownMerit = 4
	// aboveLoss lies between the merit of a training loss and that of an accuracy.
	aboveLoss = 7
	// goodMerit is that of a metric which no later one is likely to beat.
	goodMerit = 10
)

// saysWhatItMeasures reports whether a name is known to improve one way.
func saysWhatItMeasures(name string) bool {
	_, known := vocab.Direction(name)
	return known
}

// merit says how likely a name is the one to judge trials by.
func merit(written string) (points int) {
	name := vocab.Snake(written)
	mode, known := vocab.Direction(name)
	data := vocab.DataOf(name)
	switch recalled := vocab.Lookup(vocab.Find(name, vocab.Aside)).Usual; {
	case sideline.MatchString(name) && !namedCoefficient.MatchString(name):
		return 0
	// The best so far will do where a script prints no other validation.
	case recalled == "best" && known && data == vocab.ValidationData:
		return goodMerit + 1
	case recalled == "best" && known && data != vocab.TrainingData && !strings.Contains(name, "loss"):
		return aboveLoss
	case recalled != "":
		return 0
	case !known:
		points = unknownMerit
	case mode == sched.Min:
		points = 6
	default:
		points = 8
	}
	for _, bonus := range []struct {
		applies bool
		points  int
	}{
		{data == vocab.ValidationData, 8},
		{data == vocab.TestData, 5},
		{data == vocab.TrainingData && known, -1},
		{data == vocab.UnknownData && evaluative.MatchString(name), 3},
		{episodic.MatchString(name), 2},
		{averaged.MatchString(name) && known, 2},
		{laterSet.MatchString(name), 1},
		{partOfSomething.MatchString(name), -1},
	} {
		if bonus.applies {
			points += bonus.points
		}
	}
	return points
}

// seriesMerit is merit, given also how the values behave. It is 0 for what can
// be no metric.
func seriesMerit(s logs.Series) int {
	points, name := merit(s.Name), vocab.Snake(s.Name)
	switch {
	case s.Err != nil || len(s.Reports) == 0:
		return 0
	// With the script's own values, a validation metric may well stand still. It then
	// yields to any other that is held out, but not to training's.
	case len(s.Reports) > 1 && !moves(s) && points > goodMerit && vocab.DataOf(name) == vocab.ValidationData && neverASetting.MatchString(name):
		return goodMerit + 1
	case len(s.Reports) > 1 && !moves(s):
		return 0
	case !saysWhatItMeasures(s.Name) && counts(s):
		return min(points, 1)
	case moves(s):
		return points
	case !saysWhatItMeasures(s.Name) && !isFraction(s) || points <= unknownMerit || strings.Count(s.Name, " ") > 3: // a setting, or a number in a sentence
		return min(points, 1)
	// What is held out may come seldom, and a mean only at the end.
	case points >= goodMerit || averaged.MatchString(name):
		return points - 1
	}
	return points - 3
}

func moves(s logs.Series) bool {
	return slices.ContainsFunc(s.Reports, func(r logs.Report) bool { return r.Value != s.Reports[0].Value })
}

func isFraction(s logs.Series) bool {
	return slices.ContainsFunc(s.Reports, func(r logs.Report) bool { return r.Value != float64(int64(r.Value)) })
}

// counts reports whether a series rises by the same whole number each time.
func counts(s logs.Series) bool {
	r := s.Reports
	for i := 2; i < len(r); i++ {
		if r[i].Value-r[i-1].Value != r[1].Value-r[0].Value {
			return false
		}
	}
	return len(r) > 2 && r[1].Value > r[0].Value && !isFraction(s)
}

// isClosingResult reports whether a series could be the accuracy or the error that a
// script prints once it has trained.
func isClosingResult(s logs.Series) bool {
	return len(s.Reports) == 1 && seriesMerit(s) > 1 && saysWhatItMeasures(s.Name) &&
		vocab.DataOf(s.Name) != vocab.TrainingData && !strings.Contains(vocab.Snake(s.Name), "loss")
}

// recalls reports whether a single report only gives a value of a curve again, under a longer name.
func recalls(s, curve logs.Series) bool {
	return isFraction(s) && strings.HasSuffix(s.Name, " "+curve.Name) && len(curve.Reports) > 1 &&
		slices.ContainsFunc(curve.Reports, func(r logs.Report) bool { return r.Value == s.Reports[0].Value })
}

// SortByMerit puts the series that is likeliest to judge trials by first. What is
// measured on the test set comes after all that is measured on validation data.
func SortByMerit(all []logs.Series) {
	leastValidated := 0
	for _, s := range all {
		if points := seriesMerit(s); points > unknownMerit && vocab.DataOf(s.Name) == vocab.ValidationData && (leastValidated == 0 || points < leastValidated) {
			leastValidated = points
		}
	}
	training := slices.IndexFunc(all, func(s logs.Series) bool { return moves(s) && seriesMerit(s) > unknownMerit })
	rankOf := func(i int, s logs.Series) int {
		points := 2 * seriesMerit(s)
		if training >= 0 && i > training && isClosingResult(s) {
			points = max(points, 2*aboveLoss)
		}
		if len(s.Reports) == 1 && slices.ContainsFunc(all, func(curve logs.Series) bool { return recalls(s, curve) }) {
			return min(points, 2*unknownMerit)
		}
		if leastValidated > 0 && vocab.DataOf(s.Name) == vocab.TestData {
			return min(points, 2*leastValidated-1)
		}
		return points
	}
	rank := map[string]int{}
	for i, s := range all {
		// Among equals, the one that the reader has fewest remarks on comes first.
		const mostRemarks = 9
		rank[s.Name] = (mostRemarks+1)*rankOf(i, s) - min(len(s.Notices), mostRemarks)
	}
	slices.SortStableFunc(all, func(a, b logs.Series) int { return rank[b.Name] - rank[a.Name] })
	if i := summaryOfFolds(all); i >= 0 {
		summary := all[i]
		summary.Step = "" // that would be the last fold's
		copy(all[1:], all[:i])
		all[0] = summary
	}
}
