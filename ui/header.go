package ui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"sweeptui/resources"
	"sweeptui/resources/host"
	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/text"
)

// header returns the progress, the gauges and the alerts. The alerts get at
// least two lines, whatever most says.
func (c *scene) header(width, most int) []string {
	items := c.headline()
	lines := flow(items, width)
	for _, aside := range c.asides() {
		if longer := flow(append(items, aside), width); len(longer) == len(lines) {
			items, lines = append(items, aside), longer
		}
	}
	if c.live() {
		gauges := flow(c.gauges(), width)
		lines = append(lines, gauges[:min(len(gauges), max(most/3, 1))]...)
	}
	return append(lines, c.alerts(width, max(most-len(lines), 2))...)
}

func (c *scene) headline() []string {
	phase, until, progress := c.Phase(), c.LastEvent, results.Done(c.Sweep)
	if c.live() {
		until, progress = c.now, results.Progress(c.Sweep, c.now)
	}
	items := []string{c.accent.Bold(true).Render(text.Shorten(text.Clean(c.Name), 30)) + "  " + phase + " " + text.Duration(until.Sub(c.Run.At).Truncate(1e9)), progress}
	if winner := sched.Winner(c.standings); winner != nil {
		items = append(items, c.good.Render(fmt.Sprintf("best %s (%s)", results.Score(winner), c.trialsOf(winner))))
		for i, name := range c.Scoring.Named() {
			items = append(items, shortName(name, 24)+" "+results.Estimate(winner.Shown[i]))
		}
	} else if len(c.standings) > 0 {
		items = append(items, c.warning.Render("none keeps metric.require"))
	}
	if gain, margin, known := c.gain(); known {
		items = append(items, "gain over the baseline "+results.WithMargin(gain, margin))
	}
	if failed := c.Counts[event.StatusFailed]; failed > 0 {
		items = append(items, c.bad.Render(fmt.Sprint(failed, " failed")))
	}
	return items
}

// gain is the winner's over the user's own values, once both have run to their end.
func (c *scene) gain() (gain, margin float64, known bool) {
	if b := c.baseline; b == nil || b == c.standings[0] || !b.Finished() || !b.Feasible || c.Referee.Rule.Race {
		return 0, 0, false
	}
	gain, margin = c.Rules.Mode.GainOver(c.standings, c.baseline)
	return gain, margin, true
}

// asides follow the headline, but are not worth a row of their own.
func (c *scene) asides() (items []string) {
	if suspended := c.Tally()[event.StatusSuspended]; suspended > 0 {
		items = append(items, fmt.Sprint(suspended, " suspended"))
	}
	if limit := c.Run.Throttle.MaxConcurrent; limit > 0 && c.live() {
		items = append(items, c.faint.Render(fmt.Sprint("at most ", limit, " at once")))
	}
	return items
}

func (c *scene) gauges() []string {
	have, reserved := c.Run.Capacity, c.Reserved()
	if c.Run.Remote {
		return []string{fmt.Sprintf("%s: %s submitted, asking for %v", c.Run.Backend, text.Count(len(c.Active), "job"), reserved)}
	}
	cpus, memory := c.usage.total()
	gibibytes := func(b resources.Bytes) float64 { return float64(b) / float64(resources.GiB) }
	gauges := []string{
		c.gauge("CPU", reserved.CPU.Float(), cpus, have.CPU.Float(), fmt.Sprintf("%v/%v reserved, %.1f used", reserved.CPU, have.CPU, cpus)),
		c.gauge("Mem", gibibytes(reserved.Memory), gibibytes(memory), gibibytes(have.Memory),
			fmt.Sprintf("%.3g/%.0f GiB, %.1f used", gibibytes(reserved.Memory), gibibytes(have.Memory), gibibytes(memory))),
	}
	for _, device := range c.Run.Devices {
		gauges = append(gauges, c.gpuGauge(device))
	}
	return gauges
}

func (c *scene) gpuGauge(device string) string {
	var reserved resources.Amount
	for _, t := range c.Active {
		for _, share := range t.Attempt.GPUs {
			if share.Device == device {
				reserved += share.Amount
			}
		}
	}
	used, figures := 0.0, reserved.String()+"/1"
	if i := slices.IndexFunc(c.usage.gpus, func(g host.GPU) bool { return g.Is(device) }); i >= 0 {
		gpu := c.usage.gpus[i]
		if gpu.Utilization != nil {
			used, figures = *gpu.Utilization/100, fmt.Sprintf("%s, %.0f%% busy", figures, *gpu.Utilization)
		}
		if gpu.MemoryUsed != nil {
			figures += ", " + gpu.MemoryUsed.String()
		}
	}
	return c.gauge("GPU "+text.Shorten(text.Clean(device), 9), reserved.Float(), used, 1, figures)
}

// gauge draws what is used solid, what is only reserved shaded, and the rest dotted.
func (c *scene) gauge(label string, reserved, used, have float64, figures string) string {
	const width = 8
	cells := func(x float64) int { return int(math.Round(width * min(max(x/max(have, 1e-9), 0), 1))) }
	solid := cells(used)
	shaded := max(cells(reserved)-solid, 0)
	bar := c.accent.Render(strings.Repeat("█", solid)+strings.Repeat("▒", shaded)) + c.faint.Render(strings.Repeat("·", width-solid-shaded))
	return c.strong.Render(label) + " " + bar + " " + figures
}

// alerts returns what must stay in view, the most pressing first, as far as there is room.
func (c *scene) alerts(width, room int) (lines []string) {
	add := func(style lipgloss.Style, message string, most int) {
		if left := room - len(lines); left > 0 {
			lines = append(lines, paragraph(style, text.Clean(message), width, min(most, left))...)
		}
	}
	alert := func(bad bool, message string, most int) {
		style := c.warning
		if bad {
			style = c.bad
		}
		add(style, "! "+message, most)
	}
	switch last := c.Run.Finished; {
	case last == nil && !c.Running:
		alert(true, `The runner has died. Leave with q, and go on with "sweeptui resume".`, 2)
	case last != nil && last.Outcome != event.Done:
		alert(last.Outcome == event.BrokeOff, "The sweep is not done: "+last.Detail, 3)
	}
	if flagged := c.flagged(); len(flagged) > 0 && c.live() {
		// What was found is about the first of them only.
		message := fmt.Sprintf("#%d %s", flagged[0].ID, c.why(flagged[0]))
		if len(flagged) > 1 {
			message = fmt.Sprintf("%s are silent. %s", results.IDs(flagged), message)
		}
		alert(false, message, 3) // the remedy comes last
	}
	for _, unfit := range c.Run.Unfit {
		alert(false, unfit, 2)
	}
	if len(c.usage.others) > 0 && c.live() {
		var holdings []string
		for _, holding := range c.usage.others {
			holdings = append(holdings, holding.String())
		}
		add(c.faint, "The machine is shared: "+strings.Join(holdings, "; ")+".", 1)
	}
	doubtLines := 2
	if c.live() {
		doubtLines = 1 // they may yet pass
	}
	if c.doubts != "" && (!c.live() || len(c.standings) > 0 && c.standings[0].Finished()) {
		add(c.faint, c.doubts, doubtLines)
	}
	for _, warning := range c.Run.Warnings {
		alert(false, warning, 1)
	}
	return lines
}
