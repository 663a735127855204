package search

import (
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

// owesSecondSeed reports whether the next trial is the last chance to run the
// leader again. One run is never believed, however smooth its curve.
func (s *Study) owesSecondSeed(b Budget) bool {
	if s.Confirm != Adaptive || s.Algorithm == Grid || s.Repeats > 1 || len(s.configs) < 2 || s.ledger.seedsAgree && !s.ledger.seedsDiffer {
		return false
	}
	const lastRuns = 2.5
	return b.Trials == 1 || b.Run > 0 && b.Spent+lastRuns*b.Run > 1 && s.ledger.reruns == 0
}

// secondSeed waits for the last trials, since any of them may take the lead.
func (s *Study) secondSeed(b Budget) (Proposal, error) {
	if b.Trials == 1 && len(s.pending)+len(s.waiting) > 0 {
		return Proposal{}, ErrWait
	}
	finalists := s.finalists()
	if len(finalists) == 0 || b.Spent+b.Run > 1 {
		return Proposal{}, ErrExhausted
	}
	next := finalists[0]
	if next.Seeds > 1 {
		next = leastRun(s.closeToLeader(finalists))
	}
	return Proposal{Point: next.Trials[0].Point, Confirms: true}, nil
}

// confirmationIsDue reports whether what is left of the budget is for re-runs.
func (s *Study) confirmationIsDue(b Budget) bool {
	if s.owesSecondSeed(b) {
		return true
	}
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
	odds := s.ledger.cost() * rerunShare / (1 - rerunShare)
	return float64(b.Trials) <= float64(total)*odds/(1+odds)
}

// confirm picks a finalist to run again. It returns ErrExhausted where a new
// configuration is the better use of the trial.
func (s *Study) confirm(b Budget) (Proposal, error) {
	if s.owesSecondSeed(b) {
		return s.secondSeed(b)
	}
	finalists := s.finalists()
	probing := s.ledger.reruns > 0 && !s.ledger.seedsDiffer && s.isRerunning()
	switch {
	case s.Confirm != Adaptive && (probing || s.isExploring() || len(s.waiting) > 0):
		// The user asked for the best, and those are known only at the end.
		return Proposal{}, ErrWait
	case len(finalists) == 0, s.Confirm == Adaptive && probing, b.Spent+b.Run > 1:
		return Proposal{}, ErrExhausted
	}
	if s.baselineNeedsRun(finalists) {
		return Proposal{Point: s.Baseline, Confirms: true}, nil
	}
	if s.Confirm == Adaptive || len(leastRun(finalists).Trials) > s.Repeats {
		finalists = s.closeToLeader(finalists)
		if len(finalists) == 1 && finalists[0].Seeds > 1 {
			return Proposal{}, ErrExhausted
		}
	}
	return Proposal{Point: leastRun(finalists).Trials[0].Point, Confirms: true}, nil
}

// baselineNeedsRun reports whether the leader's gain over the baseline has no
// interval yet, or one too wide to tell. The baseline gets three runs at most.
func (s *Study) baselineNeedsRun(finalists []*sched.Standing) bool {
	const mostRuns = 3
	baseline, leader := s.configs[s.Baseline.Key()], finalists[0]
	if s.Confirm != Adaptive || baseline == nil || baseline.id == leader.Config || leader.Seeds < 2 || !s.ledger.seedsDiffer || len(baseline.trials) >= mostRuns {
		return false
	}
	var runs []*sched.Trial
	for _, t := range baseline.trials {
		if t.Fate != sched.Finished || !t.Scored() {
			return false
		}
		runs = append(runs, &t.Trial)
	}
	gain, margin := s.Mode.GainOver(finalists, s.Mode.Rank(runs, sched.Scoring{Statistic: s.Scoring.Statistic})[0])
	return !(margin < gain)
}

func leastRun(finalists []*sched.Standing) *sched.Standing {
	return slices.MinFunc(finalists, func(a, b *sched.Standing) int { return len(a.Trials) - len(b.Trials) })
}

func (s *Study) finalists() []*sched.Standing {
	var trials []*sched.Trial
	listed := map[*config]bool{}
	for _, leader := range s.ledger.leaders {
		if !listed[leader.config] && leader.Fate == sched.Finished && leader.Violation <= 0 && s.Allowed(leader.Point) {
			listed[leader.config] = true
			for _, t := range leader.config.trials {
				trials = append(trials, &t.Trial)
			}
		}
	}
	finalists := s.Mode.Rank(trials, sched.Scoring{Statistic: s.Scoring.Statistic})
	if s.Confirm != Adaptive {
		return finalists[:min(len(finalists), s.Confirm)]
	}
	return finalists
}

// closeToLeader returns the leader and those close enough to overtake it. The
// field is small, since one more run of an outsider seldom changes the answer,
// and widens as re-runs mount up.
func (s *Study) closeToLeader(finalists []*sched.Standing) []*sched.Standing {
	const standardErrors = 2
	leader, noise, field := finalists[0], s.Mode.Noise(finalists), 3+s.ledger.reruns/10
	return slices.DeleteFunc(finalists[:min(len(finalists), field)], func(f *sched.Standing) bool {
		// Until a re-run ends, there is no telling how much seeds matter.
		return noise.Spread > 0 && s.Mode.Beats(leader, f, standardErrors, noise)
	})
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
