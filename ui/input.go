package ui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sweeptui/ui/insight"
)

// press gives a key to whatever has the focus: a form, the prompt, a question, or the screen.
func (s *screen) press(key tea.KeyMsg) tea.Cmd {
	switch {
	case s.footer.form != nil:
		return s.fillIn(key)
	case s.footer.prompt != nil:
		s.typeIntoPrompt(key)
		return nil
	case key.Paste:
		return nil
	case len(key.Runes) > 1:
		// Keys that are typed quickly arrive together.
		first := s.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: key.Runes[:1]})
		return tea.Batch(first, s.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: key.Runes[1:]}))
	}
	name, choices := strings.ReplaceAll(key.String(), " ", "space"), bindings()
	// Any key that is no answer withdraws a question. One that offers no choice
	// only informs, and lets the key through.
	question := s.footer.question
	s.footer.question = nil
	if question != nil && (question.choices != nil || name == "esc") {
		choices = question.choices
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
	case p == runsPane && !s.help && s.selected != nil:
		s.moveAmongRuns(lines)
	case s.help, s.zoomed && s.view != searchPane && p != curvePane && p != logPane:
		s.scroll = max(s.scroll+lines, 0)
	case p == frontPane:
		s.search.objective = max(min(s.search.objective+lines, len(insight.TradeOffs(s.Scoring))-1), 0)
	case s.view == searchPane:
		s.search.move(&s.scene, lines)
	case p == logPane:
		s.held = true
		s.log.scroll(lines)
	default:
		s.moveSelection(lines)
	}
}

func (s *screen) point(mouse tea.MouseMsg) {
	p, onPane := s.placeAt(mouse.X, mouse.Y)
	if !onPane || mouse.Action != tea.MouseActionPress {
		return
	}
	switch l := s.table(); {
	case mouse.Button == tea.MouseButtonWheelUp:
		s.move(p.pane, -1)
	case mouse.Button == tea.MouseButtonWheelDown:
		s.move(p.pane, 1)
	case mouse.Button == tea.MouseButtonWheelLeft && l != nil:
		l.scrollSideways(-1)
	case mouse.Button == tea.MouseButtonWheelRight && l != nil:
		l.scrollSideways(1)
	case mouse.Button == tea.MouseButtonLeft && !s.zoomed && !s.help:
		s.click(p, mouse.X, mouse.Y)
	}
}

func (s *screen) click(p place, x, y int) {
	if y == p.y {
		tab, hit := s.tabAt(p, x)
		switch {
		case hit && p.pane == s.view:
			s.showView(tab)
			return
		case hit:
			p.pane = tab
		}
	}
	s.focusOn(p.pane)
	switch l, row := s.table(), y-p.inner().y-1; {
	case !s.inTable():
	case row == -1:
		l.sortByHeadingAt(x - p.inner().x)
		s.relist()
	case row >= 0 && row < l.height:
		s.selectRow(l.top + row)
	}
}

// toggleZoom holds the selection, so that what the user is reading stays.
func (s *screen) toggleZoom() {
	s.zoomed, s.scroll = !s.zoomed, 0
	s.held = s.held || s.view != searchPane
}

func (s *screen) goBack() {
	switch l := s.table(); {
	case s.help:
		s.help = false
	case s.focus == logPane && s.log.query != "":
		s.log.query = ""
	case s.zoomed:
		s.zoomed = false
	case len(s.marked) > 0:
		clear(s.marked)
	case l != nil && l.filter != "":
		s.setFilter("")
	case l != nil:
		s.held, l.parked = false, false
		s.relist()
	}
}

func (s *screen) setFilter(filter string) {
	l := s.table()
	l.filter, l.parked = filter, false
	s.reselect()
}

func (s *screen) searchLog(way, skip int) {
	if !s.log.search(way, skip) {
		s.say("no further match; to search, go to the log and press /")
	}
}
