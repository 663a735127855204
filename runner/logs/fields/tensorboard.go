package fields

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"sweeptui/runner/logs/lines"
)

// Events reads the scalars of a TensorBoard file: a run of TFRecords, each
// a length, its checksum, an Event in protobuf, and its checksum.
type Events struct {
	sink    byStep
	pending []byte
	// skip is what is left of a record too long to be a scalar, such as a video.
	skip    uint64
	damaged bool
}

// NewEvents returns a reader that passes its records to the sink.
func NewEvents(sink Sink) *Events { return &Events{sink: byStep{Sink: sink}} }

// EventsHead is how many bytes IsEvents needs.
const EventsHead = recordHeader

// IsEvents reports whether a file that starts so is a TensorBoard file.
func IsEvents(head []byte) bool {
	return len(head) >= recordHeader && checksumHolds(head[:8], head[8:])
}

// Damaged reports whether reading has ended at a record with a broken length,
// after which there is no finding the next.
func (e *Events) Damaged() bool { return e.damaged }

const (
	recordHeader = 12
	recordFooter = 4
)

// Write takes the next bytes of the file.
func (e *Events) Write(data []byte) {
	if e.damaged {
		return
	}
	rest := append(e.pending, data...)
	defer func(buffer []byte) { e.pending = append(buffer[:0], rest...) }(rest)
	for {
		skipped := min(e.skip, uint64(len(rest)))
		rest, e.skip = rest[skipped:], e.skip-skipped
		if len(rest) < recordHeader {
			return
		}
		length := binary.LittleEndian.Uint64(rest)
		if !IsEvents(rest) {
			e.damaged = true
			return
		}
		if length <= lines.Longest {
			if uint64(len(rest)) < recordHeader+length+recordFooter {
				return
			}
			if payload := rest[recordHeader:][:length]; checksumHolds(payload, rest[recordHeader+length:]) {
				e.event(payload)
			}
		}
		rest, e.skip = rest[recordHeader:], length+recordFooter
	}
}

// Flush passes on the scalars of the latest step.
func (e *Events) Flush() { e.sink.flush() }

func checksumHolds(data, checksum []byte) bool {
	crc := crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
	return (crc>>15|crc<<17)+0xa282ead8 == binary.LittleEndian.Uint32(checksum)
}

// Field numbers in TensorBoard's event.proto, summary.proto and tensor.proto.
const (
	eventStep, eventSummary                            = 2, 5
	summaryValue                                       = 1
	valueTag, valueSimple, valueTensor                 = 1, 2, 8
	tensorType, tensorContent, tensorFloat, tensorReal = 1, 4, 5, 6
	typeFloat, typeDouble                              = 1, 2
)

func (e *Events) event(message []byte) {
	var step float64
	var scalars []Field
	for number, content := range protoFields(message) {
		switch number {
		case eventStep:
			n, _ := protowire.ConsumeVarint(content)
			step = float64(int64(n))
		case eventSummary:
			for number, value := range protoFields(content) {
				if f, ok := scalar(value); ok && number == summaryValue {
					scalars = append(scalars, f)
				}
			}
		}
	}
	for _, f := range scalars {
		e.sink.Record(&Record{Form: Scalars, Fields: []Field{{Name: "step", Value: step}, f}})
	}
}

func scalar(message []byte) (f Field, ok bool) {
	for number, content := range protoFields(message) {
		switch number {
		case valueTag:
			f.Name = string(content)
		case valueSimple:
			f.Value, ok = oneFloat(typeFloat, content)
		case valueTensor:
			var dtype uint64
			for number, part := range protoFields(content) {
				switch number {
				case tensorType:
					dtype, _ = protowire.ConsumeVarint(part)
				case tensorContent, tensorFloat, tensorReal:
					f.Value, ok = oneFloat(dtype, part)
				}
			}
		}
	}
	return f, ok
}

func oneFloat(dtype uint64, data []byte) (float64, bool) {
	switch {
	case dtype == typeFloat && len(data) == 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), true
	case dtype == typeDouble && len(data) == 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(data)), true
	}
	return 0, false
}

// protoFields yields each field of a message with its bytes, less any length.
func protoFields(message []byte) iter.Seq2[protowire.Number, []byte] {
	return func(yield func(protowire.Number, []byte) bool) {
		for rest := message; len(rest) > 0; {
			number, kind, n := protowire.ConsumeField(rest)
			if n < 0 {
				return
			}
			_, _, tag := protowire.ConsumeTag(rest)
			content := rest[tag:n]
			if kind == protowire.BytesType {
				content, _ = protowire.ConsumeBytes(content)
			}
			if !yield(number, content) {
				return
			}
			rest = rest[n:]
		}
	}
}
