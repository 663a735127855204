package runner

import (
	"bytes"
	"cmp"
	"fmt"
	"os"

	"sweeptui/runner/control"
	"sweeptui/runner/engine"
	"sweeptui/runner/spec"
	"sweeptui/runner/spec/command"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// Recheck makes the plan to go on with a sweep, from the folder's own copy of
// its file, which may have been edited, or from the file that o.Request applies.
func Recheck(v *state.View, o Options) (*Plan, error) {
	name, source, err := fileToResume(v, o.Request)
	if err != nil {
		return nil, err
	}
	before := pastOf(v.Sweep)
	sweep, edit, err := before.readEdit(name, source)
	if err != nil {
		return nil, err
	}
	if err := checkOptions(v, o); err != nil {
		return nil, err
	}
	o = o.After(v.Run.Began)
	o.Trials = cmp.Or(o.Trials, before.extension(sweep))
	plan, err := check(sweep, o, true)
	if err != nil {
		return nil, err
	}
	plan.noteEdit(v, edit)
	if o.Request != nil {
		err = engine.New((&setting{plan: plan}).enginePlan(), v.Sweep).Vet(*o.Request)
	}
	return plan, err
}

func fileToResume(v *state.View, request *control.Request) (name string, source []byte, err error) {
	if request != nil && request.Action == control.Apply {
		return request.File, []byte(request.Source), nil
	}
	name = folder.Short(v.Folder.SweepFile())
	source, err = spec.ReadFile(name)
	return name, source, err
}

func checkOptions(v *state.View, o Options) error {
	last := v.Run.Began
	// Some cluster file systems keep a lock to one node, so a live runner can look dead from another.
	if here, _ := os.Hostname(); v.Run.Finished == nil && last.Host != "" && last.Host != here && !o.TakeOver {
		return fmt.Errorf("the sweep's runner was on %s, and may still be at work there; stop or resume it on that host, or add --take-over if it is gone", last.Host)
	}
	if have := len(v.Trials) - v.Extra; o.Trials != 0 && o.Trials < have {
		return fmt.Errorf("--trials is the new total, and the sweep has %s already; for %d more, give %d", text.Count(have, "trial"), o.Trials, have+o.Trials)
	}
	if last.Remote && len(v.Active) > 0 && cmp.Or(o.Backend, last.Backend) != last.Backend {
		return fmt.Errorf("the sweep may still have jobs under %s; resume and stop it there first", last.Backend)
	}
	return nil
}

// noteEdit says what has changed, and whether the user has edited the wrong file.
func (p *Plan) noteEdit(v *state.View, edit *engine.Edit) {
	p.edit = edit
	if edit != nil && edit.Doubt != "" {
		p.Warnings = append(p.Warnings, edit.Doubt)
	}
	if v.File == "" || p.Request != nil && p.Request.Action == control.Apply {
		return
	}
	original, err := spec.ReadFile(v.File)
	if err == nil && !bytes.Equal(original, p.Sweep.Source) && len(spec.Changes(p.Sweep.Source, original)) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s differs from the copy in the sweep's folder, which is the one that counts; to use it, run: sweeptui apply %s %s",
			folder.Short(v.File), command.Quote(folder.Short(v.Folder)), command.Quote(folder.Short(v.File))))
	}
}

// Changes says how the plan's sweep file differs from the one that the sweep has had.
func (p *Plan) Changes() []string {
	if p.edit == nil {
		return nil
	}
	return p.edit.Changes
}
