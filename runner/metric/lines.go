package metric

import "bytes"

// ending is what ended a line.
type ending uint8

const (
	newline ending = iota
	// carriageReturn alone means that the line will be drawn over.
	carriageReturn
)

// splitter cuts a stream into lines, the same however it is cut into reads.
// Its memory is bounded by MaxLine.
type splitter struct {
	pending []byte
	tooLong bool
	// afterReturn holds a line back until the next byte tells "\r" from "\r\n".
	afterReturn bool
}

func (s *splitter) write(data []byte, line func(string, ending)) {
	nextNewline := -1 // remembered, or each "\r" would search for it anew
	for len(data) > 0 {
		if s.afterReturn {
			if s.afterReturn = false; data[0] != '\n' {
				s.emit(nil, carriageReturn, line)
			}
		}
		if nextNewline < 0 {
			if nextNewline = bytes.IndexByte(data, '\n'); nextNewline < 0 {
				nextNewline = len(data)
			}
		}
		end := bytes.IndexByte(data[:nextNewline], '\r')
		switch {
		case end >= 0:
			s.hold(data[:end])
			s.afterReturn = true
		case nextNewline == len(data):
			s.hold(data)
			return
		default:
			end = nextNewline
			s.emit(data[:end], newline, line)
		}
		data, nextNewline = data[end+1:], nextNewline-end-1
	}
}

func (s *splitter) hold(data []byte) {
	if s.tooLong = s.tooLong || len(s.pending)+len(data) > MaxLine; !s.tooLong {
		s.pending = append(s.pending, data...)
	}
}

func (s *splitter) emit(rest []byte, end ending, line func(string, ending)) {
	// No text holds a NUL, so such a line is binary data.
	if s.hold(rest); !s.tooLong && bytes.IndexByte(s.pending, 0) < 0 {
		line(string(s.pending), end)
	}
	s.pending, s.tooLong = s.pending[:0], false
}

// close passes on a last line that has no ending, if that is to be trusted.
func (s *splitter) close(trusted bool, line func(string, ending)) {
	if len(s.pending) > 0 && (trusted || s.afterReturn) {
		s.emit(nil, newline, line)
	}
	*s = splitter{}
}
