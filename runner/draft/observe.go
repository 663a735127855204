package draft

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"sweeptui/runner/logs/diagnose"
	"sweeptui/runner/spec"
	"sweeptui/sched/space"
)

// observe runs the command to see what it prints and which settings it has.
func (o *observation) observe(ctx context.Context, patience Patience) error {
	if err := o.watchTraining(ctx, patience); err != nil || o.searchFile != nil {
		return err
	}
	if len(o.asked.options) > 0 {
		o.options = o.completing(o.options)
		o.dropUnused()
		return o.tryOmitted(ctx, patience.Longest)
	}
	help, err := o.askForHelp(ctx, patience.Longest)
	o.options = readHelp(help, o.argv).completing(o.options)
	return err
}

func (o *observation) watchTraining(ctx context.Context, patience Patience) error {
	r, err := newBriefRun(o.argv)
	if err != nil {
		return err
	}
	defer r.remove()
	ctx, cancel := context.WithTimeout(ctx, patience.Longest)
	defer cancel()
	start := time.Now()
	exit, err := r.run(ctx, withOptions(o.argv, o.outputsOutside(r)), patience.Usual, func() bool {
		// A script that is about to end may yet print its best metric.
		const least = 2 * time.Second
		if time.Since(start) < least {
			return false
		}
		p, _ := o.readReported(r)
		return p.isEnough(o.promised(readAsked(r.scratch, o.argv)), float64(time.Since(start))/float64(patience.Usual))
	})
	if err != nil {
		return err
	}
	if exit.Code != 0 && !exit.Stopped {
		cause := cmp.Or(spec.WindowsLineEnds(r.workDir, o.argv), diagnose.Failure(exit, r.logs, 0).Detail)
		lines := append([]string{"the command does not work: " + cause}, r.logs.Last(10)...)
		return fmt.Errorf("%s\nMend it first, or draft without running it with --probe 0", strings.ReplaceAll(strings.Join(lines, "\n  | "), r.workDir+"/", ""))
	}
	o.ran, o.whole, o.written, o.asked = true, !exit.Stopped, r.tree.Outputs(), readAsked(r.scratch, o.argv)
	o.resumed = saysResumed.Match(head(r.logs)) && !strings.Contains(strings.ToLower(strings.Join(o.argv, " ")), "resum")
	err = o.adapt(r)
	source := o.promised(o.asked)
	// Most scripts test at their end, which a brief run does not reach.
	if !o.whole && o.isValidated() && len(o.onTest) == 0 && o.pattern == "" {
		o.onTest = source.testMetrics(r.scratch)
	}
	if source.keepsByLoss {
		o.rankByKeptEpoch()
	}
	return err
}

var saysResumed = regexp.MustCompile(`(?im)(^|[^t] |[^\w ])resum(ing|ed)\b`)

// head returns how a run's two logs begin.
func head(output diagnose.Logs) []byte {
	const most = 64 << 10
	var start []byte
	for _, path := range output.Paths {
		whole, _ := os.ReadFile(path) // no log says nothing
		start = append(append(start, whole[:min(len(whole), most)]...), '\n')
	}
	return start
}

// hasTrained reports whether the run got so far that what it has not used, it never will.
func (o *observation) hasTrained() bool { return len(o.steps) > 1 || o.metric != "" && o.whole }

// dropUnused does without hyperparameters that the script has trained without looking at.
// Tuning them would only pick the luckiest of equal runs.
func (o *observation) dropUnused() {
	o.options = slices.DeleteFunc(o.options, func(s setting) bool {
		unused := o.hasTrained() && slices.Contains(o.unused, s.name) && (s.isTunable() || s.isSeed())
		if unused {
			o.ignored = append(o.ignored, s.name)
		}
		return unused
	})
}

// outputsOutside moves the outputs that the command puts outside the project, where
// its copy would not keep them from overwriting the user's files.
func (o *observation) outputsOutside(r *briefRun) (moved []assignment) {
	for _, s := range o.options {
		if path := o.outputIn(s); path != "" && !filepath.IsLocal(s.value.String()) {
			moved = append(moved, assignment{s, r.outputPath(path)})
		}
	}
	return moved
}

// promised returns the data that the script's source speaks of reporting on.
func (o *observation) promised(a asked) (p promised) {
	for _, path := range append([]string{o.program()}, a.files...) {
		if scriptName.MatchString(path) {
			p.read(readSource(path))
		}
	}
	return p
}

// tryOmitted gives the script each option that a draft might add, and sets aside
// those that it does not receive. A wrapper may not pass them on, a parser may be
// given a fixed list, and an option without a type turns a number into text.
func (o *observation) tryOmitted(ctx context.Context, limit time.Duration) error {
	r, err := newBriefRun(o.argv)
	if err != nil {
		return err
	}
	defer r.remove()
	var tried []assignment
	for _, s := range o.options {
		switch output := o.outputIn(s); {
		case s.place != omittedOption:
		case output != "":
			tried = append(tried, assignment{s, r.outputPath(output)})
		case s.isTunable() || s.isSeed() || s.isLength():
			tried = append(tried, assignment{s, s.anotherValue().String()})
		}
	}
	if len(tried) == 0 {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	argv := withOptions(o.argv, slices.Concat(tried, o.outputsOutside(r)))
	exit, err := r.run(limited, argv, limit, func() bool {
		told := readAsked(r.scratch, argv)
		return !slices.ContainsFunc(tried, func(a assignment) bool { return !slices.Contains(namesOf(told.options), a.name) })
	})
	if err != nil || exit.Stopped && limited.Err() != nil {
		return err // what was cut short shows nothing against an option
	}
	told := readAsked(r.scratch, argv)
	for _, a := range tried {
		before, after := o.asked.valueOf(a.name), told.valueOf(a.name)
		sent := valueOf(a.text)
		if before.Kind() == space.KindText {
			after = valueOf(after.String())
		}
		if !sameValue(sent, after) {
			o.unreachable = append(o.unreachable, a.setting)
		}
	}
	noneArrived := len(o.unreachable) == len(tried)
	o.hydra = o.hydra && !noneArrived
	o.options = slices.DeleteFunc(o.options, func(s setting) bool {
		return s.place == omittedOption && (noneArrived || slices.Contains(namesOf(o.unreachable), s.name))
	})
	return nil
}

// valueOf returns what the script's parser made of an option.
func (a asked) valueOf(name string) space.Value {
	if i := slices.Index(namesOf(a.options), name); i >= 0 {
		return a.options[i].value
	}
	return space.Value{}
}

func sameValue(sent, got space.Value) bool {
	x, sentNumber := sent.Number()
	y, gotNumber := got.Number()
	if sentNumber || gotNumber {
		return sentNumber && gotNumber && x == y
	}
	// A parser may tidy a path.
	return filepath.Clean(sent.String()) == filepath.Clean(got.String())
}

// anotherValue returns a number that is not the setting's own, and that its parser will accept.
func (s setting) anotherValue() space.Value {
	if i := slices.IndexFunc(s.choices, func(c space.Value) bool { return c != s.value }); i >= 0 {
		return s.choices[i]
	}
	x, _ := s.value.Number()
	if i := s.family(); i >= 0 && !families[i].whole {
		return tidy(cmp.Or(0.9*x, 0.001))
	}
	return space.Int(max(2*int64(x), 1))
}

var offersHelp = regexp.MustCompile(`(?i)help|usage`)

// askForHelp returns what the command prints for --help.
func (o *observation) askForHelp(ctx context.Context, limit time.Duration) (string, error) {
	// A script that knows no such option would start to train again.
	isScript := programAt(o.argv) > 0 || scriptName.MatchString(o.program())
	if isScript && !offersHelp.Match(readSource(o.program())) || slices.Contains(o.argv[1:min(2, len(o.argv))], "-c") {
		return "", nil
	}
	r, err := newBriefRun(o.argv)
	if err != nil {
		return "", err
	}
	defer r.remove()
	const longestHelp = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, min(limit, longestHelp))
	defer cancel()
	_, err = r.run(ctx, append(withOptions(o.argv, o.outputsOutside(r)), "--help"), limit, func() bool {
		p, _ := o.readReported(r)
		return p.metric == o.metric && len(p.steps) > 1 // it trains all the same
	})
	return string(head(r.logs)), err
}
