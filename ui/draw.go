package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/store/state"
	"sweeptui/text"
)

func (s *screen) draw() string {
	if s.width < leastWidth || s.height < leastHeight {
		s.places = nil
		message := fmt.Sprintf("The terminal is too small: it takes %dx%d. q quits.", leastWidth, leastHeight)
		if s.footer.question != nil {
			message = s.footer.question.String()
		}
		return strings.Join(paragraph(s.plain, message, max(s.width, 1), max(s.height, 1)), "\n")
	}
	header := s.header(s.width-2, s.height/4)
	header = header[:min(len(header), s.height/2-1)]
	footer := s.drawFooter(s.width-2, s.height-len(header)-frameHeight-1)
	lines := make([]string, s.height)
	for y, line := range header {
		lines[y] = fit(" "+line, s.width)
	}
	for y, line := range footer {
		lines[s.height-len(footer)+y] = fit(" "+line, s.width)
	}
	s.places = s.divide(rect{0, len(header), s.width, s.height - len(header) - len(footer)})
	for _, p := range s.places {
		for y, line := range s.drawPane(p) {
			lines[p.y+y] += line
		}
	}
	return strings.Join(lines, "\n")
}

func (s *screen) drawPane(p place) []string {
	inner := p.inner()
	title, lines := s.content(p.pane, inner.width, inner.height)
	if s.zoomed || s.help {
		s.scroll = max(min(s.scroll, len(lines)-inner.height), 0)
		lines = lines[s.scroll:]
	}
	border, heading := s.faint, s.strong
	if p.pane == s.focus {
		border, heading = s.accent, s.accent.Bold(true)
	}
	title = heading.Render(title)
	if s.tabbed() && p.pane != s.view {
		title = s.tabs(p.pane, title)
	}
	title = " " + ansi.Truncate(title, p.width-6, "…") + " "
	var corner, more string
	if p.pane == s.view && !s.help && !s.zoomed {
		corner = s.viewTabs(p.width - 5 - ansi.StringWidth(title))
	}
	if hidden := len(lines) - inner.height; hidden > 0 {
		more = fmt.Sprintf(" %d more ", hidden)
	}
	rule := strings.Repeat("─", p.width-4-ansi.StringWidth(title+corner))
	box, side := []string{border.Render("╭─") + title + border.Render(rule) + corner + border.Render("─╮")}, border.Render("│")
	lines = append(lines, make([]string, max(inner.height-len(lines), 0))...)
	for _, line := range lines[:inner.height] {
		box = append(box, side+" "+fit(line, inner.width)+" "+side)
	}
	return append(box, border.Render("╰"+strings.Repeat("─", p.width-3-len(more))+more+"─╯"))
}

// content returns a pane's title and lines, which may be more than fit.
func (s *screen) content(p pane, width, height int) (title string, lines []string) {
	c, t := &s.scene, s.selected
	switch {
	case s.help:
		return "Keys", c.keyHelp(width)
	case p == searchPane && s.zoomed:
		doubts := paragraph(c.plain, "\n"+text.Clean(c.doubts), width, height/2+1)
		room := max(height-len(doubts), 0)
		summary := s.search.summary(c, width, room)
		return p.String(), append(summary[:min(len(summary), room)], doubts...)
	case p == searchPane:
		return p.String(), s.search.summary(c, width, height)
	case p == progressPane:
		return p.String() + c.plotNote(false), c.progress(width, height)
	case p == frontPane:
		name := c.tradedFor(s.search.objective)
		return p.String() + ", by " + text.Clean(name) + c.plotNote(false), c.front(name, width, height)
	case p == scatterPane:
		return p.String() + c.stageNote() + c.plotNote(false), s.search.scatters(c, width, height)
	case p == s.view && (!s.zoomed || t == nil):
		return s.table().title(c), s.table().draw(c, width, height)
	case p == s.view:
		return fmt.Sprint("Trial #", t.ID), c.details(width)
	case p == rungsPane:
		return strings.TrimSpace(p.String() + " " + c.taskOf(t)), c.rungs(width, height)
	case p == runsPane:
		return p.String(), c.runs(width, height)
	case p == curvePane && s.view == configsPane:
		runs := slices.DeleteFunc(c.runsOf(t), func(run *state.Trial) bool { return run.Task != t.Task })
		label := fmt.Sprintf("its %d runs", len(runs))
		if len(runs) == 1 {
			label = fmt.Sprint("#", t.ID)
		}
		return strings.TrimSpace(p.String()+" "+c.taskOf(t)) + c.plotNote(true), c.curves(runs, label, width, height)
	}
	title = fmt.Sprintf("%v #%d", p, t.ID)
	switch p {
	case curvePane:
		return title + c.plotNote(true), c.curves([]*state.Trial{t}, fmt.Sprint("#", t.ID), width, height)
	case processesPane:
		return title, c.processes(width)
	case hangPane:
		return title, s.hang.draw(c, width)
	}
	return title + s.log.title(), s.log.draw(c, width, height, s.zoomed)
}

const tabGap = " · "

// tabs lists the lower panes, with the title of the one shown in brackets.
func (s *screen) tabs(shown pane, title string) string {
	var names []string
	for _, p := range s.lowerPanes() {
		if p == shown {
			names = append(names, "["+title+"]")
		} else {
			names = append(names, s.faint.Render(p.String()))
		}
	}
	return strings.Join(names, tabGap)
}

// viewTabs lists the views with their keys, or is empty if there is no room.
func (s *screen) viewTabs(room int) string {
	var names []string
	for i, view := range views {
		if name := fmt.Sprint(i+1, " ", view); view == s.view {
			names = append(names, s.accent.Bold(true).Render("["+name+"]"))
		} else {
			names = append(names, name)
		}
	}
	if tabs := " " + strings.Join(names, tabGap) + " "; ansi.StringWidth(tabs) <= room {
		return tabs
	}
	return ""
}

// tabAt returns the pane whose name a click on a pane's top line hits.
func (s *screen) tabAt(p place, x int) (pane, bool) {
	top, candidates := ansi.Strip(s.drawPane(p)[0]), views
	if p.pane != s.view {
		candidates = s.lowerPanes()
	}
	at := slices.IndexFunc(candidates, func(candidate pane) bool {
		found := strings.LastIndex(top, candidate.String())
		from := p.x + ansi.StringWidth(top[:max(found, 0)])
		return found >= 0 && x >= from-2 && x < from+len(candidate.String())
	})
	if at < 0 {
		return 0, false
	}
	return candidates[at], true
}
