package logs

import (
	"math"
	"slices"
	"strings"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/vocab"
)

// matcher finds the fields of a record that a query asks for.
type matcher struct {
	query      Query
	name, step name
	catalog    *catalog
	// roles has an entry for each kind's id.
	roles []role
	// quality is the best match that the name has had.
	quality match
}

func newMatcher(q Query, known *catalog) matcher {
	m := matcher{query: q, name: parseName(q.Name), step: parseName(q.Step), catalog: known}
	m.name.narrowed = q.Line != ""
	return m
}

// role is what a kind means to a query.
type role struct {
	known        bool
	metric, step match
	// goals has a match for each goal, or is nil.
	goals []match
}

func (m *matcher) roleOf(k *kind) *role {
	if k.id >= 0 && k.id < len(m.roles) && m.roles[k.id].known {
		return &m.roles[k.id]
	}
	r := role{known: true, metric: m.name.match(k), step: m.step.matchCounter(k), goals: m.matchGoals(k)}
	if k.id < 0 {
		return new(r)
	}
	m.roles = append(m.roles, make([]role, max(k.id+1-len(m.roles), 0))...)
	m.roles[k.id] = r
	return &m.roles[k.id]
}

// wants reports whether the kinds include the metric or a goal.
func (m *matcher) wants(kinds []*kind) bool {
	return slices.ContainsFunc(kinds, func(k *kind) bool {
		role := m.roleOf(k)
		return role.metric != noMatch || role.goals != nil
	})
}

// finding is where a record holds what a query asks for: an index or -1.
type finding struct {
	metric, step, epoch, counter int
	// inner is the first counter that is neither the epoch nor the step.
	inner int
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

func (m *matcher) find(r *fields.Record, kinds []*kind) finding {
	found := finding{metric: -1, step: -1, epoch: -1, counter: -1, inner: -1}
	stepQuality := noMatch
	for i, k := range kinds {
		f, role := &r.Fields[i], m.roleOf(k)
		switch quality := role.metric; {
		case quality == noMatch || quality < found.quality || !m.onWantedLine(f, r):
		case quality < m.quality:
			found.worse = true
		case quality > found.quality:
			found.metric, found.twins, found.quality = i, false, quality
		case !same(f.Value, r.Fields[found.metric].Value) || !k.sameSplit(kinds[found.metric]):
			found.twins = true
		}
		finite := !math.IsNaN(f.Value) && !math.IsInf(f.Value, 0)
		if role.step > stepQuality && finite {
			found.step, stepQuality = i, role.step
		}
		if k.counter == vocab.Epoch && found.epoch < 0 && finite {
			found.epoch = i
		}
		if k.counter != 0 && found.counter < 0 && finite {
			found.counter = i
		}
		if k.counter&^vocab.Epoch != 0 && role.step == noMatch && found.inner < 0 {
			found.inner = i
		}
		if k.counter == 0 && found.measure == nil {
			found.measure = k
		}
		found.names, found.hasGoals = found.names|k.bit, found.hasGoals || role.goals != nil
	}
	return found
}

func (m *matcher) onWantedLine(f *fields.Field, r *fields.Record) bool {
	return m.query.Line == "" || strings.Contains(f.Line, m.query.Line) || strings.Contains(r.Heading, m.query.Line)
}

// matchGoals returns how well a kind answers each goal other than the metric, or nil.
func (m *matcher) matchGoals(k *kind) (matches []match) {
	for i, goal := range m.query.Goals {
		n := parseName(goal.Field)
		quality := n.match(k)
		if counter, _ := vocab.CounterOf(goal.Field); counter != 0 || goal.Field == m.query.Step {
			quality = n.matchCounter(k)
		}
		if quality == noMatch || goal.Field == m.query.Name {
			continue
		}
		if matches == nil {
			matches = make([]match, len(m.query.Goals))
		}
		matches[i] = quality
	}
	return matches
}

// twins returns the values of a record that all answer the name as well as any has.
func (m *matcher) twins(r *fields.Record, kinds []*kind, v printed) (twins []printed) {
	for i, k := range kinds {
		if m.roleOf(k).metric == m.quality && m.onWantedLine(&r.Fields[i], r) {
			v.kind, v.value, v.line = k, r.Fields[i].Value, r.Fields[i].Line
			twins = append(twins, v)
		}
	}
	return twins
}
