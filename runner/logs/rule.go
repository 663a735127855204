package logs

// printed is one printed value of the metric.
type printed struct {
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

// rule is one stage on a value's way to a report. It passes each value on at
// once, or later, or never.
type rule interface {
	take(printed)
	// close ends the log, and so decides on what the rule still holds.
	close()
	connect(link)
}

// link is what a rule has of its series. Each rule embeds one.
type link struct {
	query   *Query
	notices *notices
	// pass hands a value to the next rule.
	pass func(printed)
}

func (l *link) connect(to link) { *l = to }

// close is for the rules that hold nothing.
func (l *link) close() {}

// notice says something of the metric, whose name begins the sentence.
func (l *link) notice(predicate string) { l.notices.about(l.query.Name, predicate) }

// chain connects rules so that a value passes them in order, and then goes to end.
func chain(rules []rule, end link) {
	for i, r := range rules {
		next := end
		if i+1 < len(rules) {
			next.pass = rules[i+1].take
		}
		r.connect(next)
	}
}
