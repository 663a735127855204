package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/results"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
	"sweeptui/ui/insight"
)

// configListing has a row for each configuration with a score, in the order of
// the standings. Its best trial stands for it.
var configListing = listing{
	noun: "Configurations",
	all: func(c *scene) (rows []*state.Trial) {
		for _, s := range c.standings {
			rows = append(rows, c.Trial(s.Trials[0].ID))
		}
		return rows
	},
	identity: func(t *state.Trial) int { return t.Config },
	columns:  (*scene).configColumns,
	pinned:   3,
	orders: []order{
		{"best first", asRanked},
		{"newest first", func(_ *scene, t *state.Trial) int64 { return -int64(t.Config) }},
	},
	note:  (*scene).configNote,
	story: (*scene).configStory,
}

func (c *scene) configColumns() []column {
	rank := numberColumn("rank", func(t *state.Trial) (float64, bool) { return float64(c.ranks[t.Config]), true })
	margin := numberColumn("±95%", func(t *state.Trial) (float64, bool) { return known(c.standingOf(t).Margin()) })
	seeds := numberColumn("seeds", func(t *state.Trial) (float64, bool) { return float64(c.standingOf(t).Seeds), true })
	seeds.largestFirst = true
	mean := c.scoreColumn(func(t *state.Trial) (float64, bool) { return c.standingOf(t).Mean, true })
	mean.name = "mean"
	trials := column{name: "trials", alias: "config",
		cell:  func(t *state.Trial) string { return c.trialsOf(c.standingOf(t)) },
		field: func(t *state.Trial) field { return numberField(float64(t.Config)) }}
	columns := append([]column{rank, c.statusColumn(), mean, margin, seeds},
		c.shownColumns(func(t *state.Trial, i int) float64 { return c.standingOf(t).Shown[i].Mean })...)
	if len(c.Scoring.Objectives) > 0 {
		columns = append(columns, yesNoColumn("front", func(t *state.Trial) bool { return c.standingOf(t).OnFront }))
	}
	if len(c.Scoring.Require) > 0 {
		columns = append(columns, yesNoColumn("feasible", func(t *state.Trial) bool { return c.standingOf(t).Feasible }))
	}
	if len(c.Tasks) > 0 {
		done := func(t *state.Trial) int { return len(c.Tasks) - c.standingOf(t).Missing }
		columns = append(columns, column{name: "tasks", right: true, largestFirst: true,
			cell:  func(t *state.Trial) string { return fmt.Sprintf("%d/%d", done(t), len(c.Tasks)) },
			field: func(t *state.Trial) field { return numberField(float64(done(t))) }})
	}
	return slices.Concat(columns, []column{stepColumn(), trials}, c.paramColumns(false))
}

// trialsOf lists the first few of a configuration's trials, and marks the re-runs.
func (c *scene) trialsOf(s *sched.Standing) string {
	const most = 4
	var ids []string
	for _, run := range slices.SortedFunc(slices.Values(s.Trials), func(a, b *sched.Trial) int { return a.ID - b.ID }) {
		ids = append(ids, cmp.Or(signOf(c.Trial(run.ID)), "#")+strconv.Itoa(run.ID))
	}
	if len(ids) > most {
		ids = append(ids[:most-1], fmt.Sprint("+", len(ids)-most+1))
	}
	return strings.Join(ids, " ")
}

// configNote names the baseline, and the runs that count in the mean without having finished.
func (c *scene) configNote(t *state.Trial) string {
	var notes []string
	s := c.standingOf(t)
	if s == c.baseline {
		notes = append(notes, "the baseline")
	}
	if s.Broken > 0 {
		notes = append(notes, text.Count(s.Broken, "run")+" failed or diverged")
	}
	if s.Pruned > 0 {
		notes = append(notes, text.Count(s.Pruned, "run")+" stopped early")
	}
	return strings.Join(notes, ", ")
}

func (c *scene) configStory(t *state.Trial) string {
	s := c.standingOf(t)
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%s %s. %s", insight.ScoreName(c.Sweep), results.Score(s), results.Rule(c.Sweep))
}

// runs lists the trials of the selected configuration, and its mean on each task.
func (c *scene) runs(width, height int) []string {
	const format = "%s%5s  %-11s %9s %7s %6s  %s"
	var lines []string
	runs, s, selectedLine := c.runsOf(c.selected), c.standingOf(c.selected), 0
	for i, t := range runs {
		if s != nil && len(s.Tasks) > 0 && (i == 0 || t.Task != runs[i-1].Task) {
			lines = append(lines, c.accent.Render(c.taskOf(t)+": mean "+text.Number(s.Tasks[t.Task])))
		}
		score, step := results.Judged(c.Sweep, t)
		margin, style := " ", c.plain
		if t == c.selected {
			margin, style, selectedLine = ">", c.chosen, len(lines)
		}
		line := fmt.Sprintf(format, margin, signOf(t)+strconv.Itoa(t.ID), c.Status(t), score, step, strconv.FormatInt(c.SeedOf(t), 10), originOf(t))
		lines = append(lines, style.Render(fit(strings.TrimRight(line, " "), width)))
	}
	heading := c.strong.Render(fmt.Sprintf(format, " ", "#", "status", "score", "step", "seed", ""))
	return append([]string{heading}, lines[min(max(selectedLine+2-height, 0), selectedLine):]...)
}
