// Package priors reads what earlier sweeps found, for a new search to start from.
package priors

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// Target is the sweep that learns.
type Target struct {
	Space  space.Space
	Metric string
	Mode   sched.Mode
}

// Load reads the sweeps at the absolute paths. It returns a sentence for each
// that says how many of its trials could be used.
func Load(paths []string, target Target) (priors []search.Prior, notices []string, err error) {
	var seen []folder.Folder
	for _, path := range paths {
		f := folder.Folder(path)
		if _, err := os.Stat(f.Journal()); err != nil {
			return nil, nil, fmt.Errorf(`search.learn_from: %s is not the folder of a sweep; "sweeptui ls" lists them`, folder.Short(f))
		}
		if slices.Contains(seen, f) {
			continue
		}
		seen = append(seen, f)
		view, err := state.Watch(f, state.Brief)
		if err != nil {
			return nil, nil, fmt.Errorf("search.learn_from: %w", err)
		}
		view.Close()
		found, used, reasons := target.take(view.Sweep)
		for i := range found {
			found[i].Sweep = len(seen)
		}
		notice := fmt.Sprintf("learning from %d of the %s in %s", used, text.Count(len(view.Trials), "trial"), folder.Short(f))
		if len(reasons) > 0 {
			notice += ": " + strings.Join(reasons, "; ")
		}
		priors, notices = append(priors, found...), append(notices, notice)
	}
	return priors, notices, nil
}

// take returns a sweep's priors, how many trials they rest on, and why the
// others were of no use.
func (t Target) take(earlier *state.Sweep) (priors []search.Prior, used int, reasons []string) {
	if earlier.Metric != t.Metric || earlier.Rules.Mode != t.Mode {
		return nil, 0, []string{fmt.Sprintf("it sought the %s of %q, not the %s of %q", earlier.Rules.Mode, earlier.Metric, t.Mode, t.Metric)}
	}
	standings, searched := earlier.Standings(), t.Space.Searched()
	quantiles := quantilesOf(standings)
	var outside, unrelated, scored int
	for rank, s := range standings {
		trials := len(s.Trials)
		scored += trials
		point, fits := t.carryOver(earlier.Tuned(s.Trials[0].Point), searched)
		switch {
		case !fits:
			outside += trials
		case len(point) == 0:
			unrelated += trials
		default:
			used += trials
			priors = append(priors, search.Prior{Point: point, Quantile: quantiles[rank]})
		}
	}
	for _, unused := range []struct {
		trials int
		why    string
	}{{outside, "outside the present ranges"}, {unrelated, "with none of the parameters that are searched now"}, {len(earlier.Trials) - scored, "without a score"}} {
		if unused.trials > 0 {
			reasons = append(reasons, fmt.Sprintf("%d %s", unused.trials, unused.why))
		}
	}
	return priors, used, reasons
}

// quantilesOf gives equal configurations the middle of their ranks.
func quantilesOf(standings []*sched.Standing) []float64 {
	var quantiles []float64
	for i, s := range standings {
		if i+1 < len(standings) && standings[i+1].Mean == s.Mean && standings[i+1].Finished() == s.Finished() {
			continue
		}
		first := len(quantiles)
		middle := 1 - float64(first+i+1)/2/float64(len(standings))
		quantiles = append(quantiles, slices.Repeat([]float64{middle}, i+1-first)...)
	}
	return quantiles
}

// carryOver keeps the searched parameters of an earlier point that are active today.
func (t Target) carryOver(earlier space.Point, searched space.Space) (point space.Point, fits bool) {
	today := t.Space.Resolve(earlier)
	for _, p := range searched {
		value, had := earlier.Get(p.Name)
		if _, active := today.Get(p.Name); !had || !active {
			continue
		}
		value, fits = p.Admit(value)
		if !fits {
			return nil, false
		}
		point = append(point, space.Setting{Name: p.Name, Value: value})
	}
	return point, true
}
