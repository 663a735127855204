package logs

import "sweeptui/runner/logs/fields"

// goals follows whether a trial has reached one of its goals.
type goals struct {
	all    []Goal
	metric string
	// leads says for each goal whose field was seen whether that came before
	// the first value. Then it heads its evaluation, which is yet to come.
	leads   map[string]bool
	reached string
	// announced means that a report has told of it.
	announced bool
	// step is that of the last report.
	step float64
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
				s.summaries.release()
			}
			g.reached, g.announced, news = goal.Field, false, !g.leads[goal.Field] && r.Frame == nil
		}
	}
	return news
}

// report makes the report of an evaluation, which alone can reach a goal of the metric.
func (g *goals) report(step, value float64) Report {
	for _, goal := range g.all {
		if goal.Field == g.metric && g.reached == "" && goal.reachedBy(value) {
			g.reached = goal.Field
		}
	}
	g.step, g.announced = step, g.reached != ""
	return Report{Measured: true, Step: step, Value: value, Reached: g.reached}
}

// announceGoal tells of a goal that was reached, unless a report has.
func (s *series) announceGoal() {
	s.steps.releaseAll()
	g := &s.goals
	if g.announced {
		return
	}
	if g.metric == "" {
		g.step++
	}
	g.announced = true
	s.reports = append(s.reports, Report{Step: g.step, Reached: g.reached})
}
