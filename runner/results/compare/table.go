package compare

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"sweeptui/runner/results"
	"sweeptui/text"
)

// mostTaskColumns keeps a table within a page. Beyond it, their mean stands for the tasks.
const mostTaskColumns = 4

// table is built column by column.
type table struct {
	rows []*row
	// cells has the headings first.
	cells [][]string
}

func (c *Comparison) newTable() *table { return &table{c.rows, make([][]string, len(c.rows)+1)} }

func (t *table) add(heading string, cell func(*row) string) {
	t.cells[0] = append(t.cells[0], text.Clean(heading))
	for i, r := range t.rows {
		t.cells[i+1] = append(t.cells[i+1], cell(r))
	}
}

// Cells returns the table for people, with its headings first. Texts are as the
// user wrote them, so a writer must escape them.
func (c *Comparison) Cells() [][]string {
	t := c.newTable()
	t.add(c.noun(), func(r *row) string { return r.Name })
	if tasks := c.first.Tasks; c.hasTasks() && len(tasks) <= mostTaskColumns {
		for i, task := range tasks {
			t.add(TaskName(task), func(r *row) string { return r.tasks[i].withMargin() })
		}
	} else {
		t.add(results.ScoreName(c.first.Sweep), func(r *row) string { return r.mean.withMargin() })
	}
	if c.hasTasks() {
		t.add("IQM", func(r *row) string { return r.iqm.withBounds() })
		t.add("difference", func(r *row) string { return r.iqmLead.withBounds() })
	} else {
		t.add("difference", func(r *row) string { return r.lead.withBounds() })
	}
	t.add("P(improvement)", func(r *row) string { return strings.Replace(fmt.Sprintf("%.2f", r.improvement), "NaN", "-", 1) })
	for _, name := range c.shown {
		t.add(name, func(r *row) string { return r.shown(name).withMargin() })
	}
	t.add("seeds", func(r *row) string { return strconv.Itoa(r.winner.Seeds) })
	t.add("tried", func(r *row) string { n, _ := r.spent(); return strconv.Itoa(n) })
	t.add("time", func(r *row) string { _, ran := r.spent(); return text.Duration(ran) })
	return t.cells
}

// noun says what the rows are.
func (c *Comparison) noun() string {
	if c.rows[0].View == c.rows[len(c.rows)-1].View && c.first.Scoring.Compare != "" {
		return c.first.Scoring.Compare
	}
	return "sweep"
}

// Caption says what the cells mean.
func (c *Comparison) Caption() string {
	first := c.rows[0].Name
	caption := fmt.Sprintf("The best configuration of each search by %s (%s is better). Each ± is the 95%% interval of the mean over seeds. ",
		text.Clean(results.ScoreName(c.first.Sweep)), map[bool]string{true: "higher", false: "lower"}[c.first.Rules.Mode.Gain(1) > 0])
	if !slices.ContainsFunc(c.rows, func(r *row) bool { return results.Meaning(r.View.Sweep) != results.Meaning(c.first.Sweep) }) {
		caption += "A run's score is " + results.Meaning(c.first.Sweep) + ". "
		if c.first.Referee.Rule.Race {
			caption += "The rows are in the order of the steps that they took to solve the task. "
		}
	}
	if c.scales != nil {
		caption += "Before tasks are joined, each is scaled so that the poorest and the best of the searches' configurations span 0 to 1; fresh seeds may lie beyond. "
	}
	if c.hasTasks() {
		caption += fmt.Sprintf("IQM is the interquartile mean of the runs on all %d tasks, and the difference is the lead of %s in it, both with a 95%% stratified bootstrap interval. ", len(c.first.Tasks), first)
	} else {
		caption += fmt.Sprintf("The difference is the lead of %s, with Welch's 95%% interval. ", first)
	}
	if slices.ContainsFunc(c.rows, func(r *row) bool { return r.View.Search == nil }) {
		caption += "The means include the runs that chose each winner, and so flatter it. "
	}
	return caption + fmt.Sprintf("P(improvement) is the probability that a run of %s beats a run of that row. "+
		"Each search tried so many configurations, in so much time of all its trials together.", first)
}

// Winners returns a line for each row, with the values that won.
func (c *Comparison) Winners() (lines []string) {
	for _, r := range c.rows {
		lines = append(lines, fmt.Sprintf("%s: #%d %s", r.Name, r.winner.Config, text.Point(r.params())))
	}
	return lines
}

func (i interval) withMargin() string {
	if math.IsNaN(i.low) {
		return i.write(i.value)
	}
	return i.write(i.value) + " ± " + i.write(i.high-i.value)
}

func (i interval) withBounds() string {
	if math.IsNaN(i.low) {
		return i.write(i.value)
	}
	return fmt.Sprintf("%s [%s, %s]", i.write(i.value), i.write(i.low), i.write(i.high))
}

// write gives all numbers of an interval the same decimals: those of four digits in its value.
func (i interval) write(x float64) string {
	size := math.Abs(i.value)
	if !math.IsNaN(i.low) {
		size = max(size, i.high-i.value)
	}
	switch {
	case math.IsNaN(x):
		return "-"
	case size < 1e-3 || size >= 1e10:
		return text.Number(x)
	}
	return strconv.FormatFloat(x, 'f', min(max(3-int(math.Floor(math.Log10(size))), 0), 4), 64)
}
