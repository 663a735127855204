// Package search chooses what to try next. A study keeps nothing but its seed
// and the trials that it was told of, so a search repeats under its seed and
// goes on after a restart with all that it had learnt.
package search

import (
	"errors"
	"math/rand/v2"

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
	// Baseline is tried first, unless it is nil or not allowed.
	Baseline space.Point
	// Repeats is the number of seeds for each configuration.
	Repeats int
	// Confirm is the number of finalists to run again, or Adaptive.
	Confirm int
	// Allowed says whether a point may be proposed.
	Allowed func(space.Point) bool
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
)

// A method proposes a point that the study accepts, or nil if it finds none.
type method func(*Study, *rand.Rand) space.Point

// Study is one search in progress.
type Study struct {
	Settings
	varying []int // indices into Space
	method  method

	trials  []*trial // by ID, from 1
	configs map[string]*config
	latest  *config // the last to be explored
	pending map[int]*trial
	ledger  ledger
}

// trial is a sched.Trial with its place in the space.
type trial struct {
	sched.Trial
	config *config
}

type config struct {
	at     []float64 // in the unit cube of the varying parameters
	trials []*trial
}

// New returns a study that knows of no trial.
func New(settings Settings) *Study {
	s := &Study{Settings: settings, configs: map[string]*config{}, pending: map[int]*trial{}}
	for i, p := range s.Space {
		if p.Varies() {
			s.varying = append(s.varying, i)
		}
	}
	switch s.Algorithm {
	case Grid:
		s.method = new(grid).propose
	case Random:
		s.method = proposeRandom
	case TPE:
		s.method = proposeTPE
	case GP:
		s.method = new(gpSearch).propose
	}
	return s
}

// Tell gives the study a new trial, or news of one that it knows. New trials
// come in the order of their IDs, from 1.
func (s *Study) Tell(news sched.Trial) {
	if news.ID > len(s.trials) {
		key := news.Point.Key()
		if s.configs[key] == nil {
			s.configs[key] = &config{at: s.locate(news.Point)}
		}
		t := &trial{config: s.configs[key]}
		t.config.trials, s.trials = append(t.config.trials, t), append(s.trials, t)
		if !news.Exempt {
			s.latest = t.config
		}
	}
	t := s.trials[news.ID-1]
	s.ledger.count(t, -1)
	t.Trial = news
	s.ledger.count(t, 1)
	s.ledger.compare(t)
	s.ledger.rank(t, s.Mode)
	if delete(s.pending, t.ID); t.Fate == sched.Pending {
		s.pending[t.ID] = t
	}
}

// Ask proposes the next trial. It returns the same until Tell is called.
func (s *Study) Ask(b Budget) (Proposal, error) {
	rng := rand.New(rand.NewPCG(uint64(s.Seed), uint64(len(s.trials))))
	if s.latest != nil && len(s.latest.trials) < s.Repeats {
		return Proposal{Point: s.latest.trials[0].Point}, nil
	}
	if s.Baseline != nil && s.accepts(s.Baseline) {
		return Proposal{Point: s.Baseline}, nil
	}
	due := s.confirmationIsDue(b)
	if due {
		if p, err := s.confirm(b); err != ErrExhausted {
			return p, err
		}
	}
	// A configuration that cannot have all its seeds is not begun.
	if b.Trials == 0 || b.Trials >= s.Repeats {
		if point := s.method(s, rng); point != nil {
			return Proposal{Point: point}, nil
		}
	}
	// Random draws repeat once all points have run, on fresh seeds.
	if s.latest != nil && (s.Algorithm == Random || s.Algorithm != Grid && len(s.varying) == 0) {
		if point := s.trials[rng.IntN(len(s.trials))].Point; s.Allowed(point) {
			return Proposal{Point: point}, nil
		}
	}
	if !due && s.confirms() {
		return s.confirm(b)
	}
	return Proposal{}, ErrExhausted
}

// accepts reports whether the point is new and allowed.
func (s *Study) accepts(p space.Point) bool { return s.configs[p.Key()] == nil && s.Allowed(p) }

func (s *Study) locate(p space.Point) []float64 {
	at := make([]float64, len(s.varying))
	for d, i := range s.varying {
		at[d] = s.Space[i].Locate(p[i].Value)
	}
	return at
}

func (s *Study) pointAt(at []float64) space.Point {
	point := make(space.Point, len(s.Space))
	for i, p := range s.Space {
		point[i].Name = p.Name
		if !p.Varies() {
			point[i].Value = p.Index(0)
		}
	}
	for d, i := range s.varying {
		point[i].Value = s.Space[i].At(at[d])
	}
	return point
}

// unordered says for each varying parameter whether its values have no
// neighbours, so that a model can only tell same from different.
func (s *Study) unordered() []bool {
	unordered := make([]bool, len(s.varying))
	for d, i := range s.varying {
		choice, ok := s.Space[i].Domain.(space.Choice)
		unordered[d] = ok && (choice.Len() == 2 || !choice.Ordered())
	}
	return unordered
}

// snap moves a place in the unit cube to where its nearest point lies.
func (s *Study) snap(at []float64) {
	for d, i := range s.varying {
		at[d] = min(max(at[d], 0), 1)
		if p := s.Space[i]; p.Len() > 0 {
			at[d] = p.Locate(p.At(at[d]))
		}
	}
}
