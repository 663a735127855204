package logs

import (
	"math"

	"sweeptui/runner/logs/fields"
)

// series picks the values of one metric out of records, and makes a report of
// each new evaluation. Its rules decide which values those are.
type series struct {
	matcher
	goals goals

	rules []rule
	// These rules also hear of records that lack the metric, or answer questions.
	summaries summaries
	steps     steps
	turns     turns
	rivals    rivals
	repeats   repeats
	irregular irregular

	streams []*stream
	// passedOver counts the records in which the name had only a worse match than before.
	passedOver int
	commas     fields.Comma

	// last is the value that was last reported, and count how many were.
	last     printed
	count    int
	stepless bool

	// reports and notices are those that were not yet taken.
	reports []Report
	notices notices
	err     error
	// refused are the values that ended the series, until err names them.
	refused []printed
}

// stream is what a series knows of one stream or file.
type stream struct {
	source *source
	bar    bar
	clock  clock
}

func newSeries(q Query, known *catalog) *series {
	s := &series{matcher: newMatcher(q, known), goals: goals{all: q.Goals, metric: q.Name, leads: map[string]bool{}}}
	if turn, name := CutTurn(q.Name); turn > 0 && q.Pattern == nil {
		s.turns.wanted, s.name = turn, parseName(name)
		s.name.narrowed = q.Line != ""
	}
	s.rivals.refuse, s.rivals.crowded = s.refuse, &s.repeats.crowded
	s.rules = []rule{&s.summaries, &s.steps, &duplicates{}, &s.turns, &s.rivals, &s.repeats, &s.irregular}
	chain(s.rules, link{&s.query, &s.notices, s.report})
	return s
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func (s *series) streamOf(from *source) *stream {
	for _, in := range s.streams {
		if in.source == from {
			return in
		}
	}
	in := &stream{source: from, clock: clock{inFile: from.file != nil}}
	s.streams = append(s.streams, in)
	s.summaries.bars, s.steps.clocks = append(s.summaries.bars, &in.bar), append(s.steps.clocks, &in.clock)
	return in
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
	v := printed{stamp: s.steps.stampOf(r, found, &in.clock), stream: in}
	news := found.hasGoals && s.checkGoals(r, kinds, found.metric >= 0)
	if found.metric < 0 {
		s.withoutMetric(r, found, v)
	} else {
		s.withMetric(r, kinds, found, v)
	}
	s.steps.advance(r, kinds, found, &in.clock)
	if news {
		s.announceGoal()
	}
}

func (s *series) withoutMetric(r *fields.Record, found finding, v printed) {
	if found.worse {
		s.passedOver++
	}
	if r.Frame == nil && r.Form != fields.Block {
		s.repeats.lack(found.names)
	}
	s.checkNull(r)
	s.summaries.passBy(r, found, v)
}

func (s *series) withMetric(r *fields.Record, kinds []*kind, found finding, v printed) {
	f := &r.Fields[found.metric]
	v.kind, v.value, v.line = kinds[found.metric], f.Value, f.Line
	if r.Form == fields.Pairs || r.Form == fields.Object || r.Form == fields.Stored {
		v.names = found.names
	}
	s.quality, s.commas = found.quality, s.commas|f.Comma
	switch {
	case s.query.Pattern != nil || v.kind.file.isExact():
		// The script or a pattern says what a report is, so no rule may drop one.
		if s.count == 0 || !v.hasStep || v.step != s.last.step || !same(v.value, s.last.value) {
			s.rules[len(s.rules)-1].take(v)
		}
	case s.commas == fields.CommaDecimal|fields.CommaThousands:
		s.err = commaError(s.query.Name)
	case found.twins && s.rivals.mayHold(s.twins(r, kinds, v)):
		s.refuse(s.twins(r, kinds, v)...)
	case r.Frame != nil:
		s.summaries.takeFrame(r, found, v)
	default:
		s.summaries.takeLine(r, found, v)
	}
}

// report takes a new evaluation.
func (s *series) report(v printed) {
	if s.err != nil {
		return
	}
	s.count++
	s.last = v
	step := v.step
	if !v.hasStep {
		step, s.stepless = float64(s.count), s.query.Step != ""
	}
	s.reports = append(s.reports, s.goals.report(step, v.value))
}

// forgetOutput lets a file that is preferred take the name from the trial's output.
func (s *series) forgetOutput() {
	s.quality = noMatch
	s.summaries = summaries{link: s.summaries.link}
	s.rivals = rivals{link: s.rivals.link, refuse: s.refuse, crowded: s.rivals.crowded}
}

// close ends the log.
func (s *series) close() {
	for _, r := range s.rules {
		r.close()
	}
	if s.count == 1 && s.summaries.frames > 2 && s.last.kind.drawn && !s.last.hasEpoch {
		s.notices.about(s.query.Name, "is on a single bar, and only its last value counts; for a curve, have the script print a line for each evaluation")
	}
	if s.count == 1 && s.passedOver > 2 {
		s.notices.about(s.query.Name, `is printed only once under just that name, and a series with a longer one is passed over; see "sweeptui series"`)
	}
}
