package draft

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/logs/diagnose"
	"sweeptui/sched"
)

// printed is what a command's output has to offer as a metric.
type printed struct {
	metric, step string
	// steps are those at which the metric was reported, and values what it was.
	steps, values []float64
	others        []string
	// doubts say why the metric may be the wrong one.
	doubts []string
	// folds means that the command seems to train more than once, and sumsUp that
	// the metric is its result over all those passes.
	folds, sumsUp bool
}

// word returns a pattern for any of some words, wherever no letter touches it.
func word(words string) string { return `(^|[^a-z])(` + words + `)([^a-z]|$)` }

var (
	quality = regexp.MustCompile(`acc|auc|dice|bleu|rouge|score|rew|return|success|precision|recall|psnr|ssim|objective|fitness|ndcg|hmean|epret|` + word(`f1|m?ap|m?iou|r2|mrr|top-?1`))
	heldOut = regexp.MustCompile(word(`val|vali|valid|validation|eval|evaluation|evaluator|dev|cv|oof`))
	// bareSplit names only the data, as in "Valid: 71.2" and "Evaluation over 10 episodes".
	bareSplit = regexp.MustCompile(`^(val|valid|validation|eval|evaluation|dev)($| o)`)
	// camelSplit is a split that a capital parts from the next word, as in ValidLoss.
	camelSplit = regexp.MustCompile(`\b([Vv]al|[Vv]alid|[Ee]val|[Dd]ev)([A-Z])`)
	training   = regexp.MustCompile(word(`train|training`))
	episodic   = regexp.MustCompile(`rew|return|epret`)
	averaged   = regexp.MustCompile(`mean|avg|average`)
	// sideline is what may move and yet is no measure of quality: a speed, a
	// size, a setting, or a spread or extreme of some other number.
	sideline = regexp.MustCompile(`best|runtime|per.sec|/s$|throughput|speed|memory|std$|^(std|max|min)|(max|min)$|param|accum|rank$|` +
		word(`min|max|std|var|len|length|[fsiwu]ps|lr|learning.rate|time|seconds|latency|duration|elapsed|eta|seed|pid|mem|size|scale|weight|coeff?|threshold|`+
			`num|n|count|images|instances|samples|tokens|fold|eps|epsilon|norm|wall|workers|initial`))
	// laterSet is not the first of several numbered sets, which is often that of training.
	laterSet        = regexp.MustCompile(`^valid(ation)?_[1-9]`)
	partOfSomething = regexp.MustCompile(`(^|[ /])(batch|bar) |top.?5|acc.?5`)
)

const (
	// unknownMerit is that of a name which says nothing.
	unknownMerit = 4
	// goodMerit is that of a metric which no later one is likely to beat.
	goodMerit = 10
)

// plain returns a name as the patterns expect it.
func plain(name string) string { return strings.ToLower(camelSplit.ReplaceAllString(name, "$1 $2")) }

// isFault reports whether a name is that of a loss or an error.
func isFault(name string) bool { return logs.LikelyMode(name) == sched.Min }

// saysWhatItMeasures reports whether a name is known to improve one way.
func saysWhatItMeasures(name string) bool { return quality.MatchString(plain(name)) || isFault(name) }

// merit says how likely a name is the one to judge trials by.
func merit(written string) (points int) {
	name := plain(written)
	switch {
	case sideline.MatchString(name):
		return 0
	case quality.MatchString(name):
		points = 8
	case isFault(written):
		points = 6
	default:
		points = unknownMerit
	}
	for _, bonus := range []struct {
		applies bool
		points  int
	}{
		{heldOut.MatchString(name) && points > unknownMerit || bareSplit.MatchString(name), 8},
		{training.MatchString(name) && points > unknownMerit, -1},
		{strings.Contains(name, "test") && !heldOut.MatchString(name), 5},
		{episodic.MatchString(name), 2},
		{averaged.MatchString(name) && points > unknownMerit, 2},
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
	points, name := merit(s.Name), plain(s.Name)
	switch {
	case s.Err != nil || len(s.Reports) > 1 && !moves(s):
		return 0
	case moves(s):
		return points
	case points <= unknownMerit || strings.Count(name, " ") > 3: // a setting, or a number in a sentence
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

// SortByMerit puts the series that is likeliest to judge trials by first.
func SortByMerit(all []logs.Series) {
	slices.SortStableFunc(all, func(a, b logs.Series) int { return seriesMerit(b) - seriesMerit(a) })
	if i := summaryOfFolds(all); i >= 0 {
		summary := all[i]
		summary.Step = "" // that would be the last fold's
		copy(all[1:], all[:i])
		all[0] = summary
	}
}

func outputOf(output diagnose.Logs) logs.Source {
	return logs.Source{Streams: []logs.Stream{{Path: output.Paths[0]}, {Path: output.Paths[1]}}}
}

// readPrinted takes the likeliest series that is none of the command's options.
func readPrinted(source logs.Source, options []option) (p printed) {
	all, _ := logs.Survey(source) // a log that cannot be read shows no metric
	SortByMerit(all)
	chosen := slices.IndexFunc(all, func(s logs.Series) bool {
		echoed := func(o option) bool { return o.isEchoedBy(s) }
		// One number of no known kind is a result only if the script prints little else.
		const few = 3
		likely := seriesMerit(s) > 1 || seriesMerit(s) == 1 && len(all) <= few || summaryMerit(s, all) > 0
		return likely && !slices.ContainsFunc(options, echoed)
	})
	for i, s := range all {
		if i != chosen {
			p.others = append(p.others, s.Name)
		}
	}
	if chosen < 0 {
		return p
	}
	s := all[chosen]
	p.metric, p.step, p.doubts = s.Name, s.Step, s.Notices
	for _, r := range s.Reports {
		p.steps, p.values = append(p.steps, r.Step), append(p.values, r.Value)
	}
	p.sumsUp = summaryMerit(s, all) > 0
	// The probe may end within the first fold, before any step has gone back.
	inFirstFold := s.Step != "" && slices.ContainsFunc(all, countsFolds) && !slices.ContainsFunc(options, func(o option) bool { return o.word() == "fold" })
	p.folds = p.sumsUp || inFirstFold || goesBack(s) || slices.ContainsFunc(all, showsFolds)
	switch name := plain(s.Name); {
	case !saysWhatItMeasures(s.Name):
		p.doubts = append(p.doubts, "its name does not say what it measures, or which way is better")
	case strings.Contains(name, "test") && !heldOut.MatchString(name):
		p.doubts = append(p.doubts, "it seems to be measured on the test set, which a sweep would then be tuned to")
	case !heldOut.MatchString(name) && !episodic.MatchString(name) && !p.sumsUp:
		p.doubts = append(p.doubts, "nothing says that it is measured on validation data")
	}
	return p
}

// isEchoedBy reports whether a series only prints the option's value back.
func (o option) isEchoedBy(s logs.Series) bool {
	name := strings.NewReplacer("-", "_", " ", "_", ".", "_", "/", "_").Replace(strings.ToLower(s.Name))
	x, isNumber := o.value().Number()
	return isNumber && s.Reports[0].Value == x && (name == o.word() || strings.HasSuffix(name, "_"+o.word()))
}

// turnsBack reports whether the metric is held out, and ended well short of its best.
func (p printed) turnsBack() bool {
	// A return rises and falls by chance, so its best is only its luckiest.
	name := plain(p.metric)
	if len(p.values) < 3 || p.folds || !heldOut.MatchString(name) || episodic.MatchString(name) {
		return false
	}
	first, last, best := p.values[0], p.values[len(p.values)-1], slices.Max(p.values)
	if isFault(p.metric) {
		best = slices.Min(p.values)
	}
	const share = 0.1 // of what it had gained
	return best != first && math.Abs(best-last) > share*math.Abs(best-first)
}
