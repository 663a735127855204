// Package ui is the live screen. It is a client of a sweep's journal and its
// control socket, and knows nothing that another client could not.
package ui

import (
	"cmp"
	"errors"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"sweeptui/runner/event"
	"sweeptui/runner/journal"
	"sweeptui/runner/state"
	"sweeptui/sched"
)

// History is how many reports of a trial the screen can draw.
const History = 256

const (
	refreshEvery = 200 * time.Millisecond
	// readFor bounds the reading of a flood of events, so that keys still work.
	readFor = 100 * time.Millisecond
)

// Show runs the screen until the user leaves it. The view is then up to date.
func Show(view *state.View) error {
	s := newScreen(view, lipgloss.DefaultRenderer(), time.Now())
	_, err := tea.NewProgram(s, tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(20)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		err = nil
	}
	return cmp.Or(err, s.broken, view.Refresh(nil))
}

// sweep lets a scene embed the view beside a method named View.
type sweep = state.View

// scene is what every pane draws from.
type scene struct {
	*sweep
	styles
	now       time.Time
	standings []*sched.Standing
	// selected is nil only while no trial is listed.
	selected *state.Trial
	usage    usage
}

// live reports whether the sweep is still being run.
func (c *scene) live() bool { return c.Running && c.Run.Finished == nil }

func (c *scene) best() *state.Trial {
	if len(c.standings) == 0 {
		return nil
	}
	return c.Trial(c.standings[0].Trials[0].ID)
}

// screen is the Bubble Tea model.
type screen struct {
	scene
	arrangement
	trials trialList
	log    logView
	footer footer
	meters *meters

	// seen is how many events the derived figures include.
	seen int
	// leaving is set once the user has asked to stop the sweep.
	leaving bool
	broken  error
	// frame is the last drawing, or empty if anything has changed since.
	frame string
}

func newScreen(view *state.View, renderer *lipgloss.Renderer, now time.Time) *screen {
	s := &screen{scene: scene{sweep: view, styles: newStyles(renderer), now: now}, meters: newMeters()}
	s.lower, s.trials.marked = curvePane, map[int]bool{}
	if view.Metric == "" {
		s.lower = logPane
	}
	if notices := view.Run.Notices; len(notices) > 0 && s.live() {
		s.say(notices[len(notices)-1])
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

func (s *screen) Init() tea.Cmd { return tea.Batch(nextTick(), func() tea.Msg { return measureNow{} }) }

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
	case answer:
		s.say(string(msg))
	}
	s.log.load(&s.scene)
	s.frame = ""
	return s, cmd
}

// refresh reads the journal and the log, and keeps the frame if neither grew.
func (s *screen) refresh(now time.Time) tea.Cmd {
	wasRunning := s.Running
	s.now = now
	s.broken = s.Refresh(func(r event.Record) error {
		s.announce(r)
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
	if s.log.load(&s.scene) {
		s.frame = ""
	}
	return nextTick()
}

func (s *screen) derive() {
	s.seen, s.standings, s.frame = s.Events, s.Standings(), ""
	s.trials.arrange(&s.scene)
}

func (s *screen) View() string {
	if s.frame == "" {
		s.frame = s.draw()
	}
	return s.frame
}
