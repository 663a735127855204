package metric

import (
	"math"
	"regexp"
	"strconv"
)

// frame is one drawing of a line that is drawn again and again.
type frame struct {
	fields []field
	// value is the metric, if the frame shows it.
	value    float64
	hasValue bool
	// epoch is the step or epoch in force, and done of total the bar's counter.
	epoch       float64
	done, total int
	// nested bars stand below another, and move the cursor back up.
	nested bool
	// kept means that a line break followed, leaving the frame on the screen.
	kept bool
}

var (
	tqdmBar = regexp.MustCompile(`\|[^|]*\| *\d+/[\d?]+ \[|\d+it \[\d`)
	counter = regexp.MustCompile(`(?:^|[ |])(\d+)/(\d+)(?: |$)`)
)

func (f *frame) readCounter(line string) {
	// The last counter is the bar's; one before it may be the epoch's.
	f.done = -1
	if all := counter.FindAllStringSubmatch(line, -1); all != nil {
		f.done, _ = strconv.Atoi(all[len(all)-1][1])
		f.total, _ = strconv.Atoi(all[len(all)-1][2])
	}
}

// bar follows a progress bar that shows the metric, and tells which of its
// frames are evaluations: the state that it comes to rest in, unless that was
// only carried over from the bar before.
type bar struct {
	last frame
	live bool
	// known is the value that the bar opened with or was last counted for.
	known    float64
	hasKnown bool
	// evaluated means that a nested bar has run, so that even an unchanged
	// value is a fresh one. resumed marks the first frame after it.
	evaluated, resumed bool
	counted            bool
}

// draw takes the next frame and passes on the evaluations that it settles.
func (b *bar) draw(f frame, count func(frame)) {
	if f.nested && !f.hasValue && !(b.live && b.last.nested) {
		b.evaluated, b.resumed = true, true
		return
	}
	if !f.hasValue {
		if f.nested == b.last.nested {
			b.end(count)
			b.evaluated, b.resumed = false, false
		}
		return
	}
	if b.live && (f.done < b.last.done || f.total != b.last.total || f.epoch != b.last.epoch) {
		b.end(count)
	}
	if !b.live {
		b.live, b.known, b.hasKnown = true, f.value, f.done == 0
	}
	b.last = f
	if (b.resumed || f.kept && !f.nested) && b.changed() {
		b.settle(count)
	}
	b.resumed = false
}

func (b *bar) changed() bool {
	return !b.hasKnown || b.last.value != b.known && !(math.IsNaN(b.last.value) && math.IsNaN(b.known))
}

func (b *bar) settle(count func(frame)) {
	b.known, b.hasKnown, b.counted = b.last.value, true, true
	count(b.last)
}

func (b *bar) end(count func(frame)) {
	if !b.live {
		return
	}
	if b.changed() || b.evaluated && !b.counted {
		b.settle(count)
	}
	*b = bar{}
}

// close ends the stream. A bar that was cut short shows a running value.
func (b *bar) close(count func(frame)) {
	if b.last.done >= b.last.total || b.last.kept {
		b.end(count)
	}
}
