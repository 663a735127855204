// Package search chooses what to try next. A study keeps nothing but its seed
// and the trials that it was told of, so a search repeats under its seed and
// goes on after a restart with all that it had learnt.
package search

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/space"
)

// Algorithm is a search method, spelled as in the sweep file.
type Algorithm string

// The methods.
const (
	Grid   Algorithm = "grid"
	Random Algorithm = "random"
	TPE    Algorithm = "tpe"
	GP     Algorithm = "gp"

	// Default is the method for a sweep that is not a plain grid.
	Default = GP
)

// Adaptive, as Settings.Confirm, leaves re-runs to the noise of the sweep.
const Adaptive = -1

// Settings describe a search.
type Settings struct {
	Algorithm Algorithm
	Space     space.Space
	Mode      sched.Mode
	Seed      int64
	// Scoring names the tasks that each configuration runs on, if there are several.
	Scoring sched.Scoring
	// Baseline is tried first, unless it is nil or not allowed, and then those
	// in MoreBaselines.
	Baseline      space.Point
	MoreBaselines []space.Point
	// Priors are what earlier sweeps found.
	Priors []Prior
	// Repeats is the number of seeds for each configuration.
	Repeats int
	// Confirm is the number of finalists to run again, or Adaptive.
	Confirm int
	// Allowed says whether a point may be proposed.
	Allowed func(space.Point) bool
	// Constraints are among what Allowed asks for. They let a grid pass over
	// whole runs of points.
	Constraints []space.Rule
}

// Prior is what an earlier sweep found at a point.
type Prior struct {
	// Point lacks the parameters that the earlier sweep did not have.
	Point space.Point
	// Quantile is its place in that sweep, from 0 for the worst to 1 for the best.
	Quantile float64
	// Sweep tells the earlier sweeps apart.
	Sweep int
}

// Budget is how much of the sweep is left.
type Budget struct {
	// Trials is how many more may be proposed; it is 0 if that has no limit.
	Trials int
	// Spent is the share of a time budget that is used up, from 0 to 1.
	Spent float64
	// Run is the share of a time budget that one whole trial lasts, or 0 if
	// that is unknown.
	Run float64
}

// Proposal is a trial to run.
type Proposal struct {
	Point space.Point
	// Confirms says that the trial runs a finalist again.
	Confirms bool
}

// The reasons why Ask has no proposal.
var (
	ErrWait      = errors.New("the search needs the results of running trials")
	ErrExhausted = errors.New("the search has nothing more to try")
	// ErrGaveUp is an ErrExhausted for a space that may have more points.
	ErrGaveUp = fmt.Errorf("%w: nearly all points break a constraint or do not fit, and it has stopped looking", ErrExhausted)
)

// A method proposes a point that the study accepts, or nil if it finds none.
type method func(*Study, *rand.Rand) space.Point

// Study is one search in progress.
type Study struct {
	Settings
	// parts, if there are several groups or tasks, does all the work.
	parts interface {
		tell(sched.Trial)
		ask(Budget) (Proposal, error)
	}
	newest int // the highest ID that it was told of
	cube   *cube
	method method
	// lessons are the priors that a model learns from.
	lessons []lesson
	// earlier holds the keys of the points that earlier sweeps have tried. Only
	// their best run again while others remain, since they could not win otherwise.
	earlier     map[string]bool
	earlierBest []space.Point
	// gaveUp says that the method has stopped looking, though points may be left.
	gaveUp bool

	trials  []*trial // by ID, from 1
	configs map[string]*config
	// outside counts the configurations that were added by hand or edited out of the space.
	outside int
	latest  *config // the last to be explored
	// pending holds the trials that are queued or running, and waiting those
	// that a scheduler has suspended.
	pending, waiting map[int]*trial
	ledger           ledger
}

// trial is a sched.Trial with its place in the space.
type trial struct {
	sched.Trial
	config *config
}

type config struct {
	id     int // that of its first trial, or below 0 in an earlier sweep
	point  space.Point
	at     []float64 // in the cube
	trials []*trial
}

// New returns a study that knows of no trial.
func New(settings Settings) *Study {
	switch {
	case settings.Scoring.Compare != "":
		return &Study{Settings: settings, parts: newGroups(settings)}
	case len(settings.Scoring.Across) > 0:
		return &Study{Settings: settings, parts: newRounds(settings)}
	}
	s := &Study{Settings: settings, cube: newCube(settings.Space), configs: map[string]*config{}, pending: map[int]*trial{}, waiting: map[int]*trial{}}
	s.lessons = s.cube.lessonsOf(s.Priors)
	if s.Algorithm != Grid {
		s.earlierBest, s.earlier = s.recall()
	}
	switch s.Algorithm {
	case Grid:
		s.method = new(grid).propose
	case Random:
		s.method = proposeRandom
	case TPE:
		s.method = proposeTPE
	case GP:
		s.method = newGPSearch(s).propose
	}
	return s
}

// Tell gives the study a new trial, or news of one that it knows. New trials
// come in the order of their IDs, from 1.
func (s *Study) Tell(news sched.Trial) {
	s.newest = max(s.newest, news.ID)
	if s.parts != nil {
		s.parts.tell(news)
		return
	}
	if news.ID > len(s.trials) {
		s.add(&news)
	}
	t := s.trials[news.ID-1]
	if t == nil {
		return
	}
	delete(s.pending, news.ID)
	delete(s.waiting, news.ID)
	switch {
	case isRunning(&news):
		s.pending[news.ID] = t
	case news.Fate == sched.Pending:
		// Most trials that wait never go on, so a model takes them for stopped.
		s.waiting[news.ID], news.Fate = t, sched.Stopped
	}
	s.ledger.count(t, -1)
	t.Trial = news
	s.ledger.count(t, 1)
	s.ledger.compare(t)
	s.ledger.rank(t, s.Mode)
}

func (s *Study) add(news *sched.Trial) {
	key := news.Point.Key()
	c := s.configs[key]
	if c == nil {
		c = &config{id: news.ID, point: news.Point, at: s.cube.locate(news.Point)}
		s.configs[key] = c
		if !s.Space.Contains(news.Point) {
			s.outside++
		}
	}
	// A grid that confirms nothing needs no results, and may have very many.
	var t *trial
	if s.Algorithm != Grid || s.Confirm > 0 {
		t = &trial{config: c}
	}
	c.trials, s.trials = append(c.trials, t), append(s.trials, t)
	if !news.Exempt && !news.Requested {
		s.latest = c
	}
}

// Expect tells the study that a proposal will be the next trial, so that it can
// be asked for another. Tell gives it the real trial later.
func (s *Study) Expect(p Proposal) {
	t := sched.Trial{ID: s.newest + 1, Task: s.TaskOf(p.Point), Point: p.Point}
	t.Exempt = p.Confirms
	s.Tell(t)
}

func isRunning(t *sched.Trial) bool { return t.Fate == sched.Pending && t.WaitsAt == 0 }

// Ask proposes the next trial. It returns the same until Tell is called.
func (s *Study) Ask(b Budget) (Proposal, error) {
	if s.parts != nil {
		return s.parts.ask(b)
	}
	rng := rand.New(rand.NewPCG(uint64(s.Seed), uint64(len(s.trials))))
	if s.latest != nil && len(s.latest.trials) < s.Repeats {
		return Proposal{Point: s.latest.point}, nil
	}
	for _, point := range slices.Concat(s.baselines(), s.earlierBest) {
		if s.configs[point.Key()] == nil && s.Allowed(point) {
			return Proposal{Point: point}, nil
		}
	}
	due := s.confirmationIsDue(b)
	if due {
		if p, err := s.confirm(b); err != ErrExhausted {
			return p, err
		}
	}
	// A configuration that cannot have all its seeds is not begun.
	if b.Trials == 0 || b.Trials >= s.Repeats {
		method := s.method
		if s.drawsAtRandom(b) {
			method = proposeRandom
		}
		point := method(s, rng)
		if point == nil && len(s.earlier) > 0 {
			s.earlier = nil
			point = method(s, rng)
		}
		if point != nil {
			return Proposal{Point: point}, nil
		}
	}
	// Random draws repeat once all points have run, on fresh seeds.
	if s.latest != nil && !s.gaveUp && (s.Algorithm == Random || s.Algorithm != Grid && len(s.cube.axes) == 0) {
		if point := s.trials[rng.IntN(len(s.trials))].Point; s.Allowed(point) {
			return Proposal{Point: point}, nil
		}
	}
	if !due && s.confirms() {
		if p, err := s.confirm(b); err != ErrExhausted {
			return p, err
		}
	}
	if s.gaveUp {
		return Proposal{}, ErrGaveUp
	}
	return Proposal{}, ErrExhausted
}

// drawsAtRandom holds for every third configuration while poor trials cost little (as in
// Falkner et al., 2018). A model that learns from early scores can settle on a
// plateau where nothing learns, and only a draw that ignores it finds the way out.
func (s *Study) drawsAtRandom(b Budget) bool {
	return s.Algorithm != Grid && b.Trials == 0 && s.ledger.cost() < 0.5 && len(s.configs)%3 == 0
}

// accepts reports whether the point is new and allowed.
func (s *Study) accepts(p space.Point) bool {
	key := p.Key()
	return s.configs[key] == nil && !s.earlier[key] && s.Allowed(p)
}

func (s Settings) baselines() []space.Point {
	if s.Baseline == nil {
		return s.MoreBaselines
	}
	return append([]space.Point{s.Baseline}, s.MoreBaselines...)
}
