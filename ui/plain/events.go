// Package plain shows a sweep as lines of text: its events as they happen, and
// its results.
package plain

import (
	"bufio"
	"fmt"
	"strings"
	"time"

	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
)

// reportEvery is how often a trial's reports are shown between its rungs.
const reportEvery = 5 * time.Second

// printer words a sweep's events.
type printer struct {
	view *state.View
	out  *bufio.Writer
	// shown holds when each running trial's last report was printed.
	shown map[int]time.Time
	// lastWait is the last reason for waiting that was printed.
	lastWait string
}

func (p *printer) printJSON(r event.Record) {
	line, _ := r.AppendLine(p.out.AvailableBuffer()) // it was read from JSON
	_, _ = p.out.Write(line)
}

// line words an event that the view has just folded in, or returns "".
func (p *printer) line(r event.Record) string {
	var line string
	switch e := r.Event.(type) {
	case *event.Noticed:
		line = e.Text
	case *event.Doubted:
		line = "warning: " + e.Text
	case *event.Amended:
		if len(e.Changes) > 0 {
			line = "the sweep file was edited: " + strings.Join(e.Changes, "; ")
		}
	case *event.Prepared:
		line = "setup is done"
	case *event.Throttled:
		line = results.Throttle(*e)
	case *event.Launched:
		// A trial counts as queued until its launch, so the next may have begun to
		// wait before it could be seen to be the front.
		if next := p.view.Trial(e.Trial + 1); isQueued(next) && next.Detail != "" && next.Detail != p.lastWait {
			line = about(next, p.wait(next.Detail))
		}
	case interface{ TrialID() int }:
		t := p.view.Trial(e.TrialID())
		line = about(t, p.describe(t, r))
	}
	if line == "" {
		return ""
	}
	return r.Time.Local().Format(time.TimeOnly) + " " + text.CleanLines(line) + "\n"
}

// about puts a trial's number before its news, if there is any.
func about(t *state.Trial, news string) string {
	if news == "" {
		return ""
	}
	return fmt.Sprintf("#%-3d %s", t.ID, news)
}

func (p *printer) describe(t *state.Trial, r event.Record) string {
	switch e := r.Event.(type) {
	case *event.Waiting:
		// Of a long queue, only the front is news.
		if !isQueued(p.view.Trial(t.ID-1)) || p.view.Active[t.ID] != nil {
			return p.wait(e.Reason)
		}
	case *event.Started:
		return p.start(t)
	case *event.Reported:
		return p.report(e, r.Time)
	case *event.Flagged:
		return "warning: " + e.Text
	case *event.Suspended:
		return "suspended: " + e.Detail
	case *event.Continued:
		return "goes on"
	case *event.Requeued:
		return strings.TrimSuffix("queued again: "+e.Detail, ": ")
	case *event.Interrupted:
		return join("interrupted: "+e.Detail, receipt(t))
	case *event.Ended:
		delete(p.shown, t.ID)
		return p.end(t, r.Time)
	}
	return ""
}

func isQueued(t *state.Trial) bool { return t != nil && t.Phase == state.Queued }

func (p *printer) wait(reason string) string {
	p.lastWait = reason
	return "queued: " + reason
}

func (p *printer) start(t *state.Trial) string {
	line := strings.TrimSpace("started " + text.Point(t.Point.Only(p.view.Varying())))
	var notes []string
	switch {
	case t.Repeat > 1:
		notes = append(notes, fmt.Sprintf("#%d on a fresh seed", t.Config))
	case t.Parent != 0 && t.Attempt.Number == 1:
		notes = append(notes, fmt.Sprintf("from #%d's checkpoint", t.Parent))
	}
	if t.Attempt.Until > 0 {
		notes = append(notes, "to step "+text.Number(t.Attempt.Until))
	} else if t.Attempt.Number > 1 {
		notes = append(notes, fmt.Sprint("attempt ", t.Attempt.Number))
	}
	for _, share := range t.Attempt.GPUs {
		notes = append(notes, "GPU "+share.Device)
	}
	if note := join(append(notes, t.Attempt.Place)...); note != "" {
		line += " (" + note + ")"
	}
	return line
}

func (p *printer) report(e *event.Reported, at time.Time) string {
	if e.Verdict != sched.Continue || e.Ruling == nil && at.Sub(p.shown[e.Trial]) < reportEvery {
		return ""
	}
	p.shown[e.Trial] = at
	line := fmt.Sprintf("step %s: %s %s", text.Number(e.Step), p.view.Metric, text.Number(float64(e.Value)))
	if e.Ruling != nil {
		line += fmt.Sprintf(", goes on from rung %s with rank %d of %d", text.Number(e.Rung), e.Rank, e.Rivals+1)
	}
	return line
}

func (p *printer) end(t *state.Trial, at time.Time) string {
	line := string(t.Status)
	switch {
	case t.Status == event.StatusCompleted && t.Reports > 0:
		line = join(fmt.Sprintf("completed: %s %s at step %s", results.ScoreName(p.view.Sweep), text.Number(t.Last.Value), text.Number(t.Last.Step)), t.Detail)
	case t.Status == event.StatusPruned:
		line += " " + t.Detail
	case t.Status == event.StatusKilled && strings.HasPrefix(t.Detail, line):
		line = t.Detail
	case t.Reason != "":
		line += fmt.Sprintf(" (%s): %s", t.Reason, t.Detail)
	case t.Detail != "":
		line += ": " + t.Detail
	}
	return fmt.Sprintf("%s  [%s]", join(line, receipt(t)), results.Progress(p.view.Sweep, at))
}

func receipt(t *state.Trial) string {
	if t.Attempt.Receipt == nil {
		return ""
	}
	return t.Attempt.Receipt.String()
}

// join puts semicolons between the parts that are not empty.
func join(parts ...string) (joined string) {
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += "; "
		}
		joined += part
	}
	return joined
}
