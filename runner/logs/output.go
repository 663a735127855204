package logs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// output follows one of the files that take a trial's stdout and stderr.
type output struct {
	Stream
	text    *textReader
	file    *os.File
	written time.Time
	// err says why the last try to read it failed.
	err error
}

// read returns one buffer of what is new. The last read trusts no size,
// since NFS caches that for up to a minute.
func (o *output) read(buffer []byte, last bool) []byte {
	if o.file == nil {
		if info, err := os.Stat(o.Path); !last && (err != nil || info.Size() <= o.Offset) {
			return nil
		}
		o.file, o.err = os.Open(o.Path)
		if o.err != nil {
			return nil // the next poll tries again
		}
	}
	n, err := o.file.ReadAt(buffer, o.Offset)
	if err != io.EOF {
		o.err = err
	}
	if n == 0 {
		o.rest()
		return nil
	}
	o.Offset, o.written = o.Offset+int64(n), time.Now()
	return buffer[:n]
}

// rest takes a poll that found nothing new.
func (o *output) rest() {
	if time.Since(o.written) > scanEvery {
		o.text.idle()
	}
	if info, err := o.file.Stat(); err == nil && info.Size() < o.Offset {
		o.text.tell("a trial's output was cut short while it ran, as by > /dev/stderr, so reports may be lost")
		o.Offset = 0
	}
}

func (o *output) closeFile() {
	if o.file != nil {
		o.file.Close()
		o.file = nil
	}
}

// close ends the stream, and returns why it could not be read to its end.
func (o *output) close(clean bool) error {
	o.closeFile()
	o.text.close(clean)
	if o.err == nil || errors.Is(o.err, fs.ErrNotExist) {
		return nil
	}
	return &UnreadableError{o.Path, o.err}
}
