package logs

import (
	"math"
	"slices"

	"sweeptui/runner/logs/fields"
)

// sighting is one printed value of the metric.
type sighting struct {
	kind  *kind
	value float64
	stamp
	// stream is the stream or file that it was read from.
	stream *stream
	// names is the set of names on its line, if it had a line to itself.
	names uint64
	line  string
	// amidTraining means that the line shows training on the way through an epoch.
	amidTraining bool
}

// stream is what a series knows of one stream or file.
type stream struct {
	bar   bar
	clock clock
}

// series picks the values of one metric out of records, and makes a report of
// each new evaluation. A value passes these steps, each in a file of its name:
//
//   - bar finds the frames in which a progress bar came to rest;
//   - interim holds values that a summary may replace;
//   - clock gives it its step;
//   - rivals keeps other series of the same name out;
//   - repeats drops what is no new evaluation;
//   - doubts says when the reports do not look like one curve.
type series struct {
	query      Query
	name, step name
	catalog    *catalog
	roles      []role
	// quality is the best match that the name has had.
	quality match
	// passedOver counts the records in which it had only a worse one.
	passedOver int
	// frames counts the drawings of bars that showed it.
	frames int
	commas fields.Comma

	streams []*stream
	// latest is the clock that last saw a step.
	latest  *clock
	interim interim
	rivals  rivals
	repeats repeats
	doubts  doubts
	goals   goals

	// last is the sighting that was last reported, and count how many were.
	last     sighting
	count    int
	stepless bool

	// reports and notices are those that were not yet taken.
	reports []Report
	notices notices
	err     error
	// refused are the values that ended the series, until err names them.
	refused []sighting
}

func newSeries(q Query, known *catalog) *series {
	s := &series{query: q, name: parseName(q.Name), step: parseName(q.Step), catalog: known}
	s.name.narrowed = q.Line != ""
	s.goals.leads = map[string]bool{}
	return s
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func (s *series) streamOf(from *source) *stream {
	for _, in := range s.streams {
		if in.clock.source == from {
			return in
		}
	}
	s.streams = append(s.streams, &stream{clock: clock{source: from}})
	return s.streams[len(s.streams)-1]
}

// record takes any record of any source.
func (s *series) record(r *fields.Record, kinds []*kind, from *source) {
	if s.err != nil {
		return
	}
	found, in := s.find(r, kinds), s.streamOf(from)
	if found.step >= 0 && in.clock.ignores(&r.Fields[found.step], kinds[found.step]) {
		found.step = -1
	}
	now := s.stampOf(r, found, &in.clock)
	news := found.hasGoals && s.checkGoals(r, kinds, found.metric >= 0)
	if found.metric < 0 {
		s.passBy(r, found, now, in)
	} else {
		s.sight(r, kinds, found, sighting{stamp: now, stream: in})
	}
	s.advance(r, kinds, found, &in.clock)
	if news {
		s.announceGoal()
	}
}

// passBy takes a record without the metric.
func (s *series) passBy(r *fields.Record, found finding, now stamp, in *stream) {
	if found.worse {
		s.passedOver++
	}
	// Some writers of JSON put null for NaN, and others for "not evaluated".
	if s.count > 0 && slices.Contains(r.Null, s.last.kind.name) {
		s.notices.add("%q is null, None or a text on some lines, which are left out; if that means a run has diverged, have it print nan", s.query.Name)
	}
	if r.Frame != nil {
		in.bar.draw(frame{Frame: *r.Frame}, s.settle)
	} else if r.Form != fields.Block {
		s.repeats.lack(found.names)
	}
	if s.interim.endsAt(r, found, now) {
		s.releaseInterim()
	}
}

// sight takes a record with the metric.
func (s *series) sight(r *fields.Record, kinds []*kind, found finding, v sighting) {
	f := &r.Fields[found.metric]
	v.kind, v.value, v.line = kinds[found.metric], f.Value, f.Line
	if r.Form == fields.Pairs || r.Form == fields.Object || r.Form == fields.Stored {
		v.names = found.names
	}
	s.quality, s.commas = found.quality, s.commas|f.Comma
	switch {
	case s.query.Pattern != nil || v.kind.file.isExact():
		// The script or a pattern says what a report is, so there is nothing to weigh.
		if s.count == 0 || !v.hasStep || v.step != s.last.step || !same(v.value, s.last.value) {
			s.report(v)
		}
	case s.commas == fields.CommaDecimal|fields.CommaThousands:
		s.err = commaError(s.query.Name)
	case found.twins && !s.heldByAnother(r, kinds, found.quality, v):
		s.refuse(s.twins(r, kinds, found.quality, v)...)
	case r.Frame != nil:
		spans := spansTraining(v, found)
		if spans {
			s.interim.barsCount = s.interim.lines == 0
			s.notices.add("%q is on one bar for all of training, so it counts whenever it changes", s.query.Name)
		}
		s.frames++
		v.stream.bar.draw(frame{Frame: *r.Frame, sighting: v, hasValue: true, done: r.Done, total: r.Total, spansTraining: spans}, s.settle)
		if s.interim.endsAt(r, found, v.stamp) {
			s.releaseInterim()
		}
	default:
		s.sightLine(r, found, v)
	}
}

// sightLine takes a value from a line that stays, be it a batch's or a summary.
func (s *series) sightLine(r *fields.Record, found finding, v sighting) {
	if r.Overdrawn {
		v.stream.bar.drawOver(v.stamp, s.settle)
	}
	// A step that counts to a total, as in "iter 3/900", is no pass over the data.
	stepCounts := found.step >= 0 && r.Fields[found.step].Total == r.Total && r.Fields[found.step].Value == r.Done
	// Nor is that of "[3/9] val acc", unless something else counts the epochs.
	roundCounts := found.counter < 0 && !v.hasEpoch && !v.hasStep && fields.SplitOf(v.kind.name) != ""
	inPass := r.Total > 0 && !stepCounts && !roundCounts
	// A line that starts with a value of training is one of training, whatever follows.
	evaluating := found.measure != nil && found.measure.saysHeldOut()
	counters := v.kind.counters
	v.amidTraining = !evaluating && counters&^fields.Epoch != 0 && (r.Total > 0 || counters&fields.Epoch != 0)

	// On the only line of a pass, a small number in brackets is more likely a spread.
	f := &r.Fields[found.metric]
	isSpread := r.Done >= r.Total && s.interim.pass.lines == 0 && math.Abs(f.Mean) < math.Abs(f.Value)/5
	isMean := f.HasMean && !isSpread && (inPass || slices.Contains(usualWords(f.Label), "avg"))
	if isMean {
		v.value = f.Mean
	} else if f.Second || f.HasMean && !isSpread && f.Mean != f.Value {
		s.notices.add("%q has a second number after it or in brackets, and the first counts; set metric.pattern if the second should", s.query.Name)
	}
	if inPass && evaluating {
		s.holdBatch(v, r.Done, r.Total, isMean)
	} else {
		s.summarize(v, r.Overdrawn)
	}
}

// report takes a new evaluation.
func (s *series) report(v sighting) {
	if s.err != nil {
		return
	}
	if s.count > 0 {
		s.doubt(v, s.last)
	}
	s.count++
	s.last = v
	s.checkMetricGoals(v.value)
	step := v.step
	if !v.hasStep {
		step, s.stepless = float64(s.count), s.query.Step != ""
	}
	s.goals.step, s.goals.announced = step, s.goals.reached != ""
	s.reports = append(s.reports, Report{Measured: true, Step: step, Value: v.value, Reached: s.goals.reached})
}

// close ends the log, and so decides on every value that was still in doubt.
func (s *series) close() {
	for _, in := range s.streams {
		in.bar.close(s.settle)
	}
	s.releaseInterim()
	for _, in := range s.streams {
		s.closeClock(&in.clock)
	}
	s.closeRivals()
	s.closeRepeats()
	if s.count == 1 && s.frames > 2 && s.last.kind.drawn && !s.last.hasEpoch {
		s.notices.add("%q is on a single bar, and only its last value counts; for a curve, have the script print a line for each evaluation", s.query.Name)
	}
	if s.count == 1 && s.passedOver > 2 {
		s.notices.add("%q is printed only once under just that name, and a series with a longer one is passed over; see \"sweeptui series\"", s.query.Name)
	}
}
