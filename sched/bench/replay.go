package main

import (
	"math/rand/v2"
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
)

// The protocol's machine and budget.
const (
	workers     = 4
	wholeTrials = 30
)

// method is a way to set up the product's search.
type method struct {
	algorithm       search.Algorithm
	window, confirm int
	// picksLastValue names the best last value of any trial, however early it
	// stopped, as the published baselines do.
	picksLastValue bool
}

var methods = map[string]method{
	"default":     {algorithm: search.Default, confirm: search.Adaptive},
	"tpe":         {algorithm: search.TPE, confirm: search.Adaptive},
	"random":      {algorithm: search.Random, confirm: search.Adaptive},
	"no_confirm":  {algorithm: search.Default},
	"random_asha": {algorithm: search.Random, window: 1, picksLastValue: true},
}

// replay is one run of one method on one task.
type replay struct {
	task    *task
	rng     *rand.Rand
	referee *sched.Referee
	study   *search.Study

	trials   []*sched.Trial
	configOf map[int]int   // the table's row, by sched.Trial.Config
	runsOf   map[int][]int // trial IDs, by row
	seedsOf  map[int][]int // shuffled, by row
	spent    int
}

type worker struct {
	trial *sched.Trial
	curve []*float64
}

// regret runs the method until the budget ends, and scores its pick.
func (m method) regret(t *task, seed uint64) float64 {
	r := replay{
		task: t,
		rng:  rand.New(rand.NewPCG(seed, 1<<63)),
		referee: sched.NewReferee(sched.Rules{Mode: t.Mode, Window: m.window,
			ASHA: sched.DefaultASHA(float64(t.Steps))}),
		study: search.New(search.Settings{Algorithm: m.algorithm, Space: t.params, Mode: t.Mode, Seed: int64(seed),
			Repeats: 1, Confirm: m.confirm, Allowed: func(space.Point) bool { return true }}),
		configOf: map[int]int{}, runsOf: map[int][]int{}, seedsOf: map[int][]int{},
	}
	r.run()
	if m.picksLastValue {
		for _, trial := range r.trials {
			if trial.Scored() {
				trial.Fate = sched.Finished
			}
		}
	}
	standings := t.Mode.Standings(r.trials)
	if len(standings) == 0 {
		return worstRegret
	}
	return t.regret(r.configOf[standings[0].Config])
}

func (r *replay) run() {
	pool := make([]worker, workers)
	for i := range pool {
		pool[i] = r.next()
	}
	busy := func(w worker) bool { return w.trial != nil }
	for turn := 0; r.spent < wholeTrials*r.task.Steps && slices.ContainsFunc(pool, busy); turn++ {
		w := &pool[turn%workers]
		if w.trial != nil {
			r.advance(w)
		}
		if w.trial == nil || w.trial.Fate != sched.Pending {
			*w = r.next()
		}
	}
}

func (r *replay) advance(w *worker) {
	r.spent++
	t := w.trial
	if value := w.curve[t.Reports]; value == nil {
		t.Fate = sched.Failed
	} else {
		decision := r.referee.Judge(&t.Curve, float64(t.Reports+1), *value)
		r.referee.Record(&t.Curve, decision)
		switch decision.Verdict {
		case sched.Prune:
			t.Fate = sched.Stopped
		case sched.Complete:
			t.Fate = sched.Finished
		}
	}
	r.study.Tell(*t)
}

// next asks for a trial. The worker stays idle if there is none.
func (r *replay) next() worker {
	budget := search.Budget{Spent: float64(r.spent) / float64(wholeTrials*r.task.Steps), Run: float64(workers) / wholeTrials}
	proposal, err := r.study.Ask(budget)
	if err != nil {
		return worker{}
	}
	row := r.task.nearest(proposal.Point, func(row int) bool { return (r.runsOf[row] != nil) != proposal.Confirms })
	if row < 0 {
		return worker{}
	}
	if r.runsOf[row] == nil {
		r.seedsOf[row] = r.rng.Perm(len(r.task.Curves[row]))
	}
	seed := r.seedsOf[row][len(r.runsOf[row])%len(r.seedsOf[row])]
	t := &sched.Trial{ID: len(r.trials) + 1, Point: r.task.points[row], Curve: sched.Curve{Exempt: proposal.Confirms}}
	r.trials, r.runsOf[row] = append(r.trials, t), append(r.runsOf[row], t.ID)
	t.Config = r.runsOf[row][0]
	r.configOf[t.Config] = row
	r.study.Tell(*t)
	return worker{t, r.task.Curves[row][seed]}
}
