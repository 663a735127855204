package logs

import (
	"cmp"
	"slices"
	"strings"

	"sweeptui/runner/logs/fields"
	"sweeptui/runner/logs/vocab"
)

// stepRank is vocab.StepRank for a kind.
func stepRank(k *kind) int {
	switch {
	case vocab.Find(k.name+" "+k.label, vocab.Aside) != "":
		return -1
	case k.counter != 0 && strings.HasSuffix(k.name, ")"):
		return vocab.StepRank([]string{k.counter.String()})
	}
	return vocab.StepRank(k.words)
}

// stepName returns the shortest name under which a counter is found in all its
// spellings: Epoch for "Train Epoch" and Epoch(val).
func stepName(k *kind) string {
	if k.file.isExact() {
		return k.name
	}
	name := k.name[strings.LastIndexByte(k.name, '/')+1:]
	if k.counter == 0 || strings.Contains(name, "_") {
		return name
	}
	return vocab.Find(name, vocab.Counter)
}

// census counts, for each kind, how well each counter tells its values apart.
type census struct {
	records  int
	counters []counter
	// kinds has an entry for each kind's id.
	kinds []tally
}

type counter struct {
	name  string
	rank  int
	value float64
}

type tally struct {
	// last counts the records up to that of its last value.
	values, last int
	// changes counts how often the value was not the one before.
	changes int
	value   float64
	// counter is the kind's own index in counters, or -1.
	counter int
	steps   []stepTally
}

type stepTally struct {
	last  float64
	known bool
	// rises counts how often it went up from one value to the next. It falls when
	// it goes back while another goes on, as a count of batches does, and restarts
	// when none does, as in a new fold.
	rises, falls, restarts int
	// beside counts how often it stood in the same record.
	beside int
}

func (c *census) count(r *fields.Record, kinds []*kind) {
	c.records++
	var beside []int
	for i, k := range kinds {
		if t := c.tallyOf(k); t != nil && t.counter >= 0 && !slices.Contains(beside, t.counter) {
			c.counters[t.counter].value, beside = r.Fields[i].Value, append(beside, t.counter)
		}
	}
	for at, k := range kinds {
		t := c.tallyOf(k)
		if t == nil {
			continue
		}
		if t.values > 0 && !same(t.value, r.Fields[at].Value) {
			t.changes++
		}
		t.value = r.Fields[at].Value
		t.values, t.last = t.values+1, c.records
		t.steps = append(t.steps, make([]stepTally, len(c.counters)-len(t.steps))...)
		wentOn := false
		for i, step := range t.steps {
			wentOn = wentOn || step.known && c.counters[i].value > step.last
		}
		for i := range t.steps {
			step, now := &t.steps[i], c.counters[i].value
			if slices.Contains(beside, i) {
				step.beside++
			}
			if t.values > 1 && (now > step.last || !step.known) {
				step.rises++
			} else if now < step.last && !wentOn {
				step.restarts++
			} else if now < step.last {
				step.falls++
			}
			step.last, step.known = now, true
		}
	}
}

func (c *census) tallyOf(k *kind) *tally {
	if k.id < 0 {
		return nil
	}
	c.kinds = append(c.kinds, make([]tally, max(k.id+1-len(c.kinds), 0))...)
	t := &c.kinds[k.id]
	if t.values > 0 {
		return t
	}
	const mostCounters = 20
	rank, name := stepRank(k), stepName(k)
	t.counter = slices.IndexFunc(c.counters, func(known counter) bool { return rank >= 0 && strings.EqualFold(known.name, name) })
	if t.counter < 0 && rank >= 0 && len(c.counters) < mostCounters {
		t.counter, c.counters = len(c.counters), append(c.counters, counter{name: name, rank: rank})
	}
	return t
}

// stepOf returns the counter that tells most of a kind's values apart, or "".
func (c *census) stepOf(k *kind) string {
	t, best := c.kinds[k.id], -1
	// A bar's frames, and the batches of an evaluation, are not each a value.
	interim := k.drawn || k.counters&vocab.Batch != 0 && k.heldOut()
	worse := func(i, j int) bool {
		a, b := t.steps[i], t.steps[j]
		byRises := cmp.Compare(a.rises, b.rises)
		if interim {
			byRises = 0
		}
		// The epoch heads many lines, but any other counter is best on the value's own.
		near := func(i int) int { return min(t.steps[i].beside, 1) + 2*(1-min(c.counters[i].rank, 1)) }
		return cmp.Or(byRises, cmp.Compare(near(i), near(j)), cmp.Compare(c.counters[j].rank, c.counters[i].rank)) < 0
	}
	for i, step := range t.steps {
		// It may stand still or go back once, for a closing test.
		tells := step.rises > 0 && (interim || 4*(step.rises+step.restarts) >= 3*t.changes) && step.falls <= min(1, step.rises/3)
		if (tells || t.values == 1 && (step.beside > 0 || c.counters[i].rank == 0)) && (best < 0 || worse(best, i)) {
			best = i
		}
	}
	if best < 0 {
		return ""
	}
	return c.counters[best].name
}

// queries returns one for each kind that is a series of its own.
func (c *census) queries(kinds []*kind) (queries []Query) {
	kinds = slices.DeleteFunc(slices.Clone(kinds), func(k *kind) bool { return !k.seen })
	measures := slices.DeleteFunc(slices.Clone(kinds), func(k *kind) bool {
		again := slices.ContainsFunc(kinds[:slices.Index(kinds, k)], func(other *kind) bool { return other.name == k.name && (k.copies(other) || k.continues(other)) })
		return k.counter != 0 || c.kinds[k.id].counter >= 0 || again
	})
	// Where there are too many, those that came only once go first.
	if len(measures) > MostSeries {
		slices.SortStableFunc(measures, func(a, b *kind) int { return min(c.kinds[b.id].values, 2) - min(c.kinds[a.id].values, 2) })
		measures = measures[:MostSeries]
		slices.SortFunc(measures, func(a, b *kind) int { return a.id - b.id })
	}
	for _, k := range measures {
		// What comes once after a series has ended is no rival to it.
		rivals := slices.DeleteFunc(slices.Clone(kinds), func(other *kind) bool {
			return c.kinds[k.id].values > 1 && c.kinds[other.id].values == 1 && c.kinds[other.id].last > c.kinds[k.id].last
		})
		queries = append(queries, Query{Name: distinctName(k, rivals), Step: c.stepOf(k)})
	}
	return queries
}
