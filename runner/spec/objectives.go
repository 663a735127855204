package spec

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"sweeptui/runner/logs/vocab"
	"sweeptui/sched"
	"sweeptui/sched/score"
)

var requirement = regexp.MustCompile(`^([^<>=]+?)\s*([<>]=?)\s*(\S+)$`)

func (l *loader) readRequirements(n *node) {
	sources, _ := n.texts()
	for _, source := range sources {
		r, ok := parseRequirement(source)
		if !ok {
			n.fail(`metric.require cannot hold %q; write a name, one of <, <=, > and >=, and a number, as in "latency_ms < 10"`, source)
		}
		l.Search.Scoring.Require = append(l.Search.Scoring.Require, r)
	}
}

func parseRequirement(source string) (sched.Requirement, bool) {
	match := requirement.FindStringSubmatch(source)
	if match == nil {
		return sched.Requirement{}, false
	}
	limit, err := strconv.ParseFloat(match[3], 64)
	return sched.Requirement{Name: match[1], Operator: match[2], Limit: limit}, err == nil && !math.IsNaN(limit) && !math.IsInf(limit, 0)
}

func (l *loader) readObjectives() {
	names := []string{l.Metric.Name}
	for _, item := range l.at("objective").items() {
		var o sched.Objective
		l.doc.readTable(item, objectiveKeys(&o))
		switch {
		case slices.Contains(names, o.Name):
			item.fail("%s is an objective already; keep one", o.Name)
		case o.Mode == "" && o.Name == sched.Seconds:
			o.Mode = sched.Min
		case o.Mode == "":
			o.Mode = vocab.LikelyMode(o.Name)
			item.warn("[[objective]] %s has no mode; taking mode = %q from its name", o.Name, o.Mode)
		}
		names = append(names, o.Name)
		l.Search.Scoring.Objectives = append(l.Search.Scoring.Objectives, o)
	}
}

// judgesSpeed reports whether a trial's running time bears on its rank.
func (s *Sweep) judgesSpeed() bool {
	scoring := s.Search.Scoring
	return scoring.Statistic == score.Rate || s.Metric.Step == sched.Seconds ||
		slices.ContainsFunc(scoring.Objectives, func(o sched.Objective) bool { return o.Name == sched.Seconds }) ||
		slices.ContainsFunc(scoring.Require, func(r sched.Requirement) bool { return r.Name == sched.Seconds })
}
