package logs

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/logs/fields"
)

// rivals keeps two series of one name apart. The first to come holds the name.
// A value from another kind of line is an echo if it only repeats one, and is
// otherwise held until it shows what it is: a second series, if the first goes
// on beside it; the same series, if it takes over from there; or a closing
// test, if nothing follows.
type rivals struct {
	// first and latest are values of the holder, and count says how many it had.
	first, latest sighting
	count         int
	// aliases are other kinds of line that print the holder's values.
	aliases []identity
	// former is the holder that it took over from.
	former *sighting
	held   []rival
	// values are the holder's recent ones, in a ring.
	values []float64
}

type rival struct {
	first sighting
	count int
}

// contend passes a value on if it belongs to the series that holds the name.
func (s *series) contend(v sighting) {
	r := &s.rivals
	switch {
	case s.err != nil:
	case r.count == 0:
		r.first = v
		s.accept(v)
	case r.holds(v, !s.repeats.crowded):
		s.resume(v)
	case v.kind.copies(r.latest.kind):
	case r.former != nil && alike(*r.former, v):
		s.refuse(*r.former, r.first)
	default:
		s.challenge(v)
	}
}

// holds reports whether a value is from the holder's kind of line. regular means
// that each step has had one value.
func (r *rivals) holds(v sighting, regular bool) bool {
	if alike(r.latest, v) || alike(r.first, v) || slices.Contains(r.aliases, v.kind.identity) {
		return true
	}
	// A line may gain a counter now and then, or be a bar one time and not the next.
	a, b := r.latest.kind, v.kind
	onward := regular && v.ownStep && r.latest.ownStep && v.step > r.latest.step && nested(r.latest.names, v.names)
	return a.name == b.name && a.label == b.label && a.file == b.file && (onward || a.drawn != b.drawn && a.counters&^fields.Batch == b.counters&^fields.Batch)
}

// alike reports whether two values come from one kind of line. Lines with other
// names on them are not alike, unless one only adds to the other.
func alike(a, b sighting) bool {
	return (a.kind == b.kind || a.kind.identity == b.kind.identity || a.kind.continues(b.kind)) && nested(a.names, b.names)
}

func nested(a, b uint64) bool { return a&b == a || a&b == b }

func (k *kind) fromEvents() bool { return k.file != nil && k.file.events }

func (k *kind) beside(other *kind) bool {
	return k.file != nil && other.file != nil && k.file != other.file && filepath.Dir(k.file.path) == filepath.Dir(other.file.path)
}

// continues reports whether two kinds are one series in TensorBoard's files,
// which starts a new one for each writer.
func (k *kind) continues(other *kind) bool {
	return k.name == other.name && k.fromEvents() && other.fromEvents() && k.beside(other)
}

// copies reports whether two kinds are one series that is stored in two formats.
func (k *kind) copies(other *kind) bool {
	return k.beside(other) && !k.continues(other) && k.split == other.split && filepath.Ext(k.file.path) != filepath.Ext(other.file.path)
}

// resume takes a value of the holder, which shows any rival to be a second series.
func (s *series) resume(v sighting) {
	r := &s.rivals
	// Two streams may print the same lines, and an alias may print before or after.
	if v.stream != r.latest.stream && !v.kind.fromEvents() && r.echoes(v.value) || v.kind != r.latest.kind && len(r.aliases) > 0 && rounds(v.value, r.latest.value) {
		return
	}
	for i, other := range slices.Backward(r.held) {
		switch {
		case other.count == 1 && rounds(other.first.value, v.value):
			r.held = slices.Delete(r.held, i, i+1) // an echo that came early
		case other.first.kind.file == v.kind.file:
			s.refuse(r.first, other.first)
			return
		}
	}
	s.accept(v)
}

func (s *series) accept(v sighting) {
	const remembered = 4096
	r := &s.rivals
	if len(r.values) < remembered {
		r.values = append(r.values, v.value)
	} else {
		r.values[r.count%remembered] = v.value
	}
	r.latest = v
	r.count++
	s.sift(v)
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

// challenge takes a value from another kind of line than the holder's.
func (s *series) challenge(v sighting) {
	r := &s.rivals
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
			s.refuse(r.first, v)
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
		s.takeOver(other.first)
		s.accept(v)
	case from != to, v.stream != r.latest.stream, other.count > max(r.count, mostRivals):
		s.refuse(r.first, other.first)
	}
}

// mostRivals bounds how many values or kinds of line a closing test may print.
const mostRivals = 100

// followedBy reports whether a value comes at a later step than the holder's last.
func (r *rivals) followedBy(v sighting) bool {
	last, known := r.latest.place()
	next, _ := v.place()
	return known && next > last
}

// takeOver makes a rival the holder.
func (s *series) takeOver(v sighting) {
	r := &s.rivals
	r.former, r.first, r.held = new(r.first), v, nil
	s.notices.add("%q goes on in lines of another kind, which are taken for the same series; set metric.line if they are not", s.query.Name)
	s.accept(v)
}

// closeRivals decides on the rivals after which nothing came.
func (s *series) closeRivals() {
	r := &s.rivals
	if len(r.held) == 0 || s.err != nil {
		return
	}
	v := r.held[0].first
	related := len(r.held) == 1 && v.kind.sameSplit(r.latest.kind) && v.kind.file == r.latest.kind.file
	switch {
	case related && v.ownStep && r.followedBy(v):
		s.takeOver(v)
	case r.count == 1 && !(related && fields.Find(v.line, fields.Closing) != ""):
		s.refuse(r.first, v)
	default:
		name := distinctName(v.kind, []*kind{r.first.kind})
		s.notices.add("%q is printed once more after training, as %q; that is left out of its curve", s.query.Name, name)
	}
}
