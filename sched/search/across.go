package search

import (
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/space"
)

// Tasks lists the combinations of the values of the parameters in
// Scoring.Across. Without those there is one task, which sets nothing.
func (s Settings) Tasks() []space.Point {
	return slices.Collect(s.Space.Needed(s.Scoring.Across).Grid())
}

// TaskOf returns the index in Tasks of the task that a point is on.
func (s Settings) TaskOf(point space.Point) (task int) {
	for _, p := range s.Space {
		if slices.Contains(s.Scoring.Across, p.Name) {
			value, _ := point.Get(p.Name)
			i := 0
			for i < p.Len()-1 && p.Index(i) != value {
				i++
			}
			task = task*p.Len() + i
		}
	}
	return task
}

// OnTask returns a configuration's point on a task.
func (s Settings) OnTask(point, task space.Point) space.Point {
	if len(task) == 0 {
		return point
	}
	return s.Space.Resolve(slices.Concat(task, point))
}

// rounds is a search across tasks. A round is one run of a configuration on
// every task. An inner study sees each round as one trial, scored by the
// aggregate, so that every method works across tasks without knowing of them.
type rounds struct {
	Settings
	tasks []space.Point
	inner *Study

	all     []*round
	byTrial map[int]*sched.Trial
	// byConfig goes by the key of a round's point.
	byConfig map[string][]*round
	// stale says that scores have changed since the inner study was last told.
	stale bool
}

type round struct {
	summary sched.Trial
	// runs holds a trial or nil for each task. Their Config is the round's ID.
	runs []*sched.Trial
}

func newRounds(settings Settings) *rounds {
	r := &rounds{Settings: settings, tasks: settings.Tasks(), byTrial: map[int]*sched.Trial{}, byConfig: map[string][]*round{}}
	inner := settings
	inner.Scoring = sched.Scoring{Require: settings.Scoring.Require, Objectives: settings.Scoring.Objectives}
	inner.Space = fix(settings.Space, r.tasks[0])
	inner.Allowed = func(point space.Point) bool {
		return !slices.ContainsFunc(r.tasks, func(task space.Point) bool { return !r.Allowed(r.OnTask(point, task)) })
	}
	inner.Baseline, inner.MoreBaselines = nil, nil
	for _, baseline := range settings.baselines() {
		inner.MoreBaselines = append(inner.MoreBaselines, r.OnTask(baseline, r.tasks[0]))
	}
	r.inner = New(inner)
	return r
}

// fix returns a space in which some parameters have only one value.
func fix(s space.Space, values space.Point) space.Space {
	s = slices.Clone(s)
	for i, p := range s {
		if value, ok := values.Get(p.Name); ok {
			s[i].Domain = space.Choice{Values: []space.Value{value}}
		}
	}
	return s
}

func (r *rounds) tell(news sched.Trial) {
	// One more run of a single task makes no round.
	if news.Requested && news.Exempt {
		return
	}
	run := r.byTrial[news.ID]
	if run == nil {
		in := r.roundFor(&news)
		run = &sched.Trial{Config: in.summary.ID}
		in.runs[news.Task], r.byTrial[news.ID] = run, run
	}
	news.Config = run.Config
	*run = news
	r.stale = r.stale || news.Reports > 0 || news.Fate != sched.Pending
}

// roundFor returns the first round of a trial's configuration that lacks its
// task, which may be a new one.
func (r *rounds) roundFor(t *sched.Trial) *round {
	point := r.OnTask(t.Point, r.tasks[0])
	siblings := r.byConfig[point.Key()]
	if i := slices.IndexFunc(siblings, func(in *round) bool { return in.runs[t.Task] == nil }); i >= 0 {
		return siblings[i]
	}
	in := &round{runs: make([]*sched.Trial, len(r.tasks))}
	in.summary = sched.Trial{ID: len(r.all) + 1, Config: len(r.all) + 1, Point: point, Requested: t.Requested}
	in.summary.Exempt = t.Exempt
	if len(siblings) > 0 {
		in.summary.Config = siblings[0].summary.ID
	}
	r.all, r.byConfig[point.Key()] = append(r.all, in), append(siblings, in)
	r.inner.Tell(in.summary)
	return in
}

func (r *rounds) ask(b Budget) (Proposal, error) {
	for _, in := range slices.Backward(r.all) {
		if in.summary.Requested {
			continue
		}
		if task := slices.Index(in.runs, nil); task >= 0 {
			return Proposal{Point: r.OnTask(in.summary.Point, r.tasks[task]), Confirms: in.summary.Exempt}, nil
		}
		break
	}
	// A round that cannot have all its tasks is not begun.
	if b.Trials > 0 && b.Trials < len(r.tasks) {
		return Proposal{}, ErrExhausted
	}
	b.Trials /= len(r.tasks)
	if r.stale {
		r.summarize()
	}
	return r.inner.Ask(b)
}

// summarize scores all rounds, since a normalized score depends on the others.
func (r *rounds) summarize() {
	var runs []*sched.Trial
	for _, in := range r.all {
		if slices.ContainsFunc(in.runs, func(t *sched.Trial) bool { return t == nil || isRunning(t) }) {
			in.summary.Fate, in.summary.Reports = sched.Pending, 0
			continue
		}
		in.summary.Fate, runs = sched.Failed, append(runs, in.runs...)
	}
	for _, s := range r.Mode.Rank(runs, r.Scoring) {
		r.all[s.Config-1].score(s, len(r.Scoring.Objectives))
	}
	r.inner.ledger.leaders = nil
	for _, in := range r.all {
		r.inner.Tell(in.summary)
	}
	r.stale = false
}

func (in *round) score(s *sched.Standing, objectives int) {
	summary := &in.summary
	summary.Reports, summary.Last = 1, sched.Mark{Step: s.Trials[0].Last.Step, Value: s.Mean}
	summary.First, summary.Digest, summary.Violation = 0, 0, 0
	summary.Further = make([]float64, objectives)
	for _, t := range in.runs {
		summary.First, summary.Digest = summary.First+t.First, summary.Digest+t.Digest
		summary.Violation += t.Violation / float64(len(in.runs))
		for i, gain := range t.Further {
			summary.Further[i] += gain / float64(len(in.runs))
		}
	}
	switch {
	case s.Broken > 0:
		summary.Fate = sched.Failed
	case s.Finished():
		summary.Fate = sched.Finished
	default:
		summary.Fate = sched.Stopped
	}
}
