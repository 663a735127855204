package insight

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"sweeptui/text"
)

// Outlook says whether more trials are likely to help, and why.
type Outlook struct {
	Verdict Verdict
	Reason  string
}

// Verdict is the answer of an Outlook.
type Verdict int

// The verdicts.
const (
	TooEarly Verdict = iota
	Improving
	MayHelp
	Levelled
	NothingToFind
)

func (o Outlook) String() string {
	return [...]string{
		TooEarly:      "It is too early to tell whether more trials will help",
		Improving:     "The search is still improving, so more trials may well help",
		MayHelp:       "More trials may help",
		Levelled:      "More trials are unlikely to help much",
		NothingToFind: "More trials can find nothing new",
	}[o.Verdict] + ": " + o.Reason + "."
}

func because(v Verdict, format string, args ...any) Outlook {
	return Outlook{v, fmt.Sprintf(format, args...)}
}

const leastFinished = 3

func (e Evidence) outlook(f *Findings) Outlook {
	finished := slices.DeleteFunc(slices.Clone(e.configs), func(c Config) bool { return !c.mayWin() })
	switch tried, least := len(e.configs), max(10, 2*len(e.params)); {
	case len(e.params) == 0:
		return because(NothingToFind, "no parameter is searched, so they would only add seeds")
	case e.forks:
		return because(NothingToFind, "the population trains together, and its curves tell whether a larger max_t would help")
	case float64(tried) >= e.spaceSize():
		return because(NothingToFind, "every configuration has been tried")
	case float64(e.planned) >= e.spaceSize():
		return because(TooEarly, "the plan covers all %.0f configurations, and the first %d of a grid say little about the rest", e.spaceSize(), tried)
	case tried < least:
		return because(TooEarly, "that takes %d configurations, and there are %d", least, tried)
	case len(finished) < leastFinished && slices.ContainsFunc(e.configs, func(c Config) bool { return c.Finished && !c.Feasible }):
		return because(TooEarly, "that takes %d configurations that ran to their end within the limits, and there are %d", leastFinished, len(finished))
	case len(finished) < leastFinished:
		return because(TooEarly, "that takes %d configurations that ran to their end, and there are %d", leastFinished, len(finished))
	}
	return e.trend(f, finished[0], finished[leastFinished-1])
}

// trend looks at what the later half of the search gained, since as many trials
// again tend to gain less than that, and at whether anything comes near the
// best, since a best that stands alone suggests more to be found.
func (e Evidence) trend(f *Findings, best, third Config) Outlook {
	const leastToLevel = 20
	inOrder := slices.SortedFunc(slices.Values(e.configs), func(a, b Config) int { return cmp.Compare(a.Spent, b.Spent) })
	// Where trials wait at rungs, the first to finish may come late.
	halfway := max(inOrder[(len(inOrder)-1)/2].Spent, f.Records[0].Spent)
	since := len(inOrder) - sort.Search(len(inOrder), func(i int) bool { return inOrder[i].Spent > halfway })
	if since < len(inOrder)/4 {
		return because(TooEarly, "the first configuration has only lately run to its end")
	}
	before := f.Records[sort.Search(len(f.Records), func(i int) bool { return f.Records[i].Spent > halfway })-1]
	gain, worthwhile := e.mode.Gain(best.Score-before.Score), max(2*e.noise, worthwhileGain(best, inOrder))
	lately := fmt.Sprintf("the last %d of %d configurations", since, len(inOrder))
	found := lately + " found nothing better"
	if gain > 0 {
		found = lately + " gained only " + text.Number(gain)
	}
	if gain > 0 && gain <= 2*e.noise {
		found += ", as a lucky seed could"
	}
	switch {
	case gain > worthwhile:
		return because(Improving, "%s took the best from %s to %s", lately, text.Number(before.Score), text.Number(best.Score))
	case e.mode.Gain(best.Score-third.Score) > 2*worthwhile:
		return because(MayHelp, "%s, but few come near the best, %s; the third has %s", found, text.Number(best.Score), text.Number(third.Score))
	case len(inOrder) < leastToLevel:
		return because(MayHelp, "%s, but it takes %d to say that a search has levelled off", found, leastToLevel)
	}
	return because(Levelled, "%s, and the best three are close", found)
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

// worthwhileGain is a small share of the way that the search has come: the
// median gap between its first configurations and the best, where they ended.
func worthwhileGain(best Config, inOrder []Config) float64 {
	const share, first = 0.05, 10
	var gaps []float64
	for _, c := range inOrder {
		step := 0.0
		if c.Stopped() && len(c.entries) > 0 {
			step = c.entries[len(c.entries)-1].Step
		}
		if gap := math.Abs(best.scoreAt(step) - c.scoreAt(step)); len(gaps) < first && !math.IsNaN(gap) {
			gaps = append(gaps, gap)
		}
	}
	return share * median(gaps)
}
