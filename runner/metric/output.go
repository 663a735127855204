package metric

import (
	"slices"
	"strings"

	"sweeptui/runner/text"
)

// output reads one stream of text that was written for people.
type output struct {
	series *series
	lines  splitter
	table  table
	block  block
	bar    bar

	// gathered holds a table or block so far, whose step may be yet to come.
	gathered []field
	scratch  []field
	// announced means that the line before said that a best result follows.
	announced bool
	// plainly means that the metric has had a line of its own, so that a bar
	// which shows it too only repeats it.
	plainly bool
	// redrawing means that the line before will be drawn over by this one.
	redrawing bool
}

func (o *output) write(data []byte) { o.lines.write(data, o.line) }

func (o *output) close(clean bool) {
	o.lines.close(clean, o.line)
	o.idle()
	o.bar.close(o.countFrame)
}

// idle takes what was gathered for complete, since nothing more has come.
func (o *output) idle() {
	if len(o.gathered) > 0 {
		o.series.record(o.gathered)
		o.gathered = o.gathered[:0]
	}
}

func (o *output) line(raw string, end ending) {
	line := strings.TrimRight(text.StripEscapes(raw), " \t\b")
	redrawn := o.redrawing
	if o.redrawing = end == carriageReturn; line == "" {
		o.idle()
		return
	}
	if pattern := o.series.query.Pattern; pattern != nil {
		o.series.record(o.series.matchPattern(line, scanPairs(line, o.scratch[:0])))
		return
	}
	line = stripPrefix(line)
	if o.redrawing || redrawn && tqdmBar.MatchString(line) {
		o.idle()
		o.draw(line, strings.HasSuffix(raw, "\x1b[A"), end)
		return
	}
	if o.gather(line) {
		return
	}
	o.idle()
	o.scratch = scanPairs(line, o.scratch[:0])
	repeats := o.announced
	if o.announced = strings.HasSuffix(line, ":") && hasWord(line, "best"); repeats {
		return
	}
	if _, ok := o.series.peek(o.scratch); ok {
		// Drawn over a frame of another epoch, it leaves that one standing.
		if redrawn && o.bar.last.epoch != o.series.epoch(o.scratch) {
			o.bar.end(o.countFrame)
		}
		o.bar, o.plainly = bar{}, o.plainly || !redrawn
	}
	o.series.record(o.scratch)
}

// gather takes a line that belongs to a table or a block.
func (o *output) gather(line string) bool {
	body := strings.TrimSpace(line)
	if isBorder(body) {
		o.idle()
		return true
	}
	var whole bool
	if cells, ok := cellsOf(body); ok && !strings.ContainsAny(body, "=") && !isProse(cells) {
		o.scratch, whole = o.table.row(cells, o.scratch[:0])
	} else if o.scratch, ok = o.block.line(line, o.scratch[:0]); !ok || o.announced {
		o.block = block{}
		return false
	}
	const mostGathered = 2000
	repeated := func(f field) bool { return len(o.scratch) > 0 && f.name == o.scratch[0].name }
	if whole || len(o.gathered) > mostGathered || slices.ContainsFunc(o.gathered, repeated) {
		o.idle()
	}
	if o.gathered = append(o.gathered, o.scratch...); whole || o.series.isComplete(o.gathered) {
		o.idle()
	}
	return true
}

// isProse tells "| epoch 3 | loss 0.41 |" from a row of a table.
func isProse(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { _, ok := parseCell(cell); return ok }) &&
		slices.ContainsFunc(cells, func(cell string) bool { return len(scanPairs(cell, nil)) > 0 })
}

func (o *output) draw(line string, nested bool, end ending) {
	f := frame{fields: scanPairs(line, nil), nested: nested, kept: end == newline}
	f.readCounter(line)
	f.epoch = o.series.epoch(f.fields)
	if f.value, f.hasValue = o.series.peek(f.fields); o.plainly {
		f.hasValue = false
	}
	o.bar.draw(f, o.countFrame)
	// The step goes on, but a running value is not worth a report.
	o.series.note(f.fields)
}

func (o *output) countFrame(f frame) { o.series.record(f.fields) }
