package ui

import (
	"os"
	"regexp"
	"strings"

	"sweeptui/runner/text"
)

// logWindow is how much of the end of each stream can be scrolled through.
const logWindow = 128 << 10

// logView is the selected trial's output. Its two streams are files of their
// own, in no common order, so each gets a part of the pane.
type logView struct {
	trial   int
	sizes   [2]int64
	streams [2][]string
	// back is how many lines each stream is scrolled up. While one is, the text
	// stands still.
	back [2]int
	// shown is how many lines of each stream were last drawn.
	shown [2]int
	query string
}

func (l *logView) following() bool { return l.back == [2]int{} }

// load reads the logs again if they have changed, and reports whether they had.
func (l *logView) load(c *scene) (changed bool) {
	if c.selected == nil {
		return false
	}
	if changed = l.trial != c.selected.ID; changed {
		*l = logView{trial: c.selected.ID, query: l.query}
	}
	for i, path := range c.Folder.Logs(l.trial) {
		if info, err := os.Stat(path); err == nil && info.Size() != l.sizes[i] && l.following() {
			l.sizes[i], l.streams[i], changed = info.Size(), text.Tail(path, 0, logWindow), true
		}
	}
	return changed
}

func (l *logView) scroll(by int) {
	for i, lines := range l.streams {
		l.back[i] = max(min(l.back[i]-by, len(lines)-l.shown[i]), 0)
	}
}

func (l *logView) pattern() *regexp.Regexp {
	return regexp.MustCompile("(?i)" + regexp.QuoteMeta(l.query))
}

// search scrolls each stream until a match is its last line in view. It starts
// skip lines from there, and goes up if way is 1 and down if it is -1.
func (l *logView) search(way, skip int) (found bool) {
	pattern := l.pattern()
	for i, lines := range l.streams {
		for back := l.back[i] + way*skip; l.query != "" && back >= 0 && back < len(lines); back += way {
			if pattern.MatchString(lines[len(lines)-1-back]) {
				l.back[i], found = back, true
				break
			}
		}
	}
	return found
}

func (l *logView) title() (title string) {
	if l.query != "" {
		title = " /" + l.query
	}
	if !l.following() {
		title += " (held; G follows)"
	}
	return title
}

func (l *logView) draw(c *scene, width, height int) (lines []string) {
	out, errs := len(l.streams[0]), len(l.streams[1])
	if out+errs == 0 {
		return []string{c.faint.Render("It has printed nothing.")}
	}
	if out > 0 && errs > 0 {
		height--
	}
	l.shown[1] = min(errs, max(height/2, height-out))
	l.shown[0] = min(out, height-l.shown[1])
	pattern := l.pattern()
	for i, stream := range l.streams {
		if i == 1 && out > 0 && errs > 0 {
			lines = append(lines, c.faint.Render("┄┄ stderr "+strings.Repeat("┄", max(width-10, 0))))
		}
		end := max(len(stream)-l.back[i], l.shown[i])
		for _, line := range stream[end-l.shown[i] : end] {
			if l.query != "" {
				line = pattern.ReplaceAllStringFunc(line, func(match string) string { return c.chosen.Render(match) })
			}
			lines = append(lines, line)
		}
	}
	return lines
}
