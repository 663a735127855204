package metric

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// eventFile reads the scalars of a TensorBoard file: a run of TFRecords, each
// a length, its checksum, an Event in protobuf, and its checksum.
type eventFile struct {
	record  func([]field)
	pending []byte
	// skip is what is left of a record too long to be a scalar, such as a video.
	skip uint64
	// damaged files end at the damage: there is no finding the next record.
	damaged bool
}

const (
	recordHeader = 12
	recordFooter = 4
)

func (e *eventFile) write(data []byte) {
	if e.damaged {
		return
	}
	rest := append(e.pending, data...)
	defer func(buffer []byte) { e.pending = append(buffer[:0], rest...) }(rest)
	for {
		skipped := min(e.skip, uint64(len(rest)))
		if rest, e.skip = rest[skipped:], e.skip-skipped; len(rest) < recordHeader {
			return
		}
		length := binary.LittleEndian.Uint64(rest)
		if e.damaged = !checksumHolds(rest[:8], rest[8:]); e.damaged {
			return
		}
		if length <= MaxLine {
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

func (e *eventFile) close(bool) {}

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

func (e *eventFile) event(message []byte) {
	fields := []field{{name: "step"}}
	for number, content := range protoFields(message) {
		switch number {
		case eventStep:
			step, _ := protowire.ConsumeVarint(content)
			fields[0].value = float64(int64(step))
		case eventSummary:
			for number, value := range protoFields(content) {
				if f, ok := scalar(value); ok && number == summaryValue {
					fields = append(fields, f)
				}
			}
		}
	}
	if len(fields) > 1 {
		e.record(fields)
	}
}

func scalar(message []byte) (f field, ok bool) {
	for number, content := range protoFields(message) {
		switch number {
		case valueTag:
			f.name = string(content)
		case valueSimple:
			f.value, ok = oneFloat(typeFloat, content)
		case valueTensor:
			var dtype uint64
			for number, part := range protoFields(content) {
				switch number {
				case tensorType:
					dtype, _ = protowire.ConsumeVarint(part)
				case tensorContent, tensorFloat, tensorReal:
					f.value, ok = oneFloat(dtype, part)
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
