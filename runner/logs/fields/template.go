package fields

import (
	"strings"

	"sweeptui/runner/logs/vocab"
)

// template makes a line cheap that differs from an earlier one only in the
// values of its fields, as most of a script's reports do.
type template struct {
	logger string
	// texts stand before each value, and after the last.
	texts  []string
	record Record
}

// templates are those of the last few kinds of line.
type templates struct {
	all  [4]template
	next int
}

// learn makes a template of a line that stood by itself, if its values are
// plain numbers that say nothing about how the rest is read.
func (ts *templates) learn(l line, r *Record) {
	t := &ts.all[ts.next]
	texts, from := t.texts[:0], 0
	t.texts = nil
	for _, f := range r.Fields {
		n := plainNumber(l.body[f.at:])
		if f.at <= from || n.length == 0 || n.value != f.Value || vocab.Lookup(f.Name).Is(vocab.Split|vocab.Index) {
			return
		}
		texts, from = append(texts, l.body[from:f.at]), f.at+n.length
	}
	t.logger, t.texts = l.logger, append(texts, l.body[from:])
	t.record = Record{Fields: append(t.record.Fields[:0], r.Fields...), Form: r.Form, Counters: r.Counters}
	ts.next = (ts.next + 1) % len(ts.all)
}

func plainNumber(s string) number {
	n := scanNumber(s, true)
	if n.length == 0 || !isDigit(s[n.length-1]) || strings.IndexByte(s[:n.length], ',') >= 0 {
		return number{}
	}
	return n
}

// fill returns the record of a line that fits a template, or nil.
func (ts *templates) fill(l line) *Record {
	for i := range ts.all {
		if t := &ts.all[i]; t.texts != nil && t.logger == l.logger && t.fill(l) {
			return &t.record
		}
	}
	return nil
}

func (t *template) fill(l line) bool {
	rest := l.body
	for i := range t.record.Fields {
		after, found := strings.CutPrefix(rest, t.texts[i])
		if !found {
			return false
		}
		n := plainNumber(after)
		if n.length == 0 {
			return false
		}
		f := &t.record.Fields[i]
		f.Value, f.Line, rest = n.value, l.text, after[n.length:]
	}
	return rest == t.texts[len(t.texts)-1]
}
