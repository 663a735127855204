package search

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"sweeptui/sched"
	"sweeptui/sched/space"
)

// proposeTPE is the multivariate tree-structured Parzen estimator (Bergstra et
// al., 2011; Falkner et al., 2018): draw near the best trials, and take the
// draw that is likeliest among those as against the rest.
//
// Trials are split by rank, so a pruned trial's early value is compared only
// with others at its step. Failures, and trials that still run, count among
// the rest, which steers proposals away from them.
func proposeTPE(s *Study, rng *rand.Rand) space.Point {
	const mostTrials, draws = 400, 48
	if !s.canModel() {
		return proposeRandom(s, rng)
	}
	trials := s.evidence(mostTrials, func(*trial) int { return 1 })
	best := s.ledger.leaders
	if len(s.Scoring.Objectives) > 0 {
		best = s.frontFirst(trials)
	}
	best = best[:min(len(best), 1+len(trials)/8, 25)]
	rest := slices.DeleteFunc(trials, func(t *trial) bool { return slices.Contains(best, t) || s.pending[t.ID] != nil })
	rest = append(rest, slices.SortedFunc(maps.Values(s.pending), byID)...)

	lessons, weight := s.lessonsBeside(s.ledger.informative)
	top := min(len(lessons), 1+len(lessons)/8)
	good, bad := s.parzen(best, lessons[:top], weight), s.parzen(rest, lessons[top:], weight)
	candidates := make([]candidate, draws)
	for i := range candidates {
		at := good.draw(rng)
		s.cube.snap(at)
		candidates[i] = candidate{at, good.density(at) / bad.density(at)}
	}
	return s.bestAccepted(candidates, rng)
}

// frontFirst orders the trials that have ended within the requirements by how
// many others beat them on every objective.
func (s *Study) frontFirst(trials []*trial) []*trial {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.Fate == sched.Pending || !t.Scored() || t.Violation > 0 })
	gains, beaten := make([][]float64, len(trials)), map[*trial]int{}
	for i, t := range trials {
		gains[i] = append([]float64{s.Mode.Gain(t.Last.Value)}, t.Further...)
	}
	for i, t := range trials {
		beaten[t] = sched.Dominators(gains[i], gains)
	}
	slices.SortStableFunc(trials, func(a, b *trial) int { return beaten[a] - beaten[b] })
	return trials
}

// parzen is a mixture of a bump around each centre and one uniform prior.
type parzen struct {
	centres   [][]float64
	weights   []float64 // of each centre
	total     float64   // of the weights, and 1 for the prior
	unordered []bool
	choices   []float64 // how many values each parameter has
	// width is a bump's deviation, and its chance to leave an unordered value.
	width float64
}

func (s *Study) parzen(trials []*trial, lessons []lesson, lessonWeight float64) parzen {
	p := parzen{unordered: s.cube.unordered(), total: 1}
	for _, t := range trials {
		p.add(t.config.at, 1)
	}
	for _, l := range lessons {
		p.add(l.config.at, lessonWeight)
	}
	for _, axis := range s.cube.axes {
		p.choices = append(p.choices, float64(axis.Len()))
	}
	// Scott's rule.
	p.width = 0.2 * math.Pow(max(p.total-1, 1), -1/float64(len(s.cube.axes)+4))
	return p
}

func (p *parzen) add(centre []float64, weight float64) {
	p.centres, p.weights, p.total = append(p.centres, centre), append(p.weights, weight), p.total+weight
}

func (p parzen) draw(rng *rand.Rand) []float64 {
	at := make([]float64, len(p.unordered))
	centre := 0
	for left := rng.Float64() * p.total; centre < len(p.centres) && left >= p.weights[centre]; centre++ {
		left -= p.weights[centre]
	}
	for d := range at {
		switch {
		case centre == len(p.centres), p.centres[centre][d] == absent, p.unordered[d] && rng.Float64() < 2*p.width:
			at[d] = rng.Float64()
		case p.unordered[d]:
			at[d] = p.centres[centre][d]
		default:
			at[d] = reflect(p.centres[centre][d] + p.width*rng.NormFloat64())
		}
	}
	return at
}

// density is relative to the uniform distribution.
func (p parzen) density(at []float64) float64 {
	sum, sharpness, peak := 1.0, 1/p.width, 1/(p.width*math.Sqrt(2*math.Pi))
	for i, centre := range p.centres {
		factor, exponent := p.weights[i], 0.0
		for d, x := range at {
			switch {
			case x == absent, centre[d] == absent:
				// Along a parameter that either lacks, the bump is flat.
			case !p.unordered[d]:
				z := (x - centre[d]) * sharpness
				factor, exponent = factor*peak, exponent-z*z/2
			case x == centre[d]:
				factor *= 2*p.width + (1-2*p.width)*p.choices[d]
			default:
				factor *= 2 * p.width
			}
		}
		sum += factor * math.Exp(exponent)
	}
	return sum / p.total
}
