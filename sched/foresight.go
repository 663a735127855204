package sched

import (
	"cmp"
	"math"
	"slices"
)

// foresight is how well a rung has foretold what became of the trials that went
// on from it. Both figures are Kendall's tau: 1 if the rung had every pair of
// them in the order in which they later stood, and 0 if it did no better than chance.
type foresight struct {
	trials             int
	byScore, byOutlook float64
}

// outlookMisleads reports whether plain scores have done clearly better, as they
// do where all curves level off soon, and the steepest are the ones that lag.
func (f foresight) outlookMisleads() bool {
	const fewestTrials, margin = 4, 0.4
	return f.trials >= fewestTrials && f.byScore > f.byOutlook+margin
}

// isBlind reports whether the rung says next to nothing. If that is only because
// the trials that went on were all alike, the poorer ones that now follow them
// will show it.
func (f foresight) isBlind() bool {
	const fewestTrials, least = 16, 0.1
	return f.trials >= fewestTrials && max(f.byScore, f.byOutlook) < least
}

// SaysNothing reports whether the order at a rung in a trial's bracket has proved
// to say next to nothing of the order later on.
func (r *Referee) SaysNothing(t *Trial, rung float64) bool {
	return r.foresightOf(t.Bracket, rung).isBlind()
}

// foresightOf goes by the latest trials, since a search narrows as it learns.
func (r *Referee) foresightOf(lane int, rung float64) foresight {
	const mostTrials = 32
	var courses []course
	for i := len(r.trials) - 1; i >= 0 && len(courses) < mostTrials; i-- {
		if t := r.trials[i]; t.Bracket == lane && t.Last.Step > rung {
			courses = r.appendCourse(courses, t, rung)
		}
	}
	var byScore, byOutlook, pairs int
	for i, a := range courses {
		for _, b := range courses[:i] {
			furthest := min(len(a.later), len(b.later)) - 1
			order := cmp.Compare(a.later[furthest], b.later[furthest])
			byScore += order * cmp.Compare(a.score, b.score)
			byOutlook += order * cmp.Compare(a.outlook, b.outlook)
			pairs += order * order
		}
	}
	if pairs == 0 {
		return foresight{}
	}
	return foresight{len(courses), float64(byScore) / float64(pairs), float64(byOutlook) / float64(pairs)}
}

// course is a trial's gains at a rung, and then at each later one and at its end.
type course struct {
	score, outlook float64
	later          []float64
}

// appendCourse leaves out a trial that has not come to the next rung, or to its end.
func (r *Referee) appendCourse(courses []course, t *Trial, rung float64) []course {
	from := t.entryAt(rung)
	if from == nil || math.IsNaN(r.Rule.Of(from.score)) {
		return courses
	}
	next := course{score: r.Mode.Gain(r.Rule.Of(from.score)), outlook: r.Mode.Gain(r.outlookOf(*from))}
	for _, step := range r.ladder[slices.Index(r.ladder, rung)+1:] {
		if score, entered := t.EntryAt(step); entered {
			next.later = append(next.later, r.Mode.Gain(score))
		}
	}
	// A script may end just short of max_t. Without that, the top rung is at half of the way.
	const nearly = 0.9
	if t.Last.Step >= nearly*cmp.Or(r.lastStep(), 2*r.ladder[len(r.ladder)-1]) {
		next.later = append(next.later, r.Mode.Gain(t.Last.Value))
	}
	if len(next.later) == 0 {
		return courses
	}
	return append(courses, next)
}
