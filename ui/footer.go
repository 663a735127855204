package ui

import (
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/event"
	"sweeptui/runner/results"
	"sweeptui/runner/text"
)

// footer is the last line: a question, an input, or news beside the hints.
type footer struct {
	question *question
	input    *input
	news     string
	newsAt   time.Time
}

const newsLasts = 8 * time.Second

type question struct {
	text    string
	choices []binding
}

func (q *question) String() string {
	line := q.text
	for _, choice := range q.choices {
		line += "  " + choice.keys[0] + ": " + choice.help
	}
	return line + "  esc: back"
}

// input is a line being typed.
type input struct {
	label, text string
	// changed is told of every edit.
	changed func(text string)
}

func (f *footer) draw(c *scene, width int) []string {
	switch {
	case f.question != nil:
		return paragraph(c.warning.Bold(true), f.question.String(), width, 3)
	case f.input != nil:
		return []string{f.input.label + " /" + f.input.text + "▏" + c.faint.Render("  enter: keep  esc: clear")}
	}
	var hints []string
	for _, b := range bindings() {
		if b.hint != "" {
			hints = append(hints, c.accent.Render(b.keys[0])+" "+b.hint)
		}
	}
	line, news := strings.Join(hints, "  "), ""
	if c.now.Sub(f.newsAt) < newsLasts {
		news = f.news
	}
	if room := width - ansi.StringWidth(line); news == "" || ansi.StringWidth(news) < room {
		return []string{fit(news, max(room, 0)) + line}
	}
	return paragraph(c.plain, news, width, 2)
}

func (s *screen) say(news string) { s.footer.news, s.footer.newsAt = text.Clean(news), s.now }

// announce passes on the events that no pane shows.
func (s *screen) announce(r event.Record) {
	switch e := r.Event.(type) {
	case *event.Noticed:
		s.say(e.Text)
	case *event.Prepared:
		s.say("setup is done")
	case *event.Throttled:
		s.say(results.Throttle(*e))
	case *event.Finished:
		if s.now.Sub(s.footer.newsAt) > time.Second { // the last kill's receipt stays
			s.say("the sweep has ended; q prints its results")
		}
	}
}

func (s *screen) startTyping() {
	if s.help = false; s.focus == logPane {
		s.footer.input = &input{label: "search", changed: func(query string) {
			s.log.query, s.log.back = query, [2]int{}
			s.log.search(1, 0)
		}}
		return
	}
	s.footer.input = &input{label: "filter by text or status", text: s.trials.filter, changed: func(filter string) { s.trials.narrow(&s.scene, filter) }}
}

func (s *screen) typeKey(key tea.KeyMsg) {
	in := s.footer.input
	switch runes := []rune(in.text); key.Type {
	case tea.KeyEnter:
		s.footer.input = nil
		return
	case tea.KeyEsc, tea.KeyCtrlC:
		s.footer.input, in.text = nil, ""
	case tea.KeyCtrlU:
		in.text = ""
	case tea.KeyBackspace, tea.KeyCtrlH:
		in.text = string(runes[:max(len(runes)-1, 0)])
	default:
		in.text = text.Shorten(in.text+text.Clean(string(key.Runes)), 200)
	}
	in.changed(in.text)
}

func (s *screen) searchLog(way, skip int) {
	if !s.log.search(way, skip) {
		s.say("no further match; to search, go to the log and press /")
	}
}
