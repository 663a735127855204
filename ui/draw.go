package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

func (s *screen) draw() string {
	if s.width < leastWidth || s.height < leastHeight {
		message := fmt.Sprintf("The terminal is too small: it takes %dx%d. q quits.", leastWidth, leastHeight)
		if s.footer.question != nil {
			message = s.footer.question.String()
		}
		return strings.Join(paragraph(s.plain, message, max(s.width, 1), max(s.height, 1)), "\n")
	}
	header := s.header(s.width-2, s.height/4)
	footer := s.footer.draw(&s.scene, s.width-2)
	var lines []string
	for _, line := range header {
		lines = append(lines, fit(" "+line, s.width))
	}
	s.bands = s.divide(len(header), s.height-len(header)-len(footer))
	for _, band := range s.bands {
		rows := make([]string, band[0].height)
		for _, p := range band {
			for i, line := range s.drawPane(p) {
				rows[i] += line
			}
		}
		lines = append(lines, rows...)
	}
	for _, line := range footer {
		lines = append(lines, fit(" "+line, s.width))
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
	if title = heading.Render(title); s.tabbed() && p.pane != trialsPane && !s.help {
		title = s.tabs(title)
	}
	title = ansi.Truncate(title, p.width-6, "…")
	side, more := border.Render("│"), ""
	if hidden := len(lines) - inner.height; hidden > 0 {
		more = fmt.Sprintf(" %d more ", hidden)
	}
	box := []string{border.Render("╭─ ") + title + border.Render(" "+strings.Repeat("─", p.width-5-ansi.StringWidth(title))+"╮")}
	lines = append(lines, make([]string, max(inner.height-len(lines), 0))...)
	for _, line := range lines[:inner.height] {
		box = append(box, side+" "+fit(line, inner.width)+" "+side)
	}
	return append(box, border.Render("╰"+strings.Repeat("─", p.width-3-len(more))+more+"─╯"))
}

// content returns a pane's title and lines, which may be more than fit.
func (s *screen) content(p pane, width, height int) (string, []string) {
	c := &s.scene
	switch {
	case s.help:
		return "Keys", c.keyHelp(width)
	case p == trialsPane && (!s.zoomed || c.selected == nil):
		return s.trials.title(c), s.trials.draw(c, width, height)
	case p == rungsPane:
		return p.String(), c.rungs(width)
	case c.selected == nil:
		return p.String(), nil
	}
	title := fmt.Sprintf("%v #%d", p, c.selected.ID)
	switch p {
	case curvePane:
		return title, c.curve(width, height)
	case processesPane:
		return title, c.processes(width)
	case logPane:
		return title + s.log.title(), s.log.draw(c, width, height)
	}
	return fmt.Sprint("Trial #", c.selected.ID), c.details(width)
}

const tabGap = " · "

// tabs lists the lower panes, with the title of the one shown in brackets.
func (s *screen) tabs(title string) string {
	var names []string
	for p := curvePane; p < paneCount; p++ {
		if p == s.lower {
			names = append(names, "["+title+"]")
		} else {
			names = append(names, s.faint.Render(p.String()))
		}
	}
	return strings.Join(names, tabGap)
}

// tabAt returns the tab that a click on a column of the tab bar hits.
func (s *screen) tabAt(x int) pane {
	title, _ := s.content(s.lower, leastWidth, leastHeight)
	before := ansi.Truncate(ansi.Strip(s.tabs(title)), max(x-2, 0), "")
	return min(curvePane+pane(strings.Count(before, tabGap)), logPane)
}
