package ui

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sweeptui/resources/proc"
	"sweeptui/runner/control"
	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

var errNotRunning = errors.New(`the sweep is not running; "sweeptui resume" goes on with it`)

// tell returns the outcome that says what came of a request.
func tell(reply []string, err error) outcome {
	return func(s *screen) tea.Cmd {
		if err != nil {
			s.throttled = nil
			s.say(err.Error())
		} else if len(reply) > 0 {
			s.say(strings.Join(reply, " | "))
		}
		return nil
	}
}

// send makes a request of the runner without holding up the screen.
func (s *screen) send(request control.Request) tea.Cmd {
	if !s.live() {
		s.say(errNotRunning.Error())
		return nil
	}
	socket := s.Run.Socket
	return func() tea.Msg { return tell(control.Send(socket, request)) }
}

func idsOf(trials []*state.Trial) (ids []int) {
	for _, t := range trials {
		ids = append(ids, t.ID)
	}
	return ids
}

func (s *screen) canKill() bool {
	return s.live() && s.view == trialsPane && !s.help && slices.ContainsFunc(s.targets(), func(t *state.Trial) bool { return !t.Status.Over() })
}

// askToKill fixes the trials as it asks, so that the answer is about those.
func (s *screen) askToKill(now bool) {
	trials := slices.DeleteFunc(s.targets(), func(t *state.Trial) bool { return t.Status.Over() })
	if len(trials) == 0 || !s.live() {
		s.say("nothing to kill: select a trial that has not ended")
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
	kill := start("y Y", "kill", func(s *screen) tea.Cmd {
		clear(s.marked)
		s.say("killing " + what)
		return s.send(control.Request{Action: control.Kill, Trials: idsOf(trials), Now: now})
	})
	s.footer.question = &question{text: "Kill " + what + "?", choices: []binding{kill}, lapses: true}
}

// throttle returns the setting in force, or the one on its way: a second key may
// come before the journal has the first.
func (s *screen) throttle() event.Throttled {
	if s.throttled != nil {
		return *s.throttled
	}
	return s.Run.Throttle
}

func (s *screen) togglePause() tea.Cmd {
	throttle := s.throttle()
	throttle.Paused = !throttle.Paused
	return s.setThrottle(throttle)
}

func (s *screen) changeConcurrency(by int) tea.Cmd {
	throttle := s.throttle()
	switch {
	case throttle.MaxConcurrent == 0 && by > 0:
		s.say("as many trials as fit are running already")
		return nil
	case throttle.MaxConcurrent == 0:
		throttle.MaxConcurrent = s.Counts[event.StatusRunning]
	}
	throttle.MaxConcurrent = max(throttle.MaxConcurrent+by, 1)
	return s.setThrottle(throttle)
}

func (s *screen) setThrottle(throttle event.Throttled) tea.Cmd {
	s.throttled = &throttle
	return s.send(control.Request{Action: control.Throttle, Paused: throttle.Paused, MaxConcurrent: throttle.MaxConcurrent})
}

// copyCommand goes through the terminal (OSC 52), and so works over ssh.
func (s *screen) copyCommand() tea.Cmd {
	t := s.selected
	if t == nil || t.Attempt.Launched == nil {
		s.say("a trial has no command before it starts")
		return nil
	}
	again := results.Again(s.sweep, t)
	if again == "" {
		s.say("no one command repeats a trial of PBT")
		return nil
	}
	id, sequence := t.ID, ansi.SetSystemClipboard(again)
	return func() tea.Msg {
		_, err := os.Stdout.WriteString(sequence)
		return tell([]string{fmt.Sprintf("sent the command of #%d to the terminal's clipboard", id)}, err)
	}
}

// askToLeave counts a stop as an interrupt if Ctrl-C had a part in it.
func (s *screen) askToLeave(byInterrupt bool) tea.Cmd {
	if !s.live() {
		return tea.Quit
	}
	situation, stop := "The sweep is running.", "stop it"
	if s.leaving {
		situation, stop = "The sweep is stopping.", "skip the grace"
	}
	s.footer.question = &question{text: situation, lapses: true, choices: []binding{
		start("d", "detach and let it run", func(*screen) tea.Cmd { return tea.Quit }),
		start("s", stop, func(s *screen) tea.Cmd { return s.stopSweep(byInterrupt) }),
		start("ctrl+c", "", func(s *screen) tea.Cmd { return s.stopSweep(true) }),
	}}
	return nil
}

func (s *screen) stopSweep(byInterrupt bool) tea.Cmd {
	again := s.leaving
	s.leaving, s.interrupted = true, s.interrupted || byInterrupt
	s.say("stopping: waiting for " + text.Count(len(s.Active), "trial") + " to end")
	return s.send(control.Request{Action: control.Stop, Now: again})
}
