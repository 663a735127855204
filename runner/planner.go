package runner

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"sweeptui/runner/event"
	"sweeptui/runner/preflight"
	"sweeptui/runner/spec"
	"sweeptui/runner/state"
	"sweeptui/sched"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
)

const (
	defaultTrials = 20
	// A grid is known in advance, and this much of it is shown as queued.
	gridAhead = 1024
	// A sampled search proposes as late as it can, to know as much as it can. It
	// goes this far ahead only to find a small trial for a gap.
	sampledAhead = 4
)

// planner stands between the sweep and its search.
type planner struct {
	plan  *Plan
	sweep *state.Sweep
	study *search.Study
	// limit is the most trials that may be proposed, or 0.
	limit int
	// configs finds the first trial with a point's key.
	configs map[string]int
	newest  int
	// news are the trials that have changed since the study was last told.
	news map[int]bool
	// asking means that another goroutine has the study.
	asking bool
	// refusal is why the last Ask gave nothing. It holds until a trial ends.
	refusal error

	// completed and their time tell how long a whole trial takes.
	completed     int
	completedTime time.Duration
}

func newPlanner(plan *Plan, sweep *state.Sweep) *planner {
	s := plan.Sweep
	p := &planner{plan: plan, sweep: sweep, limit: cmp.Or(plan.Trials, s.Trials), configs: map[string]int{}, news: map[int]bool{}}
	settings := s.Search
	// A grid lists its unfit points, whereas a sampled search draws again.
	settings.Allowed = func(point space.Point) bool { return s.Satisfies(point) && (p.isGrid() || plan.Report.Fits(point)) }
	if p.study = search.New(settings); p.limit == 0 && !p.isGrid() && s.Limits.Budget == 0 {
		p.limit = min(defaultTrials*settings.Repeats, spec.MaxTrials)
	}
	return p
}

func (p *planner) isGrid() bool { return p.plan.Sweep.Search.Algorithm == search.Grid }

// planned returns the number of trials to expect, or 0 if only time will tell.
func (p *planner) planned() int {
	if !p.isGrid() {
		return p.limit
	}
	s, limit := p.plan.Sweep, cmp.Or(p.limit, spec.MaxTrials)
	points := int(min(s.Search.Space.Size(), float64(limit)))
	if len(s.ConstrainedParams()) > 0 {
		points = 0
		for point := range s.Search.Space.Grid() {
			if points == limit {
				break
			} else if s.Satisfies(point) {
				points++
			}
		}
	}
	return min(points*s.Search.Repeats+search.RunsEach*max(s.Search.Confirm, 0), limit)
}

// note marks a trial as news for the study.
func (p *planner) note(t *state.Trial) {
	if p.news[t.ID] = true; t.Config == t.ID && t.ID > p.newest {
		p.newest = t.ID
		p.configs[t.Point.Key()] = t.ID
	}
}

func (p *planner) noteEnd(t *state.Trial) {
	p.news[t.ID], p.refusal = true, nil
	if t.Status == event.StatusCompleted {
		p.completed, p.completedTime = p.completed+1, p.completedTime+t.Ran
	}
}

func (p *planner) left() int {
	return cmp.Or(p.limit, spec.MaxTrials) - (len(p.sweep.Trials) - p.sweep.Extra)
}

// exhausted reports whether no proposal is to come unless a trial ends.
func (p *planner) exhausted() bool { return !p.asking && (p.left() <= 0 || p.refusal != nil) }

func (p *planner) mayAsk() bool { return !p.asking && !p.exhausted() }

// question brings the study up to date, and returns the call that asks it. That
// may run on any goroutine.
func (p *planner) question(elapsed time.Duration) func() (search.Proposal, error) {
	var news []sched.Trial
	for _, id := range slices.Sorted(maps.Keys(p.news)) {
		news = append(news, p.sweep.Trial(id).Trial)
	}
	p.news = map[int]bool{}
	var budget search.Budget
	if p.limit > 0 {
		budget.Trials = p.left()
	}
	if whole := p.plan.Sweep.Limits.Budget.Seconds(); whole > 0 && !p.isGrid() {
		budget.Spent, budget.Run = elapsed.Seconds()/whole, p.completedTime.Seconds()/float64(max(p.completed, 1))/whole
	}
	return func() (search.Proposal, error) {
		for _, t := range news {
			p.study.Tell(t)
		}
		return p.study.Ask(budget)
	}
}

// fillQueue lists a grid: all of it if that is needed to mark the unfit points.
func (r *Runner) fillQueue() {
	p := r.planner
	for p.isGrid() && p.mayAsk() && (len(r.queue) < gridAhead || len(r.plan.Report.Unfit) > 0) {
		r.accept(p.question(r.clock.awake)())
	}
}

// askForMore has a sampled search think in the background, once there is room.
func (r *Runner) askForMore() {
	p := r.planner
	hasRoom := func(s preflight.Shape) bool { return r.backend.HasRoom(s.Demand) }
	if p.isGrid() || !p.mayAsk() || len(r.queue) >= sampledAhead || r.hold() != "" || !slices.ContainsFunc(r.plan.Report.Fit, hasRoom) {
		return
	}
	p.asking = true
	ask, known, ended := p.question(r.clock.awake), len(r.sweep.Trials), r.sweep.Run.Ended
	r.inBackground(func() func() {
		proposal, err := ask()
		return func() {
			p.asking = false
			// An answer that events have overtaken is asked for again.
			if r.ending == nil && known == len(r.sweep.Trials) && (err == nil || ended == r.sweep.Run.Ended) {
				r.accept(proposal, err)
			}
		}
	})
}

func (r *Runner) accept(proposal search.Proposal, err error) {
	switch r.planner.refusal = err; {
	case proposal.Confirms:
		r.create(proposal.Point, event.Confirm)
	case err == nil:
		r.create(proposal.Point, "")
	case errors.Is(err, search.ErrExhausted) && len(r.attempts)+len(r.queue) == 0 && r.planner.limit > 0:
		r.notice("the search has nothing more to try, so the sweep ends after %d of %d trials", len(r.sweep.Trials), r.planner.limit)
	}
}

// create adds a trial to the queue. Its seed and bracket depend on nothing but
// its number and the sweep's seed.
func (r *Runner) create(point space.Point, purpose event.Purpose) *state.Trial {
	id, sweep := len(r.sweep.Trials)+1, r.plan.Sweep
	e := &event.Created{Of: event.Of{Trial: id}, Config: cmp.Or(r.planner.configs[point.Key()], id),
		Params: slices.Clone(point), Seed: sweep.Search.Seed + int64(id), Purpose: purpose}
	if asha := sweep.Rules.ASHA; asha != nil && asha.Brackets > 1 {
		e.Bracket = asha.DrawBracket(rand.New(rand.NewPCG(uint64(id), uint64(sweep.Search.Seed))))
	}
	e.Demand, _ = sweep.Resources.Demand(point) // enqueue reports a mistake
	r.record(e)
	t := r.sweep.Trial(id)
	r.planner.note(t)
	r.enqueue(t)
	return t
}
