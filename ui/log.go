package ui

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/text"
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

func (l *logView) lines() int { return len(l.streams[0]) + len(l.streams[1]) }

// load reads the logs again if they have changed, and reports whether they had.
func (l *logView) load(c *scene) (changed bool) {
	if c.selected == nil {
		return false
	}
	changed = l.trial != c.selected.ID
	if changed {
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
		l.back[i] = max(min(l.back[i]-by, len(lines)-max(l.shown[i], 1)), 0)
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

// draw cuts long lines short, unless it is to wrap them.
func (l *logView) draw(c *scene, width, height int, wrap bool) []string {
	if l.lines() == 0 {
		return []string{c.faint.Render("It has printed nothing.")}
	}
	divider := l.divider(c, width)
	height -= len(divider)
	pattern := l.pattern()
	rowsOf := func(line string) []string {
		if l.query != "" {
			line = pattern.ReplaceAllStringFunc(line, func(match string) string { return c.chosen.Render(match) })
		}
		if wrap {
			return strings.Split(ansi.Hardwrap(line, width, true), "\n")
		}
		return []string{line}
	}
	// Each stream may have half of the pane, and what the other leaves.
	errs := l.window(1, max(height/2, height-len(l.window(0, height, rowsOf))), rowsOf)
	return slices.Concat(l.window(0, height-len(errs), rowsOf), divider, errs)
}

// divider heads stderr. It says if that is old, or the error that ended an
// earlier attempt would pass for the present one's.
func (l *logView) divider(c *scene, width int) []string {
	heading, launched := "┄┄ stderr ", c.selected.Attempt.Launched
	switch {
	case len(l.streams[1]) == 0:
		return nil
	case launched != nil && l.sizes[1] <= launched.Offsets[1]:
		heading += "of an earlier attempt "
	case len(l.streams[0]) == 0:
		return nil
	}
	return []string{c.faint.Render(heading + strings.Repeat("┄", max(width-ansi.StringWidth(heading), 0)))}
}

// window returns the rows of a stream that are in view: those that end where it
// is scrolled to, and if that is near its start, the lines that follow.
func (l *logView) window(stream, height int, rowsOf func(line string) []string) (rows []string) {
	lines := l.streams[stream]
	from := len(lines) - l.back[stream]
	to := from
	for from > 0 && len(rows) < height {
		from--
		rows = append(rowsOf(lines[from]), rows...)
	}
	l.shown[stream] = to - from
	if len(rows) > height {
		l.shown[stream]-- // the first is cut, so it must be possible to scroll further
		return rows[len(rows)-height:]
	}
	for _, line := range lines[to:min(to+height-len(rows), len(lines))] {
		rows = append(rows, rowsOf(line)...)
	}
	return rows[:min(len(rows), height)]
}
