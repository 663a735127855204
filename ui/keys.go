package ui

import (
	"math"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// binding is a key with what it does. The help and the footer are drawn from
// these, and so cannot drift from them.
type binding struct {
	keys []string
	help string
	// hint, if set, is the key's word in the footer.
	hint string
	run  func(*screen) tea.Cmd
}

func (b binding) label() string { return strings.Join(b.keys, ", ") }

const farthest = math.MaxInt32

func bindings() []binding {
	do := func(action func(*screen)) func(*screen) tea.Cmd {
		return func(s *screen) tea.Cmd { action(s); return nil }
	}
	move := func(lines int) func(*screen) tea.Cmd { return do(func(s *screen) { s.move(s.focus, lines) }) }
	return []binding{
		{[]string{"up", "k"}, "select the trial above, or scroll up", "", move(-1)},
		{[]string{"down", "j"}, "select the trial below, or scroll down", "", move(1)},
		{[]string{"pgup"}, "go up a page", "", do(func(s *screen) { s.move(s.focus, -s.height/3) })},
		{[]string{"pgdown"}, "go down a page", "", do(func(s *screen) { s.move(s.focus, s.height/3) })},
		{[]string{"home", "g"}, "go to the top", "", move(-farthest)},
		{[]string{"end", "G"}, "go to the bottom; in the log, follow it", "", move(farthest)},
		{[]string{"x"}, "kill the selected or the marked trials", "kill", do(func(s *screen) { s.askToKill(false) })},
		{[]string{"X"}, "kill them without the grace", "", do(func(s *screen) { s.askToKill(true) })},
		{[]string{"space"}, "mark or unmark a trial", "", do(func(s *screen) { s.trials.toggleMark(&s.scene) })},
		{[]string{"r"}, "run them again, on a fresh seed", "", (*screen).runAgain},
		{[]string{"c"}, "copy the trial's command", "", (*screen).copyCommand},
		{[]string{"p"}, "pause or go on launching", "", (*screen).togglePause},
		{[]string{"+", "="}, "run one more trial at once", "", func(s *screen) tea.Cmd { return s.changeConcurrency(1) }},
		{[]string{"-"}, "run one fewer at once", "", func(s *screen) tea.Cmd { return s.changeConcurrency(-1) }},
		{[]string{"tab", "right"}, "go to the next pane", "pane", do(func(s *screen) { s.focusOn((s.focus + 1) % paneCount) })},
		{[]string{"shift+tab", "left"}, "go to the pane before", "", do(func(s *screen) { s.focusOn((s.focus + paneCount - 1) % paneCount) })},
		{[]string{"enter"}, "zoom the pane; on a trial, show all about it", "zoom", do(func(s *screen) { s.zoomed, s.scroll = !s.zoomed, 0 })},
		{[]string{"/"}, "filter the trials; in the log, search", "filter", do((*screen).startTyping)},
		{[]string{"n"}, "find the match above in the log", "", do(func(s *screen) { s.searchLog(1, 1) })},
		{[]string{"N"}, "find the match below in the log", "", do(func(s *screen) { s.searchLog(-1, 1) })},
		{[]string{"s"}, "sort the trials another way", "sort", do(func(s *screen) { s.trials.sortNext(&s.scene) })},
		{[]string{"esc"}, "close, unzoom, unmark, or clear the filter", "", do((*screen).goBack)},
		{[]string{"?"}, "show or hide the keys", "help", do(func(s *screen) { s.help, s.scroll = !s.help, 0 })},
		{[]string{"q", "ctrl+c"}, "leave: detach, or stop the sweep", "quit", (*screen).askToLeave},
	}
}

// press gives a key to whatever has the focus: a question, the input, or the screen.
func (s *screen) press(key tea.KeyMsg) tea.Cmd {
	switch {
	case s.footer.input != nil:
		s.typeKey(key)
		return nil
	case key.Paste:
		return nil
	case len(key.Runes) > 1:
		// Keys that are typed quickly arrive together.
		first := s.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: key.Runes[:1]})
		return tea.Batch(first, s.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: key.Runes[1:]}))
	}
	name, choices := strings.ReplaceAll(key.String(), " ", "space"), bindings()
	// Any key that is no answer withdraws a question.
	if question := s.footer.question; question != nil {
		choices, s.footer.question = question.choices, nil
	}
	for _, b := range choices {
		if slices.Contains(b.keys, name) {
			return b.run(s)
		}
	}
	return nil
}

// move scrolls a pane that has lines to spare, and elsewhere moves the selection.
func (s *screen) move(p pane, lines int) {
	switch {
	case s.help, s.zoomed && p != curvePane && p != logPane:
		s.scroll = max(s.scroll+lines, 0)
	case p == logPane:
		s.log.scroll(lines)
	default:
		s.trials.move(&s.scene, lines)
	}
}

func (s *screen) point(mouse tea.MouseMsg) {
	p, onPane := s.placeAt(mouse.X, mouse.Y)
	switch row := mouse.Y - p.inner().y - 1; {
	case !onPane || mouse.Action != tea.MouseActionPress:
	case mouse.Button == tea.MouseButtonWheelUp:
		s.move(p.pane, -1)
	case mouse.Button == tea.MouseButtonWheelDown:
		s.move(p.pane, 1)
	case mouse.Button != tea.MouseButtonLeft || s.zoomed || s.help:
	case s.tabbed() && p.pane != trialsPane && mouse.Y == p.y:
		s.focusOn(s.tabAt(mouse.X))
	default:
		if s.focusOn(p.pane); p.pane == trialsPane && row >= 0 && row < s.trials.height {
			s.trials.selectRow(&s.scene, s.trials.top+row)
		}
	}
}

func (s *screen) goBack() {
	switch {
	case s.help:
		s.help = false
	case s.focus == logPane && s.log.query != "":
		s.log.query = ""
	case s.zoomed:
		s.zoomed = false
	case len(s.trials.marked) > 0:
		clear(s.trials.marked)
	default:
		s.trials.narrow(&s.scene, "")
	}
}

func (c *scene) keyHelp(width int) []string {
	var entries []string
	for _, b := range bindings() {
		entries = append(entries, c.accent.Render(fit(b.label(), 16))+fit(b.help, 44))
	}
	return append(flow(entries, width), "", c.faint.Render("The mouse selects, and its wheel scrolls. Hold shift to select text."))
}
