package keeper

import (
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

// output carries what a job prints to its logs. The job writes to pipes: given
// the files themselves, "echo > /dev/stderr" would open one anew and empty it.
type output struct {
	// streams has one entry if both go to the same log, which keeps their order.
	streams []*stream
	// dispensable output is dropped where it cannot be logged.
	dispensable bool
	// broken is closed once a log that is needed could not be written.
	broken chan struct{}

	mu  sync.Mutex
	err error
}

// stream is a pipe and the log that it leads to.
type stream struct {
	inlet       int // the job's end, which the keeper closes once the job has it
	outlet, log *os.File
	pipe        syscall.RawConn
}

// buffer is guarded by output.mu. A keeper has one job at a time.
var buffer [64 << 10]byte

func openOutput(job Job) (*output, error) {
	o := &output{dispensable: job.NeedsNoDisk, broken: make(chan struct{})}
	for _, path := range slices.Compact([]string{job.Stdout, job.Stderr}) {
		s, err := openStream(path)
		if err != nil && o.dispensable {
			s, err = openStream(os.DevNull)
		}
		if err != nil {
			o.close()
			return nil, err
		}
		o.streams = append(o.streams, s)
	}
	return o, nil
}

func openStream(path string) (*stream, error) {
	log, err := openToAppend(path)
	if err != nil {
		return nil, err
	}
	// No fork can come between these calls: this goroutine alone starts jobs.
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		log.Close()
		return nil, os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	_ = syscall.SetNonblock(ends[0], true)
	s := &stream{inlet: ends[1], outlet: os.NewFile(uintptr(ends[0]), "pipe"), log: log}
	s.pipe, err = s.outlet.SyscallConn()
	return s, err
}

// inlets returns the job's standard output and standard error.
func (o *output) inlets() (stdout, stderr uintptr) {
	return uintptr(o.streams[0].inlet), uintptr(o.streams[len(o.streams)-1].inlet)
}

// follow copies whatever the job prints, from now until close.
func (o *output) follow() {
	for _, s := range o.streams {
		s.closeInlet()
		go s.pipe.Read(func(fd uintptr) (done bool) {
			for {
				if n, err := o.copy(fd, s); n <= 0 {
					return !errors.Is(err, syscall.EAGAIN)
				}
			}
		})
	}
}

// flush copies all that has been printed so far. It reads no more than a pipe
// can hold, so that a process that goes on printing cannot keep it busy.
func (o *output) flush() {
	const largestPipe = 1 << 20
	for _, s := range o.streams {
		_ = s.pipe.Control(func(fd uintptr) {
			for copied := 0; copied < largestPipe; {
				n, _ := o.copy(fd, s)
				if n <= 0 {
					return
				}
				copied += n
			}
		})
	}
}

// copy moves one buffer from a pipe to its log, and returns what the read did.
// Once a log has failed it drops all, so that no log goes on after a gap.
func (o *output) copy(pipe uintptr, s *stream) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := syscall.Read(int(pipe), buffer[:])
	if n > 0 && o.err == nil {
		_, o.err = s.log.Write(buffer[:n])
		if o.err != nil && !o.dispensable {
			close(o.broken)
		}
	}
	return n, err
}

// settle brings the logs up to date, and returns their sizes or why they lack
// some of the output.
func (o *output) settle() (sizes [2]int64, err error) {
	o.flush()
	if o.dispensable {
		return sizes, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for i := range sizes {
		sizes[i], err = o.streams[i%len(o.streams)].size()
		if err != nil {
			break
		}
	}
	return sizes, cmp.Or(o.err, err)
}

// size puts back a log that has been deleted, as by a script that begins by
// clearing its output folder. The reports in it would otherwise be lost.
func (s *stream) size() (int64, error) {
	path := s.log.Name()
	info, err := os.Stat(path)
	if err == nil {
		return info.Size(), nil
	}
	_ = os.Mkdir(filepath.Dir(path), 0o777) // a sweep's whole folder is not brought back
	restored, err := openToAppend(path)
	if err != nil {
		return 0, err
	}
	deleted := s.log
	defer deleted.Close()
	s.log = restored
	return io.Copy(restored, io.NewSectionReader(deleted, 0, math.MaxInt64))
}

// close returns once nothing is being copied any more.
func (o *output) close() {
	for _, s := range o.streams {
		s.closeInlet()
		s.outlet.Close()
		s.log.Close()
	}
}

func (s *stream) closeInlet() {
	if s.inlet >= 0 {
		syscall.Close(s.inlet)
		s.inlet = -1
	}
}
