package score

import "math"

// Summary sums up a curve from its first report to some later one.
type Summary struct {
	Candidates
	Reports int
	// Step and Seconds are those of the latest report.
	Step, Seconds float64
	// Digest sums up all values. Two runs with the same one did the very same.
	Digest uint64
	// Reached says that the curve has been at the rule's target.
	Reached bool

	// sinceBest counts the reports after BestStep.
	sinceBest int32
	// BestStep is the step of the best value, or that at which the target was reached.
	BestStep float64
	// bestBefore is the best value apart from the latest.
	bestBefore float64
	// weight is how many steps the latest report stands for, in units of the
	// first gap between two reports.
	weight, unit float64
	// low and high span the values, and move is the latest change.
	low, high, move float64
	// zigzag adds up the movement that the next report took straight back, and
	// sharpest is the largest of those turns.
	zigzag, sharpest float64
}

// SinceBest counts the reports after the best.
func (s *Summary) SinceBest() int { return int(s.sinceBest) }

// Jitter returns how much of its movement the average report takes back from
// the one before. That is 0 for a smooth curve, even one with a peak.
func (s *Summary) Jitter() float64 { return (s.zigzag - s.sharpest) / float64(max(s.Reports-2, 1)) }

func emptySummary() Summary {
	unknown := pair{math.NaN(), math.NaN()}
	return Summary{Candidates: Candidates{last: unknown, best: unknown}, weight: 1, low: math.Inf(1), high: math.Inf(-1)}
}

// weigh has the next report stand for the steps since the one before, so that a
// burst of reports counts no more than a single one over the same steps.
func (s *Summary) weigh(step float64) {
	if gap := step - s.Step; s.Reports > 0 && gap > 0 {
		if s.unit == 0 {
			s.unit = gap
		}
		s.weight = gap / s.unit
	}
}

func (s *Summary) add(report Report, windowed float64, rule Rule) {
	value := report.Value
	if !math.IsNaN(value) {
		s.low, s.high = min(s.low, value), max(s.high, value)
	}
	move := value - s.last.plain
	if move*s.move < 0 {
		turn := min(math.Abs(move), math.Abs(s.move))
		s.zigzag, s.sharpest = s.zigzag+turn, max(s.sharpest, turn)
	}
	const fnvPrime = 1099511628211
	s.Digest = (s.Digest ^ math.Float64bits(value)) * fnvPrime
	s.Reports, s.Step, s.Seconds, s.last, s.move = s.Reports+1, report.Step, report.Seconds, pair{value, windowed}, move
	s.keepBest(rule)
}

func (s *Summary) keepBest(rule Rule) {
	peak := rule.Peak(s.Candidates)
	s.bestBefore, s.sinceBest = s.best.plain, s.sinceBest+1
	if rule.improves(s.last.plain, s.best.plain) {
		s.best.plain = s.last.plain
	}
	if rule.improves(s.last.windowed, s.best.windowed) {
		s.best.windowed = s.last.windowed
	}
	if rule.improves(rule.Peak(s.Candidates), peak) && !s.Reached {
		s.BestStep, s.sinceBest = s.Step, 0
	}
}

// noteReach scores a curve that has yet to reach its target by a step still to
// come, the later the further it has to go. Such curves can then meet at rungs.
func (s *Summary) noteReach(rule Rule) {
	if s.Reached {
		return
	}
	shortfall := rule.gain(rule.Target - rule.Peak(s.Candidates))
	s.Reached, s.derived = shortfall <= 0, s.Step
	if !s.Reached {
		s.derived += max(s.Step, 1) * shortfall / (shortfall + max(math.Abs(rule.Target), 1))
	}
}

// noteRate leaves out the time before the first report, which is mostly start-up.
func (s *Summary) noteRate(first *Summary) {
	if s.Seconds > first.Seconds && s.Step > first.Step {
		s.derived = (s.Step - first.Step) / (s.Seconds - first.Seconds)
	} else {
		const clockTick = 1e-3
		s.derived = s.Step / max(s.Seconds, clockTick)
	}
}
