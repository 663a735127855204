package ui

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"sweeptui/runner/control"
	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// steerWith makes a request that may start a finished sweep again, and hands
// the reply to then.
func (s *screen) steerWith(request control.Request, then func(reply []string, err error) outcome) tea.Cmd {
	steer, socket, live := s.steer, s.Run.Socket, s.live()
	return func() tea.Msg {
		switch {
		case steer != nil:
			return then(steer(request))
		case live:
			return then(control.Send(socket, request))
		}
		return then(nil, errNotRunning)
	}
}

// restartNote follows whatever would set a finished sweep going.
func (c *scene) restartNote() string {
	if c.live() {
		return ""
	}
	return " This starts the sweep again."
}

// askToAdd offers the selected trial's values, exactly as it received them.
func (s *screen) askToAdd() {
	from := s.selected
	if s.view == searchPane {
		from = s.best()
	}
	if from == nil {
		s.say("select a trial to fill the form from")
		return
	}
	f := &form{title: fmt.Sprintf("Add a configuration, which is never pruned. These are the values of #%d.%s", from.ID, s.restartNote()), request: addRequest(from.ID)}
	for _, p := range s.byImportance() {
		if p.Derived || p.Across {
			continue
		}
		e := entry{line: s.newLine(""), label: p.Name, hint: "inactive there"}
		if value, active := from.Point.Get(p.Name); active {
			e.line, e.hint = s.newLine(value.String()), ""
		}
		if len(p.Bounds) == 2 {
			e.hint = strings.TrimPrefix(e.hint+"; "+text.Number(p.Bounds[0])+" to "+text.Number(p.Bounds[1]), "; ")
		}
		f.entries = append(f.entries, e)
	}
	if len(f.entries) == 0 {
		s.say("no parameter varies, so there is no other configuration")
		return
	}
	s.footer.form = f
}

// addRequest names only the values that were typed. The runner takes the rest
// from the trial, with their types.
func addRequest(from int) func([]entry) (control.Request, error) {
	return func(entries []entry) (control.Request, error) {
		request := control.Request{Action: control.Add, Trials: []int{from}}
		for _, e := range entries {
			if typed := strings.TrimSpace(e.Value()); e.edited && typed != "" {
				request.Params = append(request.Params, e.label+"="+typed)
			} else if e.edited {
				return request, fmt.Errorf("%s needs a value", e.label)
			}
		}
		if len(request.Params) == 0 {
			return request, fmt.Errorf("change at least one value; to run #%d again as it is, leave the form and press r", from)
		}
		return request, nil
	}
}

func (s *screen) askToExtend() {
	s.footer.form = &form{title: "Add trials or time." + s.restartNote(), request: extendRequest, entries: []entry{
		{line: s.newLine(""), label: "more trials", hint: "such as 20"},
		{line: s.newLine(""), label: "more time", hint: "such as 30m or 2h"},
	}}
}

func extendRequest(entries []entry) (control.Request, error) {
	request := control.Request{Action: control.Extend}
	trials, length := strings.TrimSpace(entries[0].Value()), strings.TrimSpace(entries[1].Value())
	if trials == "" && length == "" {
		return request, errors.New("give a number of trials, a length of time, or both")
	}
	if trials != "" {
		n, err := strconv.Atoi(trials)
		if err != nil || n < 1 {
			return request, fmt.Errorf("%q is not a number of trials; give a whole number above 0", trials)
		}
		request.MoreTrials = n
	}
	if length != "" {
		d, err := time.ParseDuration(length)
		if err != nil || d <= 0 {
			return request, fmt.Errorf("%q is not a length of time; give one such as 30m or 2h", length)
		}
		request.MoreTime = d
	}
	return request, nil
}

func canBeSpared(t *state.Trial) bool {
	return t.Status == event.StatusPruned || !t.Status.Over() && !t.Spared && !t.Exempt
}

func (s *screen) canSpare() bool {
	return s.Rules.ASHA != nil && s.inTable() && slices.ContainsFunc(s.targets(), canBeSpared)
}

func (s *screen) spare() tea.Cmd { return s.steerTargets(control.Spare, "Spare") }

func (s *screen) runAgain() tea.Cmd { return s.steerTargets(control.Again, "Re-run") }

// steerTargets asks first if the request would start the sweep again.
func (s *screen) steerTargets(action control.Action, verb string) tea.Cmd {
	trials := s.targets()
	if len(trials) == 0 {
		return nil
	}
	send := func(s *screen) tea.Cmd {
		clear(s.marked)
		return s.steerWith(control.Request{Action: action, Trials: idsOf(trials)}, tell)
	}
	if s.live() {
		return send(s)
	}
	s.footer.question = &question{text: verb + " " + results.IDs(trials) + "?" + s.restartNote(), choices: []binding{start("y Y", "yes", send)}}
	return nil
}

func (s *screen) targetsAre(status event.Status) bool {
	return s.live() && s.view == trialsPane && !s.help && slices.ContainsFunc(s.targets(), func(t *state.Trial) bool { return t.Status == status })
}

// toggleSuspension suspends those of the targets that run, or if none does,
// continues those that are suspended.
func (s *screen) toggleSuspension() tea.Cmd {
	action, status := control.Suspend, event.StatusRunning
	if !s.targetsAre(status) {
		action, status = control.Continue, event.StatusSuspended
	}
	trials := slices.DeleteFunc(s.targets(), func(t *state.Trial) bool { return t.Status != status })
	if len(trials) == 0 {
		s.say("only a running trial can be suspended; Z suspends the whole sweep")
		return nil
	}
	// The selection stays, so that the same key continues the same trial.
	s.held = true
	clear(s.marked)
	return s.send(control.Request{Action: action, Trials: idsOf(trials)})
}

func (s *screen) toggleSweepSuspension() tea.Cmd {
	if s.Run.Throttle.Suspended {
		return s.send(control.Request{Action: control.Continue})
	}
	return s.send(control.Request{Action: control.Suspend})
}
