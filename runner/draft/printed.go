package draft

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/logs/diagnose"
	"sweeptui/runner/logs/vocab"
	"sweeptui/sched"
)

// printed is what a command's output has to offer as a metric.
type printed struct {
	metric, step string
	// logFile is set if the metric is in a file, and pattern if it has no name in the output.
	logFile, pattern string
	// mode is empty if neither the name nor the curve tells.
	mode       sched.Mode
	modeReason string
	// steps are those at which the metric was reported, and values what it was.
	steps, values []float64
	// names are those of all series, and onTest those of the test metrics that go
	// with a validation metric.
	names, onTest []string
	// doubts say why the metric may be the wrong one.
	doubts []string
	// folds means that the command seems to train more than once, and sumsUp that
	// the metric is its result over all those passes.
	folds, sumsUp bool
	// validationLoss is set if that is printed beside a better validation metric.
	validationLoss *logs.Series
	// keepsBest says that the script keeps the epoch at which the metric is best.
	keepsBest bool
}

func outputOf(output diagnose.Logs) logs.Source {
	return logs.Source{Streams: []logs.Stream{{Path: output.Paths[0]}, {Path: output.Paths[1]}}}
}

// readPrinted takes the likeliest series that is none of the command's options.
func readPrinted(source logs.Source, options []setting) (p printed) {
	all, _ := logs.Survey(source) // a log that cannot be read shows no metric
	SortByMerit(all)
	for _, s := range all {
		p.names = append(p.names, s.Name)
	}
	chosen := slices.IndexFunc(all, func(s logs.Series) bool {
		// One number of no known kind is a result only if the script prints little else.
		const few = 3
		likely := seriesMerit(s) > 1 || seriesMerit(s) == 1 && len(all) <= few || summaryMerit(s, all) > 0
		return likely && !slices.ContainsFunc(options, func(o setting) bool { return o.isEchoedBy(s) })
	})
	if chosen < 0 {
		return p
	}
	s := all[chosen]
	p.take(s)
	p.sumsUp = summaryMerit(s, all) > 0
	// The probe may end within the first fold, before any step has gone back.
	inFirstFold := s.Step != "" && slices.ContainsFunc(all, countsFolds) && !slices.ContainsFunc(options, func(o setting) bool { return o.word() == "fold" })
	p.folds = p.sumsUp || inFirstFold || goesBack(s) || slices.ContainsFunc(all, showsFolds)
	switch {
	case p.isValidated():
		p.onTest = testMetrics(all)
		if i := slices.IndexFunc(all, isValidationLoss); i > chosen && !isValidationLoss(s) && !p.folds {
			p.validationLoss = &all[i]
		}
	case vocab.DataOf(s.Name) == vocab.TestData:
		p.doubts = append(p.doubts, "it seems to be measured on the test set, which a sweep would then be tuned to")
	case p.isSecond():
		p.doubts = append(p.doubts, "each epoch prints two values under one name, and the second is taken for the evaluation")
	case !p.isHeldOut():
		p.doubts = append(p.doubts, "nothing says that it is measured on validation data")
	}
	return p
}

func (p *printed) take(s logs.Series) {
	p.metric, p.step, p.doubts, p.steps, p.values = s.Name, s.Step, s.Notices, nil, nil
	for _, r := range s.Reports {
		p.steps, p.values = append(p.steps, r.Step), append(p.values, r.Value)
	}
	p.findMode()
}

func (p printed) isValidated() bool {
	return p.sumsUp || vocab.DataOf(p.metric) == vocab.ValidationData
}

// isHeldOut reports whether the metric says how well the script has learned, and not
// only how well it fits its training data.
func (p printed) isHeldOut() bool {
	return p.isValidated() || p.isEpisodic() || p.isEvaluative() || vocab.DataOf(p.metric) == vocab.TestData
}

// beats reports whether this is the better metric of two that were found in different places.
func (p printed) beats(other printed) bool {
	if p.metric == "" || other.mode == "" {
		return p.metric != ""
	}
	if p.isValidated() != other.isValidated() {
		return p.isValidated()
	}
	return merit(p.metric) > merit(other.metric)
}

func (p printed) isEpisodic() bool {
	return p.mode == sched.Max && (episodic.MatchString(vocab.Snake(p.metric)) || vocab.CountsIn(p.step, "episode"))
}

func (p printed) isEvaluative() bool {
	return vocab.DataOf(p.metric) == vocab.UnknownData && evaluative.MatchString(vocab.Snake(p.metric))
}

func (p printed) isSecond() bool {
	turn, _ := logs.CutTurn(p.metric)
	return turn > 0
}

// testMetrics returns the likeliest few of the series that are measured on the test set.
func testMetrics(all []logs.Series) (names []string) {
	const most = 3
	for _, s := range all {
		if vocab.DataOf(s.Name) == vocab.TestData && seriesMerit(s) > unknownMerit && len(names) < most {
			names = append(names, s.Name)
		}
	}
	return names
}

// findMode goes by the name, or else by the way that the curve goes as the script learns.
func (p *printed) findMode() {
	// A script that trains several times begins anew with each.
	values := p.values
	for i := len(values) - 1; i > 0; i-- {
		if p.steps[i] < p.steps[i-1] {
			values = values[:i]
		}
	}
	// A score is whatever a competition ranks by, which is often an error.
	vague := !saysWhatItMeasures(strings.ReplaceAll(vocab.Snake(p.metric), "score", ""))
	byCurve := trend(values)
	switch byName, known := vocab.Direction(p.metric); {
	case known && (!vague || byCurve == "" || byCurve == byName):
		p.mode, p.modeReason = byName, "going by its name"
	case byCurve == sched.Max:
		p.mode, p.modeReason = byCurve, "it rose as the script learned"
	case byCurve == sched.Min:
		p.mode, p.modeReason = byCurve, "it fell as the script learned"
	}
}

// trend returns Max if values clearly rise, Min if they clearly fall, and otherwise "".
func trend(values []float64) sched.Mode {
	// This is Kendall's tau between the values and their order, on an even sample of them.
	const mostCompared, leastValues, clearTrend = 100, 3, 0.5
	stride := len(values)/mostCompared + 1
	rises, pairs := 0.0, 0.0
	for i := 0; i < len(values); i += stride {
		for j := 0; j < i; j += stride {
			rises, pairs = rises+float64(cmp.Compare(values[i], values[j])), pairs+1
		}
	}
	switch {
	case len(values) < leastValues || math.Abs(rises) < clearTrend*pairs:
		return ""
	// A curve that has turned back, as by overfitting, must agree with how it began.
	case (values[max(len(values)/4, 1)]-values[0])*rises < 0:
		return ""
	case rises < 0:
		return sched.Min
	}
	return sched.Max
}

// isEchoedBy reports whether a series only prints the option's value back.
func (s setting) isEchoedBy(series logs.Series) bool {
	name := synonyms.Replace(vocab.Snake(series.Name))
	x, isNumber := s.value.Number()
	return isNumber && series.Reports[0].Value == x && (name == s.word() || strings.HasSuffix(name, "_"+s.word()))
}

// turnsBack reports whether the metric is held out, and ended well short of its best.
func (p printed) turnsBack() bool {
	// A return rises and falls by chance, so its best is only its luckiest.
	if len(p.values) < 3 || p.folds || !p.isValidated() || p.isEpisodic() {
		return false
	}
	first, last, best := p.values[0], p.values[len(p.values)-1], slices.Max(p.values)
	if p.mode == sched.Min {
		best = slices.Min(p.values)
	}
	const share = 0.1 // of what it had gained
	return best != first && math.Abs(best-last) > share*math.Abs(best-first)
}

// promised says on which data a script's source speaks of reporting a metric.
type promised struct {
	validation bool
	// keepsByLoss says that its loss decides when it stops, or which epoch it keeps.
	keepsByLoss bool
	// testLines are how its lines on the test set will look, with some number for each value.
	testLines []byte
}

var (
	// printedText is a text in a line that prints or logs.
	printedText = regexp.MustCompile(`(?i)(?:print|log|echo|write|info|add_scalar).*?["'](.*)["']`)
	expression  = regexp.MustCompile(`\{[^{}]*\}|%[\d.]*[dfgs]|[:=] ?$`)
	escape      = regexp.MustCompile(`\\[nt]`)
	// libraryValidates is how a script asks Keras, Lightning and others to validate.
	libraryValidates = regexp.MustCompile(`validation_(data|split|step)\b|\beval_(set|dataset)\b|\bvalid_sets\b`)
)

func (p *promised) read(source []byte) {
	p.validation = p.validation || libraryValidates.Match(source)
	p.keepsByLoss = p.keepsByLoss || watchesLoss.Match(source)
	for line := range bytes.Lines(source) {
		match := printedText.FindSubmatch(line)
		if match == nil {
			continue
		}
		example, onTest := expression.ReplaceAll(match[1], []byte(" 0.5")), false
		for word := range vocab.Words(string(example)) {
			p.validation = p.validation || vocab.DataOf(word) == vocab.ValidationData
			onTest = onTest || vocab.DataOf(word) == vocab.TestData
		}
		example = append(escape.ReplaceAll(example, []byte(" ")), '\n')
		if onTest && !bytes.Contains(p.testLines, example) {
			p.testLines = append(p.testLines, example...)
		}
	}
}

func (p promised) tests() bool { return len(p.testLines) > 0 }

// testMetrics returns the names under which those lines will be read.
func (p promised) testMetrics(scratch string) []string {
	path := filepath.Join(scratch, "promised.log")
	if os.WriteFile(path, p.testLines, 0o666) != nil {
		return nil
	}
	all, _ := logs.Survey(logs.Source{Streams: []logs.Stream{{Path: path}}}) // it has just been written
	SortByMerit(all)
	return testMetrics(slices.DeleteFunc(all, func(s logs.Series) bool { return !saysWhatItMeasures(s.Name) }))
}

// unsettled says why the metric cannot be drafted, or returns "".
func (p printed) unsettled(source promised, whole bool) string {
	onTest := vocab.DataOf(p.metric) == vocab.TestData
	switch {
	case p.metric == "" && len(p.names) == 0:
		return "the command printed no named number"
	case p.metric == "":
		return "nothing that the command printed looks like one"
	case p.mode == "":
		return fmt.Sprintf("neither the name nor the curve of %q says which way is better", p.metric)
	case !whole && !p.isValidated() && !p.isEpisodic() && !p.isEvaluative() && (source.validation || source.tests() && !onTest):
		return fmt.Sprintf("the script seems to evaluate on held-out data, but had printed nothing better than %q when it was stopped", p.metric)
	}
	return ""
}

// isEnough reports whether a run can be ended that has had the given share of its usual time.
func (p printed) isEnough(source promised, share float64) bool {
	switch {
	case p.unsettled(source, false) != "":
		return false
	case share >= 1:
		return true
	// The mean of the folds comes at the end, and so may the test.
	case len(p.steps) < 3, p.folds, source.tests() && p.isValidated() && len(p.onTest) == 0:
		return false
	}
	return merit(p.metric) >= goodMerit || share > 1.0/3
}
