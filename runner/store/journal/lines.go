package journal

import (
	"bytes"
	"io"
	"slices"

	"sweeptui/runner/store/event"
)

// Parsing a journal takes longer than folding it, so a few chunks are parsed
// ahead, each on a goroutine of its own.
const (
	chunkSize   = 256 << 10
	chunksAhead = 4
)

// line is one whole line, parsed.
type line struct {
	record event.Record
	err    error
	length int
}

// chunk is some whole lines. Its buffers are used again for a later chunk.
type chunk struct {
	text   []byte
	lines  []line
	parsed chan struct{}
}

// lines yields the whole lines from the reader's offset to the file's present end.
func (r *Reader) lines(yield func(line, error) bool) {
	info, err := r.file.Stat()
	if err != nil {
		yield(line{}, err)
		return
	}
	var queue []*chunk
	for next, spare := r.offset, new(chunk); ; {
		if err := spare.read(io.NewSectionReader(r.file, next, max(info.Size()-next, 0))); err != nil {
			yield(line{}, err)
			return
		}
		if len(spare.text) > 0 {
			next, queue = next+int64(len(spare.text)), append(queue, spare)
			spare.parsed = make(chan struct{})
			go spare.parse()
			if len(queue) < chunksAhead {
				spare = new(chunk)
				continue
			}
		}
		if len(queue) == 0 {
			return
		}
		spare, queue = queue[0], queue[1:]
		<-spare.parsed
		for _, l := range spare.lines {
			if !yield(l, nil) {
				return
			}
		}
	}
}

// read takes the first whole lines of the source, and at least one if there is any.
func (c *chunk) read(source *io.SectionReader) error {
	for size := chunkSize; ; size *= 2 {
		length := int(min(int64(size), source.Size()))
		c.text = slices.Grow(c.text[:0], length)[:length]
		n, err := source.ReadAt(c.text, 0)
		if err != nil && err != io.EOF {
			return err
		}
		c.text = c.text[:bytes.LastIndexByte(c.text[:n], '\n')+1]
		if len(c.text) > 0 || n < size {
			return nil
		}
	}
}

func (c *chunk) parse() {
	defer close(c.parsed)
	var parser event.Parser
	c.lines = c.lines[:0]
	for text := range bytes.Lines(c.text) {
		record, err := parser.Parse(text)
		c.lines = append(c.lines, line{record, err, len(text)})
	}
}
