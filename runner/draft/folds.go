package draft

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/logs/vocab"
)

var (
	overall = regexp.MustCompile(word(`mean|avg|average|overall`))
	final   = regexp.MustCompile(word(`final`))
)

func countsFolds(s logs.Series) bool { return strings.HasSuffix(vocab.Snake(s.Name), "fold") }

// showsFolds reports whether a series has counted more than one fold.
func showsFolds(s logs.Series) bool { return countsFolds(s) && moves(s) }

func goesBack(s logs.Series) bool {
	for i := 1; i < len(s.Reports); i++ {
		if s.Reports[i].Step < s.Reports[i-1].Step {
			return true
		}
	}
	return false
}

// summaryOfFolds returns the index of the series that is likeliest to be a
// script's result over all its folds, or -1.
func summaryOfFolds(all []logs.Series) int {
	best, most := -1, 0
	for i, s := range all {
		if points := summaryMerit(s, all); points > most {
			best, most = i, points
		}
	}
	return best
}

// endsInItsMean reports whether a series has a value for each pass, and then their mean.
func endsInItsMean(s logs.Series) bool {
	n := len(s.Reports) - 1
	if n < 2 || !moves(s) {
		return false
	}
	sum, last := 0.0, s.Reports[n].Value
	for _, r := range s.Reports[:n] {
		sum += r.Value
	}
	const rounding = 2e-4
	return math.Abs(sum/float64(n)-last) <= rounding*math.Abs(last) && last != s.Reports[n-1].Value
}

// summaryMerit is 0 unless a series ends in a value that sums up folds, or runs on several seeds.
func summaryMerit(s logs.Series, all []logs.Series) int {
	if s.Err == nil && endsInItsMean(s) && !goesBack(s) && slices.ContainsFunc(all, goesBack) && vocab.DataOf(s.Name) != vocab.TrainingData {
		return merit(s.Name)
	}
	if s.Err != nil || len(s.Reports) != 1 {
		return 0
	}
	name := vocab.Snake(s.Name)
	// By itself, a name with "fold" in it is taken for a count.
	points := merit(strings.ReplaceAll(name, "fold", ""))
	repeatsLastFold := func(other logs.Series) bool {
		return len(other.Reports) > 1 && other.Reports[len(other.Reports)-1].Value == s.Reports[0].Value
	}
	switch {
	case !saysWhatItMeasures(s.Name), vocab.DataOf(name) == vocab.TrainingData:
		return 0
	case vocab.IsCrossValidated(name):
		return points
	case !slices.ContainsFunc(all, showsFolds) && !slices.ContainsFunc(all, goesBack):
		return 0
	case overall.MatchString(name):
		return points
	// A final test is of the last fold's model, or of one that was trained anew.
	case final.MatchString(name) && vocab.DataOf(name) != vocab.TestData && !slices.ContainsFunc(all, repeatsLastFold):
		return min(points, 1)
	}
	return 0
}
