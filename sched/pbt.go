package sched

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

// Ray Tune's defaults for PBT.
const (
	replacedShare  = 0.25 // its quantile_fraction
	resampleChance = 0.25
	perturbation   = 0.2 // a number is multiplied by 0.8 or by 1.2
)

// population is population based training (Jaderberg et al., 2017,
// arXiv:1711.09846). Unlike the paper, and like Ray Tune with synch, it waits
// for all members at each interval. They are then compared at the same step,
// and no checkpoint is copied while it is being written.
type population struct {
	referee *Referee
	Schedule
	Breeding
}

func (p population) Judge(t *Trial, report score.Report, _ Pause) Decision {
	return p.referee.assess(t, report)
}

func (p population) Until(t *Trial) float64 {
	return min(t.Checkpoint+p.Interval, p.referee.lastStep())
}

func (p population) Decide(s Situation) []Action {
	if len(s.Waiting) == 0 || s.Busy > 0 || s.Exploring {
		return nil
	}
	// A crash can leave some members behind. They catch up before any is judged.
	furthest := slices.MaxFunc(s.Waiting, func(a, b *Trial) int { return cmp.Compare(a.WaitsAt, b.WaitsAt) }).WaitsAt
	var behind, all []Action
	for _, t := range s.Waiting {
		if all = append(all, Promote{Trial: t}); t.WaitsAt < furthest {
			behind = append(behind, Promote{Trial: t})
		}
	}
	switch {
	case len(behind) > 0:
		return behind
	case slices.ContainsFunc(s.Waiting, func(t *Trial) bool { return t.Reports == t.inherited }):
		// A member has no score of its own yet, as when a rollout is longer than a segment.
		return all
	}
	return p.breed(s.Waiting, furthest)
}

// breed replaces the worst members, and any that have failed, by changed copies
// of the best.
func (p population) breed(members []*Trial, step float64) (actions []Action) {
	mode := p.referee.Mode
	gain := func(t *Trial) float64 { return mode.Merit(t).gain }
	ranked := slices.SortedStableFunc(slices.Values(members), func(a, b *Trial) int {
		if a.Scored() && b.Scored() {
			return cmp.Compare(gain(b), gain(a))
		}
		return mode.Compare(a, b)
	})
	quarter := min(int(math.Ceil(replacedShare*float64(len(ranked)))), len(ranked)/2)
	parents := slices.DeleteFunc(slices.Clone(ranked[:max(quarter, 1)]), func(t *Trial) bool { return !t.Scored() })
	var survivors []Action
	for i, t := range ranked {
		if t.Spared || t.Scored() && i < min(len(ranked)-quarter, p.Population) {
			survivors = append(survivors, Promote{Trial: t})
		} else {
			actions = append(actions, Drop{t, fmt.Sprintf("rank %d of %d, so a copy of a better trial takes its place", i+1, len(ranked))})
		}
	}
	rng := rand.New(rand.NewPCG(uint64(p.Seed), math.Float64bits(step)))
	for n := len(survivors); n < p.Population && len(parents) > 0; n++ {
		parent := parents[rng.IntN(len(parents))]
		actions = append(actions, Fork{parent, p.mutate(parent.Point, rng)})
	}
	return append(actions, survivors...)
}

// mutate returns a changed point that is allowed, or else the same one.
func (p population) mutate(point space.Point, rng *rand.Rand) space.Point {
	const tries = 100
	for range tries {
		changed := point
		for _, param := range p.Space {
			if value, active := point.Get(param.Name); active && slices.Contains(p.Mutate, param.Name) {
				changed = changed.With(param.Name, perturb(param, value, rng))
			}
		}
		changed = p.Space.Resolve(changed)
		if p.Allowed(changed) {
			return changed
		}
	}
	return point
}

// perturb draws a value anew, scales a number, or moves to a neighbouring choice.
// Unlike Ray Tune, it never leaves the range.
func perturb(param space.Param, value space.Value, rng *rand.Rand) space.Value {
	if rng.Float64() < resampleChance {
		return param.At(rng.Float64())
	}
	direction := 2*rng.IntN(2) - 1
	if choice, ok := param.Base().(space.Choice); ok {
		i := slices.Index(choice.Values, value) + direction
		return choice.Values[min(max(i, 0), len(choice.Values)-1)]
	}
	x, _ := value.Number()
	return param.At(param.Locate(space.Float(x * (1 + perturbation*float64(direction)))))
}
