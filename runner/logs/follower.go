package logs

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"sweeptui/sched/score"
)

// Source says where one attempt of a trial writes.
type Source struct {
	// Streams are the files that take its output.
	Streams []Stream
	// From is a path, glob or folder of log files to read instead.
	From string
	// Preferred is a log file that is read instead of Streams from the moment
	// that it exists. From comes before both.
	Preferred string
	// Exact means that those files hold what a script reported call by call. Each
	// key is then a series, and each line with it a report, with nothing guessed.
	Exact bool
	// Stale is the time up to which those files hold earlier runs' values.
	Stale time.Time
}

// Stream is a file of output, and where in it the attempt begins.
type Stream struct {
	Path   string
	Offset int64
}

// Batch is what a Follower has found since its last one.
type Batch struct {
	Reports []Report
	// Samples are values of Query.Named that have come after the report of their step.
	Samples []Sample
	// Ending is why the script says that it has stopped. Only the last batch has one.
	Ending score.Ending
	// Numbers, if set, are the last values of all that the trial has printed.
	Numbers []Number
	// Stepless means that a step was asked for, but reports had to be counted.
	Stepless bool
	// Notices say what was dropped or is doubtful. Each is sent once.
	Notices []string
	// Err is an *AmbiguousError or an *UnreadableError. No report follows.
	Err error
	// Last is set on the batch that follows the end of the trial.
	Last bool
}

// Follower reads what one attempt writes, while it does.
type Follower struct {
	logs       *logs
	series     *series
	ended      chan bool
	streams    []Stream
	companions []*companion
	// step is that of the last report that was sent.
	step float64
	// watched are the streams that the alarm may watch.
	watched []*output
	// bell is nil unless the streams are so quiet that the alarm watches them.
	bell chan struct{}

	behind, asked atomic.Bool
	// owed is how much had been written when Behind was asked, or 0.
	owed int64

	scanned, numbered time.Time
	unsent            bool // something was read since the numbers were sent
}

const (
	// pollEvery is for streams that are being written, where a watch would wake
	// the follower for each line. It is most of the delay of a verdict.
	pollEvery = 25 * time.Millisecond
	// scanEvery is for quiet streams, and for log files, which cost a walk of
	// their folder.
	scanEvery = 200 * time.Millisecond
)

// NewFollower must be called before the attempt starts, to see which log files
// are there already.
func NewFollower(q Query, source Source) *Follower {
	l := openLogs(source, newReading(q))
	return &Follower{logs: l, series: l.series[0], watched: l.outputs, streams: slices.Clone(source.Streams), companions: newCompanions(q, source), ended: make(chan bool, 1)}
}

// End tells the follower to read what is left and send its last batch. Only
// after a clean exit can a last line without an ending be taken for whole.
func (f *Follower) End(clean bool) { f.ended <- clean }

// Behind reports whether output has been written that is not yet read, in which
// case silence proves nothing. What is written after the question was first
// asked is no excuse, or endless chatter would be one for ever. Any goroutine
// may call it.
func (f *Follower) Behind() bool {
	f.asked.Store(true)
	return f.behind.Load()
}

// keepPace takes a round of reading, and whether that found anything.
func (f *Follower) keepPace(more bool) {
	if !more || len(f.series.reports) > 0 {
		f.asked.Store(false)
		f.owed = 0
	}
	if f.owed == 0 && f.asked.Load() {
		f.owed = f.logs.bytesWritten()
	}
	f.behind.Store(more && (f.owed == 0 || f.logs.bytesRead() < f.owed))
}

// Run sends batches until after End.
func (f *Follower) Run(send func(Batch)) {
	timer := time.NewTimer(pollEvery)
	defer timer.Stop()
	for stirred := time.Now(); ; {
		select {
		case clean := <-f.ended:
			f.watch(false) // before the next attempt can watch the same files
			f.finish(clean, send)
			return
		case <-f.bell:
		case <-timer.C:
		}
		// The watch comes first, so that no write falls between it and the poll.
		f.watch(time.Since(stirred) > 3*pollEvery)
		if f.poll(send, false) {
			stirred = time.Now()
			f.watch(false)
		}
		pause := pollEvery
		if f.bell != nil {
			pause = scanEvery
		}
		// All followers wake together, which costs an idle sweep one wake-up.
		timer.Reset(pause - time.Since(epoch)%pause)
	}
}

var epoch = time.Now()

func (f *Follower) watch(quiet bool) {
	switch {
	case quiet && f.bell == nil:
		f.bell = make(chan struct{}, 1)
		for _, s := range f.watched {
			sharedAlarm().set(s.Path, f.bell)
		}
	case !quiet && f.bell != nil:
		f.bell = nil
		for _, s := range f.watched {
			sharedAlarm().clear(s.Path)
		}
	}
}

// poll reads all that is new, and reports whether there was any.
func (f *Follower) poll(send func(Batch), last bool) (found bool) {
	if f.logs.files != nil && !last && time.Since(f.scanned) < scanEvery/2 {
		return false
	}
	f.scanned = time.Now()
	f.logs.readAll(last, func(more bool) {
		f.keepPace(more)
		found, f.unsent = found || more, f.unsent || more
		const numbersEvery = 2 * time.Second
		s, withNumbers := f.series, f.unsent && time.Since(f.numbered) > numbersEvery
		if withNumbers || len(s.reports) > 0 || len(s.notices.fresh) > 0 || more && s.err != nil {
			for _, c := range f.companions {
				c.read(false)
			}
			send(f.batch(withNumbers))
		}
	})
	return found
}

func (f *Follower) finish(clean bool, send func(Batch)) {
	f.numbered = time.Now()
	f.poll(send, true)
	f.logs.close(clean)
	for _, c := range f.companions {
		f.series.notices.fresh = append(f.series.notices.fresh, c.close(clean)...)
	}
	last := f.batch(true)
	for _, c := range f.companions {
		last.Samples = c.takeUpTo(math.Inf(1), last.Samples)
	}
	if clean && f.series.count > 0 {
		last.Ending = statedEnding(f.streams)
	}
	last.Last = true
	send(last)
}

func (f *Follower) batch(withNumbers bool) Batch {
	s := f.series
	b := Batch{Reports: s.reports, Notices: s.notices.fresh, Err: s.failure(), Stepless: s.stepless}
	if _, ambiguous := s.err.(*AmbiguousError); ambiguous {
		b.Reports = nil
	}
	s.reports, s.notices.fresh = nil, nil
	for _, c := range f.companions {
		if len(b.Reports) == 0 {
			b.Samples = c.takeUpTo(f.step, b.Samples)
		}
		for i, report := range b.Reports {
			b.Reports[i].Beside = c.takeUpTo(report.Step, c.takeUpTo(f.step, report.Beside))
		}
	}
	if len(b.Reports) > 0 {
		f.step = b.Reports[len(b.Reports)-1].Step
	}
	if withNumbers {
		b.Numbers, f.numbered, f.unsent = f.logs.catalog.numbers.list(), time.Now(), false
	}
	return b
}
