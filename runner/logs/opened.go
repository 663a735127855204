package logs

import (
	"cmp"
	"os"
	"sync"
	"time"
)

// logs is the files of a Source, and how far they have been read.
type logs struct {
	*reading
	outputs []*output
	files   *logFiles // nil if the outputs are read
	// preferred takes the place of the outputs once it has found its file.
	preferred *logFiles
}

func openLogs(source Source, into *reading) *logs {
	l := &logs{reading: into}
	if source.From != "" {
		l.files = newLogFiles(source.From, source, into)
		return l
	}
	if source.Preferred != "" {
		l.preferred = newLogFiles(EscapeGlob(source.Preferred), source, into)
	}
	for _, stream := range source.Streams {
		l.outputs = append(l.outputs, &output{Stream: stream, text: newTextReader(into.newSource(nil))})
	}
	return l
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// readAll reads all that is new, a buffer of each file at a time. After each
// round it calls between, with whether that found anything. The last read opens
// each file anew, since on NFS only that is sure to see what another node wrote.
func (l *logs) readAll(last bool, between func(more bool)) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	if l.files != nil {
		l.files.discover(time.Time{})
	}
	for _, o := range l.outputs {
		if last {
			o.closeFile()
		}
	}
	for more := true; more; {
		more = false
		for _, o := range l.outputs {
			// The file is looked for after the read, since it is made before the output that repeats it.
			data := o.read(buffer[:], last)
			if l.prefer() {
				break
			}
			_, _ = o.text.Write(data) // it never fails
			more = more || len(data) > 0
		}
		more = l.files != nil && l.files.read(buffer[:], last) || more
		between(more)
	}
}

// prefer turns from the outputs to the preferred file, if that has appeared.
func (l *logs) prefer() bool {
	if l.preferred == nil {
		return false
	}
	l.preferred.discover(time.Time{})
	if len(l.preferred.files) == 0 {
		return false
	}
	for _, o := range l.outputs {
		o.closeFile()
	}
	for _, s := range l.series {
		s.forgetOutput()
	}
	l.outputs, l.files, l.preferred = nil, l.preferred, nil
	return true
}

// positions yields the path of each file, and how far it has been read.
func (l *logs) positions(yield func(string, int64) bool) {
	for _, o := range l.outputs {
		if !yield(o.Path, o.Offset) {
			return
		}
	}
	for i := 0; l.files != nil && i < len(l.files.files); i++ {
		if f := l.files.files[i]; !f.ignored() && !yield(f.file.path, f.offset) {
			return
		}
	}
}

func (l *logs) bytesRead() (sum int64) {
	for _, offset := range l.positions {
		sum += offset
	}
	return sum
}

func (l *logs) bytesWritten() (sum int64) {
	for path := range l.positions {
		if info, err := os.Stat(path); err == nil {
			sum += info.Size()
		}
	}
	return sum
}

// close ends every series, with an error if a log could not be read. Only after
// a clean exit can a last line without an ending be taken for whole.
func (l *logs) close(clean bool) (err error) {
	if l.files != nil {
		err = l.files.close(clean)
	}
	for _, o := range l.outputs {
		err = cmp.Or(err, o.close(clean))
	}
	for _, s := range l.series {
		s.close()
		s.err = cmp.Or(s.failure(), err)
	}
	return err
}
