package ui

import (
	"fmt"
	"math"
	"slices"

	"sweeptui/sched"
	"sweeptui/text"
	"sweeptui/ui/scale"
)

// hasRungs reports whether any trial has reached a rung.
func (c *scene) hasRungs() bool {
	return slices.ContainsFunc(c.Referee.Brackets, func(bracket []sched.Rung) bool {
		return slices.ContainsFunc(bracket, func(r sched.Rung) bool { return r.Reached > 0 })
	})
}

func (c *scene) rungs(width, height int) []string {
	const format = "%5s %7s %7s %7s "
	heading := fmt.Sprintf(format, "step", "reached", "went on", "cutoff")
	lines := []string{c.strong.Render(heading + "spread")}
	// Each task has brackets of its own.
	brackets := c.Rules.ASHA.Brackets
	for b, bracket := range c.Referee.Brackets {
		if b/brackets != c.selected.Task {
			continue
		}
		if brackets > 1 {
			lines = append(lines, c.faint.Render(fmt.Sprint("bracket ", b%brackets+1)))
		}
		// Without max_t, the rungs go on far beyond any trial.
		if unreached := slices.IndexFunc(bracket, func(r sched.Rung) bool { return r.Reached == 0 }); c.Rules.ASHA.MaxT == 0 && unreached >= 0 {
			last := len(bracket) - 1
			for last > unreached && bracket[last].Reached == 0 {
				last--
			}
			bracket = bracket[:last+1]
		}
		for _, rung := range slices.Backward(bracket) {
			cutoff := "-"
			if gain, ok := rung.Cutoff(c.Rules.ASHA.ReductionFactor); ok {
				cutoff = text.Number(c.Rules.Mode.Gain(gain))
			}
			figures := fmt.Sprintf(format, text.Number(rung.Step), fmt.Sprint(rung.Reached), fmt.Sprint(rung.WentOn), cutoff)
			lines = append(lines, figures+c.spread(rung, b, width-len(figures)))
		}
	}
	if len(lines) == height {
		return lines // or the frame would promise one more rung
	}
	return append(lines, c.faint.Render("│ cutoff  ◆ selected  better is right"))
}

// spread draws where a rung's entries lie, from the worst to the best.
func (c *scene) spread(rung sched.Rung, bracket, width int) string {
	if len(rung.Gains) == 0 || width < 3 {
		return ""
	}
	// An entry far below the rest goes to the edge, rather than squeeze them.
	best, median := rung.Gains[len(rung.Gains)-1], rung.Gains[len(rung.Gains)/2]
	along := scale.Of(false, rung.Gains[0], best)
	if best > median {
		along.Low = max(along.Low, median-4*(best-median))
	}
	cells := []rune(spaces(width))
	for _, gain := range rung.Gains {
		if at := along.Place(gain, width); cells[at] == ' ' {
			cells[at] = '·'
		} else {
			cells[at] = ':'
		}
	}
	cutoff, _ := rung.Cutoff(c.Rules.ASHA.ReductionFactor)
	cells[along.Place(cutoff, width)] = '│'
	if t := c.selected; t != nil && t.Bracket == bracket {
		if score, entered := t.EntryAt(rung.Step); entered && !math.IsNaN(score) {
			at := along.Place(c.Rules.Mode.Gain(score), width)
			return string(cells[:at]) + c.accent.Render("◆") + string(cells[at+1:])
		}
	}
	return string(cells)
}
