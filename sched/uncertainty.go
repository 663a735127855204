package sched

import (
	"cmp"
	"math"
	"slices"

	"sweeptui/sched/stats"
)

// Estimate returns the configuration's mean with what its own runs say of its error.
func (s *Standing) Estimate() stats.Estimate {
	e := stats.Sample{Runs: s.Seeds, Mean: s.Mean, Spread: s.Spread}.Estimate()
	e.Error *= s.inefficiency
	return e
}

// Margin returns half the width of the mean's 95% interval, or NaN if the runs
// allow none. It is Student's, and wider for a winner that may owe its place to luck.
func (s *Standing) Margin() float64 {
	own := s.Estimate().Margin()
	if s.Seeds > 1 && s.margin > 0 && !(own > s.margin) {
		return s.margin
	}
	return own
}

// contested returns the gains that a configuration competes by.
func (m Mode) contested(s *Standing) stats.Sample {
	if s.Steps.Runs > 0 {
		return stats.Sample{Runs: s.Steps.Runs, Mean: -s.Steps.Mean, Spread: s.Steps.Spread}
	}
	return stats.Sample{Runs: s.Seeds, Mean: m.Gain(s.Mean), Spread: s.Spread * s.inefficiency}
}

// discountLuck takes one standard error off each finished configuration's mean.
// The best of many single runs is partly luck, and must not beat a mean that has
// held up over several. With little noise, this changes little.
func (m Mode) discountLuck(standings []*Standing) {
	racing := slices.ContainsFunc(standings, func(s *Standing) bool { return s.Steps.Runs > 0 })
	usual := 0.0
	// A median, so that one configuration that sometimes diverges does not set it.
	if repeated := m.repeatedLeaders(standings, racing); len(repeated) > 0 {
		slices.SortFunc(repeated, func(a, b stats.Sample) int { return cmp.Compare(a.Spread, b.Spread) })
		usual = repeated[(len(repeated)-1)/2].Spread
	}
	for _, s := range standings {
		sample := m.contested(s)
		s.rank = sample.Mean
		if s.Finished() && racing == (s.Steps.Runs > 0) {
			s.rank -= usual / math.Sqrt(float64(sample.Runs))
		}
	}
}

// repeatedLeaders returns the best few configurations that have run well more than once.
func (m Mode) repeatedLeaders(standings []*Standing, racing bool) (repeated []stats.Sample) {
	const leading = 5
	for _, s := range standings {
		if sample := m.contested(s); s.Finished() && sample.Runs > 1 && s.Broken+s.Pruned == 0 && racing == (s.Steps.Runs > 0) {
			// The baseline runs again however poor it is, and is then no leader.
			if !s.IsBaseline() || m.countAhead(s, standings) < leading {
				repeated = append(repeated, sample)
			}
		}
	}
	slices.SortFunc(repeated, func(a, b stats.Sample) int {
		return cmp.Or(cmp.Compare(b.Mean, a.Mean), cmp.Compare(a.Spread, b.Spread))
	})
	return repeated[:min(len(repeated), leading)]
}

func (m Mode) countAhead(s *Standing, standings []*Standing) (ahead int) {
	for _, other := range standings {
		if other.Finished() && m.contested(other).Mean > m.contested(s).Mean {
			ahead++
		}
	}
	return ahead
}

// Noise is how much seeds differ, as the leading configurations have shown together.
// Without any freedom, it has not been measured.
type Noise struct{ Spread, Freedom float64 }

// Noise pools the spreads of the leaders of a ranking.
func (m Mode) Noise(ranked []*Standing) (n Noise) {
	if len(ranked) == 0 {
		return n
	}
	for _, sample := range m.repeatedLeaders(ranked, ranked[0].Steps.Runs > 0) {
		n.Spread = math.Hypot(n.Spread, sample.Spread*math.Sqrt(float64(sample.Runs-1)))
		n.Freedom += float64(sample.Runs - 1)
	}
	n.Spread /= math.Sqrt(max(n.Freedom, 1))
	return n
}

// errorOf returns the standard error of a mean. Runs that happen to lie close
// together are taken to differ as much as seeds usually do.
func (n Noise) errorOf(sample stats.Sample) float64 {
	return max(sample.Spread, n.Spread) / math.Sqrt(float64(sample.Runs))
}

// weighLead finds the configurations whose gap to the winner may be chance. The
// winner was picked for being the highest of them, so the chance that its interval
// lies too high is shared out among them, as Bonferroni has it.
func (m Mode) weighLead(ranked []*Standing) {
	winner := Winner(ranked)
	if winner == nil || !winner.Finished() {
		return
	}
	rivals := ranked[1:]
	if end := slices.IndexFunc(rivals, func(s *Standing) bool { return compareTiers(winner, s) != 0 }); end >= 0 {
		rivals = rivals[:end]
	}
	noise, lead := m.Noise(ranked), m.contested(winner)
	if noise.Spread == 0 || len(rivals) == 0 {
		return
	}
	critical, candidates := stats.Critical(min(stats.Tail, 2*stats.Tail/float64(len(rivals))), noise.Freedom), 1
	for _, rival := range rivals {
		sample := m.contested(rival)
		if rival.Close = lead.Mean-sample.Mean <= critical*math.Hypot(noise.errorOf(lead), noise.errorOf(sample)); rival.Close {
			candidates++
		}
	}
	winner.Clear = candidates == 1
	if !winner.Clear && winner.Steps.Runs == 0 {
		winner.margin = noise.errorOf(lead) * stats.Critical(stats.Tail/float64(candidates), noise.Freedom)
	}
}

// GainOver returns how much better the winner of a ranking is than another
// configuration, and half the width of that gain's 95% interval, or NaN. The
// leaders' spread cannot stand in for the other's: poor values are often far less steady.
func (m Mode) GainOver(ranked []*Standing, other *Standing) (gain, margin float64) {
	winner := ranked[0]
	if winner == other {
		return 0, math.NaN()
	}
	gain, margin = m.Gain(winner.Mean-other.Mean)+0, winner.Estimate().Minus(other.Estimate()).Margin()
	// What luck has added to the winner's own interval belongs in this one too.
	if widened := winner.Margin() - winner.Estimate().Margin(); widened > 0 {
		margin += widened
	}
	return gain, margin
}

// Beats reports whether a configuration is ahead of another by more than so
// many standard errors of their gap.
func (m Mode) Beats(s, other *Standing, errors float64, noise Noise) bool {
	if tier := compareTiers(s, other); tier != 0 {
		return tier < 0
	}
	a, b := m.contested(s), m.contested(other)
	return a.Mean-b.Mean > errors*math.Hypot(noise.errorOf(a), noise.errorOf(b))
}
