package insight

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// setClock gives each configuration the time of its result. The clock stands
// still while no run is under way, as between a stop and a resume.
func (e Evidence) setClock() {
	// pause is a time at which work began, and all the idle time before it.
	type pause struct {
		end  time.Time
		idle time.Duration
	}
	if len(e.spells) == 0 {
		return
	}
	slices.SortFunc(e.spells, func(a, b state.Spell) int { return a.From.Compare(b.From) })
	zero := e.spells[0].From
	pauses, busyUntil := []pause{{end: zero}}, zero
	for _, spell := range e.spells {
		if gap := spell.From.Sub(busyUntil); gap > 0 {
			pauses = append(pauses, pause{spell.From, pauses[len(pauses)-1].idle + gap})
		}
		if spell.To.IsZero() {
			break // it still runs, so there has been no pause since
		}
		if spell.To.After(busyUntil) {
			busyUntil = spell.To
		}
	}
	for i, c := range e.configs {
		later := sort.Search(len(pauses), func(p int) bool { return !pauses[p].end.Before(c.ended) })
		e.configs[i].At = max(c.ended.Sub(zero)-pauses[max(later-1, 0)].idle, 0)
	}
}

// records returns the configurations that no earlier one outranks. The ranking
// is today's, so a lucky run that its re-runs have exposed is no record.
func records(ranked []Config) (leaders []Config) {
	for _, c := range ranked {
		rival := !math.IsNaN(c.Score) && c.Finished == ranked[0].Finished
		if rival && (len(leaders) == 0 || c.At < leaders[len(leaders)-1].At) {
			leaders = append(leaders, c)
		}
	}
	slices.Reverse(leaders)
	return leaders
}

// outlook looks at what the later half of the search gained, since as many
// trials again tend to gain less than that, and at whether anything comes near
// the best, since a best that stands alone suggests more to be found.
func (e Evidence) outlook(f *Findings) string {
	const leastFinished, leastToLevel = 3, 20
	finished := slices.DeleteFunc(slices.Clone(e.configs), func(c Config) bool { return !c.Finished || math.IsNaN(c.Score) })
	least := max(10, 2*len(e.params))
	switch tried := len(e.configs); {
	case len(e.params) == 0:
		return "No parameter is searched, so more trials would only add seeds."
	case e.bred:
		return "The population trains together, so the curves tell whether a larger max_t would help; more trials would not."
	case float64(tried) >= e.spaceSize():
		return "More trials can find nothing new: every configuration has been tried."
	case float64(e.planned) >= e.spaceSize():
		return fmt.Sprintf("The plan covers all %.0f configurations, of which %d have a result; in a grid, the first say little about the rest.", e.spaceSize(), tried)
	case tried < least:
		return fmt.Sprintf("It is too early to tell whether more trials will help: that takes %d configurations, and there are %d.", least, tried)
	case len(finished) < leastFinished || len(f.Records) == 0:
		return fmt.Sprintf("It is too early to tell whether more trials will help: that takes %d configurations that ran to their end, and there are %d.", leastFinished, len(finished))
	}
	best, third := finished[0], finished[leastFinished-1]
	byTime := slices.SortedFunc(slices.Values(e.configs), func(a, b Config) int { return cmp.Compare(a.At, b.At) })
	worthwhile := max(2*e.noise, worthwhileGain(best, byTime))
	// Where trials wait at rungs, the first to finish may come late.
	halfway := max(byTime[(len(byTime)-1)/2].At, f.Records[0].At)
	before := f.Records[0]
	for _, c := range f.Records {
		if c.At <= halfway {
			before = c
		}
	}
	since := len(byTime) - sort.Search(len(byTime), func(i int) bool { return byTime[i].At > halfway })
	if since < len(byTime)/4 {
		return "It is too early to tell whether more trials will help: the first configuration has only lately run to its end."
	}
	lately := fmt.Sprintf("the last %d of %d configurations", since, len(byTime))
	gain := e.mode.Gain(best.Score - before.Score)
	if gain > worthwhile {
		return fmt.Sprintf("The search is still improving, so more trials may well help: %s took the best from %s to %s.", lately, text.Number(before.Score), text.Number(best.Score))
	}
	found := lately + " found nothing better"
	if gain > 0 {
		found = lately + " gained only " + text.Number(gain)
	}
	if gain > 0 && gain <= 2*e.noise {
		found += ", as a lucky seed could"
	}
	if e.mode.Gain(best.Score-third.Score) > 2*worthwhile {
		return fmt.Sprintf("More trials may help: %s, but few come near the best, %s; the third has %s.", found, text.Number(best.Score), text.Number(third.Score))
	}
	if len(byTime) < leastToLevel {
		return fmt.Sprintf("More trials may help: %s, but it takes %d to say that a search has levelled off.", found, leastToLevel)
	}
	if f.Weighed && f.Params[0].Edge != "" {
		return fmt.Sprintf("More trials are unlikely to help much, but a wider range of %s may: %s, and the best lies at its edge.", text.Clean(f.Params[0].Name), found)
	}
	return fmt.Sprintf("More trials are unlikely to help much: %s, and the best three are close.", found)
}

// spaceSize is infinite if any parameter is a continuum.
func (e Evidence) spaceSize() float64 {
	size := 1.0
	for _, p := range e.params {
		if p.Count == 0 {
			return math.Inf(1)
		}
		size *= float64(p.Count)
	}
	return size
}

// worthwhileGain is a small share of the way that the search has come, from
// the median of its first configurations to the best.
func worthwhileGain(best Config, byTime []Config) float64 {
	const share, first = 0.05, 10
	var early []float64
	for _, c := range byTime {
		if len(early) < first && !math.IsNaN(c.projected) {
			early = append(early, c.projected)
		}
	}
	return share * math.Abs(best.projected-median(early))
}
