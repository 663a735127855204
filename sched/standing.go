package sched

import (
	"cmp"
	"math"
	"slices"

	"sweeptui/sched/stats"
)

// Standing is one configuration's result over its seeds and tasks.
type Standing struct {
	Config int
	Trials []*Trial // best first
	// Mean is the configuration's score, and Spread its standard deviation over
	// so many Seeds. With several tasks, Mean is their aggregate, and Seeds the
	// fewest runs that any of them had.
	Seeds        int
	Mean, Spread float64
	// Runs holds the scores that make up the mean, by task.
	Runs [][]float64
	// Tasks holds the mean on each task. It is nil if there is only one.
	Tasks []float64
	// Broken counts the runs that ended in failure or NaN, each of which counts
	// as the worst score on its task. Pruned counts the runs that stopped short
	// of the configuration's furthest, and count with their last score. Missing
	// counts the tasks that have no such result yet.
	Broken, Pruned, Missing int
	// Solved counts the runs that have solved their task. Where they stopped on
	// doing so, Steps says how long they took, and that is what ranks them.
	Solved int
	Steps  stats.Sample
	// Unreached counts the runs that count with their last step under score.Reach.
	Unreached int
	// Unreliable says that at least half of the runs on some task broke.
	Unreliable bool

	// Shown holds the mean of each number in Scoring.Named.
	Shown []stats.Estimate
	// Feasible says that these are known to keep Scoring.Require, and Violation
	// is as in Trial. OnFront says that no other configuration is better on all objectives.
	Feasible, OnFront bool
	Violation         float64

	// Close says that the gap to the winner may be chance, and Clear, of the
	// winner, that it has been shown to be ahead of all others that finished.
	Close, Clear bool

	reach float64
	// rank is the gain that the configuration is ranked by.
	rank float64
	// inefficiency is how much the standard error of Mean exceeds that of a plain mean.
	inefficiency float64
	// margin, unless 0, is the least that the winner's interval has.
	margin float64
}

// Finished reports whether a trial of the configuration ran to its end, and
// every task has a result.
func (s *Standing) Finished() bool { return s.Trials[0].Fate == Finished && s.Missing == 0 }

// IsBaseline reports whether the configuration has the user's own values.
func (s *Standing) IsBaseline() bool {
	return slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.Baseline })
}

// Ties reports whether two configurations have the very same scores.
func (s *Standing) Ties(other *Standing) bool {
	return s.Mean == other.Mean && s.Spread == other.Spread && s.Steps.Mean == other.Steps.Mean
}

// Counted returns how many runs make up the mean.
func (s *Standing) Counted() (runs int) {
	for _, scores := range s.Runs {
		runs += len(scores)
	}
	return runs
}

func (s *Standing) solvedShare() float64 { return float64(s.Solved) / float64(max(s.Counted(), 1)) }

// Winner returns the first of a ranking, or nil if no configuration can win.
func Winner(standings []*Standing) *Standing {
	if len(standings) == 0 || !standings[0].Feasible {
		return nil
	}
	return standings[0]
}

// Rank is the one way from scores to a ranking. It lists the configurations
// that have a score, best first. Among those that got equally far and ran
// equally often, the order is that of their means.
func (m Mode) Rank(trials []*Trial, scoring Scoring) []*Standing {
	merit := m.Merits(trials)
	standings := group(trials, merit)
	m.average(standings, trials, scoring, merit)
	for _, s := range standings {
		s.show(scoring)
	}
	m.discountLuck(standings)
	slices.SortFunc(standings, func(a, b *Standing) int {
		if tier := compareTiers(a, b); tier != 0 {
			return tier
		}
		if a.rank != b.rank {
			return cmp.Compare(b.rank, a.rank)
		}
		return cmp.Or(cmp.Compare(m.Gain(b.Mean), m.Gain(a.Mean)), scoring.compareFurther(a, b), b.Seeds-a.Seeds, merit(a.Trials[0]).Compare(merit(b.Trials[0])), a.Config-b.Config)
	})
	m.weighLead(standings)
	scoring.markFront(standings)
	return standings
}

// compareTiers orders configurations by all that comes before their scores.
func compareTiers(a, b *Standing) int {
	if a.Feasible != b.Feasible {
		return trueFirst(a.Feasible, b.Feasible)
	}
	tier := cmp.Or(cmp.Compare(b.reach, a.reach), a.Missing-b.Missing, trueFirst(!a.Unreliable, !b.Unreliable))
	if tier == 0 && a.Solved+b.Solved > 0 {
		return cmp.Compare(b.solvedShare(), a.solvedShare())
	}
	return tier
}

// group returns a standing, not yet averaged, for each configuration that has a score.
func group(trials []*Trial, merit func(*Trial) Merit) []*Standing {
	var standings []*Standing
	byConfig := make(map[int]*Standing, len(trials))
	for _, t := range trials {
		s := byConfig[t.Config]
		if s == nil {
			s = &Standing{Config: t.Config}
			byConfig[t.Config], standings = s, append(standings, s)
		}
		s.Trials = append(s.Trials, t)
	}
	for _, s := range standings {
		slices.SortFunc(s.Trials, func(a, b *Trial) int { return cmp.Or(merit(a).Compare(merit(b)), a.ID-b.ID) })
		s.reach = merit(s.Trials[0]).reach
	}
	return slices.DeleteFunc(standings, func(s *Standing) bool { return !s.Trials[0].Scored() })
}

// show averages the named numbers over the runs that got as far as the best.
func (s *Standing) show(scoring Scoring) {
	means := make([]float64, len(scoring.Named()))
	for i := range means {
		byTask := make([][]float64, len(s.Runs))
		for _, t := range s.Trials {
			if t.Fate == s.Trials[0].Fate && t.Shown != nil && !math.IsNaN(t.Shown[i]) {
				byTask[t.Task] = append(byTask[t.Task], t.Shown[i])
			}
		}
		mean := stats.Describe(byTask[0]).Estimate()
		for _, values := range byTask[1:] {
			mean = mean.Plus(stats.Describe(values).Estimate())
		}
		s.Shown = append(s.Shown, mean.Times(1/float64(len(byTask))))
		means[i] = s.Shown[i].Mean
	}
	var complete bool
	s.Violation, complete = scoring.violation(means)
	s.Feasible = complete && s.Violation <= 0
}
