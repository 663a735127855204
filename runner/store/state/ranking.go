package state

import (
	"cmp"
	"slices"

	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/space"
)

// Standings ranks the configurations, best first.
func (s *Sweep) Standings() []*sched.Standing { return s.Rules.Mode.Rank(s.Judged(), s.Scoring) }

// Judged returns the trials that have reported or failed.
func (s *Sweep) Judged() []*sched.Trial {
	trials := make([]*sched.Trial, 0, len(s.Trials))
	for _, t := range s.Trials {
		if t.Reports > 0 || t.Fate == sched.Failed {
			trials = append(trials, &t.Trial)
		}
	}
	return trials
}

// Tuned returns a point without the parameters that go with its task.
func (s *Sweep) Tuned(point space.Point) space.Point {
	if len(s.Tasks) == 0 {
		return point
	}
	var names []string
	for _, p := range s.Params {
		if !p.Across {
			names = append(names, p.Name)
		}
	}
	return point.Only(names)
}

// Best returns the best trial of the winning configuration, or nil.
func (s *Sweep) Best() *Trial {
	if standings := s.Standings(); len(standings) > 0 {
		return s.Trial(standings[0].Trials[0].ID)
	}
	return nil
}

// Ranked returns all trials, best first. Scores on different tasks do not
// compare, so with several tasks the order is that of the configurations.
func (s *Sweep) Ranked() []*Trial {
	type row struct {
		place, task, id int
		merit           sched.Merit
	}
	places := map[int]int{}
	if len(s.Tasks) > 0 {
		standings := s.Standings()
		for i, standing := range standings {
			places[standing.Config] = i - len(standings)
		}
	}
	merit, rows := s.Rules.Mode.Merits(s.Judged()), make([]row, len(s.Trials))
	for i, t := range s.Trials {
		rows[i] = row{places[t.Config], t.Task, t.ID, merit(&t.Trial)}
	}
	slices.SortFunc(rows, func(a, b row) int {
		if a.place != b.place || a.task != b.task {
			return cmp.Or(a.place-b.place, a.task-b.task)
		}
		if order := a.merit.Compare(b.merit); order != 0 {
			return order
		}
		return a.id - b.id
	})
	ranked := make([]*Trial, len(rows))
	for i, r := range rows {
		ranked[i] = s.Trial(r.id)
	}
	return ranked
}

// HasResult reports whether the sweep has anything to show.
func (s *Sweep) HasResult() bool {
	if s.Metric == "" {
		return s.Counts[event.StatusCompleted] > 0
	}
	return slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.Scored() })
}

// Lineage returns a trial after all those whose checkpoints it went on from.
func (s *Sweep) Lineage(t *Trial) (lineage []*Trial) {
	for ; t != nil; t = s.Trial(t.Parent) {
		lineage = append(lineage, t)
	}
	slices.Reverse(lineage)
	return lineage
}
