package spec

import (
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/runner/spec/command"
	"sweeptui/sched"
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
	t := l.top.section("metric")
	l.Metric = Metric{Name: t.text("name", ""), Step: t.text("step", ""), Line: t.text("line", "")}
	l.Rules.Mode = oneOf(t, "mode", sched.Max, sched.Max, sched.Min)
	l.readWindow(t)
	l.readScoring(t)
	if pattern := t.text("pattern", ""); pattern != "" {
		var err error
		l.Metric.Pattern, err = regexp.Compile(pattern)
		if err != nil {
			t.get("pattern").fail("metric.pattern: %v; the syntax is Go's (RE2)", err)
		} else if l.Metric.Pattern.NumSubexp() == 0 {
			t.get("pattern").fail(`metric.pattern has no group; put the number in parentheses, as in 'score is (\S+)'`)
		}
	}
	if from := t.text("from", ""); from != "" {
		l.Metric.From = l.template(t.get("from"), from)
		l.warnOfSharedPath(t.get("from"))
	}
	switch {
	case !t.present():
	case t.get("name") == nil:
		l.Metric.Name = "?" // spares the mistakes that would follow from this one
		t.at.fail(`[metric] has no name; add name = "..." as the script prints it`)
	case t.get("mode") == nil && (l.Search.Scoring.Statistic == sched.Reach || l.Search.Scoring.Statistic == sched.Rate):
		l.Rules.Mode = logs.LikelyMode(l.Metric.Name)
	case t.get("mode") == nil:
		l.Rules.Mode = logs.LikelyMode(l.Metric.Name)
		t.at.warn(`[metric] has no mode; taking mode = %q from its name`, l.Rules.Mode)
	case l.Rules.Mode == sched.Max && plainLoss.MatchString(l.Metric.Name):
		t.get("mode").warn(`mode is "max", so the highest %s wins; for a loss, "min" is usual`, l.Metric.Name)
	}
}

// plainLoss matches the name of a loss, but not of a negated one.
var plainLoss = regexp.MustCompile(`(?i)^((train|val|valid|validation|eval|test|dev)[ _/.])?loss$`)

func (l *loader) readWindow(t *table) {
	n := t.get("window")
	if n == nil || n.value().Kind() != space.KindText {
		l.Rules.Window = t.integer("window", 0, 1, 100_000)
		return
	}
	number, isShare := strings.CutSuffix(strings.TrimSpace(n.value().String()), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if !isShare || err != nil || !(percent > 0 && percent <= 100) {
		n.mustBe(`a count without quotes, such as 10, or a share of the steps up to "100%", such as "10%"`)
		return
	}
	l.Search.Scoring.Share = percent / 100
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

func (l *loader) readStop() {
	for _, n := range l.top.section("stop").entries() {
		l.readGoal(n, n.key())
	}
}

func (l *loader) readGoal(n *node, field string) {
	if n.value().Kind() == space.KindTable {
		for _, child := range n.children() {
			l.readGoal(child, field+"."+child.key())
		}
		return
	}
	value, ok := n.value().Number()
	if !ok || math.IsInf(value, 0) {
		n.mustBeNumber("the number at which a trial is complete")
	}
	// The metric reaches its goal in its own direction; other fields count up.
	l.Stop = append(l.Stop, logs.Goal{Field: field, Value: value, Falling: field == l.Metric.Name && l.Rules.Mode == sched.Min})
	if asha := l.Rules.ASHA; asha != nil && len(asha.Steps()) > 0 && field == l.Metric.Step && value <= asha.GracePeriod {
		n.warn("ASHA can never prune: trials stop at step %v, and grace_period is %v; lower grace_period", value, asha.GracePeriod)
	}
}
