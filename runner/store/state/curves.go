package state

import (
	"maps"
	"math"
	"slices"
	"strings"

	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

// Curve is what a trial printed under one name, as far as it is kept.
type Curve []score.Report

// Curves is the store of all numbers that a trial has printed. The metric and
// those in sched.Scoring.Named are followed report by report. The rest are noted
// now and then, so that a chatty log cannot make the store grow.
type Curves struct {
	// History is the metric's, with the values as they were reported.
	History Curve
	// Numbers holds the last value of everything.
	Numbers space.Point

	// scores has an entry for each report in History, and others the remaining
	// curves. A sweep with a Brief history keeps neither.
	scores []score.Candidates
	others map[string]Curve
	// named has an entry for each of Scoring.Named, once any has been printed.
	named []namedNumber
}

// namedNumber holds the two values of a number that can go with a score.
type namedNumber struct {
	latest, atBest sched.Mark
	// followed says that it has been read as a series, which beats its last value in Numbers.
	followed bool
}

// mostNoted bounds the curve of a number that the sweep file does not name.
const mostNoted = 32

// Names lists the trial's curves other than the metric's.
func (c *Curves) Names() []string { return slices.Sorted(maps.Keys(c.others)) }

// CurveOf returns the curve of any number that a trial has printed.
func (s *Sweep) CurveOf(t *Trial, name string) Curve {
	if name == s.Metric {
		return t.History
	}
	return t.others[name]
}

// Scores returns the score that a trial had at each report in its History, by
// the rule that counts now.
func (s *Sweep) Scores(t *Trial) Curve {
	scores := slices.Clone(t.History[:len(t.scores)])
	for i, candidates := range t.scores {
		scores[i].Value = s.Referee.Rule.Of(candidates)
	}
	return scores
}

// remember adds a report that the referee has recorded.
func (s *Sweep) remember(t *Trial, report score.Report) {
	// A new attempt starts afresh or from a checkpoint, and replaces what follows.
	if t.Attempt.ReportedAt.IsZero() {
		t.History = t.History.before(report.Step)
		t.scores = t.scores[:min(len(t.History), len(t.scores))]
	}
	t.History = append(t.History, report)
	if s.mostHistory != Brief {
		t.scores = append(t.scores, t.Candidates)
	}
	if len(t.History) == s.mostHistory {
		kept := t.History.thinned()
		t.History, t.scores = pick(t.History, kept), pick(t.scores, kept)
	}
	s.timeNamed(t)
	s.show(t)
}

// sample takes one value of a named number.
func (s *Sweep) sample(t *Trial, name string, report score.Report) {
	if n := s.namedOf(t, name); n != nil {
		n.latest, n.followed = sched.Mark{Step: report.Step, Value: report.Value}, true
		s.keep(t, name, report, s.mostHistory)
		s.show(t)
	}
}

// note takes the last values of all numbers.
func (s *Sweep) note(t *Trial, numbers space.Point) {
	t.Numbers = numbers
	for _, number := range numbers {
		value, isNumber := number.Value.Number()
		n := s.namedOf(t, number.Name)
		// A closing test is often "of the best epoch", and is then read with that word.
		if plain, isOfBest := strings.CutPrefix(number.Name, "best "); n == nil && isOfBest {
			if _, printed := numbers.Get(plain); !printed {
				n = s.namedOf(t, plain)
			}
		}
		if !isNumber || number.Name == s.Metric || n != nil && n.followed {
			continue
		}
		if n != nil {
			n.latest = sched.Mark{Step: t.Last.Step, Value: value}
		}
		s.keep(t, number.Name, score.Report{Step: t.Last.Step, Value: value, Seconds: t.Seconds}, mostNoted)
	}
	s.show(t)
}

// timeNamed brings the running time up to date, if the sweep file names it.
func (s *Sweep) timeNamed(t *Trial) {
	if n := s.namedOf(t, sched.Seconds); n != nil {
		n.latest = sched.Mark{Step: t.Last.Step, Value: t.Seconds}
	}
}

func (s *Sweep) keep(t *Trial, name string, report score.Report, most int) {
	if s.mostHistory == Brief {
		return
	}
	if t.others == nil {
		t.others = map[string]Curve{}
	}
	curve := append(t.others[name].before(report.Step), report)
	if len(curve) == most {
		curve = pick(curve, curve.thinned())
	}
	t.others[name] = curve
}

func (s *Sweep) namedOf(t *Trial, name string) *namedNumber {
	i := slices.Index(s.named, name)
	if i < 0 {
		return nil
	}
	if t.named == nil {
		unknown := sched.Mark{Step: math.NaN(), Value: math.NaN()}
		t.named = slices.Repeat([]namedNumber{{latest: unknown, atBest: unknown}}, len(s.named))
	}
	return &t.named[i]
}

// show picks the values that go with a trial's score: those of the same step, or
// else the closing ones.
func (s *Sweep) show(t *Trial) {
	if t.named == nil {
		return
	}
	rule, values := s.Referee.Rule, make([]float64, len(t.named))
	for i := range t.named {
		n := &t.named[i]
		// The best step is watched under any rule, since the sweep may yet turn to it.
		if n.latest.Step == t.BestStep {
			n.atBest = n.latest
		}
		values[i] = n.latest.Value
		if rule.TakesBestStep(&t.Summary) && n.atBest.Step == t.BestStep {
			values[i] = n.atBest.Value
		}
	}
	s.Referee.Show(&t.Trial, values)
}

// before returns the curve up to its first report at or after a step.
func (c Curve) before(step float64) Curve {
	if len(c) == 0 || c[len(c)-1].Step < step {
		return c
	}
	return c[:slices.IndexFunc(c, func(r score.Report) bool { return r.Step >= step })]
}

// thinned returns the indexes of half of the reports. It leaves out those that
// lie closest to the one before, so that the rest stay spread over the whole run.
func (c Curve) thinned() []int {
	kept, last := []int{0}, len(c)-1
	gap := (c[last].Step - c[0].Step) / float64(len(c)/2)
	for i := 1; i < last && len(kept) <= len(c)/2; i++ {
		if gap > 0 && c[i].Step-c[kept[len(kept)-1]].Step >= gap || gap <= 0 && i%2 == 0 {
			kept = append(kept, i)
		}
	}
	return append(kept, last)
}

// pick keeps the items at some rising indexes, in place.
func pick[T any](items []T, indexes []int) []T {
	if items == nil {
		return nil
	}
	for to, from := range indexes {
		items[to] = items[from]
	}
	return items[:len(indexes)]
}
