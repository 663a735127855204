package fields

import (
	"strings"

	"sweeptui/runner/logs/lines"
	"sweeptui/text"
)

// line is a line with what the first stage found in it.
type line struct {
	// text is all of it but its colours, and body what it says.
	text, body string
	logger     string
	bar        *lines.Bar
}

func (l line) indent() int { return skipSpaces(l.body, 0) }

// Text reads the lines of one stream or file.
type Text struct {
	sink      Sink
	record    Record
	tables    tables
	block     block
	outline   outline
	chatter   chatter
	templates templates
	file      *stored // nil for a stream
	// body is that of the last line.
	body string
	// atRest means that no line so far bears on how the next is read.
	atRest bool
	// redrawing means that the line before will be drawn over by this one.
	redrawing bool
	// keyed means that the last line outside any heading was a key of a block.
	keyed bool
}

// NewText returns a reader that passes its records to the sink.
func NewText(sink Sink) *Text {
	return &Text{sink: sink, block: block{sink: sink, record: Record{Form: Block}, names: map[string]*keyName{}, count: 1}}
}

// Flush passes on a block, since no more of it has come.
func (t *Text) Flush() {
	t.block.flush()
	if t.file != nil {
		t.file.sink.flush()
	}
}

// Unended says that the next line is the last, and has no ending. It may have
// been cut, so that as a row it must have all its cells.
func (t *Text) Unended() { t.tables.unended = true }

// Close passes on all that was held back.
func (t *Text) Close() {
	t.CatchUp()
	if t.file != nil {
		t.unquote()
	}
	t.Flush()
}

// Clean removes a line's colours, and the spaces at its end.
func Clean(raw string) string {
	return strings.TrimRight(text.StripEscapes(raw), " \t\b")
}

var marks = strings.NewReplacer("│", "|", "┃", "|", "║", "|", "→", "->", "−", "-",
	"：", ": ", "，", ", ", "；", "; ", "＝", "=", "（", "(", "）", ")", "【", "[", "】", "]", "％", "%")

// plainMarks spells drawn bars, arrows and wide punctuation in ASCII.
func plainMarks(text string) string {
	// In UTF-8 each of them starts with one of these bytes.
	if strings.IndexByte(text, 0xE2) < 0 && strings.IndexByte(text, 0xE3) < 0 && strings.IndexByte(text, 0xEF) < 0 {
		return text
	}
	return marks.Replace(text)
}

// Line takes the next line. It may be put off until CatchUp.
func (t *Text) Line(raw string, end lines.Ending) {
	if t.file != nil && t.storedLine(raw) {
		return
	}
	if !t.atRest || end == lines.Return {
		t.CatchUp()
		t.line(raw, end)
		return
	}
	shape := lines.Shape(raw)
	if t.chatter.putOff(shape, raw) {
		return
	}
	t.CatchUp()
	alone := t.line(raw, end)
	// In a file, each scalar of a step may be needed to complete another's record.
	scalar := t.file != nil && isScalar(&t.record)
	if alone && t.atRest && !scalar && !t.sink.Wants(&t.record) && namesStay(&t.record) {
		tabular := mayBeRow(t.body, &t.record)
		t.chatter.learn(shape, tabular)
		t.chatter.headless = tabular && t.tables.none()
	}
}

// CatchUp reads the lines that were put off.
func (t *Text) CatchUp() {
	for _, put := range t.chatter.take() {
		t.line(put.line, lines.Newline)
	}
	t.chatter.headless = false
}

// line reads a line. It reports whether that stood by itself, outside any table,
// and was read in full.
func (t *Text) line(raw string, end lines.Ending) (alone bool) {
	l := line{text: plainMarks(Clean(raw))}
	l.logger, l.body = lines.CutPrefix(l.text)
	if t.atRest && end == lines.Newline && t.repeat(l) {
		return false
	}
	t.record = Record{Fields: t.record.Fields[:0], Null: t.record.Null[:0], Overdrawn: t.redrawing}
	t.redrawing = end == lines.Return
	switch bar, isBar := lines.CutBar(l.body); {
	case t.pause(l):
		alone = true
	case isBar || t.redrawing:
		t.frame(l, bar, isBar, strings.HasSuffix(raw, "\x1b[A"), end)
	default:
		alone = t.read(l)
	}
	t.body = l.body
	t.atRest = !t.redrawing && t.outline.empty() && !t.block.wanted && !t.sink.Waiting()
	return alone
}

// repeat takes a line that fits a template, as read would.
func (t *Text) repeat(l line) bool {
	r := t.templates.fill(l)
	if r == nil {
		return false
	}
	t.keyed, t.block.boxed = false, false
	t.tables.interrupt(line{})
	t.block.flush()
	t.sink.Record(r)
	t.atRest = !t.sink.Waiting()
	return true
}

// pause takes a line that is blank or a rule.
func (t *Text) pause(l line) bool {
	blank := l.indent() == len(l.body)
	if !blank && !isRule(l.body) {
		return false
	}
	if blank || t.block.boxed {
		t.block.flush()
	}
	t.outline.pause()
	return true
}

// frame reads a line that draws a bar, or will be drawn over.
func (t *Text) frame(l line, bar lines.Bar, isBar, nested bool, end lines.Ending) {
	t.block.flush()
	r := &t.record
	r.Frame = &Frame{Nested: nested, Kept: end == lines.Newline && bar.Glued == ""}
	if isBar {
		l.body, l.bar = bar.Text, &bar
	}
	if t.tables.row(l, t.outline.overTable(), r) {
		if r.Form == Stored {
			r.Frame = nil // CSV with the line ends of an old Mac
		}
	} else {
		r.Fields, r.Form = r.Fields[:0], Pairs
		t.scan(l)
		// A bar that says nothing does not come between a header and its rows.
		if strings.TrimSpace(l.body) != "" {
			t.tables.interrupt(line{text: l.body, body: l.body})
		}
	}
	if isBar {
		r.Done, r.Total = bar.Done, bar.Total
	}
	if r.Frame != nil {
		r.Frame.Finished = r.Done >= r.Total && !strings.Contains(l.body, "ETA")
	}
	t.pass(l)
	if bar.Glued != "" {
		t.redrawing = false
		t.line(bar.Glued, end)
	}
}

// read takes a line that stays as it was printed, and reports whether it stood
// by itself.
func (t *Text) read(l line) (alone bool) {
	if before, warns := lines.CutWarning(l.body); warns {
		if strings.TrimSpace(before) == "" {
			return true
		}
		l.body = before
	}
	r := &t.record
	if t.tables.row(l, t.outline.overTable(), r) {
		t.block.flush()
		t.outline.last, t.outline.used = heading{}, true
		t.pass(l)
		return false
	}
	r.Fields, r.Form, r.Heading = r.Fields[:0], Pairs, ""
	t.outline.unindent(l.indent())
	if f, ok := t.block.boxedRow(l.body); ok {
		t.block.boxed = true
		if f.Name != "" {
			r.Fields = append(r.Fields, f)
			t.gather(l, t.outline.over(r))
		}
		return false
	}
	if t.nests(l) {
		return false
	}
	t.readPairs(l)
	return true
}

// nests takes a key whose value is the lines below it, as in YAML. Outside a
// block, such a line is a heading.
func (t *Text) nests(l line) bool {
	key, rest, isKey := keyOf(l.body)
	within := len(t.outline.nested) > 0
	nests := isKey && (rest == "{" || rest == "" && (within || t.outline.isPath(key, t.keyed)))
	if !within {
		t.keyed = nests || isKey && rest != ""
	}
	if nests {
		t.outline.nest(key, l.indent())
	}
	return nests
}

// readPairs takes a line of names and values, or of words alone.
func (t *Text) readPairs(l line) {
	r, p := &t.record, t.scan(l)
	t.sink.Scanned(l.body, r)
	if len(r.Fields) == 0 && continuesBlock(l.body) {
		t.remark(l, p)
		return
	}
	t.block.boxed = false
	var under heading
	if len(r.Fields) > 0 && (p.measured || r.Counters == 0) {
		t.tables.interrupt(headerCandidate(l, r))
		under = t.outline.over(r)
		if r.Total > 0 {
			t.outline.batch(l, p.head)
		}
	} else {
		t.remark(l, p)
	}
	if len(r.Fields) == 1 && !p.assigned && r.Form == Pairs && r.Total == 0 && len(r.Null) == 0 {
		t.gather(l, under)
		return
	}
	t.block.flush()
	t.label(under)
	t.pass(l)
	if t.atRest && p.measured && r.Total == 0 && !p.listed && len(r.Fields) > 0 && t.sink.Wants(r) && namesStay(r) && !mayBeRow(l.body, r) {
		t.templates.learn(l, r)
	}
}

func (t *Text) remark(l line, p pairScanner) {
	t.outline.remark(l, strings.TrimSpace(strings.TrimPrefix(p.label(), l.logger)), t.record.Counters)
	t.tables.interrupt(l)
}

// headerCandidate returns the line, unless its fields show that it is no header.
// Those of "step,top 5" do not.
func headerCandidate(l line, r *Record) line {
	if r.Fields[0].Titled || strings.HasPrefix(l.body, "#") {
		return l
	}
	return line{}
}

// Pairs reads a line by itself, whatever lines came before it. The record is
// valid until the next call.
func (t *Text) Pairs(cleaned string) *Record {
	l := line{text: cleaned}
	l.logger, l.body = lines.CutPrefix(cleaned)
	t.record = Record{Fields: t.record.Fields[:0]}
	p := pairScanner{line: l.body, record: &t.record, context: context{head: l.logger}, next: func() {}}
	p.scan()
	return &t.record
}

func (t *Text) scan(l line) pairScanner {
	p := pairScanner{line: l.body, record: &t.record, context: context{head: l.logger}}
	p.next = func() {
		t.block.flush()
		t.pass(l)
		t.record.Fields = t.record.Fields[:0]
	}
	p.scan()
	return p
}

// label puts the record under a heading.
func (t *Text) label(under heading) {
	if under.text == "" && under.path == "" {
		return
	}
	t.record.Heading = under.text
	for i := range t.record.Fields {
		f := &t.record.Fields[i]
		f.Name, f.Label = under.path+f.Name, join(under.label, f.Label)
		if key, rest, isKey := keyOf(under.text); isKey && rest == "" && f.Section == "" {
			f.Section = key
		}
	}
}

func (t *Text) gather(l line, under heading) {
	t.label(under)
	t.record.Fields[0].Line = l.text
	t.block.add(&t.record)
}

func (t *Text) pass(l line) {
	for i := range t.record.Fields {
		t.record.Fields[i].Line = l.text
	}
	if len(t.record.Fields) > 0 || len(t.record.Null) > 0 || t.record.Frame != nil {
		t.sink.Record(&t.record)
	}
}
