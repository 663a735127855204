package search

import (
	"slices"

	"sweeptui/sched"
)

// startup is how many trials must have told something before a model is used.
const startup = 8

// ledger keeps running totals, so that the cost of a proposal does not grow
// with the sweep.
type ledger struct {
	informative int // trials with a report or a failure
	reruns      int
	explored    int     // other trials that have ended with a report
	steps       float64 // of those
	lastStep    float64 // the furthest that any trial got
	// What pairs of runs of one configuration have shown.
	seedsDiffer, seedsAgree bool
	// leaders are the best trials that have ended, best first.
	leaders []*trial
}

func (l *ledger) count(t *trial, sign int) {
	if t.informative() {
		l.informative += sign
	}
	if t.Exempt {
		l.reruns += sign
	} else if t.Fate != sched.Pending && t.Reports > 0 {
		l.explored += sign
		l.steps += float64(sign) * t.Last.Step
	}
	l.lastStep = max(l.lastStep, t.Last.Step)
}

// cost is the share of a whole trial's steps that the average new one has taken.
func (l *ledger) cost() float64 {
	if l.steps <= 0 {
		return 1
	}
	return l.steps / float64(l.explored) / l.lastStep
}

func (l *ledger) compare(t *trial) {
	const enough, enoughTies = 8, 3
	for _, other := range t.config.trials[:min(len(t.config.trials), enough)] {
		switch {
		case other == t || !other.Scored() || !t.Scored():
		case other.Fate == sched.Finished && t.Fate == sched.Finished:
			l.seedsAgree = l.seedsAgree || other.Digest == t.Digest && (!t.MayTieByChance() || l.reruns >= enoughTies)
			l.seedsDiffer = l.seedsDiffer || other.Digest != t.Digest
		case other.First < t.First || other.First > t.First:
			l.seedsDiffer = true
		}
	}
}

// mostLeaders is more than any model or choice of finalists looks at.
const mostLeaders = 64

func (l *ledger) rank(t *trial, mode sched.Mode) {
	l.leaders = slices.DeleteFunc(l.leaders, func(leader *trial) bool { return leader == t })
	if t.Fate == sched.Pending || !t.Scored() {
		return
	}
	i, _ := slices.BinarySearchFunc(l.leaders, t, func(a, b *trial) int { return mode.Compare(&a.Trial, &b.Trial) })
	l.leaders = slices.Insert(l.leaders, i, t)
	l.leaders = l.leaders[:min(len(l.leaders), mostLeaders)]
}

func (t *trial) informative() bool { return t.Broke() || t.Scored() }

// evidence returns the trials that a model should learn from, in order, up to
// a total cost: all of them if they are few. Otherwise half goes to the best,
// a quarter to the latest, and the rest to an even spread over the sweep.
func (s *Study) evidence(limit int, cost func(*trial) int) []*trial {
	var chosen []*trial
	taken, spent := map[*trial]bool{}, 0
	take := func(t *trial, upTo int) bool {
		if t.informative() && !taken[t] {
			if spent+cost(t) > upTo {
				return false
			}
			chosen, taken[t], spent = append(chosen, t), true, spent+cost(t)
		}
		return true
	}
	for _, leader := range s.ledger.leaders {
		for _, t := range leader.config.trials {
			take(t, limit/2)
		}
	}
	for i := len(s.trials) - 1; i >= 0 && take(s.trials[i], limit*3/4); i-- {
	}
	for stride := len(s.trials); stride > 0 && spent < limit; stride /= 2 {
		for i := 0; i < len(s.trials) && take(s.trials[i], limit); i += stride {
		}
	}
	slices.SortFunc(chosen, byID)
	return chosen
}

func byID(a, b *trial) int { return a.ID - b.ID }
