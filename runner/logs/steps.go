package logs

import (
	"strings"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/vocab"
)

// stamp says when a value was printed.
type stamp struct {
	step, epoch       float64
	hasStep, hasEpoch bool
	// counter is the first that stood in the value's own record.
	counter    float64
	hasCounter bool
	// ownStep means that the step stood in the value's own record, and
	// stepFollows that it stood after the value, on a line of its own.
	ownStep, stepFollows bool
}

// place returns what tells one evaluation from the next: the step, or else the epoch.
func (t stamp) place() (float64, bool) {
	if t.hasStep {
		return t.step, true
	}
	return t.epoch, t.hasEpoch
}

// samePlace reports whether two stamps are of one epoch, or without epochs, of one step.
func (t stamp) samePlace(other stamp) bool {
	if t.hasEpoch && other.hasEpoch {
		return t.epoch == other.epoch
	}
	return t.step == other.step
}

// steps is the rule that gives each value its step, and holds it until that is known.
type steps struct {
	link
	clocks []*clock
	// latest is the clock that last saw a step.
	latest *clock
}

// clock follows the step in one stream, where it may be printed before the
// metric or after it.
type clock struct {
	// inFile means that the stream is a log file, which has its own steps.
	inFile bool
	now    stamp
	// total is what the step counts up to, if that is printed.
	total float64
	// plain means that the step has been printed outside any section.
	plain bool
	// trails means that a value's step is the next one printed, not the last.
	trails bool
	// waiting are the values whose step has not come.
	waiting []printed
	// absent means that values have come and gone without any step.
	absent bool
}

// mostHeld bounds how many values wait for something that may never come.
const mostHeld = 1000

// ignores reports whether a field with the step's name is something else: the
// batches of an evaluation, as "Iter(val) [50/50]" is amid "Iter [900/8000]", or a
// rate, as time/step is amid plain steps.
func (c *clock) ignores(f *fields.Field, k *kind) bool {
	return f.Total > 0 && c.total > 0 && f.Total != c.total && k.heldOut() || c.plain && strings.Contains(k.name, "/")
}

// stampOf returns when a record was printed, as far as is known yet.
func (s *steps) stampOf(r *fields.Record, found finding, c *clock) stamp {
	now := c.now
	// The step may be on stderr and the metric on stdout, but each file has its own.
	if !now.hasStep && !now.hasEpoch && s.latest != nil && !c.inFile {
		now = s.latest.now
	}
	if found.epoch >= 0 {
		now.epoch, now.hasEpoch = r.Fields[found.epoch].Value, true
	}
	if found.counter >= 0 {
		now.counter, now.hasCounter = r.Fields[found.counter].Value, true
	} else if r.Total > 0 {
		now.counter, now.hasCounter = r.Done, true
	}
	if found.step >= 0 {
		now.step, now.hasStep, now.ownStep = r.Fields[found.step].Value, true, true
		now.stepFollows = found.step > found.metric && (r.Form == fields.Block || r.Form == fields.Scalars)
	}
	return now
}

func (s *steps) take(v printed) {
	c := &v.stream.clock
	switch {
	case s.query.Step == "":
	case v.ownStep:
		s.beforeTraining(c, v.step)
		c.trails = v.stepFollows
	case c.trails && len(c.waiting) < mostHeld, !v.hasStep && !c.absent && len(c.waiting) == 0:
		c.waiting = append(c.waiting, v)
		return
	default:
		c.absent, c.trails = !v.hasStep, false
		s.releaseWaiting(c)
	}
	s.pass(v)
}

// advance takes the step and the epoch of any record.
func (s *steps) advance(r *fields.Record, kinds []*kind, found finding, c *clock) {
	if found.epoch >= 0 {
		c.now.epoch, c.now.hasEpoch, s.latest = r.Fields[found.epoch].Value, true, c
	}
	if found.step < 0 {
		return
	}
	f := &r.Fields[found.step]
	if len(c.waiting) > 0 && !c.trails {
		c.trails = closes(f, kinds[found.step], r)
		if !c.trails {
			s.beforeTraining(c, f.Value)
		}
	} else if c.now.hasStep && f.Value != c.now.step && found.metric < 0 && r.Form == fields.Pairs && len(c.waiting) == 0 {
		c.trails = false // steps come between the values too, so the nearest is the one before
	}
	for i := range c.waiting {
		c.waiting[i].step, c.waiting[i].hasStep = f.Value, true
	}
	s.releaseWaiting(c)
	c.now.step, c.now.hasStep, c.total, s.latest = f.Value, true, f.Total, c
	c.plain = c.plain || !strings.Contains(f.Name, "/")
	if c.absent {
		c.absent = false
		s.notices.add("%q came before any %q, so its first reports are counted 1, 2, 3", s.query.Name, s.query.Step)
	}
}

// closes reports whether the first step closes the value before it, as "t=10" or
// "epoch 1 done" would. Otherwise it opens what follows, as "Epoch 1/9" does.
func closes(f *fields.Field, k *kind, r *fields.Record) bool {
	if vocab.Find(f.Line, vocab.Closing) != "" || r.Form >= fields.Stored {
		return true
	}
	return !f.Titled && r.Total == 0 && r.Frame == nil && (k.counter == 0 || len(r.Fields) == 1 && (k.counter != vocab.Epoch || r.Form == fields.Pairs))
}

// beforeTraining takes the values that wait for measured before the given step.
func (s *steps) beforeTraining(c *clock, step float64) {
	if len(c.waiting) == 0 {
		return
	}
	if c.trails || step <= 0 {
		c.waiting = c.waiting[:0]
		s.notices.add("a value of %q that was printed without its %q is left out", s.query.Name, s.query.Step)
		return
	}
	c.waiting[0].step, c.waiting[0].hasStep = 0, true
	s.releaseWaiting(c)
}

func (s *steps) releaseWaiting(c *clock) {
	for _, v := range c.waiting {
		s.pass(v)
	}
	c.waiting = c.waiting[:0]
}

func (s *steps) releaseAll() {
	for _, c := range s.clocks {
		s.releaseWaiting(c)
	}
}

// close passes on the values whose step never came, with the last there was.
func (s *steps) close() {
	for _, c := range s.clocks {
		for i, v := range c.waiting {
			if !v.hasStep && s.latest != nil && !c.inFile {
				c.waiting[i].stamp = s.latest.now
			}
		}
	}
	s.releaseAll()
}
