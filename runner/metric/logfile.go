package metric

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// logFile follows one file that a trial may append to, or write anew.
type logFile struct {
	path   string
	format format
	// open returns a fresh format that passes its records to the function.
	open   func(record func([]field)) format
	record func([]field)

	offset   int64
	modified time.Time
	// head and tail are the first and the last bytes read. If the file no longer
	// has them in place, it was written anew.
	head, tail []byte

	// A file that is written anew often starts with the records that it had.
	records, skip int
	first         uint64
	reread        int
}

const fingerprintSize = 256

// ignoreContent makes the follower pass over what an earlier run wrote.
func (f *logFile) ignoreContent(info os.FileInfo) {
	file, err := os.Open(f.path)
	if err != nil {
		return
	}
	defer file.Close()
	f.offset, f.modified = info.Size(), info.ModTime()
	size := min(f.offset, fingerprintSize)
	f.head, f.tail = readAt(file, 0, size), readAt(file, f.offset-size, size)
	if table, ok := f.format.(*separated); ok {
		header, _, _ := bytes.Cut(readAt(file, 0, 64<<10), []byte("\n"))
		table.write(append(header, '\n'))
	}
}

func readAt(file *os.File, offset, size int64) []byte {
	data, _ := io.ReadAll(io.NewSectionReader(file, offset, size))
	return data
}

// read takes one buffer of what is new, and reports whether there was any.
func (f *logFile) read(buffer []byte) bool {
	file, err := os.Open(f.path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == f.offset && info.ModTime().Equal(f.modified) {
		return false
	}
	// Only a write from the start touches a file without making it longer.
	if info.Size() <= f.offset || !bytes.Equal(readAt(file, 0, int64(len(f.head))), f.head) ||
		!bytes.Equal(readAt(file, f.offset-int64(len(f.tail)), int64(len(f.tail))), f.tail) {
		f.restart()
	}
	n, _ := file.ReadAt(buffer, f.offset)
	data := buffer[:n]
	if after, err := file.Stat(); err == nil {
		f.modified = after.ModTime()
	}
	f.offset += int64(n)
	f.head = append(f.head, data[:min(n, fingerprintSize-len(f.head))]...)
	f.tail = append(f.tail, data[max(n-fingerprintSize, 0):]...)
	f.tail = f.tail[max(len(f.tail)-fingerprintSize, 0):]
	f.format.write(data)
	return n > 0
}

func (f *logFile) restart() {
	f.offset, f.head, f.tail, f.reread, f.skip = 0, nil, nil, 0, f.records
	f.format = f.open(f.take)
}

// take passes on a record unless it was passed on before a rewrite.
func (f *logFile) take(fields []field) {
	if f.reread++; f.reread == 1 {
		var sum uint64 // of the values alone, since the columns may have moved
		for _, field := range fields {
			sum += math.Float64bits(field.value)
		}
		if sum != f.first {
			f.first, f.skip, f.records = sum, 0, 0
		}
	}
	if f.reread > f.skip {
		f.records++
		f.record(fields)
	}
}

// structuredFormat returns how to read a file of records, or nil for a file
// of any other kind.
func structuredFormat(path string) func(record func([]field)) format {
	if strings.Contains(filepath.Base(path), "tfevents") {
		return func(record func([]field)) format { return &eventFile{record: record} }
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv":
		return func(record func([]field)) format { return &separated{record: record} }
	case ".jsonl", ".ndjson", ".json":
		return func(record func([]field)) format { return &jsonLines{record: record} }
	}
	return nil
}
