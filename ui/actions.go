package ui

import (
	"fmt"
	"os"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sweeptui/resources/proc"
	"sweeptui/runner/control"
	"sweeptui/runner/results"
	"sweeptui/runner/state"
	"sweeptui/runner/text"
)

// answer is what came of a request.
type answer string

// send makes a request without holding up the screen.
func (s *screen) send(request control.Request) tea.Cmd {
	if !s.live() {
		s.say(`the sweep is not running; "sweeptui resume" goes on with it`)
		return nil
	}
	socket := s.Run.Socket
	return func() tea.Msg {
		switch lines, err := control.Send(socket, request); {
		case err != nil:
			return answer(err.Error())
		case len(lines) > 0:
			return answer(strings.Join(lines, " | "))
		}
		return nil
	}
}

func idsOf(trials []*state.Trial) (ids []int) {
	for _, t := range trials {
		ids = append(ids, t.ID)
	}
	return ids
}

// askToKill fixes the trials as it asks, so that the answer is about those.
func (s *screen) askToKill(now bool) {
	trials := slices.DeleteFunc(s.trials.targets(&s.scene), func(t *state.Trial) bool { return t.Status.Over() })
	if len(trials) == 0 || !s.live() {
		s.say("nothing to kill: that has already ended")
		return
	}
	processes := 0
	for _, t := range trials {
		if keeper, here := s.meters.keeperOf(s.sweep, t); here {
			processes += len(proc.Descendants(keeper.PID))
		}
	}
	what := fmt.Sprintf("%s (%s)", results.IDs(trials), text.Count(processes, "process"))
	if s.Run.Remote {
		what = fmt.Sprintf("%s (on %s)", results.IDs(trials), s.Run.Backend)
	}
	if now {
		what += " without the grace"
	}
	s.footer.question = &question{"Kill " + what + "?", []binding{{keys: []string{"y", "Y"}, help: "kill", run: func(s *screen) tea.Cmd {
		clear(s.trials.marked)
		s.say("killing " + what)
		return s.send(control.Request{Action: control.Kill, Trials: idsOf(trials), Now: now})
	}}}}
}

func (s *screen) runAgain() tea.Cmd {
	defer clear(s.trials.marked)
	return s.send(control.Request{Action: control.Again, Trials: idsOf(s.trials.targets(&s.scene))})
}

func (s *screen) togglePause() tea.Cmd {
	return s.throttle(!s.Run.Throttle.Paused, s.Run.Throttle.MaxConcurrent)
}

func (s *screen) changeConcurrency(by int) tea.Cmd {
	most := s.Run.Throttle.MaxConcurrent
	switch {
	case most == 0 && by > 0:
		s.say("as many trials as fit are running already")
		return nil
	case most == 0:
		most = len(s.Active)
	}
	return s.throttle(s.Run.Throttle.Paused, max(most+by, 1))
}

func (s *screen) throttle(paused bool, most int) tea.Cmd {
	// A second key may come before the journal has the first.
	if s.live() {
		s.Run.Throttle.Paused, s.Run.Throttle.MaxConcurrent = paused, most
	}
	return s.send(control.Request{Action: control.Throttle, Paused: paused, MaxConcurrent: most})
}

// copyCommand goes through the terminal (OSC 52), and so works over ssh.
func (s *screen) copyCommand() tea.Cmd {
	t := s.selected
	if t == nil || t.Attempt.Launched == nil {
		s.say("a trial has no command before it starts")
		return nil
	}
	sequence := ansi.SetSystemClipboard(results.Command(t))
	return func() tea.Msg {
		if _, err := os.Stdout.WriteString(sequence); err != nil {
			return answer(err.Error())
		}
		return answer(fmt.Sprintf("sent the command of #%d to the terminal's clipboard", t.ID))
	}
}

func (s *screen) askToLeave() tea.Cmd {
	detach := binding{keys: []string{"d"}, help: "detach and let it run", run: func(*screen) tea.Cmd { return tea.Quit }}
	stop := binding{keys: []string{"s", "ctrl+c"}, help: "stop it", run: (*screen).stopSweep}
	switch {
	case !s.live():
		return tea.Quit
	case s.leaving:
		stop.help = "skip the grace"
		s.footer.question = &question{"The sweep is stopping.", []binding{detach, stop}}
	default:
		s.footer.question = &question{"The sweep is running.", []binding{detach, stop}}
	}
	return nil
}

func (s *screen) stopSweep() tea.Cmd {
	again := s.leaving
	s.leaving = true
	s.say("stopping: waiting for " + text.Count(len(s.Active), "trial") + " to end")
	return s.send(control.Request{Action: control.Stop, Now: again})
}
