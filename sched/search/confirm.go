package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"sweeptui/sched"
)

// rerunShare is the share of the compute that adaptive re-runs may take.
const rerunShare = 1.0 / 3

// RunsEach is how many re-runs are set aside for each finalist that the user
// asked for.
const RunsEach = 2

// confirms reports whether running a finalist again could still teach anything.
func (s *Study) confirms() bool {
	switch {
	case s.Confirm == 0, s.ledger.seedsAgree && !s.ledger.seedsDiffer:
		return false
	case s.Confirm == Adaptive:
		return s.Algorithm != Grid && s.Repeats == 1 && len(s.configs) >= startup && s.ledger.reruns < len(s.configs)/2
	}
	return s.ledger.reruns < RunsEach*s.Confirm
}

// confirmationIsDue reports whether what is left of the budget is for re-runs.
func (s *Study) confirmationIsDue(b Budget) bool {
	if !s.confirms() {
		return false
	}
	if b.Spent >= 1-rerunShare {
		return true
	}
	if b.Trials == 0 {
		return false
	}
	total := len(s.trials) + b.Trials
	if s.Confirm != Adaptive {
		return b.Trials <= min(RunsEach*s.Confirm, total/2)
	}
	// A re-run goes to the end, and so costs more than the average trial.
	cost := 1.0
	if s.ledger.steps > 0 {
		cost = s.ledger.steps / float64(s.ledger.explored) / s.ledger.lastStep
	}
	odds := cost * rerunShare / (1 - rerunShare)
	return float64(b.Trials) <= float64(total)*odds/(1+odds)
}

// confirm picks a finalist to run again. It returns ErrExhausted where a new
// configuration is the better use of the trial.
func (s *Study) confirm(rng *rand.Rand, b Budget) (Proposal, error) {
	finalists := s.finalists()
	probing := s.ledger.reruns > 0 && !s.ledger.seedsDiffer && s.isRerunning()
	switch {
	case s.Confirm != Adaptive && len(s.pending) > 0 && (probing || s.isExploring()):
		// The user asked for the best, and those are known only at the end.
		return Proposal{}, ErrWait
	case len(finalists) == 0, s.Confirm == Adaptive && probing, b.Spent+b.Run > 1:
		return Proposal{}, ErrExhausted
	}
	chosen := finalists[0]
	if i := slices.IndexFunc(finalists, func(f *sched.Standing) bool { return len(f.Trials) <= s.Repeats }); s.Confirm != Adaptive && i >= 0 {
		chosen = finalists[i]
	} else if chosen.Doubt > 0 {
		chosen = contender(finalists, rng)
	} else if s.ledger.seedsDiffer {
		// Until a re-run ends, there is no telling how much seeds matter.
		chosen = slices.MinFunc(finalists[:min(len(finalists), 4)], func(a, b *sched.Standing) int { return len(a.Trials) - len(b.Trials) })
	}
	if chosen == nil {
		return Proposal{}, ErrExhausted
	}
	return Proposal{Point: chosen.Trials[0].Point, Confirms: true}, nil
}

func (s *Study) finalists() []*sched.Standing {
	var trials []*sched.Trial
	listed := map[*config]bool{}
	for _, leader := range s.ledger.leaders {
		if !listed[leader.config] && leader.Fate == sched.Finished && s.Allowed(leader.Point) {
			listed[leader.config] = true
			for _, t := range leader.config.trials {
				trials = append(trials, &t.Trial)
			}
		}
	}
	finalists := s.Mode.Standings(trials)
	if s.Confirm != Adaptive {
		return finalists[:min(len(finalists), s.Confirm)]
	}
	return finalists
}

// contender draws a finalist by its chance of being the best (Thompson
// sampling). Half the time it draws again for a rival to that one, since runs
// of the favourite alone cannot change the answer (Russo, 2016). It returns
// nil when no draw finds a rival: the answer is settled.
func contender(finalists []*sched.Standing, rng *rand.Rand) *sched.Standing {
	draw := func() (winner *sched.Standing) {
		best := math.Inf(-1)
		for _, f := range finalists {
			// Runs that have yet to end will lessen the doubt as well.
			doubt := f.Doubt * math.Sqrt(float64(f.Seeds)/float64(len(f.Trials)+1))
			if sample := f.Estimate + doubt*rng.NormFloat64(); sample > best {
				best, winner = sample, f
			}
		}
		return winner
	}
	favourite := draw()
	for range 100 {
		if rival := draw(); rival != favourite {
			if len(rival.Trials) < len(favourite.Trials) {
				return rival
			}
			return favourite
		}
	}
	return nil
}

func (s *Study) isRerunning() bool { return s.anyPending(true) }
func (s *Study) isExploring() bool { return s.anyPending(false) }

func (s *Study) anyPending(exempt bool) bool {
	for _, t := range s.pending {
		if t.Exempt == exempt {
			return true
		}
	}
	return false
}
