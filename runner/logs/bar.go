package logs

import (
	"slices"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/vocab"
)

// frame is one drawing of a line that is drawn again and again.
type frame struct {
	fields.Frame
	// printed is the metric, if the frame shows it.
	printed
	hasValue    bool
	done, total float64
	// spansTraining means that the bar counts epochs, not the batches of one.
	spansTraining bool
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
func (b *bar) draw(f frame, count func(printed)) {
	if f.Nested && !f.hasValue && !(b.live && b.last.Nested) {
		b.evaluated, b.resumed = true, true
		return
	}
	if !f.hasValue {
		if f.Nested == b.last.Nested {
			b.end(count)
			b.evaluated, b.resumed = false, false
		}
		return
	}
	if b.live && (f.done < b.last.done || f.total != b.last.total || !f.samePlace(b.last.stamp)) {
		b.end(count)
	}
	if !b.live {
		b.live, b.known, b.hasKnown = true, f.value, f.done == 0 && f.total > 0 && !f.spansTraining
	}
	b.last = f
	if (b.resumed || f.spansTraining || f.Kept && f.Finished && !f.Nested) && b.changed() {
		b.settle(count)
	}
	b.resumed = false
}

func (b *bar) changed() bool { return !b.hasKnown || !same(b.last.value, b.known) }

func (b *bar) settle(count func(printed)) {
	b.known, b.hasKnown, b.counted = b.last.value, true, true
	count(b.last.printed)
}

func (b *bar) end(count func(printed)) {
	if !b.live {
		return
	}
	if b.changed() || b.evaluated && !b.counted {
		b.settle(count)
	}
	*b = bar{}
}

// drawOver takes a plain line in the place of the last frame. That stands only if
// it was of another epoch.
func (b *bar) drawOver(now stamp, count func(printed)) {
	if !b.last.samePlace(now) {
		b.end(count)
	}
	*b = bar{}
}

// close ends the stream. A bar that was cut short shows a running value.
func (b *bar) close(count func(printed)) {
	if b.last.done >= b.last.total || b.last.Kept {
		b.end(count)
	}
}

// spansTraining reports whether a value's bar lasts for all of training. With no
// epoch in sight, its title says so, or it shows held-out values beside training's.
func spansTraining(v printed, found finding) bool {
	titled := slices.ContainsFunc(vocab.UsualWords(v.kind.label), func(word string) bool { return word == "epoch" || word == "epochs" })
	mixed := v.kind.heldOut() && found.measure != nil && !found.measure.heldOut()
	return !v.hasEpoch && (titled || mixed)
}
