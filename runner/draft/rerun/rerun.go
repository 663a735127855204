// Package rerun makes a new sweep that runs one configuration of an earlier
// sweep on fresh seeds.
package rerun

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"sweeptui/runner/spec"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/runner/workspace"
	"sweeptui/sched"
	"sweeptui/sched/space"
	"sweeptui/text"
)

// Request says what to run again.
type Request struct {
	// Trial is 0 for the winner.
	Trial int
	Seeds int
	// Set holds assignments, name=value, to parameters and to keys of the file.
	Set []string
}

// Rerun is the new sweep, with what its user should know.
type Rerun struct {
	Sweep    *spec.Sweep
	Note     string
	Warnings []string
}

// New writes the new sweep's file and reads it. It creates nothing.
func New(v *state.View, r Request) (*Rerun, error) {
	trial, err := choose(v, r.Trial)
	if err != nil {
		return nil, err
	}
	source, err := spec.ReadFile(v.Folder.SweepFile())
	if err != nil {
		return nil, err
	}
	old, err := spec.Parse(folder.Short(v.Folder.SweepFile()), source, v.Base)
	if err != nil {
		return nil, err
	}
	file := old.Rewrite()
	repeatOnly(file, old, v, r.Seeds)
	if err := assign(file, old, trial.Point, r.Set); err != nil {
		return nil, fmt.Errorf("--set: %w", err)
	}
	note := fmt.Sprintf("This runs the configuration of #%d in %s on %s. Its mean leaves out the runs that selected it.",
		trial.ID, folder.Short(v.Folder), text.Count(r.Seeds, "fresh seed"))
	sweep, err := spec.Parse("the rerun's sweep file", file.Bytes(note), v.Base)
	if err != nil {
		return nil, err
	}
	return &Rerun{Sweep: sweep, Note: note, Warnings: warnings(v, trial, sweep)}, nil
}

func choose(v *state.View, id int) (*state.Trial, error) {
	switch {
	case v.Schedule.Type == sched.PBT:
		return nil, errors.New("a result of PBT comes from a history of changing parameters, which one configuration cannot repeat; run the sweep file again with another seed")
	case id == 0 && v.Best() == nil:
		return nil, errors.New("no trial has a score, so there is no winner; give the number of a trial")
	case id == 0:
		return v.Best(), nil
	case v.Trial(id) == nil:
		return nil, fmt.Errorf("there is no trial %d; the sweep has %s", id, text.Count(len(v.Trials), "trial"))
	}
	return v.Trial(id), nil
}

// repeatOnly takes the search and the pruning out of the file.
func repeatOnly(file *spec.Rewrite, old *spec.Sweep, v *state.View, seeds int) {
	var lastSeed int64
	var lastRepeat int
	for _, t := range v.Trials {
		lastSeed, lastRepeat = max(lastSeed, t.Seed), max(lastRepeat, t.Repeat)
	}
	if lastSeed > math.MaxUint32-spec.MaxTrials {
		lastSeed = 0 // far below all that were used
	}
	file.Remove("trials", "limits.budget", "scheduler", "search.baseline", "search.constraints", "search.learn_from")
	file.Set("name", space.Text(strings.TrimSuffix(v.Name, "-rerun")+"-rerun"))
	file.Set("seed", space.Int(lastSeed))
	file.Set("search.algorithm", space.Text("grid"))
	file.Set("search.repeats", space.Int(int64(seeds)))
	file.Set("search.first_repeat", space.Int(int64(old.FirstRepeat+lastRepeat)))
	file.Set("search.confirm", space.Int(0))
	// One configuration has no others to be scaled against.
	if old.Search.Scoring.Aggregate == sched.Normalized {
		file.Set("search.aggregate", space.Text(string(sched.Mean)))
	}
	if old.Metric.Name == "" {
		return
	}
	file.Set("scheduler.type", space.Text("none"))
	if asha := old.Rules.ASHA; asha != nil && asha.MaxT > 0 {
		file.SetAsWritten("scheduler.max_t", fmt.Sprint(asha.MaxT))
	}
}

// assign takes a name for a parameter's if it can.
func assign(file *spec.Rewrite, old *spec.Sweep, point space.Point, assignments []string) error {
	var ofParams []string
	for _, assignment := range assignments {
		name, written, _ := strings.Cut(assignment, "=")
		name, written = strings.TrimSpace(name), strings.TrimSpace(written)
		param, prefixed := strings.CutPrefix(name, "params.")
		switch {
		case slices.Contains(old.Search.Space.Names(), name), !spec.IsKey(name), written == "", name == "params":
			ofParams = append(ofParams, assignment)
		case prefixed:
			ofParams = append(ofParams, param+"="+written)
		default:
			file.SetAsWritten(name, written)
		}
	}
	point, err := old.Assign(point, ofParams)
	file.Fix(point)
	return err
}

func warnings(v *state.View, trial *state.Trial, sweep *spec.Sweep) (warnings []string) {
	if edited := workspace.EditedSince(v.Folder, trial.Code()); len(edited) > 0 {
		_, restore := workspace.DescribeCode(v.Folder, trial.Code())
		warnings = append(warnings, fmt.Sprintf("%s changed after #%d ran, and this runs the code as it is now; to get the old code into a folder for --set dir=..., run: %s",
			text.List(edited, 3), trial.ID, restore))
	}
	if slices.Contains(sweep.Search.Space.Names(), "seed") {
		warnings = append(warnings, "seed is a parameter of this sweep, so the runs may all repeat the same seeds; only a script that reads {repeat} or SWEEPTUI_SEED gets fresh ones")
	}
	if v.Scoring.Aggregate == sched.Normalized {
		warnings = append(warnings, "one configuration cannot be normalized, so this gives its plain mean over the tasks; compare it with the sweep task by task")
	}
	if sweep.Uses("trial") && !sweep.Isolate.On {
		warnings = append(warnings, "{trial} counts from 1 again; a path that is named by it would be the earlier sweep's")
	}
	return warnings
}
