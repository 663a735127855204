package logs

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"time"

	"sweeptui/runner/logs/fields"
)

// logFile follows one file that a trial may append to, touch, cut or write anew.
type logFile struct {
	*source
	// name is the file's place under the folder that it was found in. It is empty
	// for a file that was named itself, and so is read whatever it holds.
	name    string
	content *content

	offset   int64
	modified time.Time
	// head and tail are the first and the last bytes read. If the file no longer
	// has them in place, it was written anew.
	head, tail []byte
	// earlier is the start of what an earlier run left, until the file changes.
	earlier []byte
	rows    rows

	// credited means that a record has counted.
	credited bool
	// retouched means that it changed, and yet held an earlier run's rows.
	retouched bool
	// prose means that it was passed over although it holds the metric.
	prose bool
	err   error
}

// fingerprintSize is large enough to cover a file that holds only the latest values.
const fingerprintSize = 4 << 10

// passOver takes what the file holds for an earlier run's. Its rows are known
// again after a rewrite as far as they lie within the given number of bytes.
func (f *logFile) passOver(info os.FileInfo, most int64) {
	f.offset, f.modified = info.Size(), info.ModTime()
	file, err := os.Open(f.file.path)
	if err != nil {
		return
	}
	defer file.Close()
	size := min(f.offset, fingerprintSize)
	f.earlier = readAt(file, 0, min(f.offset, max(most, size)))
	f.head, f.tail = slices.Clone(f.earlier[:min(int(size), len(f.earlier))]), readAt(file, f.offset-size, size)
}

func readAt(file *os.File, offset, size int64) []byte {
	data, _ := io.ReadAll(io.NewSectionReader(file, offset, size))
	return data
}

// read takes one buffer of what is new, and reports whether there was any. Only
// a fresh open is sure to see what another node wrote on NFS, which the last
// read therefore does whatever size the file seems to have.
func (f *logFile) read(buffer []byte, last bool) bool {
	unchanged := func(info os.FileInfo) bool { return info.Size() == f.offset && info.ModTime().Equal(f.modified) }
	if info, err := os.Stat(f.file.path); !last && (err != nil || unchanged(info)) {
		return false
	}
	file, err := os.Open(f.file.path)
	f.err = err
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || unchanged(info) {
		return false
	}
	f.recall()
	if info.Size() < f.offset || !bytes.Equal(readAt(file, 0, int64(len(f.head))), f.head) ||
		!bytes.Equal(readAt(file, f.offset-int64(len(f.tail)), int64(len(f.tail))), f.tail) {
		f.restart()
	}
	n, err := file.ReadAt(buffer, f.offset)
	if err != io.EOF {
		f.err = err
	}
	data := buffer[:n]
	f.offset, f.modified = f.offset+int64(n), info.ModTime()
	f.head = append(f.head, data[:min(n, fingerprintSize-len(f.head))]...)
	f.tail = append(f.tail, data[max(n-fingerprintSize, 0):]...)
	f.tail = f.tail[max(len(f.tail)-fingerprintSize, 0):]
	f.content.write(data)
	return n > 0
}

// recall reads what an earlier run left, for its header and to know its rows.
func (f *logFile) recall() {
	if f.content != nil {
		return
	}
	f.content = &content{source: f.source}
	if len(f.earlier) == 0 {
		return
	}
	f.rows.earlier = true
	f.content.write(f.earlier)
	f.content.skipTo(int64(len(f.earlier)) == f.offset)
	f.rows.earlier, f.rows.partly = false, int64(len(f.earlier)) < f.offset
	f.earlier, f.retouched = nil, len(f.rows.known) > 0
}

func (f *logFile) restart() {
	f.content.idle()
	if f.rows.partly {
		f.tell("%s was written anew, and is too large to tell all of an earlier run's rows from new ones", f.shortName())
	}
	f.offset, f.head, f.tail = 0, nil, nil
	f.content = &content{source: f.source, before: cmp.Or(f.content.text, f.content.before)}
	f.rows.reread()
}

// admit reports whether a record counts.
func (f *logFile) admit(r *fields.Record, kinds []*kind) bool {
	wanted := f.watch != nil || len(f.series) > 1 || slices.ContainsFunc(f.series, func(s *series) bool { return s.wants(kinds) })
	// A folder holds many things, of which only tables of values are logs.
	if f.name != "" && r.Form < fields.Stored && r.Form != fields.Object && f.pattern() == nil {
		f.prose = f.prose || wanted
		return false
	}
	isNew := !f.rows.earlier
	if wanted && len(f.series) == 1 {
		isNew = f.rows.isNew(fingerprint(r, kinds, f.series[0]))
	}
	f.credited = f.credited || isNew
	f.retouched = f.retouched && !(isNew && wanted)
	return isNew
}

// ignored reports whether a file in a folder has shown itself to be no log.
func (f *logFile) ignored() bool {
	const enough = 256 << 10
	return f.name != "" && !f.credited && !f.retouched && f.content != nil && (f.content.binary || f.content.size > enough && f.content.events == nil)
}
