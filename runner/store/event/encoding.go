package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

func (*Opened) kind() string       { return "opened" }
func (*Began) kind() string        { return "began" }
func (*Prepared) kind() string     { return "prepared" }
func (*Noticed) kind() string      { return "noticed" }
func (*Throttled) kind() string    { return "throttled" }
func (*Finished) kind() string     { return "finished" }
func (*Created) kind() string      { return "created" }
func (*Waiting) kind() string      { return "waiting" }
func (*Launched) kind() string     { return "launched" }
func (*Started) kind() string      { return "started" }
func (*Spawned) kind() string      { return "spawned" }
func (*Reported) kind() string     { return "reported" }
func (*Sampled) kind() string      { return "sampled" }
func (*StoppedEarly) kind() string { return "stopped_early" }
func (*Measured) kind() string     { return "measured" }
func (*Flagged) kind() string      { return "flagged" }
func (*Decided) kind() string      { return "decided" }
func (*Stopping) kind() string     { return "stopping" }
func (*Interrupted) kind() string  { return "interrupted" }
func (*Requeued) kind() string     { return "requeued" }
func (*Adopted) kind() string      { return "adopted" }
func (*Ended) kind() string        { return "ended" }
func (*Doubted) kind() string      { return "doubted" }
func (*Amended) kind() string      { return "amended" }
func (*Replanned) kind() string    { return "replanned" }
func (*Laddered) kind() string     { return "laddered" }
func (*Revised) kind() string      { return "revised" }
func (*Spared) kind() string       { return "spared" }
func (*Suspended) kind() string    { return "suspended" }
func (*Promoted) kind() string     { return "promoted" }
func (*Continued) kind() string    { return "continued" }
func (*Slept) kind() string        { return "slept" }
func (*Idled) kind() string        { return "idled" }
func (*Resized) kind() string      { return "resized" }

var makers = makersOf(
	maker[Sampled], maker[StoppedEarly],
	maker[Opened], maker[Began], maker[Prepared], maker[Noticed], maker[Throttled], maker[Finished],
	maker[Created], maker[Waiting], maker[Launched], maker[Started], maker[Spawned], maker[Reported], maker[Measured],
	maker[Flagged], maker[Decided], maker[Stopping], maker[Interrupted], maker[Requeued], maker[Adopted], maker[Ended],
	maker[Doubted], maker[Amended], maker[Replanned], maker[Laddered],
	maker[Revised], maker[Spared], maker[Suspended], maker[Promoted], maker[Continued], maker[Slept], maker[Idled], maker[Resized])

func maker[T any]() Event { return any(new(T)).(Event) }

func makersOf(all ...func() Event) map[string]func() Event {
	byKind := map[string]func() Event{}
	for _, newEvent := range all {
		byKind[newEvent().kind()] = newEvent
	}
	return byKind
}

// appendTime writes RFC 3339 in UTC, always with three decimals.
func appendTime(line []byte, at time.Time) []byte {
	// The library has a fast way for this layout, and none for a layout with decimals.
	line = bytes.TrimSuffix(at.UTC().AppendFormat(line, time.RFC3339), []byte("Z"))
	ms := at.Nanosecond() / int(time.Millisecond)
	return append(line, '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

// AppendLine appends the record as one line of JSON: its kind under "event",
// its time, and the event's own fields.
func (r Record) AppendLine(line []byte) ([]byte, error) {
	if report, ok := r.Event.(*Reported); ok && report.isPlain() {
		return report.appendPlain(line, r.Time), nil
	}
	fields, err := json.Marshal(r.Event)
	if err != nil {
		return line, err
	}
	line = append(append(append(line, `{"event":"`...), r.Event.kind()...), '"')
	// Format 1's reader looks for a format only in a line whose time is not second.
	if began, ok := r.Event.(*Began); ok && began.Format != 0 {
		line = strconv.AppendInt(append(line, `,"format":`...), int64(began.Format), 10)
	}
	line = append(line, `,"time":"`...)
	line = append(appendTime(line, r.Time), '"')
	if len(fields) > len("{}") {
		line = append(line, ',')
	}
	return append(append(line, fields[1:]...), '\n'), nil
}

// NewerFormatError reports a journal from a later release.
type NewerFormatError struct{ Format int }

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("it has format %d, and this release reads up to format %d; upgrade sweeptui", e.Format, NewestFormat)
}

// header is what all lines have, and the format of those that state one.
type header struct {
	Event  string
	Time   time.Time
	Format int
}

// Parse reads a line that AppendLine wrote.
func Parse(line []byte) (Record, error) { return new(Parser).Parse(line) }

// Parse is the package's Parse, and faster for lines that follow each other.
func (p *Parser) Parse(line []byte) (Record, error) {
	if r, ok := p.parsePlainReport(line); ok {
		return r, nil
	}
	var h header
	err := json.Unmarshal(line, &h)
	switch {
	case h.Format > NewestFormat:
		return Record{}, &NewerFormatError{h.Format}
	case err != nil:
		return Record{}, err
	case makers[h.Event] == nil:
		return Record{}, fmt.Errorf("unknown event %q", h.Event)
	}
	r := Record{h.Time, makers[h.Event]()}
	if began, ok := r.Event.(*Began); ok {
		began.Format = h.Format
	}
	return r, json.Unmarshal(line, r.Event)
}
