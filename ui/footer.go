package ui

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/text"
)

// footer is the last lines: a form, a question, a prompt, or the keys that apply.
// Messages go above those, so that they never hide them.
type footer struct {
	question *question
	prompt   *prompt
	form     *form
	// The news comes from the journal, and the answer from the user's last key.
	// They arrive in either order, so neither may replace the other.
	news, answer message
}

// message is a text that shows for a while.
type message struct {
	text string
	at   time.Time
}

// draw returns at most so many lines, and none once the message is old.
func (m message) draw(c *scene, width, most int) []string {
	const lasts, mostLines = 8 * time.Second, 3
	if m.text == "" || c.now.Sub(m.at) >= lasts || most <= 0 {
		return nil
	}
	return paragraph(c.plain, m.text, width, min(most, mostLines))
}

type question struct {
	text    string
	choices []binding
	// lapses is set if the question makes no sense once the sweep has ended.
	lapses bool
}

func (q *question) String() string { return text.CleanLines(q.text) + "  " + q.keys() }

func (q *question) keys() (keys string) {
	for _, choice := range q.choices {
		if choice.help != "" {
			keys += choice.keys[0] + ": " + choice.help + "  "
		}
	}
	return keys + "esc: back"
}

// draw gives the keys a line of their own, unless all fits into one.
func (q *question) draw(c *scene, width, most int) []string {
	style := c.warning.Bold(true)
	if ansi.StringWidth(q.String()) <= width && !strings.Contains(q.text, "\n") {
		return []string{style.Render(q.String())}
	}
	keys := paragraph(style, q.keys(), width, 2)
	return append(paragraph(c.warning, text.CleanLines(q.text), width, max(most-len(keys), 1)), keys...)
}

// drawFooter returns at most so many lines.
func (s *screen) drawFooter(width, most int) []string {
	switch f := &s.footer; {
	case f.form != nil:
		return f.form.draw(&s.scene, width, most)
	case f.question != nil:
		return f.question.draw(&s.scene, width, most)
	case f.prompt != nil:
		return f.prompt.draw(&s.scene, width)
	}
	answer := s.footer.answer.draw(&s.scene, width, most-1)
	news := s.footer.news.draw(&s.scene, width, most-1-len(answer))
	return slices.Concat(news, answer, []string{s.hints(width)})
}

// hints lists the keys that apply now, as far as there is room. The ways to the
// help and out are always there.
func (s *screen) hints(width int) string {
	var line strings.Builder
	always := s.hint("?", "help") + "  " + s.hint("q", "quit")
	room := width - ansi.StringWidth(always)
	for _, b := range bindings() {
		if b.hint == nil || b.hint(s) == "" {
			continue
		}
		next := s.hint(b.keys[0], b.hint(s)) + "  "
		if ansi.StringWidth(line.String()+next) <= room {
			line.WriteString(next)
		}
	}
	return fit(line.String(), room) + always
}

func (s *styles) hint(key, word string) string { return s.accent.Render(key) + " " + word }

// say answers the user's last key.
func (s *screen) say(answer string) { s.footer.answer = message{text.Clean(answer), s.now} }

func (s *screen) announce(news string) { s.footer.news = message{text.Clean(news), s.now} }

// notice passes on the events that no pane shows.
func (s *screen) notice(r event.Record) {
	switch e := r.Event.(type) {
	case *event.Began:
		s.throttled = nil
	case *event.Noticed:
		s.announce(e.Text)
	case *event.Doubted:
		s.announce(e.Text)
	case *event.Prepared:
		s.announce("setup is done")
	case *event.Throttled:
		if s.throttled != nil && s.throttled.Paused == e.Paused && s.throttled.MaxConcurrent == e.MaxConcurrent {
			s.throttled = nil
		}
		s.announce(results.Throttle(*e))
	case *event.Finished:
		if q := s.footer.question; q != nil && q.lapses {
			s.footer.question = nil
		}
		if s.now.Sub(s.footer.news.at) > time.Second { // a notice of why it ended stays
			s.announce("the sweep has ended; q prints its results")
		}
	}
}
