// Package rerun makes a new sweep that runs what an earlier one chose, on fresh seeds.
package rerun

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"sweeptui/runner/spec"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// Request says what to run again.
type Request struct {
	// Trial is 0 for the winner, or with search.compare for that of each group.
	Trial int
	Seeds int
	// SameSeed asks for one run, on the seed that the trial had.
	SameSeed bool
	// CurrentCode asks for the project as it is now, not the code that the trial ran.
	CurrentCode bool
	// Set holds assignments, name=value, to parameters and to keys of the file.
	Set []string
}

// Rerun is the new sweep.
type Rerun struct {
	Sweep *spec.Sweep
	// Trial is the first of those whose configurations it runs.
	Trial  *state.Trial
	Search *event.Search
	Note   string
}

// New writes the new sweep's file and reads it. It creates nothing.
func New(v *state.View, r Request) (*Rerun, error) {
	trials, err := choose(v, r)
	if err != nil {
		return nil, err
	}
	source, err := spec.ReadFile(v.Folder.SweepFile())
	if err != nil {
		return nil, err
	}
	// Groups are compared on the same seeds.
	if len(trials) > 1 && v.Seeding.ByTrial {
		source = pairSeeds(source)
	}
	old, err := spec.Parse(folder.Short(v.Folder.SweepFile()), source, v.Base)
	if err != nil {
		return nil, err
	}
	f := file{old.Rewrite(), old, v}
	f.stopSearching()
	f.keepRule()
	seeds := "its own seed"
	if r.SameSeed {
		f.repeatSeed(trials[0])
	} else {
		r.Set = append(f.drawSeeds(r.Seeds, len(trials) > 1), r.Set...)
		seeds = text.Count(r.Seeds, "fresh seed") + ". The mean leaves out the runs that selected it"
	}
	if err := f.assign(trials, r.Set); err != nil {
		return nil, err
	}
	note := fmt.Sprintf("This runs the configuration of %s in %s on %s.", numbers(trials), folder.Short(v.Folder), seeds)
	sweep, err := spec.Parse("the rerun's sweep file", f.Bytes(note), v.Base)
	if err != nil {
		return nil, err
	}
	return &Rerun{sweep, trials[0], searchOf(v, r), note}, nil
}

// LatestSearch returns the latest sweep in a folder that is no rerun itself, so
// that one ablation does not build on another. A sweep that is named is taken as it is.
func LatestSearch(path string) (folder.Folder, error) {
	found, err := folder.Find(path)
	if path == "" {
		path = folder.Home
	}
	all := folder.List(path)
	for i := len(all) - 1; err == nil && i >= 0 && found == all[len(all)-1]; i-- {
		if !isRerun(all[i]) {
			return all[i], nil
		}
	}
	return found, err
}

func isRerun(f folder.Folder) bool {
	v, err := state.Watch(f, state.Brief)
	if err != nil {
		return false
	}
	defer v.Close()
	return strings.HasSuffix(v.Name, suffix)
}

// suffix ends the name of a rerun.
const suffix = "-rerun"

func choose(v *state.View, r Request) (trials []*state.Trial, err error) {
	switch {
	case v.Schedule.Traits().Forks:
		return nil, errors.New("a result of PBT comes from a history of changing parameters, which one configuration cannot repeat; run the sweep file again with another seed")
	case r.Trial != 0 && v.Trial(r.Trial) == nil:
		return nil, fmt.Errorf("there is no trial %d; the sweep has %s", r.Trial, text.Count(len(v.Trials), "trial"))
	case r.Trial != 0:
		return []*state.Trial{v.Trial(r.Trial)}, nil
	case v.Best() == nil:
		return nil, errors.New("the sweep has no winner; give the number of a trial")
	case len(v.Groups) == 0 || r.SameSeed:
		return []*state.Trial{v.Best()}, nil
	}
	for _, group := range v.GroupResults(v.Standings()) {
		if best := sched.Winner(group.Standings); best != nil {
			trials = append(trials, v.Trial(best.Trials[0].ID))
		}
	}
	return trials, nil
}

func numbers(trials []*state.Trial) string {
	ids := make([]string, len(trials))
	for i, t := range trials {
		ids[i] = fmt.Sprint("#", t.ID)
	}
	return text.List(ids, len(ids))
}

// searchOf says what it took to choose the configurations.
func searchOf(v *state.View, r Request) *event.Search {
	switch {
	case v.Search != nil:
		return v.Search
	case r.Trial != 0 && v.Trial(r.Trial).Baseline:
		return &event.Search{Folder: string(v.Folder), Spent: []event.Spent{{Configurations: 1}}}
	}
	search := &event.Search{Folder: string(v.Folder), Spent: make([]event.Spent, max(len(v.Groups), 1))}
	for i, value := range v.Groups {
		search.Spent[i].Group = space.Point{{Name: v.Scoring.Compare, Value: value}}
	}
	for _, t := range v.Trials {
		spent := &search.Spent[t.Group]
		spent.Seconds = math.Round(1000*(spent.Seconds+t.Runtime(v.LastEvent).Seconds())) / 1000
		if t.ID == t.Config && t.Attempt.Number > 0 {
			spent.Configurations++
		}
	}
	return search
}
