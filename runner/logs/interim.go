package logs

import (
	"slices"

	"sweeptui/runner/logs/fields"
)

// interim holds values that a line of summary may yet replace: the latest batch
// of an evaluation, and the first values that bars settle on.
type interim struct {
	bars []sighting
	// lines counts the values that had a line of their own. Where that is the
	// rule, a bar which shows the metric too only repeats it.
	lines int
	// barsCount means that bars have shown it for an epoch, and no such line came.
	barsCount bool

	pass pass
}

// pass is an evaluation that prints a line for some of its batches.
type pass struct {
	// last is the latest of them, and lines their number.
	last  sighting
	lines int
	done  float64
	// whole means that the value stands for all of the batches.
	whole bool
}

// supersedes reports whether the other kind is only an interim form of this one.
func (k *kind) supersedes(other *kind) bool {
	batches := other.counters&fields.Batch != 0 && k.counters&fields.Batch == 0 && other.heldOut()
	return !k.drawn && other.drawn && k.sameSplit(other) || batches && k.split == other.split || (k.copies(other) || k.continues(other)) && k.first <= other.first
}

// settle takes the value that a bar came to rest on.
func (s *series) settle(v sighting) {
	in := &s.interim
	if slices.ContainsFunc(in.bars, func(held sighting) bool { return held.kind.identity == v.kind.identity }) {
		in.lines = 0 // any such line was the exception
		s.releaseInterim()
	}
	switch {
	case in.barsCount:
		s.stamp(v)
	case in.lines <= 1:
		in.bars = append(in.bars, v)
	}
}

// holdBatch takes the value of a batch within an evaluation.
func (s *series) holdBatch(v sighting, done, total float64, isMean bool) {
	p := &s.interim.pass
	if p.lines > 0 && (done <= p.done || p.last.kind.identity != v.kind.identity || !p.last.samePlace(v.stamp)) {
		s.releasePass()
	}
	// Batches are counted from 0 or from 1.
	p.last, p.done, p.whole = v, done, done >= total-1 && (isMean || p.lines == 0)
	p.lines++
	if p.whole && done >= total {
		s.releasePass()
	}
}

// summarize takes a value from a line of its own, which replaces those held.
func (s *series) summarize(v sighting, overdrawn bool) {
	in := &s.interim
	if in.pass.lines > 0 {
		// The summary may not say what it sums up, but training has counters.
		batch := in.pass.last.kind
		if v.kind.split == batch.split || v.kind.split == "" && v.kind.counters&^batch.counters == 0 && !v.amidTraining && v.samePlace(in.pass.last.stamp) {
			in.pass = pass{}
		}
		s.releasePass()
	}
	if len(in.bars) > 0 && !in.bars[0].samePlace(v.stamp) && overdrawn {
		s.releaseInterim()
	}
	for _, held := range in.bars {
		if !held.kind.sameSplit(v.kind) {
			s.notices.add("%q is on a progress bar and on lines of its own, which may be of other data; only the lines count", s.query.Name)
		}
	}
	in.bars = in.bars[:0]
	if !overdrawn {
		in.lines++
	}
	s.stamp(v)
}

// endsAt reports whether a record that sums nothing up shows that training has gone on.
func (in *interim) endsAt(r *fields.Record, found finding, now stamp) bool {
	if len(in.bars) > 0 {
		return in.lines == 0 && now.hasEpoch && now.epoch != in.bars[0].epoch
	}
	training := found.measure != nil && !found.measure.heldOut() && r.Counters != 0
	return in.pass.lines > 0 && (training || !in.pass.last.samePlace(now))
}

func (s *series) releaseInterim() {
	in := &s.interim
	for _, v := range in.bars {
		if in.lines == 0 {
			in.barsCount = true
			s.stamp(v)
		}
	}
	in.bars = in.bars[:0]
	s.releasePass()
}

func (s *series) releasePass() {
	p := s.interim.pass
	if p.lines == 0 {
		return
	}
	s.interim.pass = pass{}
	if !p.whole {
		s.notices.add("%q is printed for batches of an evaluation but not for the whole of it, so the last that is printed counts", s.query.Name)
	}
	s.stamp(p.last)
}
