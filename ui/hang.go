package ui

import (
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// hangView is what the runner found when it examined the selected trial: what
// each of its processes waits for.
type hangView struct {
	trial   int
	written time.Time
	lines   []string
}

// isHung reports whether a trial is silent now, or was ended for taking too long.
func isHung(t *state.Trial) bool {
	return t.Attempt.Warning != "" || t.Reason == event.ReasonStalled || t.Reason == event.ReasonTimeout
}

// load reads the evidence again if it has changed, and reports whether it had.
// Evidence from an earlier attempt is not shown.
func (h *hangView) load(c *scene) (changed bool) {
	const most = 64 << 10
	var now hangView
	if t := c.selected; t != nil && isHung(t) {
		if info, err := os.Stat(c.Folder.Hang(t.ID)); err == nil && !info.ModTime().Before(t.Attempt.LaunchedAt) {
			now = hangView{trial: t.ID, written: info.ModTime()}
		}
	}
	if now.trial == h.trial && now.written.Equal(h.written) {
		return false
	}
	if now.trial != 0 {
		evidence, _ := os.ReadFile(c.Folder.Hang(now.trial)) // what cannot be read is not shown
		now.lines = strings.Split(strings.TrimSpace(text.CleanLines(string(evidence[:min(len(evidence), most)]))), "\n")
	}
	*h = now
	return true
}

func (h *hangView) draw(c *scene, width int) (lines []string) {
	if h.trial == 0 {
		return paragraph(c.faint, "It is not known to hang.", width, 1)
	}
	for _, line := range h.lines {
		indent := spaces(min(len(line)-len(strings.TrimLeft(line, " ")), width/2))
		for part := range strings.SplitSeq(ansi.Wrap(strings.TrimLeft(line, " "), width-len(indent), ""), "\n") {
			lines = append(lines, indent+part)
		}
	}
	return lines
}
