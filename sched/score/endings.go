package score

import "math"

// Ending is why a trial stopped before its last step, as far as it has said.
type Ending string

// The endings. Most scripts state none.
const (
	// OutOfPatience is a stop after some evaluations without a gain.
	OutOfPatience Ending = "patience"
	Solved        Ending = "solved"
)

// Finish takes a curve that has run to its end. sameLength says that all trials
// were asked to train equally long, so that a shorter curve has stopped by itself.
func (e *Evidence) Finish(s *Summary, stated Ending, sameLength bool, rule Rule) {
	n := &e.endings
	// A script that prints only a closing value does not say how soon it got there.
	n.statedRace = n.statedRace || stated == Solved && s.Reports > 1
	n.statedPatience = n.statedPatience || stated == OutOfPatience && s.sinceBest > 0
	const fewestReports = 3
	if !sameLength || s.Reports < fewestReports || math.IsNaN(s.last.plain) || math.IsNaN(s.bestBefore) {
		return
	}
	if n.finished == 0 {
		n.furthest, n.passed = s.Step, math.Inf(-1)
		n.worstShort, n.worstFurthest = math.Inf(1), math.Inf(1)
	}
	n.finished++
	n.noteWait(s)
	n.noteEnd(s.Step, rule.gain(s.last.plain))
	n.passed = max(n.passed, rule.gain(s.bestBefore))
}

// HasSolved reports whether a curve that has run to its end stopped because it
// had solved its task.
func (e *Evidence) HasSolved(s *Summary, stated Ending, rule Rule) bool {
	return stated == Solved || !e.endings.statedRace && e.endings.showRace() && rule.gain(s.last.plain) > e.endings.passed
}

// endings tells from how curves end why they do, since a script need not say.
type endings struct {
	statedRace, statedPatience bool

	finished int
	// atFurthest counts the curves that ended at the furthest step. The others are short.
	furthest   float64
	atFurthest int

	// longestWait is the most reports that a curve has had after its best. So
	// many waited that long, and they ended between these steps.
	longestWait         int32
	waited              int
	firstWait, lastWait float64

	// passed is the best gain after which a script still went on. The others are
	// the worst gains at which curves ended.
	passed                    float64
	worstShort, worstFurthest float64
}

func (n *endings) noteWait(s *Summary) {
	switch {
	case s.sinceBest > n.longestWait || n.waited == 0:
		n.longestWait, n.waited, n.firstWait, n.lastWait = s.sinceBest, 1, s.Step, s.Step
	case s.sinceBest == n.longestWait:
		n.waited, n.firstWait, n.lastWait = n.waited+1, min(n.firstWait, s.Step), max(n.lastWait, s.Step)
	}
}

func (n *endings) noteEnd(step, gain float64) {
	if step > n.furthest {
		n.worstShort = min(n.worstShort, n.worstFurthest)
		n.furthest, n.atFurthest, n.worstFurthest = step, 0, math.Inf(1)
	}
	if step < n.furthest {
		n.worstShort = min(n.worstShort, gain)
	} else {
		n.atFurthest, n.worstFurthest = n.atFurthest+1, min(n.worstFurthest, gain)
	}
}

// showPatience looks for curves that end at different steps, but equally long
// after their best, while none goes on for longer than that.
func (n *endings) showPatience() bool {
	short := n.finished - n.atFurthest
	return n.statedPatience || n.longestWait >= 2 && n.firstWait < n.lastWait && 2*n.waited >= short
}

// showRace looks for a value at which every short curve stops, and after which
// no curve goes on. One short curve is not enough: it may have crashed.
func (n *endings) showRace() bool {
	return n.statedRace || n.finished-n.atFurthest >= 2 && n.worstShort > n.passed
}
