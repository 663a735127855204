package logs

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sweeptui/runner/logs/fields"
)

// content reads a log file in the format that its first bytes show, whatever
// its name: TensorBoard's events, or text.
type content struct {
	*source
	// head holds the first bytes until there are enough to tell.
	head []byte
	size int64

	events *fields.Events
	text   *textReader
	// decoded passes text on in UTF-8, without a byte order mark.
	decoded io.Writer
	binary  bool
	// before read the file until it was cut. Its rows may go on without a header.
	before *textReader
}

func (c *content) write(data []byte) {
	c.size += int64(len(data))
	if c.events == nil && c.text == nil {
		// The length that starts an event file has a NUL by its fourth byte.
		c.head = append(c.head, data...)
		if len(c.head) < 4 || len(c.head) < fields.EventsHead && bytes.IndexByte(c.head, 0) >= 0 {
			return
		}
		c.begin()
		return
	}
	if c.events != nil {
		c.events.Write(data)
	} else {
		_, _ = c.decoded.Write(data) // neither the decoder nor the reader fails
	}
}

func (c *content) begin() {
	head := c.head
	if fields.IsEvents(head) {
		c.file.events, c.events = true, fields.NewEvents(c.source)
	} else {
		c.text = newTextReader(c.source)
		c.text.fields.InFile(mlflowName(c.file.path))
		if c.before != nil {
			c.text.fields.KeepHeaders(c.before.fields)
			c.before = nil
		}
		c.decoded = transform.NewWriter(c.text, unicode.BOMOverride(transform.Nop))
		c.binary = bytes.IndexByte(head[:min(len(head), fields.EventsHead)], 0) >= 0 && head[0] < 0xFE
	}
	c.head, c.size = nil, 0
	c.write(head)
}

// mlflowName returns the metric that a file would hold in MLflow's file store,
// where its path below "metrics" is the name.
func mlflowName(path string) string {
	if cut := strings.LastIndex(path, "/metrics/"); cut >= 0 {
		return path[cut+len("/metrics/"):]
	}
	return filepath.Base(path)
}

func (c *content) idle() {
	if c.events != nil {
		c.events.Flush()
	} else if c.text != nil {
		c.text.idle()
	}
}

// skipTo ends what an earlier run wrote, all of which was read or only its start.
func (c *content) skipTo(all bool) {
	c.idle()
	if c.events != nil {
		c.events = fields.NewEvents(c.source)
	} else if c.text != nil {
		c.text.splitter.Close(all, c.text)
		c.idle()
	}
}

func (c *content) close(clean bool) {
	if c.events == nil && c.text == nil {
		c.begin()
	}
	c.idle()
	if c.text != nil {
		c.text.close(clean)
	} else if c.events.Damaged() {
		c.tell("a TensorBoard file is damaged, and what follows the damage is lost")
	}
}
