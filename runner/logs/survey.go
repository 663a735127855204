package logs

import "slices"

// Series is one series of a log that has ended, as a sweep would read it.
type Series struct {
	// Name and Step are what a sweep file's [metric] would say. Step is empty if
	// the reports are counted.
	Name, Step string
	Reports    []Report
	// Stepless means that a step was asked for, but reports had to be counted.
	Stepless bool
	Notices  []string
	// Err is an *AmbiguousError or an *UnreadableError.
	Err error

	// inTurns means that its values may be of several things, which take turns.
	inTurns bool
}

// Read returns what a query finds in logs that have ended.
func Read(q Query, source Source) Series {
	all, _ := readEnded(source, newReading(q)) // the series has the error too
	return all[0]
}

func readEnded(source Source, into *reading) (all []Series, err error) {
	l := openLogs(source, into)
	l.readAll(true, func(bool) {})
	err = l.close(true)
	for _, s := range l.series {
		all = append(all, Series{s.query.Name, s.query.Step, s.reports, s.stepless, s.notices.fresh, s.err, s.irregular.inTurns})
	}
	return all, err
}

// MostSeries bounds how many series a survey lists.
const MostSeries = 300

// Survey returns the series in logs that have ended, in the order in which they
// first appear. Each has a name that picks it alone and the step that suits it,
// and is then read just as a sweep would read it. Counters are not listed.
func Survey(source Source) ([]Series, error) {
	var c census
	first := newReading()
	first.watch, first.readsAll = c.count, true
	if _, err := readEnded(source, first); err != nil {
		return nil, err
	}
	all, err := readEnded(source, newReading(c.queries(first.catalog.all)...))
	for _, s := range all {
		if s.inTurns {
			all = append(all, Read(Query{Name: ordinals[1] + s.Name, Step: "epoch"}, source))
		}
	}
	return slices.DeleteFunc(all, func(s Series) bool { return len(s.Reports) == 0 && s.Err == nil }), err
}
