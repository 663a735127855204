package sched

import (
	"math"
	"slices"
	"sort"

	"sweeptui/sched/score"
)

// MaxRungs is the most rungs that a ladder has.
const MaxRungs = 64

// Rung is one step of one bracket, with the trials that reached it.
type Rung struct {
	Step            float64
	Reached, WentOn int
	// Gains holds the entries in rising order (see Mode.Gain), but for those that
	// have diverged or break a requirement: they cannot win, so they set no bar.
	Gains []float64
	// vectors holds the same entries' gains, each followed by its Trial.Further
	// at that time. It is nil in a sweep with one objective.
	vectors [][]float64
}

// Ruling says how a report compared with those that reached a rung before it.
type Ruling struct {
	Rung   float64  `json:"rung"`
	Cutoff *float64 `json:"cutoff"` // nil for the first to arrive
	Rank   int      `json:"rank"`   // from 1, among itself and its rivals
	Rivals int      `json:"rivals"`
}

// Cutoff returns the gain that the next trial must reach: the linearly
// interpolated 1 - 1/reduction quantile. An empty rung has none.
func (r *Rung) Cutoff(reduction float64) (float64, bool) {
	if len(r.Gains) == 0 {
		return 0, false
	}
	whole, part := math.Modf((1 - 1/reduction) * float64(len(r.Gains)-1))
	below, above := r.Gains[int(whole)], r.Gains[min(int(whole)+1, len(r.Gains)-1)]
	// Halving first keeps the difference of the largest numbers finite.
	return 2 * (below/2 + (above/2-below/2)*part), true
}

// Rank returns the place of a gain among the entries, from 1 for the best.
// Equal gains share the higher place, and NaN is last.
func (r *Rung) Rank(gain float64) int {
	if math.IsNaN(gain) {
		return len(r.Gains) + 1
	}
	return 1 + len(r.Gains) - sort.Search(len(r.Gains), func(i int) bool { return r.Gains[i] > gain })
}

// entry is how a trial stood at a rung.
type entry struct {
	rung    float64
	score   score.Candidates
	further []float64
}

// EntryAt returns the score with which the trial reached the rung at a step.
func (t *Trial) EntryAt(rung float64) (float64, bool) {
	for _, e := range t.Entries {
		if e.Step == rung {
			return e.Value, true
		}
	}
	return 0, false
}

func (t *Trial) entryAt(rung float64) *entry {
	if i := slices.IndexFunc(t.entries, func(e entry) bool { return e.rung == rung }); i >= 0 {
		return &t.entries[i]
	}
	return nil
}

// rule says how a score compares with the entries of a rung.
func (r *Referee) rule(rung *Rung, score float64) *Ruling {
	ruling := &Ruling{Rung: rung.Step, Rank: rung.Rank(r.Mode.Gain(score)), Rivals: len(rung.Gains)}
	if cutoff, ok := rung.Cutoff(r.ASHA.ReductionFactor); ok {
		ruling.Cutoff = new(r.Mode.Gain(cutoff))
	}
	return ruling
}

// Ladder returns the steps of the rungs, lowest first.
func (r *Referee) Ladder() []float64 { return r.ladder }

// BracketOf returns the index in Brackets for a bracket on a task in a group.
// Each has rungs of its own, since its scores are to compare with no other's.
func (r *Referee) BracketOf(group, task, bracket int) int {
	if r.ASHA == nil {
		return 0
	}
	index := (group*max(r.Scoring.Tasks, 1)+task)*r.ASHA.Brackets + bracket
	for len(r.Brackets) <= index {
		r.Brackets = append(r.Brackets, r.emptyRungs(len(r.Brackets)))
	}
	return index
}

func (r *Referee) emptyRungs(bracket int) []Rung {
	var rungs []Rung
	for _, step := range r.ladder[min(bracket%r.ASHA.Brackets, len(r.ladder)):] {
		rungs = append(rungs, Rung{Step: step})
	}
	return rungs
}

// RungAt returns the rung at a step in a trial's bracket, or nil.
func (r *Referee) RungAt(t *Trial, step float64) *Rung {
	rungs := r.rungsOf(t)
	for i := range rungs {
		if rungs[i].Step == step {
			return &rungs[i]
		}
	}
	return nil
}

func (r *Referee) rungsOf(t *Trial) []Rung {
	if t.Exempt || t.Bracket >= len(r.Brackets) {
		return nil
	}
	return r.Brackets[t.Bracket]
}

// stageAt returns the highest rung at or below a step, or 0.
func (r *Referee) stageAt(step float64) (stage float64) {
	for _, rung := range r.ladder {
		if rung > step {
			break
		}
		stage = rung
	}
	return stage
}

// enter adds a trial to a rung, unless it is there already: entries outlive an
// attempt, so that none counts twice.
func (r *Referee) enter(t *Trial, step float64, asOf *score.Summary) *Rung {
	rung := r.RungAt(t, step)
	if _, entered := t.EntryAt(step); entered || rung == nil {
		return nil
	}
	e := entry{step, asOf.Candidates, t.Further}
	t.entries, t.Entries = append(t.entries, e), append(t.Entries, Mark{step, r.Rule.Of(e.score)})
	r.fill(rung, t, e)
	return rung
}

func (r *Referee) fill(rung *Rung, t *Trial, e entry) {
	rung.Reached++
	gain := r.Mode.Gain(r.Rule.Of(e.score))
	if math.IsNaN(gain) || t.Violation > 0 {
		return
	}
	i, _ := slices.BinarySearch(rung.Gains, gain)
	rung.Gains = slices.Insert(rung.Gains, i, gain)
	if len(r.Scoring.Objectives) > 0 {
		rung.vectors = append(rung.vectors, append([]float64{gain}, e.further...))
	}
}

// refillRungs fills the rungs anew from the trials' entries.
func (r *Referee) refillRungs() {
	for _, rungs := range r.Brackets {
		for i, rung := range rungs {
			rungs[i] = Rung{Step: rung.Step, WentOn: rung.WentOn}
		}
	}
	for _, t := range r.trials {
		for _, e := range t.entries {
			r.fill(r.RungAt(t, e.rung), t, e)
		}
	}
}

// Arrive enters a trial at a rung with the score that it has now. A segment
// arrives when its process exits, whatever step it printed last.
func (r *Referee) Arrive(t *Trial, rung float64) {
	r.list(t)
	r.enter(t, rung, &t.Summary)
	t.stage = max(t.stage, r.stageAt(rung))
}

// Promote counts a trial that waited at a rung as having gone on.
func (r *Referee) Promote(t *Trial, from float64) {
	if rung := r.RungAt(t, from); rung != nil {
		rung.WentOn++
	}
}

// SetLadder gives rungs to a sweep that has had none. Trials that are past a
// rung enter it with the score that they had there.
func (r *Referee) SetLadder(steps []float64) {
	r.ladder = steps
	for bracket := range r.Brackets {
		r.Brackets[bracket] = r.emptyRungs(bracket)
	}
	for _, t := range r.trials {
		t.stage, t.laddered = r.stageAt(t.Last.Step), true
		for past := range t.Past() {
			step := r.stageAt(past.Step)
			if _, entered := t.EntryAt(step); entered || r.RungAt(t, step) == nil {
				continue
			}
			// As if it had gone back to just before that report.
			earlier := Trial{Curve: t.Fork()}
			earlier.Restart()
			r.enter(t, step, new(r.asOf(step, &earlier, past))).WentOn++
		}
	}
}
