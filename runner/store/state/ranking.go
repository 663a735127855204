package state

import (
	"slices"

	"sweeptui/runner/logs/vocab"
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

// Tuned returns a point without the parameters that go with its task or its listed seed.
func (s *Sweep) Tuned(point space.Point) space.Point {
	if len(s.Tasks) == 0 && !s.Seeding.Listed {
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
	if winner := sched.Winner(s.Standings()); winner != nil {
		return s.Trial(winner.Trials[0].ID)
	}
	return nil
}

// Ranked returns all trials in the order of their configurations, so that the
// first is the winner. Those without a score come last.
func (s *Sweep) Ranked() []*Trial {
	ranked := make([]*Trial, 0, len(s.Trials))
	for _, standing := range s.Standings() {
		for _, t := range standing.Trials {
			if t.Scored() {
				ranked = append(ranked, s.Trial(t.ID))
			}
		}
	}
	for _, t := range s.Trials {
		if !t.Scored() {
			ranked = append(ranked, t)
		}
	}
	return ranked
}

// HasResult reports whether the sweep has anything to show.
func (s *Sweep) HasResult() bool {
	switch {
	case s.Metric == "":
		return s.Counts[event.StatusCompleted] > 0
	case len(s.Scoring.Require) > 0:
		return s.Best() != nil
	}
	return slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.Scored() })
}

// Baseline returns the standing of the user's own values, or nil. Of several, it is the best.
func Baseline(standings []*sched.Standing) *sched.Standing {
	for _, s := range standings {
		if s.IsBaseline() {
			return s
		}
	}
	return nil
}

// Contenders returns the configurations that are among the best n, or may yet be:
// by another rule that the curves could bring, or by more runs on fresh seeds.
func (s *Sweep) Contenders(n int) map[int]bool {
	contenders, judged := map[int]bool{}, s.Judged()
	add := func(standings []*sched.Standing, n int) {
		for i, standing := range standings {
			if i < n || standing.OnFront {
				contenders[standing.Config] = true
			}
		}
	}
	standings := s.Standings()
	add(standings, n)
	for _, group := range s.GroupResults(standings) {
		add(group.Standings, n)
	}
	if last := s.Run.Finished; last != nil && last.Outcome == event.Done && s.Counts[event.StatusFailed] == 0 {
		return contenders
	}
	for _, rule := range s.Referee.OtherRules() {
		rescored := make([]*sched.Trial, len(judged))
		for i, t := range judged {
			rescored[i] = new(*t)
			rescored[i].Last.Value = rule.Of(t.Candidates)
		}
		add(s.Rules.Mode.Rank(rescored, s.Scoring), n)
	}
	return contenders
}

// LengthParams names the tuned parameters that decide at which step a trial ends.
func (s *Sweep) LengthParams() []string {
	return slices.DeleteFunc(s.Varying(), func(name string) bool { return !vocab.SetsLastStep(name, s.Step) })
}

// SeedOf returns the seed that a trial's script gets.
func (s *Sweep) SeedOf(t *Trial) int64 { return s.Seeding.Of(t.Point, t.Seed, t.Repeat) }

// compareRuns holds a finished trial against the first run of its configuration.
func (s *Sweep) compareRuns(t *Trial) {
	if first := s.Trial(t.Config); first != nil && first != t && first.Task == t.Task && first.Fate == sched.Finished && t.Scored() {
		same := t.Repeats(&first.Trial)
		s.RunsAgree, s.RunsDiffer = s.RunsAgree || same, s.RunsDiffer || !same
	}
}

// Lineage returns a trial after all those whose checkpoints it went on from.
func (s *Sweep) Lineage(t *Trial) (lineage []*Trial) {
	for ; t != nil; t = s.Trial(t.Parent) {
		lineage = append(lineage, t)
	}
	slices.Reverse(lineage)
	return lineage
}
