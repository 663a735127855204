package state

import (
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/space"
)

// Group is the search for one value of search.compare.
type Group struct {
	Value space.Value
	// Standings ranks its configurations among themselves.
	Standings []*sched.Standing
	// Seconds is the running time of all its trials.
	Seconds float64
}

// GroupResults returns the groups in the order of their best configurations in a ranking.
func (s *Sweep) GroupResults(standings []*sched.Standing) []Group {
	if len(s.Groups) == 0 {
		return nil
	}
	groups, trials := make([]Group, len(s.Groups)), make([][]*sched.Trial, len(s.Groups))
	for _, t := range s.Judged() {
		trials[t.Group] = append(trials[t.Group], t)
	}
	scoring := s.Scoring
	scoring.Scales = s.Scales(standings)
	for i, value := range s.Groups {
		groups[i] = Group{Value: value, Standings: s.Rules.Mode.Rank(trials[i], scoring)}
	}
	for _, t := range s.Trials {
		groups[t.Group].Seconds += t.Runtime(s.LastEvent).Seconds()
	}
	place := func(g Group) int {
		if len(g.Standings) == 0 {
			return len(standings)
		}
		return slices.IndexFunc(standings, func(s *sched.Standing) bool { return s.Config == g.Standings[0].Config })
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return place(a) - place(b) })
	return groups
}

// Scales returns the lowest and the highest mean on each task, which a normalized
// score takes to 0 and 1. It is nil for any other score.
func (s *Sweep) Scales(standings []*sched.Standing) [][2]float64 {
	if s.Scoring.Aggregate != sched.Normalized || s.Scoring.Scales != nil || len(standings) == 0 {
		return s.Scoring.Scales
	}
	scales := make([][2]float64, len(standings[0].Tasks))
	for task := range scales {
		low, high := standings[0].Tasks[task], standings[0].Tasks[task]
		for _, standing := range standings {
			low, high = min(low, standing.Tasks[task]), max(high, standing.Tasks[task])
		}
		// A task without any score has NaN.
		if low <= high {
			scales[task] = [2]float64{low, high}
		}
	}
	return scales
}

func (s *Sweep) groupOf(point space.Point) int {
	value, compared := point.Get(s.Scoring.Compare)
	if compared && !slices.Contains(s.Groups, value) {
		s.Groups = append(s.Groups, value)
	}
	return max(slices.Index(s.Groups, value), 0)
}
