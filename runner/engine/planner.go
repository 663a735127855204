package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"sweeptui/runner/preflight"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
	"sweeptui/text"
)

const (
	defaultConfigurations = 20
	// A grid is known in advance, and this much of it is shown as queued.
	gridAhead = 1024
	// A sampled search proposes as late as it can, to know as much as it can. It
	// goes this far ahead only to find a small trial for a gap.
	sampledAhead = 4
)

// planner stands between the sweep and its search.
type planner struct {
	sweep    *state.Sweep
	settings search.Settings
	// limit is the most trials that may be proposed, or 0.
	limit int
	// dropped counts the trials that an edit took out of the queue. Others take their place.
	dropped int
	// configs finds the first trial with the key of a point's tuned parameters.
	configs map[string]int

	// study is nil if it has to be told of all trials anew. news are the trials
	// that have changed since it was last told, and rescored is the referee's
	// count at that time.
	study    *search.Study
	news     map[int]bool
	rescored int
	// asked is the question that another goroutine is answering with the study.
	asked *question
	// refusal is why the last question got no more. It holds until a trial ends.
	refusal error
	// ends counts the trials that have ended or begun to wait.
	ends int

	// The completed trials, or else the one that got furthest, tell how long a
	// whole trial takes.
	completed     int
	completedTime time.Duration
	furthest      *state.Trial
	// firstEnd is the last step of the first trial that seemed to run its whole length.
	firstEnd float64
}

// question says how things stood when the search was asked.
type question struct{ trials, ends int }

func newPlanner(plan Config, sweep *state.Sweep) *planner {
	file := plan.Sweep
	p := &planner{sweep: sweep, settings: file.Search, limit: cmp.Or(plan.Trials, file.Trials), configs: map[string]int{}, news: map[int]bool{}}
	isGrid := p.isGrid()
	// A grid lists its unfit points, whereas a sampled search draws again.
	p.settings.Allowed = func(point space.Point) bool { return file.Satisfies(point) && (isGrid || plan.Report.Fits(point)) }
	if p.limit == 0 && !isGrid && file.Limits.Budget == 0 {
		p.limit = min(defaultConfigurations*p.round(), spec.MaxTrials)
	}
	for _, t := range sweep.Trials {
		p.noteConfig(t)
		if t.Phase == state.Ended {
			p.noteEnd(t)
		}
	}
	return p
}

func (p *planner) isGrid() bool { return p.settings.Algorithm == search.Grid }

// ladders counts the tasks of all groups, each of which has rungs of its own.
func (p *planner) ladders() int { return max(len(p.sweep.Tasks), 1) * len(p.settings.Groups()) }

// round is how many trials it takes to give each group one more configuration.
func (p *planner) round() int { return p.settings.Repeats * p.ladders() }

// planned returns the number of trials to expect, or 0 if only time will tell.
func (p *planner) planned(file *spec.Sweep) int {
	if !p.isGrid() && p.limit == 0 {
		return 0
	}
	if !p.isGrid() {
		return p.limit + p.dropped
	}
	limit := cmp.Or(p.limit, spec.MaxTrials)
	reruns := search.RunsEach * max(p.settings.Confirm, 0) * p.ladders()
	return min(file.GridSize(limit)*p.settings.Repeats+reruns, limit) + p.dropped
}

func (p *planner) keyOf(point space.Point) string { return p.sweep.Tuned(point).Key() }

// isBaseline leaves out a population's members, which all compete for their places.
func (p *planner) isBaseline(point space.Point) bool {
	return !p.sweep.Schedule.Traits().Forks && slices.ContainsFunc(append([]space.Point{p.settings.Baseline}, p.settings.MoreBaselines...),
		func(baseline space.Point) bool { return baseline != nil && p.keyOf(baseline) == p.keyOf(point) })
}

func (p *planner) noteConfig(t *state.Trial) {
	if t.Config == t.ID {
		p.configs[p.keyOf(t.Point)] = t.ID
	}
}

// note marks a trial as news for the study.
func (p *planner) note(t *state.Trial) {
	if p.study != nil {
		p.news[t.ID] = true
	}
}

// noteEnd takes a trial that has ended or begun to wait.
func (p *planner) noteEnd(t *state.Trial) {
	p.note(t)
	p.ends++
	// A search that has given up would only spend as long on giving up again.
	if !errors.Is(p.refusal, search.ErrGaveUp) {
		p.refusal = nil
	}
	if p.furthest == nil || t.Last.Step > p.furthest.Last.Step {
		p.furthest = t
	}
	if t.Status == event.StatusCompleted && !t.Broke() {
		p.completed, p.completedTime = p.completed+1, p.completedTime+t.Ran
		p.firstEnd = cmp.Or(p.firstEnd, p.lengthShownBy(t))
	}
}

// lengthShownBy returns the length of training as a completed trial shows it, or
// 0 if that trial may have stopped early. Where all do, the longest of a few stands.
func (p *planner) lengthShownBy(t *state.Trial) float64 {
	const few = 3
	furthest := p.furthest.Last.Step
	for _, other := range p.sweep.Active {
		furthest = max(furthest, other.Last.Step)
	}
	if t.Stated == "" && t.Last.Step == furthest || p.completed >= few {
		return furthest
	}
	return 0
}

// wholeTrial returns how long a trial takes to its end, or 0 if that is unknown.
func (p *planner) wholeTrial() time.Duration {
	switch asha := p.sweep.Rules.ASHA; {
	case p.completed > 0:
		return p.completedTime / time.Duration(p.completed)
	case asha != nil && p.furthest != nil && p.furthest.Last.Step > 0:
		return time.Duration(float64(p.furthest.Ran) * asha.MaxT / p.furthest.Last.Step)
	}
	return 0
}

// used counts the trials that come out of the limit.
func (p *planner) used() int { return len(p.sweep.Trials) - p.sweep.Extra - p.dropped }

func (p *planner) left() int { return cmp.Or(p.limit, spec.MaxTrials) - p.used() }

// exhausted reports whether no proposal is to come unless a trial ends.
func (p *planner) exhausted() bool { return p.asked == nil && (p.left() <= 0 || p.refusal != nil) }

// ask returns the call that brings the study up to date and asks it for so many
// trials. The call shares nothing with the engine that either could change.
func (p *planner) ask(trials int, budget search.Budget) func() Proposed {
	news, asked := p.takeNews(), &question{len(p.sweep.Trials), p.ends}
	study := p.study
	if p.limit > 0 {
		budget.Trials = p.left()
	}
	p.asked = asked
	return func() Proposed {
		for _, t := range news {
			study.Tell(t)
		}
		answer := Proposed{question: asked}
		for {
			proposal, err := study.Ask(budget)
			if err != nil {
				answer.Refusal = err
				return answer
			}
			answer.Proposals = append(answer.Proposals, proposal)
			if len(answer.Proposals) == trials {
				return answer
			}
			study.Expect(proposal)
			budget.Trials = max(budget.Trials-1, 0)
		}
	}
}

func (p *planner) takeNews() (news []sched.Trial) {
	if rescored := p.sweep.Referee.Rescored; p.study == nil || p.rescored != rescored {
		p.study, p.rescored = search.New(p.settings), rescored
		for _, t := range p.sweep.Trials {
			p.news[t.ID] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p.news)) {
		news = append(news, p.sweep.Trial(id).Trial)
	}
	p.news = map[int]bool{}
	return news
}

// askForMore lists a grid ahead of time, and asks any other search once there is room.
func (e *Engine) askForMore() {
	p := e.planner
	if p.asked != nil || p.exhausted() {
		return
	}
	// All of a grid is listed if that is needed to mark the points that do not fit.
	if p.isGrid() && (len(e.queue) <= gridAhead/2 || len(e.plan.Report.Unfit) > 0) {
		e.do(Ask{p.ask(min(gridAhead, p.left()), search.Budget{})})
	} else if !p.isGrid() && len(e.queue) < sampledAhead && e.hasRoom() {
		spent, run := e.budgetShares()
		e.do(Ask{p.ask(1, search.Budget{Spent: spent, Run: run})})
	}
}

// hasRoom reports whether a trial of some shape could start now.
func (e *Engine) hasRoom() bool {
	return e.hold() == "" && slices.ContainsFunc(e.plan.Report.Fit, func(s preflight.Shape) bool { return e.fits(s.Demand) })
}

// budgetShares returns how much of the time budget is spent, and how much a
// whole trial takes. Both are 0 without such a budget.
func (e *Engine) budgetShares() (spent, run float64) {
	budget := float64(e.budget())
	if budget == 0 {
		return 0, 0
	}
	return float64(e.clock.working) / budget, float64(e.planner.wholeTrial()) / budget
}

func (e *Engine) accept(in Proposed) {
	p := e.planner
	if in.question != p.asked {
		return
	}
	p.asked = nil
	// Trials that were added meanwhile have the numbers that the study expected for its own.
	if e.ending != nil || in.question.trials != len(e.sweep.Trials) {
		p.study = nil
		return
	}
	for _, proposal := range in.Proposals {
		created := &event.Created{Params: proposal.Point}
		if proposal.Confirms {
			created.Purpose = event.Confirm
		}
		e.create(created)
	}
	if in.question.ends == p.ends || errors.Is(in.Refusal, search.ErrGaveUp) {
		p.refusal = in.Refusal
	}
}

// explainShortfall says why a sweep is done before it has had all its trials.
func (e *Engine) explainShortfall() {
	switch p, trials := e.planner, e.planner.used(); {
	case errors.Is(p.refusal, search.ErrGaveUp):
		e.warn(fmt.Sprintf("The search gave up after %s, though points may be left: nearly all break search.constraints or do not fit. Narrow the ranges.", text.Count(trials, "trial")))
	case trials < p.limit && p.limit-trials < p.round():
		e.notice("the sweep ends after %d of %d trials, since the rest are too few for all the runs of one more configuration", trials, p.limit)
	case trials < p.limit:
		e.notice("the search has nothing more to try, so the sweep ends after %d of %d trials", trials, p.limit)
	}
}

// create completes the event of a new trial, and adds that to the queue. Its
// seed and bracket depend on nothing but its number and the sweep's seed.
func (e *Engine) create(created *event.Created) *state.Trial {
	id, file := len(e.sweep.Trials)+1, e.plan.Sweep
	created.Trial, created.Config, created.Seed = id, id, file.Search.Seed+int64(id)
	created.Params, created.Task = slices.Clone(created.Params), e.planner.settings.TaskOf(created.Params)
	created.Baseline = created.Purpose == "" && e.planner.isBaseline(created.Params)
	// Members of a population have histories of their own, whatever their parameters.
	if !e.sweep.Schedule.Traits().Forks {
		created.Config = cmp.Or(e.planner.configs[e.planner.keyOf(created.Params)], id)
	}
	if asha := e.sweep.Rules.ASHA; asha != nil && asha.Brackets > 1 {
		created.Bracket = asha.DrawBracket(rand.New(rand.NewPCG(uint64(id), uint64(file.Search.Seed))))
	}
	created.Demand, _ = file.Resources.Demand(created.Params) // enqueue reports a mistake
	e.record(created)
	t := e.sweep.Trial(id)
	e.planner.noteConfig(t)
	e.planner.note(t)
	e.enqueue(t)
	return t
}
