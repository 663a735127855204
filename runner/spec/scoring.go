package spec

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

func (l *loader) readScoring(t *table) {
	s := &l.Search.Scoring
	s.Statistic = oneOf(t, "score", "", sched.Last, sched.Best, sched.Area, sched.Reach, sched.Rate)
	s.Best = s.Statistic == sched.Best
	if n := t.get("target"); n != nil {
		x, ok := n.value().Number()
		if !ok || math.IsInf(x, 0) {
			n.mustBeNumber("a number")
		}
		s.Target = &x
	} else if s.Statistic == sched.Reach {
		t.get("score").fail(`score = "reach" needs the value to reach; add target = ...`)
	}
	for _, name := range t.texts("show") {
		if name = strings.TrimSpace(name); !slices.Contains(s.Show, name) {
			s.Show = append(s.Show, name)
		}
	}
	for _, source := range t.texts("require") {
		r, ok := parseRequirement(source)
		if !ok {
			t.get("require").fail(`metric.require cannot hold %q; write a name, one of <, <=, > and >=, and a number, as in "latency_ms < 10"`, source)
		}
		s.Require = append(s.Require, r)
	}
	l.readObjectives()
}

var requirement = regexp.MustCompile(`^\s*([^<>=\s][^<>=]*?)\s*([<>]=?)\s*(\S+)\s*$`)

func parseRequirement(source string) (sched.Requirement, bool) {
	match := requirement.FindStringSubmatch(source)
	if match == nil {
		return sched.Requirement{}, false
	}
	limit, err := strconv.ParseFloat(match[3], 64)
	return sched.Requirement{Name: match[1], Operator: match[2], Limit: limit}, err == nil && !math.IsNaN(limit) && !math.IsInf(limit, 0)
}

func (l *loader) readObjectives() {
	list := l.top.get("objective")
	if list == nil {
		return
	}
	items := []*node{list}
	if list.value().Kind() == space.KindList {
		items = list.items()
	}
	if l.Metric.Name == "" {
		list.fail("[[objective]] is for objectives beyond the first; give the first as [metric]")
	}
	names := []string{l.Metric.Name}
	for _, item := range items {
		t := item.table()
		o := sched.Objective{Name: t.text("name", ""), Mode: oneOf(t, "mode", "", sched.Max, sched.Min)}
		switch {
		case o.Name == "":
			item.fail(`[[objective]] has no name; add name = "..." as the script prints it`)
		case slices.Contains(names, o.Name):
			item.fail("%s is an objective already; keep one", o.Name)
		case o.Mode == "" && o.Name == sched.Seconds:
			o.Mode = sched.Min
		case o.Mode == "":
			o.Mode = logs.LikelyMode(o.Name)
			item.warn("[[objective]] %s has no mode; taking mode = %q from its name", o.Name, o.Mode)
		}
		names = append(names, o.Name)
		l.Search.Scoring.Objectives = append(l.Search.Scoring.Objectives, o)
	}
}
