// Package lines is the first stage of reading a log. It cuts bytes into lines,
// and tells what a line says from what a logger or a progress bar drew around it.
package lines

import "strings"

// Longest is the length in bytes beyond which a line is passed over.
const Longest = 1 << 20

// Ending is what ended a line.
type Ending uint8

const (
	Newline Ending = iota
	// Return, a carriage return alone, means that the line will be drawn over.
	Return
)

// Handler takes the lines that a Splitter finds.
type Handler interface {
	Line(text string, end Ending)
	// Junk takes a line that is binary, or the start of one that is too long.
	Junk(text string)
}

// Splitter cuts a stream into lines, the same however it is cut into writes.
// Its memory is bounded by Longest.
type Splitter struct {
	pending []byte
	tooLong bool
	// afterReturn holds a line back until the next byte tells "\r" from "\r\n".
	afterReturn bool
}

// Write passes on the lines that data completes.
func (s *Splitter) Write(data []byte, to Handler) {
	// One copy and one search for each rare byte serve all the lines in data.
	text := string(data)
	binary := strings.IndexByte(text, 0) >= 0
	nextNewline, nextReturn := -1, -1
	for at := 0; at < len(text); {
		if s.afterReturn && text[at] != '\n' {
			s.emit("", Return, to)
		}
		if nextNewline < at {
			nextNewline = indexFrom(text, at, '\n')
		}
		if nextReturn < at {
			nextReturn = indexFrom(text, at, '\r')
		}
		end := min(nextNewline, nextReturn)
		line := text[at:end]
		switch {
		case end == len(text):
			s.hold(line)
		case end == nextReturn:
			s.hold(line)
			s.afterReturn = true
		case binary || len(s.pending) > 0 || s.afterReturn || len(line) > Longest:
			s.emit(line, Newline, to)
		default:
			to.Line(line, Newline)
		}
		at = end + 1
	}
}

// indexFrom returns where the byte next occurs, or the length of the text.
func indexFrom(text string, from int, c byte) int {
	if i := strings.IndexByte(text[from:], c); i >= 0 {
		return from + i
	}
	return len(text)
}

func (s *Splitter) hold(text string) {
	room := Longest - len(s.pending)
	s.tooLong = s.tooLong || len(text) > room
	s.pending = append(s.pending, text[:min(len(text), room)]...)
}

func (s *Splitter) emit(rest string, end Ending, to Handler) {
	s.hold(rest)
	// No text holds a NUL.
	if line := string(s.pending); s.tooLong || strings.IndexByte(line, 0) >= 0 {
		to.Junk(line)
	} else {
		to.Line(line, end)
	}
	*s = Splitter{pending: s.pending[:0]}
}

// Close passes on a last line that has no ending, if it is known to be whole.
func (s *Splitter) Close(whole bool, to Handler) {
	if len(s.pending) > 0 && (whole || s.afterReturn) {
		s.emit("", Newline, to)
	}
	*s = Splitter{}
}

// Pending returns the start of a line that has no ending yet.
func (s *Splitter) Pending() []byte { return s.pending }
