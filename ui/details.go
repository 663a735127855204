package ui

import (
	"fmt"
	"math"

	"sweeptui/runner/results"
	"sweeptui/runner/store/folder"
	"sweeptui/text"
)

// details shows all there is to know of the selected trial, none of it shortened.
func (c *scene) details(width int) (lines []string) {
	const margin = 12
	section := func(label string, entries ...string) {
		for _, entry := range entries {
			for _, line := range wrapAtSpaces(text.CleanLines(entry), width-margin) {
				lines, label = append(lines, c.strong.Render(fit(label, margin))+line), ""
			}
		}
	}
	t := c.selected
	section("status", string(c.Status(t)), originOf(t), text.Clean(c.why(t)))
	if t.Reports > 0 {
		score, step := results.Judged(c.Sweep, t)
		section("score", fmt.Sprintf("%s at step %s, which is %s of %s", score, step, results.Meaning(c.Sweep), c.Metric))
	}
	for i, value := range t.Shown {
		section("beside it", c.Scoring.Named()[i]+" "+results.WithMargin(value, math.NaN()))
	}
	section("task", c.taskOf(t))
	section("run", fmt.Sprintf("seed %d, attempt %d, %s", c.SeedOf(t), t.Attempt.Number, text.Duration(c.runtime(t))), t.Attempt.Place)
	if s := c.standingOf(t); s != nil && len(s.Trials) > 1 {
		section("seeds", fmt.Sprintf("its configuration has %s (%s)", results.Score(s), c.trialsOf(s)))
	}
	if receipt := t.Attempt.Receipt; receipt != nil {
		section("ended", receipt.String())
	}
	var params, bundles, gpus, numbers []string
	for _, s := range t.Point {
		params = append(params, s.Name+" = "+s.Value.JSON())
	}
	for _, b := range t.Demand.Bundles {
		bundles = append(bundles, fmt.Sprintf("%s: %v", b.Label(), b.Total()))
	}
	if launch := t.Attempt.Launched; launch != nil {
		for _, share := range launch.GPUs {
			gpus = append(gpus, fmt.Sprintf("%v of device %s", share.Amount, share.Device))
		}
	}
	for _, n := range t.Numbers {
		numbers = append(numbers, n.Name+"="+text.Value(n.Value))
	}
	section("parameters", params...)
	section("bundles", bundles...)
	section("GPUs", gpus...)
	code, _ := results.Code(c.sweep, t)
	section("command", results.Command(t))
	section("code", code)
	section("folder", folder.Short(c.Folder.Trial(t.ID)))
	section("printed", flow(numbers, width-margin)...)
	return append(lines, paragraph(c.faint, "\n"+results.Rule(c.Sweep), width, math.MaxInt)...)
}
