package logs

import (
	"slices"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/lines"
)

// reading is all that has been made of one attempt's logs.
type reading struct {
	catalog catalog
	// series is one for a trial, and any number for a survey.
	series []*series
	// watch, if set, is shown every record.
	watch func(*fields.Record, []*kind)
	// readsAll means that no line may be taken for chatter by its shape.
	readsAll bool
}

func newReading(queries ...Query) *reading {
	r := &reading{}
	for _, q := range queries {
		r.series = append(r.series, newSeries(q, &r.catalog))
		r.readsAll = r.readsAll || lines.HasID(q.Name) || lines.HasID(q.Step) || slices.ContainsFunc(q.Goals, func(g Goal) bool { return lines.HasID(g.Field) })
	}
	return r
}

// tell gives a notice that concerns every series.
func (r *reading) tell(format string, names ...any) {
	for _, s := range r.series {
		s.notices.add(format, names...)
	}
}

// pattern returns the query that reads lines by a pattern, if there is one.
func (r *reading) pattern() *Query {
	if len(r.series) == 1 && r.series[0].query.Pattern != nil {
		return &r.series[0].query
	}
	return nil
}

// source takes the records of one stream or file to the series.
type source struct {
	*reading
	file *origin // nil for a stream
	// admit, if set, decides which records count.
	admit func(*fields.Record, []*kind) bool
}

func (r *reading) newSource(file *origin) *source {
	return &source{reading: r, file: file}
}

func (s *source) Record(r *fields.Record) {
	kinds := s.catalog.classify(r, s.file)
	if s.admit != nil && !s.admit(r, kinds) {
		return
	}
	s.catalog.note(r, kinds)
	if s.watch != nil {
		s.watch(r, kinds)
	}
	// A survey's series are all of kinds that the catalog keeps.
	for len(s.series) > 1 && len(kinds) > 0 && kinds[len(kinds)-1].id < 0 {
		kinds = kinds[:len(kinds)-1]
	}
	for _, one := range s.series {
		one.record(r, kinds, s)
	}
}

func (s *source) Enough(r *fields.Record) bool {
	if len(s.series) != 1 {
		return false
	}
	one := s.series[0]
	found := one.find(r, s.catalog.classify(r, s.file))
	return found.quality >= sameButForCase && (found.step >= 0 || one.query.Step == "")
}

func (s *source) Wants(r *fields.Record) bool {
	kinds := s.catalog.classify(r, s.file)
	return s.readsAll || len(s.series) > 1 || slices.ContainsFunc(s.series, func(one *series) bool { return one.wants(kinds) })
}

func (s *source) Scanned(line string, r *fields.Record) {
	if len(s.series) == 1 {
		s.series[0].checkUnread(line, r)
	}
}

func (s *source) Waiting() bool {
	return slices.ContainsFunc(s.series, func(one *series) bool { return len(one.streamOf(s).clock.waiting) > 0 })
}
