package logs

import (
	"math/bits"
	"slices"
)

// repeats is the rule that only a new evaluation counts. It drops a value that is
// printed again, one that later lines carry along, and a closing test.
type repeats struct {
	link
	// last is the value that was last passed on, and count how many were.
	last  printed
	count int

	// late are values that came without the step having gone on. They count if
	// training goes on after them.
	late []printed
	// crowded means that steps have more than one value as a rule.
	crowded bool

	// lacking are the sets of names on lines without the metric, since its last value.
	lacking []lack
	// joined means that the metric appeared on lines that had gone without it.
	joined bool
	// carried means that lines are known to repeat the last evaluation.
	carried bool
}

type lack struct {
	names uint64
	lines int
}

// lack takes the set of names on a line without the metric.
func (r *repeats) lack(names uint64) {
	const most = 16
	if i := slices.IndexFunc(r.lacking, func(l lack) bool { return l.names == names }); i >= 0 {
		r.lacking[i].lines++
	} else if len(r.lacking) < most {
		r.lacking = append(r.lacking, lack{names, 1})
	} else {
		r.lacking[most-1] = lack{names, 1}
	}
}

// linesWithout counts the lines since the last value that were like this one's,
// but for the metric.
func (r *repeats) linesWithout(v printed) (lines int) {
	for _, l := range r.lacking {
		if shared := bits.OnesCount64(l.names); l.names&v.names == l.names && shared >= 2 && 2*shared >= bits.OnesCount64(v.names) {
			lines += l.lines
		}
	}
	r.lacking = r.lacking[:0]
	return lines
}

func (r *repeats) take(v printed) {
	without := r.linesWithout(v)
	if r.count == 0 {
		r.joined = without >= 2
		r.accept(v)
		return
	}
	last := r.last
	if len(r.late) > 0 {
		last = r.late[len(r.late)-1]
	}
	unchanged := same(v.value, last.value)
	if unchanged && v.hasStep && v.step == last.step {
		return
	}
	if r.carries(v, last, without, unchanged) {
		r.notices.add("lines carry %q along between evaluations, so it counts only when it changes", r.query.Name)
		return
	}
	from, known := last.place()
	to, _ := v.place()
	stays := known && to == from
	if known && r.count >= 2 && !r.crowded && (stays || to < from && len(r.late) == 0) && len(r.late) < mostHeld {
		r.late = append(r.late, v)
		return
	}
	r.crowded = r.crowded || stays && !(v.hasStep && v.step == 0) || len(r.late) == mostHeld
	if stays && v.hasStep {
		r.notices.add("%q has several values at one %q, and each counts; if they are of different things, set metric.line", r.query.Name, r.query.Step)
	}
	for _, held := range r.late {
		r.accept(held)
	}
	r.late = r.late[:0]
	r.accept(v)
}

func (r *repeats) accept(v printed) {
	r.last, r.count = v, r.count+1
	r.pass(v)
}

// carries reports whether a value is only the last one, carried along. Equal
// values may well be two evaluations, so this takes some sign of carrying: the
// metric joined lines that went on as before, or is held out but stands on the
// lines of training within an epoch.
func (r *repeats) carries(v, last printed, without int, unchanged bool) bool {
	if without > 0 || !unchanged && !r.carried {
		r.joined, r.carried = false, false
		return false
	}
	withinEpoch := v.amidTraining && v.kind.heldOut() && v.hasEpoch && v.epoch == last.epoch
	r.carried = r.carried || r.joined || withinEpoch
	return r.carried && unchanged
}

func (r *repeats) close() {
	if len(r.late) > 0 {
		r.notice("is printed once more after training, at no new step; that is left out of its curve")
	}
}
