package score

import "slices"

// Evidence is what the curves of a sweep show, taken together. It does not
// depend on the order in which they came.
type Evidence struct {
	noise   noise
	endings endings
	// NoRace says that stopping at a solution is only some trials' habit, and so ranks none.
	NoRace bool
}

// Settle fills in what a sweep file has left open. All trials of a sweep are
// scored by the one rule that this returns.
func (e *Evidence) Settle(asked Rule) Rule {
	rule := asked
	hasWindow := asked.Window > 0 || asked.Share > 0
	if asked.Statistic == "" {
		rule.Statistic, rule.Race = Last, !e.NoRace && e.endings.showRace()
		if !rule.Race && !hasWindow && e.endings.showPatience() {
			rule.Statistic = Best
		}
	}
	// The best value is that of a checkpoint that the script has kept, so no noise smooths it.
	rule.Smooth = asked.asksForWindow() || !hasWindow && rule.Statistic == Last && !rule.Race && e.Noisy()
	return rule
}

// Settlements lists the ways in which Settle may score curves under this rule.
func (r Rule) Settlements() (rules []Rule) {
	noisy := noise{curves: 2, sum: 2 * billion}
	for _, e := range []Evidence{{}, {noise: noisy}, {endings: endings{statedPatience: true}}} {
		rules = append(rules, e.Settle(r))
	}
	return slices.Compact(rules)
}

// Noisy reports whether the curves zigzag so much that a single value says little.
func (e *Evidence) Noisy() bool {
	const threshold = 0.02 * billion
	return e.noise.curves >= 2 && e.noise.sum > threshold*e.noise.curves
}

// Count takes a curve as it is now. Before it changes, Discount takes it back.
func (e *Evidence) Count(s *Summary) { e.noise.count(s, 1) }

// Discount undoes Count.
func (e *Evidence) Discount(s *Summary) { e.noise.count(s, -1) }

// noise averages each curve's jitter as a share of its span. That is 0 for a
// smooth curve of any shape, and 0.1 to 0.2 for pure noise, whatever the scale.
type noise struct {
	// The sum is in whole billionths, so that the order of reports cannot change it.
	curves, sum int64
}

const billion = 1e9

func (n *noise) count(s *Summary, sign int64) {
	const fewestReports = 6
	if s.Reports < fewestReports {
		return
	}
	// A flat curve, or one whose span overflows, gives NaN and says nothing.
	if share := s.Jitter() / (s.high - s.low); share >= 0 && share <= 1 {
		n.curves += sign
		n.sum += sign * int64(share*billion)
	}
}
