package search

import (
	"math/bits"
	"slices"

	"sweeptui/sched/gp"
)

// model is a Gaussian process of one quantity.
type model struct {
	of quantity
	// lessons, unless nil, gives what earlier sweeps add to so many trials.
	lessons func(trials int) []gp.Observation

	// The kernel is the dear part, and changes slowly: it is fitted to the
	// first fitted trials, and anew only when some more have come.
	kernel *gp.Kernel
	fitted int
	warp   warp
	// scores has seen the observations, and visits only where trials have been. To
	// visits, a pruned trial's end is known: its neighbour would be pruned too. So
	// is a running trial's, which sends the next one elsewhere.
	scores, visits *gp.Posterior
}

func (m *model) update(s *Study, trials, running []*trial) {
	refitEvery := 1 << bits.Len(uint(len(s.trials)/12))
	if upTo := len(s.trials) / refitEvery * refitEvery; m.kernel == nil || m.fitted != upTo {
		first := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.ID > upTo })
		m.kernel, m.fitted = gp.Fit(s.cube.unordered(), m.observe(first)), upTo
	}
	seen := m.observe(trials)
	m.scores, m.visits = m.kernel.Given(seen), m.kernel.Given(nil)
	for _, t := range running {
		seen = append(seen, gp.Observation{At: t.config.at, Config: t.config.id})
	}
	visited := map[int]bool{}
	for _, o := range seen {
		if !visited[o.Config] {
			visited[o.Config], o.Early = true, 0
			m.visits.Add(o)
		}
	}
}

func (m *model) observe(trials []*trial) (seen []gp.Observation) {
	if seen, m.warp = observe(trials, m.of); m.lessons != nil {
		seen = append(seen, m.lessons(len(trials))...)
	}
	return seen
}

func (m *model) mean(c *config) float64 { return m.scores.Mean(c.at, c.id) }

func (m *model) belief(at []float64) belief {
	return belief{m.scores.Mean(at, 0), m.visits.Deviation(at)}
}
