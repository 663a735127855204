package runner

import (
	"errors"

	"sweeptui/runner/control"
	"sweeptui/runner/engine"
	"sweeptui/runner/store/glance"
)

// firstCall stands for the request that a run was started with.
const firstCall = 0

// calls holds the requests from the control socket that await their replies.
type calls struct {
	open   map[int]control.Call
	latest int
	// checked gives the result for the sweep file that is being checked. It is
	// nil while there is none.
	checked chan checkedEdit
}

type checkedEdit struct {
	call    int
	setting *setting
	err     error
}

func (r *Runner) takeCall(call control.Call) {
	if call.Action == control.Glance {
		call.Answer(glance.Reply(r.view(true)))
		return
	}
	if r.calls.open == nil {
		r.calls.open = map[int]control.Call{}
	}
	r.calls.latest++
	id := r.calls.latest
	r.calls.open[id] = call
	if call.Action == control.Apply {
		r.checkEdit(id, call.Request)
	} else {
		r.step(engine.Request{Call: id, Request: call.Request})
	}
}

// checkEdit holds an edited sweep file against the sweep, in the background.
func (r *Runner) checkEdit(call int, request control.Request) {
	err := r.engine.Vet(request)
	if r.calls.checked != nil {
		err = errors.New("another edit is being checked; try again in a moment")
	}
	if err != nil {
		r.refuse(call, err)
		return
	}
	checked, before, present := make(chan checkedEdit, 1), pastOf(r.sweep), r.setting
	r.calls.checked = checked
	go func() {
		edited, err := present.edited(before, request)
		checked <- checkedEdit{call, edited, err}
	}()
}

// edited returns the setting for an edited sweep file, on the same site.
func (s *setting) edited(before past, request control.Request) (*setting, error) {
	sweep, edit, err := before.readEdit(request.File, []byte(request.Source))
	if err != nil {
		return nil, err
	}
	options := s.plan.Options
	options.Trials, options.Failed, options.Request = before.extension(sweep), false, &request
	plan, err := checkOn(s.plan.Report.Site, sweep, options, true)
	if err != nil {
		return nil, err
	}
	if len(plan.Report.Fit) == 0 {
		return nil, errors.New("no trial of the edited file would fit:\n" + plan.Report.String())
	}
	if err := sweep.MissingProgram(); err != nil {
		return nil, err
	}
	plan.edit = edit
	return plan.install(s.home)
}

func (r *Runner) takeEdit(checked checkedEdit) {
	r.calls.checked = nil
	if checked.err != nil {
		r.refuse(checked.call, checked.err)
		return
	}
	r.setting = checked.setting
	r.step(engine.Replan{Call: checked.call, Plan: r.enginePlan()})
}

func (r *Runner) refuse(call int, err error) {
	r.reply(engine.Reply{Call: call, Reply: control.Reply{Refusal: err.Error()}})
}

func (r *Runner) reply(reply engine.Reply) {
	if reply.Call != firstCall {
		r.calls.open[reply.Call].Answer(reply.Reply)
		delete(r.calls.open, reply.Call)
		return
	}
	for _, line := range append(reply.Lines, reply.Refusal) {
		if line != "" {
			r.notice(line)
		}
	}
}
