package logs

import "regexp"

// duplicates is the rule that a line which a logger has written twice counts once.
// That happens when each evaluation adds a handler. Only a time of day shows it,
// since two evaluations may well be equal.
type duplicates struct {
	link
	last printed
}

var timeOfDay = regexp.MustCompile(`\d\d:\d\d:\d\d`)

func (d *duplicates) take(v printed) {
	if v.line == d.last.line && v.stamp == d.last.stamp && same(v.value, d.last.value) && !v.kind.drawn && timeOfDay.MatchString(v.line) {
		return
	}
	d.last = v
	d.pass(v)
}
