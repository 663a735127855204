package ui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/control"
	"sweeptui/text"
)

// form asks for the values of a request. It stays open until the request is
// accepted, so that a refusal loses nothing that was typed.
type form struct {
	title   string
	entries []entry
	// request returns what the entries ask for, or what is wrong with them.
	request func([]entry) (control.Request, error)

	at      int
	mistake error
	sent    bool
}

type entry struct {
	line
	label, hint string
	// edited is false while the text is the one offered, which typing replaces.
	edited bool
}

func (s *screen) fillIn(key tea.KeyMsg) tea.Cmd {
	f := s.footer.form
	e := &f.entries[f.at]
	switch key.Type {
	case tea.KeyEsc, tea.KeyCtrlC:
		s.footer.form = nil
	case tea.KeyEnter:
		return s.submit(f)
	case tea.KeyTab, tea.KeyDown:
		f.at = (f.at + 1) % len(f.entries)
	case tea.KeyShiftTab, tea.KeyUp:
		f.at = (f.at + len(f.entries) - 1) % len(f.entries)
	default:
		if !e.edited && len(key.Runes) > 0 {
			e.Reset()
		}
		e.edit(key)
		e.edited = true
	}
	return nil
}

func (s *screen) submit(f *form) tea.Cmd {
	request, err := f.request(f.entries)
	f.mistake = err
	if err != nil || f.sent {
		return nil
	}
	f.sent = true
	return s.steerWith(request, func(reply []string, err error) outcome {
		return func(s *screen) tea.Cmd {
			f.sent, f.mistake = false, err
			if s.footer.form == f && err != nil {
				return nil
			}
			if s.footer.form == f {
				s.footer.form = nil
			}
			return tell(reply, err)(s)
		}
	})
}

// draw returns at most so many lines, with the entry in hand among them.
func (f *form) draw(c *scene, width, most int) []string {
	lines := paragraph(c.strong, f.title, width, max(most/8, 1))
	keys := c.hint("enter", "send") + "  " + c.hint("tab", "next") + "  " + c.hint("esc", "cancel")
	var foot []string
	switch {
	case f.sent:
		keys = c.faint.Render("sending…")
	case f.mistake != nil:
		foot = paragraph(c.bad, text.Clean(f.mistake.Error()), width, min(max(most-3, 1), 3))
	}
	foot = append(foot, keys)
	labelWidth := 0
	for _, e := range f.entries {
		labelWidth = max(labelWidth, ansi.StringWidth(shortName(e.label, width/3)))
	}
	shown := min(max(most-len(lines)-len(foot), 1), len(f.entries))
	for i := max(f.at-shown+1, 0); i < max(f.at+1, shown); i++ {
		lines = append(lines, f.entries[i].draw(c, i == f.at, labelWidth, width))
	}
	return append(lines, foot...)
}

func (e entry) draw(c *scene, inHand bool, labelWidth, width int) string {
	const valueWidth = 14
	margin, value := "  ", e.Value()
	if inHand {
		if !e.edited {
			e.TextStyle = c.chosen
		}
		margin, value = "> ", e.line.draw(min(ansi.StringWidth(value)+1, width-labelWidth-4))
	}
	row := margin + c.accent.Render(fit(shortName(e.label, labelWidth), labelWidth)) + "  " + value
	return strings.TrimRight(row+spaces(valueWidth-ansi.StringWidth(value))+"  "+c.faint.Render(e.hint), " ")
}
