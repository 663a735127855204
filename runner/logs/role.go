package logs

import (
	"math"
	"slices"
	"strings"

	"sweeptui/runner/logs/fields"
)

// role is what a kind means to a query.
type role struct {
	known        bool
	metric, step match
	// goals has a match for each goal, or is nil.
	goals []match
}

func (s *series) roleOf(k *kind) *role {
	if k.id >= 0 && k.id < len(s.roles) && s.roles[k.id].known {
		return &s.roles[k.id]
	}
	r := role{known: true, metric: s.name.match(k), step: s.step.matchCounter(k), goals: s.matchGoals(k)}
	if k.id < 0 {
		return new(r)
	}
	s.roles = append(s.roles, make([]role, max(k.id+1-len(s.roles), 0))...)
	s.roles[k.id] = r
	return &s.roles[k.id]
}

// wants reports whether the kinds include the metric or a goal.
func (s *series) wants(kinds []*kind) bool {
	return slices.ContainsFunc(kinds, func(k *kind) bool {
		role := s.roleOf(k)
		return role.metric != noMatch || role.goals != nil
	})
}

// finding is where a record holds what a query asks for: an index or -1.
type finding struct {
	metric, step, epoch, counter int
	// worse means that a field would have been the metric, had no better match come.
	worse bool
	// twins means that another field answers the name as well as the metric does.
	twins    bool
	quality  match
	hasGoals bool
	// names is the set of the record's names, and measure its first that is no counter.
	names   uint64
	measure *kind
}

func (s *series) find(r *fields.Record, kinds []*kind) finding {
	found := finding{metric: -1, step: -1, epoch: -1, counter: -1}
	stepQuality := noMatch
	for i, k := range kinds {
		f, role := &r.Fields[i], s.roleOf(k)
		switch m := role.metric; {
		case m == noMatch || m < found.quality || !s.onWantedLine(f, r):
		case m < s.quality:
			found.worse = true
		case m > found.quality:
			found.metric, found.twins, found.quality = i, false, m
		case !same(f.Value, r.Fields[found.metric].Value) || !k.sameSplit(kinds[found.metric]):
			found.twins = true
		}
		finite := !math.IsNaN(f.Value) && !math.IsInf(f.Value, 0)
		if role.step > stepQuality && finite {
			found.step, stepQuality = i, role.step
		}
		if k.counter == fields.Epoch && found.epoch < 0 && finite {
			found.epoch = i
		}
		if k.counter != 0 && found.counter < 0 && finite {
			found.counter = i
		}
		if k.counter == 0 && found.measure == nil {
			found.measure = k
		}
		found.names, found.hasGoals = found.names|k.bit, found.hasGoals || role.goals != nil
	}
	return found
}

func (s *series) onWantedLine(f *fields.Field, r *fields.Record) bool {
	return s.query.Line == "" || strings.Contains(f.Line, s.query.Line) || strings.Contains(r.Heading, s.query.Line)
}
