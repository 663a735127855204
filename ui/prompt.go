package ui

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"sweeptui/text"
)

// line is text that is being typed.
type line struct{ textinput.Model }

func (s *styles) newLine(value string) line {
	in := textinput.New()
	in.Prompt, in.CharLimit = "", 2000
	in.Cursor.Style = s.plain
	in.Cursor.SetMode(cursor.CursorStatic) // blinking would redraw an idle screen
	in.Focus()
	in.SetValue(text.Clean(value))
	return line{in}
}

func (l *line) edit(key tea.KeyMsg) {
	key.Runes = []rune(text.Clean(string(key.Runes)))
	// Its only command would read the clipboard, which the terminal pastes for us.
	l.Model, _ = l.Update(key)
}

// draw fills the width, and scrolls so that the cursor stays in view.
func (l *line) draw(width int) string {
	// The cursor takes a cell. Only a move of it makes the input heed a new width.
	if room := max(width-1, 1); room != l.Width {
		at := l.Position()
		l.Width = room
		l.CursorEnd()
		l.SetCursor(at)
	}
	return l.View()
}

// prompt asks for a filter or a search, which takes effect as it is typed.
type prompt struct {
	line
	label string
	// changed is told of every edit, and returns what is wrong with the text.
	changed func(text string) error
	mistake error
}

func (s *screen) openPrompt() {
	s.help = false
	switch l := s.table(); {
	case s.focus == logPane:
		s.held = true
		s.footer.prompt = &prompt{line: s.newLine(""), label: "search", changed: func(query string) error {
			s.log.query, s.log.back = query, [2]int{}
			s.log.search(1, 0)
			return nil
		}}
	case l != nil:
		s.footer.prompt = &prompt{line: s.newLine(l.filter), label: "filter, as in: pruned lr>0.01", changed: func(filter string) error {
			s.setFilter(filter)
			return l.mistake
		}}
	}
}

func (s *screen) typeIntoPrompt(key tea.KeyMsg) {
	p := s.footer.prompt
	switch key.Type {
	case tea.KeyEnter:
		// A filter with a mistake is not kept, or it would seem to have been applied.
		if p.mistake == nil {
			s.footer.prompt = nil
		}
		return
	case tea.KeyEsc, tea.KeyCtrlC:
		s.footer.prompt = nil
		p.Reset()
	default:
		p.edit(key)
	}
	p.mistake = p.changed(p.Value())
}

func (p *prompt) draw(c *scene, width int) (lines []string) {
	if p.mistake != nil {
		lines = paragraph(c.warning, text.Clean(p.mistake.Error()), width, 2)
	}
	label, keys := text.Shorten(p.label, width/2)+" /", "  enter: keep  esc: clear"
	if width < 70 {
		keys = ""
	}
	return append(lines, label+p.line.draw(width-len(label+keys))+c.faint.Render(keys))
}
