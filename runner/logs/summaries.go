package logs

import (
	"math"
	"slices"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/vocab"
)

// summaries is the rule that a summary replaces what it sums up. It holds the
// latest batch of an evaluation, and the first values that bars come to rest on,
// until it is plain that no line of summary follows.
type summaries struct {
	link
	bars []*bar
	// frames counts the drawings of bars that showed the metric.
	frames int
	// settled are the values that bars have come to rest on.
	settled []printed
	// lines counts the values that had a line of their own. Where that is the
	// rule, a bar which shows the metric too only repeats it.
	lines int
	// barsCount means that bars have shown it for an epoch, and no such line came.
	barsCount bool

	batches batches
	// trained is the inner counter of the last line of training.
	trained struct {
		counters vocab.Counters
		value    float64
	}
}

// batches are those of an evaluation that prints a line for some of them.
type batches struct {
	// last is the latest of them, and lines their number.
	last  printed
	lines int
	done  float64
	// whole means that the value stands for all of the batches.
	whole bool
}

// passBy takes a record without the metric. Of v, only the stamp and the stream are set.
func (s *summaries) passBy(r *fields.Record, found finding, v printed) {
	if r.Frame != nil {
		v.stream.bar.draw(frame{Frame: *r.Frame}, s.settle)
	}
	s.noteTraining(r, found)
	s.releaseIfTrainingGoesOn(r, found, v.stamp)
}

func (s *summaries) noteTraining(r *fields.Record, found finding) {
	if found.inner >= 0 && found.measure != nil && !found.measure.heldOut() {
		s.trained.counters, s.trained.value = r.Counters&^vocab.Epoch, r.Fields[found.inner].Value
	}
}

// countsOwnBatches reports whether a line of an evaluation has training's counter
// but counts anew, as "valid step 0" does after "train step 900".
func (s *summaries) countsOwnBatches(r *fields.Record, found finding) bool {
	if r.Total > 0 || found.inner < 0 || r.Counters&^vocab.Epoch != s.trained.counters {
		return false
	}
	return s.batches.lines > 0 || r.Fields[found.inner].Value < s.trained.value
}

// takeFrame takes a value from one drawing of a bar.
func (s *summaries) takeFrame(r *fields.Record, found finding, v printed) {
	spans := spansTraining(v, found)
	if spans {
		s.barsCount = s.lines == 0
		s.notice("is on one bar for all of training, so it counts whenever it changes")
	}
	s.frames++
	v.stream.bar.draw(frame{Frame: *r.Frame, printed: v, hasValue: true, done: r.Done, total: r.Total, spansTraining: spans}, s.settle)
	s.releaseIfTrainingGoesOn(r, found, v.stamp)
}

// takeLine takes a value from a line that stays, be it a batch's or a summary.
func (s *summaries) takeLine(r *fields.Record, found finding, v printed) {
	if r.Overdrawn {
		v.stream.bar.drawOver(v.stamp, s.settle)
	}
	// A line that starts with a value of training is one of training, whatever follows.
	evaluating, counters := found.measure != nil && found.measure.saysHeldOut(), v.kind.counters
	v.amidTraining = !evaluating && counters&^vocab.Epoch != 0 && (r.Total > 0 || counters&vocab.Epoch != 0)
	ofBatch := isOfBatch(r, found, v)

	// On the only line of a pass, a small number in brackets is more likely a spread.
	f := &r.Fields[found.metric]
	isSpread := r.Done >= r.Total && s.batches.lines == 0 && math.Abs(f.Mean) < math.Abs(f.Value)/5
	isMean := f.HasMean && !isSpread && (ofBatch || slices.Contains(vocab.UsualWords(f.Label), "avg"))
	if isMean {
		v.value = f.Mean
	} else if f.Second || f.HasMean && !isSpread && f.Mean != f.Value {
		s.notice("has a second number after it or in brackets, and the first counts; set metric.pattern if the second should")
	}
	switch {
	case ofBatch && evaluating:
		s.holdBatch(v, r.Done, r.Total, isMean)
	case evaluating && s.countsOwnBatches(r, found):
		s.holdBatch(v, r.Fields[found.inner].Value, 0, isMean)
	case r.Overdrawn:
		s.takeOverdrawn(v)
	default:
		s.take(v)
	}
}

// isOfBatch reports whether a line stands within a pass over the data.
func isOfBatch(r *fields.Record, found finding, v printed) bool {
	// A step that counts to a total, as in "iter 3/900", is no such pass.
	stepCounts := found.step >= 0 && r.Fields[found.step].Total == r.Total && r.Fields[found.step].Value == r.Done
	// Nor is that of "[3/9] val acc", unless something else counts the epochs.
	return r.Total > 0 && !stepCounts && (found.counter >= 0 || v.hasEpoch || v.hasStep || vocab.SplitOf(v.kind.name) == "")
}

// settle takes the value that a bar came to rest on.
func (s *summaries) settle(v printed) {
	if slices.ContainsFunc(s.settled, func(held printed) bool { return held.kind.identity == v.kind.identity }) {
		s.lines = 0 // any such line was the exception
		s.release()
	}
	switch {
	case s.barsCount:
		s.pass(v)
	case s.lines <= 1:
		s.settled = append(s.settled, v)
	}
}

// holdBatch takes a total of 0 for one that is not known.
func (s *summaries) holdBatch(v printed, done, total float64, isMean bool) {
	b := &s.batches
	if b.lines > 0 && (done <= b.done || b.last.kind.identity != v.kind.identity || !b.last.samePlace(v.stamp)) {
		s.releaseBatches()
	}
	// Batches are counted from 0 or from 1.
	b.last, b.done, b.whole = v, done, done >= total-1 && (isMean || b.lines == 0)
	b.lines++
	if b.whole && total > 0 && done >= total {
		s.releaseBatches()
	}
}

// take takes a value from a line of its own, which replaces those held.
func (s *summaries) take(v printed) {
	s.endBatches(v)
	s.lines++
	s.replaceBars(v)
}

// takeOverdrawn takes a value from a line that stands where a bar stood, and so
// replaces only that bar.
func (s *summaries) takeOverdrawn(v printed) {
	s.endBatches(v)
	if len(s.settled) > 0 && !s.settled[0].samePlace(v.stamp) {
		s.release()
	}
	s.replaceBars(v)
}

// endBatches drops the batch that is held if v sums it up, and else passes it on.
func (s *summaries) endBatches(v printed) {
	if s.batches.lines == 0 {
		return
	}
	// The summary may not say what it sums up, but training has counters.
	last := s.batches.last
	if v.kind.split == last.kind.split || v.kind.split == "" && v.kind.counters&^last.kind.counters == 0 && !v.amidTraining && v.samePlace(last.stamp) {
		s.batches = batches{}
	}
	s.releaseBatches()
}

func (s *summaries) replaceBars(v printed) {
	if slices.ContainsFunc(s.settled, func(held printed) bool { return !held.kind.sameSplit(v.kind) }) {
		s.notice("is on a progress bar and on lines of its own, which may be of other data; only the lines count")
	}
	s.settled = s.settled[:0]
	s.pass(v)
}

// releaseIfTrainingGoesOn takes a record that sums nothing up.
func (s *summaries) releaseIfTrainingGoesOn(r *fields.Record, found finding, now stamp) {
	var goesOn bool
	if len(s.settled) > 0 {
		goesOn = s.lines == 0 && now.hasEpoch && now.epoch != s.settled[0].epoch
	} else if s.batches.lines > 0 {
		goesOn = found.measure != nil && !found.measure.heldOut() && r.Counters != 0 || !s.batches.last.samePlace(now)
	}
	if goesOn {
		s.release()
	}
}

// release passes on what is held, since no summary of it will come.
func (s *summaries) release() {
	for _, v := range s.settled {
		if s.lines == 0 {
			s.barsCount = true
			s.pass(v)
		}
	}
	s.settled = s.settled[:0]
	s.releaseBatches()
}

func (s *summaries) releaseBatches() {
	b := s.batches
	if b.lines == 0 {
		return
	}
	s.batches = batches{}
	if !b.whole {
		s.notice("is printed for batches of an evaluation but not for the whole of it, so the last that is printed counts")
	}
	s.pass(b.last)
}

func (s *summaries) close() {
	for _, b := range s.bars {
		b.close(s.settle)
	}
	s.release()
}
