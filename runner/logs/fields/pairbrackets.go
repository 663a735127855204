package fields

import (
	"strings"

	"sweeptui/runner/logs/vocab"
)

// bracket reads what follows a name in brackets: a counter's value as in
// Epoch [3/10] and Epoch #3, more of the name as in "loss (val): 1", or a list
// of one.
func (p *pairScanner) bracket() {
	if p.start < 0 {
		p.i++
		return
	}
	if p.count() {
		return
	}
	open := p.i
	if strings.HasPrefix(p.line[open:], "@[") {
		open++
	}
	if shut := closingBracket(p.line, open); shut > open+1 && p.continuesName(open, shut) {
		p.i, p.end = shut, shut
		return
	}
	if n := scanValue(p.line[p.i:], false); n.length > 0 {
		p.add(n, Field{})
		return
	}
	if p.line[p.i] != '#' {
		p.endWords(p.i == p.end) // as in total[a=1, b=2]
	}
	p.i++
}

// count reads a counter's value behind a bracket or a hash.
func (p *pairScanner) count() bool {
	if p.i == len(p.line) || strings.IndexByte("[(#", p.line[p.i]) < 0 {
		return false
	}
	if counter, _ := vocab.CounterOf(p.words()); counter == 0 {
		return false
	}
	from := skipSpaces(p.line, p.i+1)
	n := scanNumber(p.line[from:], false)
	if n.length > 0 {
		p.i = from
		p.add(n, Field{Titled: true})
	}
	return n.length > 0
}

// continuesName reports whether a group in brackets stands between a name and
// its value.
func (p *pairScanner) continuesName(open, shut int) bool {
	inner := p.line[open+1 : shut-1]
	if _, isValue := parseCell(inner); isValue && p.line[open-1] != '@' || strings.Contains(inner, "/") && isDigit(inner[len(inner)-1]) {
		return false
	}
	next := skipSpaces(p.line, shut)
	if next == len(p.line) {
		return false
	}
	if strings.HasPrefix(p.line[next:], "@[") || vocab.Lookup(p.words()).Is(vocab.Counter) && vocab.Lookup(inner).Is(vocab.Split) {
		return true
	}
	if p.line[next] == ':' || p.line[next] == '=' {
		next = skipSpaces(p.line, next+1)
	} else if strings.ContainsAny(inner, "=:") {
		return false
	}
	return scanNumber(p.line[next:], false).length > 0
}

func (p *pairScanner) dict() {
	p.endWords(true)
	// Each try may read to the end of the line, so a line of braces gets few.
	const mostFailures = 8
	d := dictScanner{s: p.line, i: p.i, record: p.record}
	before := len(p.record.Fields)
	if p.dicts >= mostFailures || !d.dict("", 0) {
		p.dicts++
		p.record.Fields = p.record.Fields[:before]
		// Half a JSON object must not be read as pairs: its last number may be cut.
		if strings.HasPrefix(p.line[p.i:], `{"`) && !strings.HasSuffix(d.s, ",") {
			p.i = len(p.line)
		}
		p.i++
		return
	}
	for i := before; i < len(p.record.Fields); i++ {
		f := &p.record.Fields[i]
		f.Label, f.Section = join(p.label(), d.label), p.section
	}
	if strings.Trim(p.line[:p.i], "[ ") == "" {
		p.record.Form = Object
	}
	p.i, p.measured = d.i, true
	if p.record.Form == Object && strings.HasPrefix(strings.TrimLeft(p.line[p.i:], ", "), "{") {
		p.listed = true
		p.next()
	}
}
