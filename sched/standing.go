package sched

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"sweeptui/sched/space"
)

// Fate is how far a trial has come, as far as ranking and search care.
type Fate uint8

// The fates.
const (
	Pending  Fate = iota // queued, running or to be resumed
	Finished             // ran to its end
	Stopped              // ended early, through no fault of its own
	Failed
)

// Trial is a trial as ranking and search see it.
type Trial struct {
	ID int
	// Config is the ID of the first trial with the same parameters.
	Config int
	Point  space.Point
	Fate   Fate
	Curve
}

// Scored reports whether the trial has a score that may win.
func (t *Trial) Scored() bool {
	return t.Reports > 0 && t.Fate != Failed && !math.IsNaN(t.Last.Value)
}

// Broke reports whether the trial ended in failure or in NaN.
func (t *Trial) Broke() bool {
	return t.Fate == Failed || t.Fate != Pending && t.Reports > 0 && math.IsNaN(t.Last.Value)
}

// Merit is what a trial is ranked by: the finished ones come first, then those
// that got furthest, each by the score that it was last judged by, not its peak.
type Merit struct{ reach, gain float64 }

// Merit returns a trial's merit, which is least for one without a score.
func (m Mode) Merit(t *Trial) Merit {
	if !t.Scored() {
		return Merit{reach: math.Inf(-1)}
	}
	return Merit{t.reach(), m.Gain(t.Last.Value)}
}

// Compare orders merits from best to worst.
func (a Merit) Compare(b Merit) int {
	if a.reach != b.reach {
		return cmp.Compare(b.reach, a.reach)
	}
	return cmp.Compare(b.gain, a.gain)
}

// Compare orders trials from best to worst, and equal ones by number.
func (m Mode) Compare(a, b *Trial) int {
	return cmp.Or(m.Merit(a).Compare(m.Merit(b)), a.ID-b.ID)
}

func (t *Trial) reach() float64 {
	if t.Fate == Finished {
		return math.Inf(1)
	}
	return t.Last.Step
}

// Standing is one configuration's result over its seeds.
type Standing struct {
	Config int
	Trials []*Trial // best first
	// Seeds counts the trials behind Mean and Spread, their standard deviation.
	Seeds        int
	Mean, Spread float64
	// Broken counts the trials that ended in failure or NaN.
	Broken int
	// Estimate is the gain to expect of a fresh seed, and Doubt its standard
	// error, which is 0 until some configuration has run twice.
	Estimate, Doubt float64
}

// Finished reports whether a trial of the configuration ran to its end.
func (s *Standing) Finished() bool { return s.Trials[0].Fate == Finished }

// Standings ranks the configurations that have a score, best first. Among
// those that ran equally often, the order is that of their means.
func (m Mode) Standings(trials []*Trial) []*Standing {
	var standings []*Standing
	byConfig := map[int]*Standing{}
	for _, t := range trials {
		s := byConfig[t.Config]
		if s == nil {
			s = &Standing{Config: t.Config}
			byConfig[t.Config], standings = s, append(standings, s)
		}
		s.Trials = append(s.Trials, t)
	}
	standings = slices.DeleteFunc(standings, func(s *Standing) bool {
		slices.SortFunc(s.Trials, m.Compare)
		return !s.Trials[0].Scored()
	})
	for _, s := range standings {
		s.average()
	}
	m.estimate(standings)
	slices.SortFunc(standings, func(a, b *Standing) int {
		return cmp.Or(cmp.Compare(b.Trials[0].reach(), a.Trials[0].reach()), cmp.Compare(b.Estimate, a.Estimate), a.Config-b.Config)
	})
	return standings
}

// average takes the seeds that got as far as the best one. An earlier value
// would be a measure of something else.
func (s *Standing) average() {
	squares := 0.0
	for _, t := range s.Trials {
		if t.Broke() {
			s.Broken++
		} else if t.Scored() && t.reach() == s.Trials[0].reach() {
			s.Seeds++
			off := t.Last.Value - s.Mean
			s.Mean += off / float64(s.Seeds)
			squares += off * (t.Last.Value - s.Mean)
		}
	}
	if s.Seeds > 1 {
		s.Spread = math.Sqrt(squares / float64(s.Seeds-1))
	}
}

// estimate pulls each finished configuration's mean toward that of them all,
// the further the fewer seeds it rests on. The best of many single runs is
// partly luck, and must not beat a mean that has held up over several.
func (m Mode) estimate(standings []*Standing) {
	var finished []*Standing
	var centre, squares, freedom float64
	worst := math.Inf(1)
	for _, s := range standings {
		s.Estimate = m.Gain(s.Mean)
		if s.Finished() {
			finished = append(finished, s)
			centre, worst = centre+s.Estimate, min(worst, s.Estimate)
			squares, freedom = squares+s.Spread*s.Spread*float64(s.Seeds-1), freedom+float64(s.Seeds-1)
		}
	}
	if squares == 0 {
		return
	}
	centre /= float64(len(finished))
	seedVariance := squares / freedom
	for _, s := range finished {
		// The prior weighs as much as one seed. A broken seed counts as the worst.
		weight := float64(s.Seeds+s.Broken) + 1
		s.Estimate = (s.Estimate*float64(s.Seeds) + worst*float64(s.Broken) + centre) / weight
		s.Doubt = math.Sqrt(seedVariance / float64(s.Seeds))
	}
}

// Distinct reports whether the first two standings differ by more than their
// seeds explain, by a t-test at 95% on the spread of all configurations.
func (m Mode) Distinct(standings []*Standing) bool {
	freedom := 0.0
	for _, s := range standings {
		if s.Finished() {
			freedom += float64(s.Seeds - 1)
		}
	}
	winner, runnerUp := standings[0], standings[1]
	if freedom == 0 || m.Gain(winner.Mean-runnerUp.Mean) <= 0 {
		return false
	}
	t := (winner.Mean - runnerUp.Mean) / math.Hypot(winner.Doubt, runnerUp.Doubt)
	return mathext.RegIncBeta(freedom/2, 0.5, freedom/(freedom+t*t)) < 0.05
}
