// Package preflight finds, before anything starts, every shape of trial that
// would stay pending forever, and the nearest change that would fit.
package preflight

import (
	"encoding/binary"
	"iter"
	"math/rand/v2"
	"slices"

	"sweeptui/resources"
	"sweeptui/runner/backend"
	"sweeptui/runner/spec"
	"sweeptui/sched/space"
)

// mostPoints is how many combinations of the parameters that decide resources
// are looked at one by one. More are sampled, with their extremes.
const mostPoints = 20_000

// Shape is one distinct demand.
type Shape struct {
	// Params is the first combination that has the demand.
	Params space.Point
	Demand resources.Demand
	Short  []resources.Shortfall
	AtOnce int
}

// Fits reports whether a trial of this shape can ever start.
func (s Shape) Fits() bool { return len(s.Short) == 0 }

// Report is what fits of one sweep on one site.
type Report struct {
	Site       backend.Site
	Fit, Unfit []Shape
	// Shapes holds both, in the order of the space.
	Shapes []Shape
	// Sampled means that there were too many combinations to look at all.
	Sampled bool

	sweep *spec.Sweep
	// edges remembers the fixes found along each line through the space.
	edges map[string]edge
}

// Check looks at the whole space of a sweep. Its error is a spec.Mistake.
func Check(sweep *spec.Sweep, site backend.Site) (*Report, error) {
	r := &Report{Site: site, sweep: sweep, edges: map[string]edge{}}
	seen := map[string]bool{}
	for point := range r.points() {
		demand, err := sweep.Resources.Demand(point)
		if err != nil {
			return nil, err
		}
		if key := signature(demand); !seen[key] {
			seen[key] = true
			r.add(r.Shape(point, demand))
		}
	}
	if len(r.Shapes) == 0 {
		return nil, sweep.Unsatisfiable()
	}
	return r, nil
}

// Shape holds one demand against the site.
func (r *Report) Shape(p space.Point, d resources.Demand) Shape {
	s := Shape{Params: p.Only(r.sweep.Resources.Params), Demand: d, Short: r.Site.Shortfalls(d)}
	if s.Fits() {
		s.AtOnce = r.Site.AtOnce(d)
		if most := r.sweep.Limits.MaxConcurrent; most > 0 {
			s.AtOnce = min(s.AtOnce, most)
		}
	}
	return s
}

func (r *Report) add(s Shape) {
	if r.Shapes = append(r.Shapes, s); s.Fits() {
		r.Fit = append(r.Fit, s)
	} else {
		r.Unfit = append(r.Unfit, s)
	}
}

// Fits reports whether a trial at the point can ever start.
func (r *Report) Fits(p space.Point) bool {
	demand, err := r.sweep.Resources.Demand(p)
	return err == nil && len(r.Site.Shortfalls(demand)) == 0
}

func signature(d resources.Demand) string {
	var key []byte
	for _, b := range d.Bundles {
		key = append(key, b.Name...)
		for _, n := range []int64{int64(b.Count), int64(b.CPU), int64(b.GPU), int64(b.Memory)} {
			key = binary.AppendVarint(key, n)
		}
	}
	return string(key)
}

// points yields the combinations that the constraints allow.
func (r *Report) points() iter.Seq[space.Point] {
	whole := r.sweep.Search.Space
	deciding, others := r.sweep.Resources.Params, r.sweep.ConstrainedParams()
	only := func(names []string) space.Space {
		return slices.DeleteFunc(slices.Clone(whole), func(p space.Param) bool { return !slices.Contains(names, p.Name) })
	}
	others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(deciding, name) })
	rng := rand.New(rand.NewPCG(0, 0))
	combinations, rest := slices.Collect(explore(only(deciding), rng, mostPoints)), only(others)
	r.Sampled = only(deciding).Size() > mostPoints
	// A combination counts if any values of the other parameters allow it.
	completions := slices.Collect(explore(rest, rng, max(10*mostPoints/len(combinations), 16)))
	return func(yield func(space.Point) bool) {
		if baseline := r.sweep.Search.Baseline; baseline != nil && r.Sampled && !yield(baseline) {
			return
		}
		for _, p := range combinations {
			allowed := func(completion space.Point) bool { return r.sweep.Satisfies(slices.Concat(p, completion)) }
			if slices.ContainsFunc(completions, allowed) && !yield(p) {
				return
			}
		}
	}
}

// explore yields a space's grid if that has at most the given size, and
// otherwise its corners and a sample.
func explore(s space.Space, rng *rand.Rand, most int) iter.Seq[space.Point] {
	if s.Size() <= float64(most) {
		return s.Grid()
	}
	return func(yield func(space.Point) bool) {
		corners := min(1<<min(len(s), 20), most/4)
		for n := range max(most/10, 2*corners) {
			point := s.Sample(rng)
			for i, p := range s {
				if n < corners {
					point[i].Value = p.At(float64(n >> i & 1))
				}
			}
			if !yield(point) {
				return
			}
		}
	}
}
