package logs

// irregular is the rule that reports should look like one curve of evaluations. No
// sign to the contrary is proof, so each gives a notice and drops nothing.
type irregular struct {
	link
	last printed
	// progress beats when the epoch goes on, change when the value does, and rise
	// when the value goes up.
	progress, change, rise rhythm
	// inTurns means that each epoch has had a few values, none of them a batch's.
	inTurns bool
}

// rhythm finds whether something happens at every so many reports.
type rhythm struct {
	// since counts the reports since the last beat, and period those before it.
	since, period int
	// beats counts all, and even the latest that had this period.
	beats, even int
}

// steady takes whether a report is a beat. It returns the period once that many
// beats have kept it, all but perhaps the first, and otherwise 0.
func (r *rhythm) steady(beat bool, beats int) int {
	r.since++
	if !beat {
		return 0
	}
	if r.since != r.period {
		r.period, r.even = r.since, 0
	}
	r.since, r.beats, r.even = 0, r.beats+1, r.even+1
	if r.even == beats && r.beats <= beats+1 {
		return r.period
	}
	return 0
}

// progress returns how far training had come, whatever step was asked for.
func (t stamp) progress() (float64, bool) {
	if t.hasEpoch {
		return t.epoch, true
	}
	return t.counter, t.hasCounter
}

func (r *irregular) take(v printed) {
	if r.last.kind != nil {
		r.compare(v, r.last)
	}
	r.last = v
	r.pass(v)
}

func (r *irregular) compare(v, last printed) {
	if r.change.steady(!same(v.value, last.value), 2) > 1 && v.kind.counters != 0 {
		r.notice("changes only every few lines, and each line counts; if the script carries it along between evaluations, have it printed once for each")
	}
	if v.hasStep {
		return
	}
	from, known := last.progress()
	to, stillKnown := v.progress()
	if known && stillKnown && to < from {
		r.notices.add("the count beside %q starts again, as when a script runs several folds, and all passes are taken for one curve; run one fold in each trial with search.across", r.query.Name)
	}
	// Many values in an epoch are its batches, but two or three are more likely as many things.
	if period := r.progress.steady(to != from, 2); period == 2 || period == 3 {
		r.inTurns = v.hasEpoch && !v.amidTraining
		r.notice(`has several values in each epoch or step, and each counts; if they are of different things, set metric.line, or put "2nd" before the name`)
	}
	const unlikelyByChance = 10
	if r.rise.steady(v.value > last.value, unlikelyByChance) == 2 {
		r.notice("goes up and down by turns, as two series under one name would; if it is two, have the script name them apart")
	}
}
