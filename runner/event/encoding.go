package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	"sweeptui/sched"
)

func (*Opened) kind() string      { return "opened" }
func (*Began) kind() string       { return "began" }
func (*Prepared) kind() string    { return "prepared" }
func (*Noticed) kind() string     { return "noticed" }
func (*Throttled) kind() string   { return "throttled" }
func (*Finished) kind() string    { return "finished" }
func (*Created) kind() string     { return "created" }
func (*Waiting) kind() string     { return "waiting" }
func (*Launched) kind() string    { return "launched" }
func (*Started) kind() string     { return "started" }
func (*Spawned) kind() string     { return "spawned" }
func (*Reported) kind() string    { return "reported" }
func (*Measured) kind() string    { return "measured" }
func (*Flagged) kind() string     { return "flagged" }
func (*Decided) kind() string     { return "decided" }
func (*Stopping) kind() string    { return "stopping" }
func (*Interrupted) kind() string { return "interrupted" }
func (*Requeued) kind() string    { return "requeued" }
func (*Adopted) kind() string     { return "adopted" }
func (*Ended) kind() string       { return "ended" }

var makers = makersOf(
	maker[Opened], maker[Began], maker[Prepared], maker[Noticed], maker[Throttled], maker[Finished],
	maker[Created], maker[Waiting], maker[Launched], maker[Started], maker[Spawned], maker[Reported], maker[Measured],
	maker[Flagged], maker[Decided], maker[Stopping], maker[Interrupted], maker[Requeued], maker[Adopted], maker[Ended])

func maker[T any]() Event { return any(new(T)).(Event) }

func makersOf(all ...func() Event) map[string]func() Event {
	byKind := map[string]func() Event{}
	for _, newEvent := range all {
		byKind[newEvent().kind()] = newEvent
	}
	return byKind
}

const timeLayout = "2006-01-02T15:04:05.000Z07:00"

// AppendLine appends the record as one line of JSON: its kind under "event",
// its time, and the event's own fields.
func (r Record) AppendLine(line []byte) ([]byte, error) {
	fields, err := json.Marshal(r.Event)
	if err != nil {
		return line, err
	}
	line = append(append(append(line, `{"event":"`...), r.Event.kind()...), `","time":"`...)
	line = append(r.Time.UTC().AppendFormat(line, timeLayout), '"')
	if len(fields) > len("{}") {
		line = append(line, ',')
	}
	return append(append(line, fields[1:]...), '\n'), nil
}

// NewerFormatError reports a journal from a later release.
type NewerFormatError struct{ Format int }

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("it has format %d, and this release reads up to format %d; upgrade sweeptui", e.Format, Format)
}

// header is what all lines have, and the first line's format.
type header struct {
	Event  string
	Time   time.Time
	Format int
}

// readHeader spares a line that begins as AppendLine left it a second decoding,
// which would be half the cost of reading a journal.
func readHeader(line []byte) (h header, err error) {
	rest, usual := bytes.CutPrefix(line, []byte(`{"event":"`))
	kind, rest, _ := bytes.Cut(rest, []byte(`","time":"`))
	stamp, _, _ := bytes.Cut(rest, []byte(`"`))
	if h.Event = string(kind); usual && makers[h.Event] != nil && h.Event != (*Opened).kind(nil) && h.Time.UnmarshalText(stamp) == nil {
		return h, nil
	}
	err = json.Unmarshal(line, &h)
	return h, err
}

// Parse reads a line that AppendLine wrote.
func Parse(line []byte) (Record, error) {
	h, err := readHeader(line)
	switch {
	case h.Format > Format:
		return Record{}, &NewerFormatError{h.Format}
	case err != nil:
		return Record{}, err
	case makers[h.Event] == nil:
		return Record{}, fmt.Errorf("unknown event %q", h.Event)
	}
	r := Record{h.Time, makers[h.Event]()}
	return r, json.Unmarshal(line, r.Event)
}

// Float is a number that JSON writes as null when it is not finite.
type Float float64

// MarshalJSON writes the number, or null.
func (f Float) MarshalJSON() ([]byte, error) {
	x, format := float64(f), byte('f')
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return []byte("null"), nil
	}
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	return strconv.AppendFloat(nil, x, format, -1, 64), nil
}

// UnmarshalJSON reads null as NaN.
func (f *Float) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		data = []byte("NaN")
	}
	x, err := strconv.ParseFloat(string(data), 64)
	*f = Float(x)
	return err
}

// ReportOf returns the event for a decision.
func ReportOf(trial int, d sched.Decision) *Reported {
	r := &Reported{Of: Of{trial}, Step: d.Step, Value: Float(d.Value), Verdict: d.Verdict, Ruling: d.Ruling}
	if d.Score != d.Value && !math.IsNaN(d.Score) {
		r.Score = new(Float(d.Score))
	}
	return r
}

// Decision returns what ReportOf was given.
func (r *Reported) Decision() sched.Decision {
	d := sched.Decision{Step: r.Step, Value: float64(r.Value), Score: float64(r.Value), Verdict: r.Verdict, Ruling: r.Ruling}
	if r.Score != nil {
		d.Score = float64(*r.Score)
	}
	return d
}
