package journal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"sweeptui/runner/store/event"
)

// ErrBusy says that another runner has the journal.
var ErrBusy = errors.New("another runner is at work on this sweep")

// Writer appends to a journal, of which there is one at a time.
type Writer struct {
	file    *os.File
	pending []byte
	// err is the first failure. Nothing is written after it, so a torn line can
	// only be the last.
	err error

	unsynced atomic.Bool
	syncErr  atomic.Pointer[error]
	closing  chan struct{}
}

// Append opens a journal for writing, creating it if need be. It first replays
// what is there, and drops a last line that was cut off.
func Append(path string, replay func(event.Record) error) (*Writer, error) {
	return appendAfter(path, nil, replay)
}

// Append is the package's Append, but replays only what the reader has not read.
func (r *Reader) Append(replay func(event.Record) error) (*Writer, error) {
	return appendAfter(r.file.Name(), r, replay)
}

func appendAfter(path string, earlier *Reader, replay func(event.Record) error) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	reader := &Reader{file: file}
	err = lock(file)
	if err == nil && earlier != nil {
		err = reader.skipTo(earlier)
	}
	if err == nil {
		err = reader.Read(replay)
	}
	if err == nil {
		err = file.Truncate(reader.offset)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	w := &Writer{file: file, closing: make(chan struct{})}
	go w.syncOften()
	return w, nil
}

// skipTo goes to where another reader of the same file stands.
func (r *Reader) skipTo(other *Reader) error {
	own, ownErr := r.file.Stat()
	others, othersErr := other.file.Stat()
	if err := cmp.Or(ownErr, othersErr); err != nil {
		return err
	}
	if !os.SameFile(own, others) || own.Size() < other.offset {
		return fmt.Errorf("%s was changed while it was being read; try again", r.file.Name())
	}
	r.offset, r.line = other.offset, other.line
	return nil
}

// lock tries for a moment, since a reader holds the lock briefly to test it.
func lock(file *os.File) error {
	for range 50 {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return nil
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return fmt.Errorf("locking %s: %w; choose a folder on another file system with --out", file.Name(), err)
		}
		time.Sleep(5 * time.Millisecond)
	}
	return ErrBusy
}

// Add queues a record for the next Flush.
func (w *Writer) Add(r event.Record) {
	if w.err == nil {
		w.pending, w.err = r.AppendLine(w.pending)
	}
}

// Flush hands the records to the kernel, where they outlive this process.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.pending) > 0 {
		_, w.err = w.file.Write(w.pending)
		w.unsynced.Store(true)
	}
	if failure := w.syncErr.Load(); failure != nil {
		w.err = cmp.Or(w.err, *failure)
	}
	w.pending = w.pending[:0]
	return w.err
}

// syncOften bounds what a power cut can take. It has a goroutine of its own,
// so that a slow disk delays no decision.
func (w *Writer) syncOften() {
	ticker := time.NewTicker(time.Second / 2)
	defer ticker.Stop()
	for {
		select {
		case <-w.closing:
			return
		case <-ticker.C:
			if w.unsynced.Swap(false) {
				if err := w.file.Sync(); err != nil {
					w.syncErr.Store(&err)
				}
			}
		}
	}
}

// Close flushes, syncs and unlocks the journal.
func (w *Writer) Close() error {
	w.closing <- struct{}{}
	return cmp.Or(w.Flush(), w.file.Sync(), w.file.Close())
}
