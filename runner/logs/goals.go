package logs

import "sweeptui/runner/logs/fields"

// goals follows whether a trial has reached one of its goals.
type goals struct {
	// leads says for each goal whose field was seen whether that came before
	// the first value. Then it heads its evaluation, which is yet to come.
	leads   map[string]bool
	reached string
	// announced means that a report has told of it.
	announced bool
	// step is that of the last report.
	step float64
}

// matchGoals returns how well a kind answers each goal other than the metric, or nil.
func (s *series) matchGoals(k *kind) (matches []match) {
	for i, goal := range s.query.Goals {
		n := parseName(goal.Field)
		m := n.match(k)
		if counter, _ := fields.CounterOf(goal.Field); counter != 0 || goal.Field == s.query.Step {
			m = n.matchCounter(k)
		}
		if m == noMatch || goal.Field == s.query.Name {
			continue
		}
		if matches == nil {
			matches = make([]match, len(s.query.Goals))
		}
		matches[i] = m
	}
	return matches
}

// checkGoals reports whether the record, by itself, is news of a goal.
func (s *series) checkGoals(r *fields.Record, kinds []*kind, measured bool) (news bool) {
	g := &s.goals
	for i, goal := range s.query.Goals {
		value, quality := 0.0, noMatch
		for j, k := range kinds {
			if matches := s.roleOf(k).goals; matches != nil && matches[i] > quality {
				value, quality = r.Fields[j].Value, matches[i]
			}
		}
		if quality == noMatch {
			continue
		}
		if _, seen := g.leads[goal.Field]; !seen {
			g.leads[goal.Field] = s.query.Name != "" && s.quality == noMatch && !measured
		}
		if goal.reachedBy(value) && (g.reached == "" || s.query.Name == "" && value != goal.Value) {
			// A value that is held back was printed before the goal was reached.
			if !measured || r.Frame != nil {
				s.releaseInterim()
			}
			g.reached, g.announced, news = goal.Field, false, !g.leads[goal.Field] && r.Frame == nil
		}
	}
	return news
}

// checkMetricGoals takes an evaluation, which alone can reach a goal of the metric.
func (s *series) checkMetricGoals(value float64) {
	for _, goal := range s.query.Goals {
		if goal.Field == s.query.Name && s.goals.reached == "" && goal.reachedBy(value) {
			s.goals.reached = goal.Field
		}
	}
}

// announceGoal tells of a goal that was reached, unless a report has.
func (s *series) announceGoal() {
	g := &s.goals
	for _, in := range s.streams {
		s.releaseWaiting(&in.clock)
	}
	if g.announced {
		return
	}
	if s.query.Name == "" {
		g.step++
	}
	g.announced = true
	s.reports = append(s.reports, Report{Step: g.step, Reached: g.reached})
}
