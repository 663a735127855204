package sched

import "math"

// outlookOf returns where a curve was heading at a rung: its score, plus what
// that had gained over the latter half of its reports. Early on, the best scores
// often belong to trials that have settled at once on a plateau, such as
// guessing, while those that will win are still on their way.
func (r *Referee) outlookOf(e entry) float64 {
	from, to := r.Rule.Of(e.halfway), r.Rule.Of(e.score)
	if math.IsNaN(from) {
		return to
	}
	return to + (to - from)
}
