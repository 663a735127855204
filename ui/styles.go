package ui

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/store/event"
)

// styles uses only the terminal's own colours, which suit its theme, be that
// light or dark. Nothing is told by colour alone.
type styles struct {
	plain, strong, faint, accent, good, warning, bad, chosen lipgloss.Style
}

func newStyles(r *lipgloss.Renderer) styles {
	plain := r.NewStyle()
	coloured := func(code string) lipgloss.Style { return plain.Foreground(lipgloss.Color(code)) }
	return styles{plain: plain, strong: plain.Bold(true), faint: plain.Faint(true), chosen: plain.Reverse(true),
		accent: coloured("6"), good: coloured("2"), warning: coloured("3"), bad: coloured("1")}
}

func (s *styles) ofStatus(status event.Status) lipgloss.Style {
	switch status {
	case event.StatusRunning:
		return s.accent
	case event.StatusCompleted:
		return s.good
	case event.StatusFailed:
		return s.bad
	case event.StatusQueued, event.StatusPruned:
		return s.faint
	}
	return s.warning
}

// fit cuts or pads a line to exactly the width.
func fit(line string, width int) string {
	used := ansi.StringWidth(line)
	if used > width {
		line = ansi.Truncate(line, width, "…")
		used = ansi.StringWidth(line)
	}
	return line + spaces(width-used)
}

func alignRight(cell string, width int) string { return spaces(width-ansi.StringWidth(cell)) + cell }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// paragraph wraps a text into at most so many lines of one style.
func paragraph(style lipgloss.Style, text string, width, most int) []string {
	lines := strings.Split(ansi.Wrap(text, width, ""), "\n")
	if len(lines) > most {
		lines = append(lines[:most-1], fit(strings.Join(lines[most-1:], " "), width))
	}
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

// flow sets items side by side, and starts a new line where one would not fit.
func flow(items []string, width int) []string { return flowWith("   ", items, width) }

func flowWith(gap string, items []string, width int) (lines []string) {
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+gap+item) <= width {
			lines[last] += gap + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

// wrapAtSpaces keeps a flag or a negative number whole, which ansi.Wrap would
// break at its hyphen. Only a word that is longer than a line is broken.
func wrapAtSpaces(text string, width int) (lines []string) {
	for line := range strings.Lines(text) {
		for _, part := range flowWith(" ", strings.Split(strings.TrimSuffix(line, "\n"), " "), width) {
			lines = append(lines, strings.Split(ansi.Hardwrap(part, width, true), "\n")...)
		}
	}
	return lines
}
