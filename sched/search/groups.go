package search

import (
	"cmp"
	"errors"
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/space"
)

// Groups lists the values of the parameter in Scoring.Compare. Without one there
// is one group, which sets nothing.
func (s Settings) Groups() []space.Point {
	i := slices.Index(s.Space.Names(), s.Scoring.Compare)
	if i < 0 {
		return []space.Point{nil}
	}
	groups := make([]space.Point, s.Space[i].Len())
	for n := range groups {
		groups[n] = space.Point{{Name: s.Scoring.Compare, Value: s.Space[i].Index(n)}}
	}
	return groups
}

// groups gives each value of a parameter a search of its own, and an equal
// share of the budget. All have the same seed, and so start with the same luck.
type groups []*group

type group struct {
	*Study
	value space.Setting
	// ids gives a trial's ID in this group's study, and spent goes by that.
	ids   map[int]int
	spent []spending
	// proposed counts the trials that come out of the budget.
	proposed int
}

type spending struct {
	seconds float64
	running bool
}

func newGroups(settings Settings) (all groups) {
	for _, value := range settings.Groups() {
		g, inner := &group{value: value[0], ids: map[int]int{}}, settings
		inner.Scoring.Compare, inner.Space, inner.Baseline = "", fix(settings.Space, value), nil
		inner.MoreBaselines = slices.DeleteFunc(slices.Clone(settings.baselines()), g.excludes)
		inner.Priors = slices.DeleteFunc(slices.Clone(settings.Priors), func(p Prior) bool { return g.excludes(p.Point) })
		g.Study, all = New(inner), append(all, g)
	}
	return all
}

func (g *group) excludes(p space.Point) bool {
	value, has := p.Get(g.value.Name)
	return has && value != g.value.Value
}

// tell passes over a trial whose value is no longer listed.
func (all groups) tell(news sched.Trial) {
	i := slices.IndexFunc(all, func(g *group) bool { return !g.excludes(news.Point) })
	if i < 0 {
		return
	}
	g := all[i]
	if g.ids[news.ID] == 0 {
		g.spent = append(g.spent, spending{})
		g.ids[news.ID] = len(g.spent)
		if !news.Requested {
			g.proposed++
		}
	}
	news.ID = g.ids[news.ID]
	g.spent[news.ID-1] = spending{news.Seconds, isRunning(&news)}
	g.Tell(news)
}

// seconds returns the time that the group has had. A running trial counts at
// least as an average one, or a group would get all the slots that are free at once.
func (g *group) seconds() (sum float64) {
	ended := 0.0
	for _, t := range g.spent {
		if !t.running {
			sum, ended = sum+t.seconds, ended+1
		}
	}
	average := sum / max(ended, 1)
	for _, t := range g.spent {
		if t.running {
			sum += max(t.seconds, average)
		}
	}
	return sum
}

// ask turns to the group that has had least: of the time if that is limited, or
// else of the trials.
func (all groups) ask(b Budget) (Proposal, error) {
	total, seconds := b.Trials, map[*group]float64{}
	for _, g := range all {
		total += g.proposed
		if b.Spent > 0 {
			seconds[g] = g.seconds()
		}
	}
	neediest := func(a, b *group) int { return cmp.Or(cmp.Compare(seconds[a], seconds[b]), a.proposed-b.proposed) }
	refusal := ErrExhausted
	for _, g := range slices.SortedStableFunc(slices.Values(all), neediest) {
		share := b
		if b.Trials > 0 {
			if share.Trials = max(total/len(all), 1) - g.proposed; share.Trials <= 0 {
				continue
			}
		}
		p, err := g.Ask(share)
		if err == nil {
			return p, nil
		}
		if !errors.Is(refusal, ErrWait) && err != ErrExhausted {
			refusal = err
		}
	}
	return Proposal{}, refusal
}
