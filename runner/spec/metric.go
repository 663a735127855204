package spec

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/logs/vocab"
	"sweeptui/runner/spec/command"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

// Metric says which number judges a trial. Name is empty in a sweep of plain jobs.
type Metric struct {
	Name, Step string
	From       *command.Template // nil for the trial's output
	Pattern    *regexp.Regexp
	// Line, unless empty, is a text that a line must hold to be read.
	Line string
	// Shared says that From is the same path for all trials.
	Shared bool
}

func (l *loader) readMetric() {
	section, scoring := l.at("metric"), &l.Search.Scoring
	switch {
	case section == nil:
		l.Rules.Mode = sched.Max
		for _, name := range []string{"objective", "keep", "limits.patience", "search.compare", "scheduler"} {
			if n := l.at(name); n != nil {
				n.fail("%s has nothing to judge trials by; add [metric] with a name and a mode", name)
			}
		}
		return
	case l.Metric.Name == "":
		l.Metric.Name = "?" // spares the mistakes that would follow from this one
	case l.Rules.Mode == sched.Max && vocab.IsPlainLoss(l.Metric.Name):
		l.at("metric.mode").warn(`mode is "max", so the highest %s wins; for a loss, "min" is usual`, l.Metric.Name)
	}
	if l.Rules.Mode == "" {
		l.Rules.Mode = vocab.LikelyMode(l.Metric.Name)
		if scoring.Statistic != score.Reach && scoring.Statistic != score.Rate {
			section.warn(`[metric] has no mode; taking mode = %q from its name`, l.Rules.Mode)
		}
	}
	if scoring.Statistic == score.Reach && l.at("metric.target") == nil {
		l.at("metric.score").fail(`score = "reach" needs the value to reach; add target = ...`)
	}
	if n := l.at("metric.from"); n != nil {
		from, _ := n.text()
		l.Metric.From = l.template(n, from)
		l.warnOfSharedPath(n)
	}
	l.readObjectives()
}

func (l *loader) readPattern(n *node) {
	source, ok := n.text()
	if !ok {
		return
	}
	var err error
	l.Metric.Pattern, err = regexp.Compile(source)
	if err != nil {
		n.fail("metric.pattern: %v; the syntax is Go's (RE2)", err)
	} else if l.Metric.Pattern.NumSubexp() == 0 {
		n.fail(`metric.pattern has no group; put the number in parentheses, as in 'score is (\S+)'`)
	}
}

func (l *loader) readWindow(n *node) {
	if n.Kind != space.KindText {
		count, _ := n.integer(1, 100_000)
		l.Rules.Window = int(count)
		return
	}
	number, isShare := strings.CutSuffix(strings.TrimSpace(n.value().String()), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n.must(isShare && err == nil && percent > 0 && percent <= 100, `a count without quotes, such as 10, or a share of the steps up to "100%", such as "10%"`) {
		l.Search.Scoring.Share = percent / 100
	}
}

func (l *loader) warnOfSharedPath(n *node) {
	// With isolate, a relative path lies in the trial's own folder.
	if from := n.value().String(); l.Isolate.On && !filepath.IsAbs(from) && !strings.Contains(from, "{"+command.SweepDir+"}") {
		return
	}
	if !slices.ContainsFunc(l.Metric.From.Names(), func(name string) bool {
		i := slices.Index(l.names, name)
		return i >= 0 && l.Search.Space[i].Varies() || i < 0 && slices.Contains([]string{"trial", "trial_dir", "seed", command.CheckpointDir}, name)
	}) {
		l.Metric.Shared = true
		n.warn("metric.from is the same path for all trials, so they run one at a time to keep their values apart; have the script write under {trial_dir}")
	}
}

func (l *loader) readStop() { eachLeaf(l.at("stop").ownKeys(), "", l.readGoal) }

func (l *loader) readGoal(n *node, field string) {
	value, _ := n.number(anyNumber, "the number at which a trial is complete")
	// The metric reaches its goal in its own direction; other fields count up.
	l.Stop = append(l.Stop, logs.Goal{Field: field, Value: value, Falling: field == l.Metric.Name && l.Rules.Mode == sched.Min})
	if asha := l.Rules.ASHA; asha != nil && len(asha.Steps()) > 0 && field == l.Metric.Step && value <= asha.GracePeriod {
		n.warn("ASHA can never prune: trials stop at step %v, and grace_period is %v; lower grace_period", value, asha.GracePeriod)
	}
}

// turnModeToScore makes the sweep's mode that of its score, where that is no value of the metric.
func (l *loader) turnModeToScore() {
	switch s := &l.Search.Scoring; s.Statistic {
	case score.Reach:
		s.TargetFalls, l.Rules.Mode = l.Rules.Mode == sched.Min, sched.Min
	case score.Rate:
		l.Rules.Mode = sched.Max
	}
	l.Search.Mode = l.Rules.Mode
}
