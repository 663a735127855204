package spec

import (
	"math/rand/v2"

	"sweeptui/sched/space"
)

// probes returns points that between them hold each of the first few values,
// and both ends, of every named parameter.
func (l *loader) probes(names []string) []space.Point {
	s := l.Search.Space
	if !s.HasRules() {
		return l.alongEach(names)
	}
	// Resolving is dear, so one set serves for all names.
	if l.resolvedProbes == nil {
		points := l.alongEach(l.names)
		// Nested conditions hold only where several parameters agree.
		rng, free := rand.New(rand.NewPCG(0, 0)), s.Free()
		for range min(affordable(s), 500) {
			points = append(points, free.Sample(rng))
		}
		// The time that a rule takes grows with the lists that it builds.
		const mostListBytes = 32 << 10
		for listBytes := 0; len(points) > 0 && listBytes < mostListBytes; points = points[1:] {
			resolved := s.Resolve(points[0])
			l.resolvedProbes = append(l.resolvedProbes, resolved)
			for _, setting := range resolved {
				if setting.Value.Kind() >= space.KindList && l.param(setting.Name).IsDerived() {
					listBytes += len(setting.Value.String())
				}
			}
		}
	}
	return l.resolvedProbes
}

// affordable returns how many points of a space can be worked through in a
// moment. The time for one grows with the square of its size.
func affordable(s space.Space) int { return max(5_000_000/(1+len(s)*len(s)), 20) }

// alongEach moves one parameter at a time away from the middle of the space.
func (l *loader) alongEach(names []string) []space.Point {
	const mostValues = 20
	s := l.Search.Space
	var middle space.Point
	for _, p := range s {
		middle = append(middle, space.Setting{Name: p.Name, Value: p.At(0.5)})
	}
	probes := []space.Point{middle}
	for _, p := range s.Needed(names).Searched() {
		if len(probes) > affordable(s) {
			break
		}
		probes = append(probes, middle.With(p.Name, p.At(0)), middle.With(p.Name, p.At(1)))
		for i := range min(p.Len(), mostValues) {
			probes = append(probes, middle.With(p.Name, p.Index(i)))
		}
	}
	return probes
}
