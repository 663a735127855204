package logs

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs/vocab"
)

// rivals is the rule that two series of one name never merge. The first holds it.
// A value from another kind of line is an echo if it only repeats one, and is
// otherwise held until it shows what it is: a second series, if the first goes
// on beside it; the same series, if it takes over from there; or a closing
// test, if nothing follows.
type rivals struct {
	link
	// refuse ends the series, and refused says that it has.
	refuse  func(...printed)
	refused bool
	// crowded says whether steps have had more than one value as a rule.
	crowded *bool

	// first and latest are values of the holder, and count says how many it had.
	first, latest printed
	count         int
	// aliases are other kinds of line that print the holder's values.
	aliases []identity
	// former is the holder that it took over from.
	former *printed
	held   []rival
	// values are the holder's recent ones, in a ring.
	values []float64
}

type rival struct {
	first printed
	count int
}

// take passes a value on if it belongs to the series that holds the name.
func (r *rivals) take(v printed) {
	switch {
	case r.refused:
	case r.count == 0:
		r.first = v
		r.accept(v)
	case r.holds(v, !*r.crowded):
		r.takeHolder(v)
	case v.kind.copies(r.latest.kind):
	case r.former != nil && alike(*r.former, v):
		r.giveUp(*r.former, r.first)
	default:
		r.takeRival(v)
	}
}

func (r *rivals) giveUp(a, b printed) {
	r.refused = true
	r.refuse(a, b)
}

// mayHold reports whether a line with two values of the name could be the holder's.
// If not, it is a rival like any other.
func (r *rivals) mayHold(twins []printed) bool {
	return r.count == 0 || slices.ContainsFunc(twins, func(twin printed) bool { return alike(twin, r.latest) })
}

// holds reports whether a value is from the holder's kind of line. regular means
// that each step has had one value.
func (r *rivals) holds(v printed, regular bool) bool {
	if alike(r.latest, v) || alike(r.first, v) || slices.Contains(r.aliases, v.kind.identity) {
		return true
	}
	// A line may gain a counter now and then, or be a bar one time and not the next.
	a, b := r.latest.kind, v.kind
	onward := regular && v.ownStep && r.latest.ownStep && v.step > r.latest.step && nested(r.latest.names, v.names)
	return a.name == b.name && a.label == b.label && a.file == b.file && (onward || a.drawn != b.drawn && a.counters&^vocab.Batch == b.counters&^vocab.Batch)
}

// alike reports whether two values come from one kind of line. Lines with other
// names on them are not alike, unless one only adds to the other.
func alike(a, b printed) bool {
	return (a.kind == b.kind || a.kind.identity == b.kind.identity || a.kind.continues(b.kind)) && nested(a.names, b.names)
}

func nested(a, b uint64) bool { return a&b == a || a&b == b }

// takeHolder takes a value of the holder, which shows any rival to be a second series.
func (r *rivals) takeHolder(v printed) {
	// Two streams may print the same lines, and an alias may print before or after.
	if v.stream != r.latest.stream && !v.kind.fromEvents() && r.echoes(v.value) || v.kind != r.latest.kind && len(r.aliases) > 0 && rounds(v.value, r.latest.value) {
		return
	}
	for i, other := range slices.Backward(r.held) {
		switch {
		case other.count == 1 && rounds(other.first.value, v.value):
			r.held = slices.Delete(r.held, i, i+1) // an echo that came early
		case other.first.kind.file == v.kind.file:
			r.giveUp(r.first, other.first)
			return
		}
	}
	r.accept(v)
}

func (r *rivals) accept(v printed) {
	const remembered = 4096
	if len(r.values) < remembered {
		r.values = append(r.values, v.value)
	} else {
		r.values[r.count%remembered] = v.value
	}
	r.latest = v
	r.count++
	r.pass(v)
}

func (r *rivals) echoes(value float64) bool {
	return rounds(value, r.latest.value) || slices.ContainsFunc(r.values, func(x float64) bool { return same(x, value) })
}

// rounds reports whether two numbers may be one, printed to more and to fewer
// digits. With fewer than three, that could well be chance.
func rounds(a, b float64) bool {
	digits := min(significant(a), significant(b))
	return same(a, b) || digits >= 3 && strconv.FormatFloat(a, 'e', digits-1, 64) == strconv.FormatFloat(b, 'e', digits-1, 64)
}

func significant(x float64) int {
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', -1, 64), "e")
	return len(strings.Replace(mantissa, ".", "", 1))
}

// takeRival takes a value from another kind of line than the holder's.
func (r *rivals) takeRival(v printed) {
	i := slices.IndexFunc(r.held, func(other rival) bool { return alike(other.first, v) })
	related := v.kind.sameSplit(r.latest.kind) && v.kind.file == r.latest.kind.file
	if i < 0 && r.echoes(v.value) {
		if related && significant(v.value) >= 3 && rounds(v.value, r.latest.value) && v.kind.identity != r.latest.kind.identity && len(r.aliases) < mostRivals {
			r.aliases = append(r.aliases, v.kind.identity)
		}
		return
	}
	if i < 0 {
		if r.count == 1 && !v.kind.sameSplit(r.first.kind) && v.kind.file == r.first.kind.file || len(r.held) == mostRivals {
			r.giveUp(r.first, v)
			return
		}
		r.held = append(r.held, rival{v, 1})
		return
	}
	other := &r.held[i]
	other.count++
	from, _ := other.first.place()
	to, _ := v.place()
	switch {
	case related && len(r.held) == 1 && r.former == nil && (r.followedBy(other.first) || r.count == 1 && !r.first.ownStep && v.stream == r.first.stream):
		r.takeOver(other.first)
		r.accept(v)
	case from != to, v.stream != r.latest.stream, other.count > max(r.count, mostRivals):
		r.giveUp(r.first, other.first)
	}
}

// mostRivals bounds how many values or kinds of line a closing test may print.
const mostRivals = 100

// followedBy reports whether a value comes at a later step than the holder's last.
func (r *rivals) followedBy(v printed) bool {
	last, known := r.latest.place()
	next, _ := v.place()
	return known && next > last
}

// takeOver makes a rival the holder.
func (r *rivals) takeOver(v printed) {
	r.former, r.first, r.held = new(r.first), v, nil
	r.notice("goes on in lines of another kind, which are taken for the same series; set metric.line if they are not")
	r.accept(v)
}

// close decides on the rivals after which nothing came.
func (r *rivals) close() {
	if len(r.held) == 0 || r.refused {
		return
	}
	v := r.held[0].first
	related := len(r.held) == 1 && v.kind.sameSplit(r.latest.kind) && v.kind.file == r.latest.kind.file
	switch {
	case related && v.ownStep && r.followedBy(v):
		r.takeOver(v)
	case r.count == 1 && !(related && vocab.Find(v.line, vocab.Closing) != ""):
		r.giveUp(r.first, v)
	default:
		name := distinctName(v.kind, []*kind{r.first.kind})
		r.notices.add("%q is printed once more after training, as %q; that is left out of its curve", r.query.Name, name)
	}
}
