// Package journal stores a sweep's events in the order they were decided.
// An event is written here before anything acts on it, so replay can rebuild
// the sweep after a crash. What an event means is up to package state.
package journal

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"sweeptui/runner/store/event"
)

// Reader reads a journal, which may still be growing.
type Reader struct {
	file *os.File
	// offset is the end of the last whole line, which is the line-th.
	offset int64
	line   int
}

// Open opens a journal for reading.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	return &Reader{file: file}, err
}

// Close closes the file.
func (r *Reader) Close() { r.file.Close() }

// ErrEnough, returned by the function given to Read, ends the reading after
// that event, without error.
var ErrEnough = errors.New("enough events for now")

// Read passes on each whole event that is new since the last call. A last line
// without its end is being written or was cut off, and is left for later.
func (r *Reader) Read(apply func(event.Record) error) error {
	for line, err := range r.lines {
		if err != nil {
			return err
		}
		if line.err != nil {
			return r.explain(line.err)
		}
		err = apply(line.record)
		if err != nil && err != ErrEnough {
			return r.explain(err)
		}
		r.offset, r.line = r.offset+int64(line.length), r.line+1
		if err == ErrEnough {
			break
		}
	}
	return nil
}

// explain words an error about the line that comes next.
func (r *Reader) explain(err error) error {
	if _, newer := errors.AsType[*event.NewerFormatError](err); newer {
		return fmt.Errorf("%s: %w", r.file.Name(), err)
	}
	return fmt.Errorf("%s:%d: the journal is damaged here (%w); it is left as it is. Restore it from a copy, or keep only the lines above this one",
		r.file.Name(), r.line+1, err)
}

// HasWriter reports whether a runner holds the journal now. The kernel drops
// its lock however it dies.
func (r *Reader) HasWriter() bool {
	fd := int(r.file.Fd())
	err := syscall.Flock(fd, syscall.LOCK_SH|syscall.LOCK_NB)
	if err == nil {
		_ = syscall.Flock(fd, syscall.LOCK_UN) // closing the file would do it too
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}
