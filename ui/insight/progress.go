package insight

import (
	"slices"
	"sort"
	"time"
)

// Progress is what a search had found, against what it had spent.
type Progress struct {
	// Configs are ranked, best first, and those without a score come last.
	Configs []Config
	Final   *Stage
	// Records are the configurations that each led for a time, in order.
	Records []Config
	// Spent is how long all its trials have run.
	Spent time.Duration
}

// Progress is the part of the findings that needs no model.
func (e Evidence) Progress() Progress {
	spentBy := e.meter()
	for i, c := range e.configs {
		e.configs[i].Spent = spentBy(c.ended)
	}
	return Progress{Configs: e.configs, Final: new(e.stageAt(0)), Records: records(e.configs), Spent: spentBy(e.now)}
}

// meter returns the function that says how long all trials had run by some time.
func (e Evidence) meter() func(time.Time) time.Duration {
	// edge is a time at which a trial started or stopped, and how things then stood.
	type edge struct {
		at      time.Time
		running time.Duration
		spent   time.Duration
	}
	var edges []edge
	for _, spell := range e.spells {
		edges = append(edges, edge{at: spell.From, running: 1})
		if !spell.To.IsZero() {
			edges = append(edges, edge{at: spell.To, running: -1})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.at.Compare(b.at) })
	spentAfter := func(e edge, at time.Time) time.Duration { return e.spent + e.running*at.Sub(e.at) }
	for i := 1; i < len(edges); i++ {
		edges[i].spent = spentAfter(edges[i-1], edges[i].at)
		edges[i].running += edges[i-1].running
	}
	return func(at time.Time) time.Duration {
		before := sort.Search(len(edges), func(i int) bool { return edges[i].at.After(at) })
		if before == 0 {
			return 0
		}
		return spentAfter(edges[before-1], at)
	}
}

// records returns the configurations that no earlier one outranks. The ranking
// is today's, so a lucky run that its re-runs have exposed is no record.
func records(ranked []Config) (leaders []Config) {
	for _, c := range ranked {
		if c.mayWin() && (len(leaders) == 0 || c.Spent < leaders[len(leaders)-1].Spent) {
			leaders = append(leaders, c)
		}
	}
	slices.Reverse(leaders)
	return leaders
}

func (c Config) mayWin() bool { return c.Finished && c.Feasible && !c.Broke() }
