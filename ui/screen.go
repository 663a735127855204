// Package ui is the live screen. It is a client of a sweep's journal and its
// control socket, and knows nothing that another client could not.
package ui

import (
	"cmp"
	"errors"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"sweeptui/runner/control"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/journal"
	"sweeptui/runner/store/state"
)

// History is how many reports of a trial the screen can draw.
const History = 256

const (
	refreshEvery = 200 * time.Millisecond
	// readFor bounds the reading of a flood of events, so that keys still work.
	readFor = 100 * time.Millisecond
)

// Steer carries out a request that adds work, and starts the sweep again for it
// if need be. It is called on a goroutine of its own, and must print nothing.
type Steer func(control.Request) (reply []string, err error)

// Run runs the screen until the user leaves it, and reports whether they stopped
// the sweep with Ctrl-C. The view is then up to date. Without steer, only a
// running sweep can be steered.
func Run(view *state.View, steer Steer) (interrupted bool, err error) {
	s := newScreen(view, lipgloss.DefaultRenderer(), time.Now())
	s.steer = steer
	_, err = tea.NewProgram(s, tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(20)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		s.interrupted, err = true, nil
	}
	return s.interrupted, cmp.Or(err, s.broken, view.Refresh(nil))
}

// screen is the Bubble Tea model.
type screen struct {
	scene
	arrangement
	trials, configs table
	search          searchView
	log             logView
	hang            hangView
	footer          footer
	meters          *meters
	steer           Steer

	// throttled is the setting that was last asked for, until the journal has it.
	throttled *event.Throttled
	// seen is how many events the derived figures include.
	seen int
	// leaving is set once the user has asked to stop the sweep.
	leaving, interrupted bool
	broken               error
	// frame is the last drawing, or empty if anything has changed since.
	frame string
}

func newScreen(view *state.View, renderer *lipgloss.Renderer, now time.Time) *screen {
	s := &screen{
		scene:  scene{sweep: view, styles: newStyles(renderer), now: now, marked: map[int]bool{}},
		trials: table{listing: trialListing}, configs: table{listing: configListing},
		meters: newMeters(),
	}
	if notices := view.Run.Notices; len(notices) > 0 && s.live() {
		s.announce(notices[len(notices)-1])
	}
	s.derive()
	return s
}

type (
	tick       time.Time
	measureNow struct{}
)

func nextTick() tea.Cmd {
	return tea.Tick(refreshEvery, func(now time.Time) tea.Msg { return tick(now) })
}

func (s *screen) Init() tea.Cmd {
	return tea.Batch(nextTick(), s.analyse(), func() tea.Msg { return measureNow{} })
}

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tick:
		return s, s.refresh(time.Time(msg))
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, msg.Height
	case tea.KeyMsg:
		cmd = s.press(msg)
	case tea.MouseMsg:
		s.point(msg)
	case usage:
		s.usage, cmd = msg, tea.Tick(measureEvery, func(time.Time) tea.Msg { return measureNow{} })
	case measureNow:
		return s, s.meters.measure(s.sweep)
	case outcome:
		cmd = msg(s)
	}
	s.readFiles()
	s.frame = ""
	return s, cmd
}

// outcome is how work that was done off the screen's goroutine changes the screen.
type outcome func(*screen) tea.Cmd

// refresh reads the journal and the log, and keeps the frame if neither grew.
func (s *screen) refresh(now time.Time) tea.Cmd {
	wasRunning := s.Running
	s.now = now
	s.broken = s.Refresh(func(r event.Record) error {
		s.notice(r)
		if time.Since(now) > readFor {
			return journal.ErrEnough
		}
		return nil
	})
	if s.broken != nil || s.leaving && !s.Running {
		return tea.Quit
	}
	if s.seen != s.Events || wasRunning != s.Running {
		s.derive()
	}
	if s.readFiles() {
		s.frame = ""
	}
	return tea.Batch(nextTick(), s.analyse())
}

// readFiles brings the selected trial's files up to date, and reports whether any had changed.
func (s *screen) readFiles() bool {
	logChanged, hangChanged := s.log.load(&s.scene), s.hang.load(&s.scene)
	return logChanged || hangChanged
}

// derive works out anew all that follows from the events.
func (s *screen) derive() {
	s.seen, s.frame = s.Events, ""
	s.rank()
	s.relist()
}

func (s *screen) View() string {
	if s.frame == "" {
		s.frame = s.draw()
	}
	return s.frame
}
