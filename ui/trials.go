package ui

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// rerunSign marks a trial that repeats a configuration.
const rerunSign = "↻"

var trialListing = listing{
	noun:     "Trials",
	all:      func(c *scene) []*state.Trial { return c.Ranked() },
	identity: func(t *state.Trial) int { return t.ID },
	columns:  (*scene).trialColumns,
	pinned:   3,
	orders:   orders,
	note:     (*scene).why,
	story:    (*scene).trialStory,
}

var orders = []order{
	{"running first", runningFirst},
	{"best first", asRanked},
	{"by number", func(_ *scene, t *state.Trial) int64 { return int64(t.ID) }},
	{"newest first", func(_ *scene, t *state.Trial) int64 { return -t.Attempt.LaunchedAt.UnixMicro() }},
	{"longest first", func(c *scene, t *state.Trial) int64 { return -t.Runtime(c.now).Microseconds() }},
}

// runningFirst lists live trials by number, so that their rows hold still. Then
// come those that the user has suspended, those with a result, those that wait
// to start, and those that never can.
func runningFirst(_ *scene, t *state.Trial) int64 {
	switch {
	case t.Status.Live():
		return math.MinInt64 + int64(t.ID)
	case t.Status == event.StatusSuspended && t.WaitsAt == 0:
		return 0
	case t.Status == event.StatusInfeasible:
		return 3
	case t.Status.Over() || t.Status == event.StatusSuspended:
		return 1
	}
	return 2
}

func (c *scene) trialColumns() []column {
	id := column{name: "#", alias: "trial", right: true, width: 3,
		cell:  func(t *state.Trial) string { return signOf(t) + strconv.Itoa(t.ID) },
		field: func(t *state.Trial) field { return numberField(float64(t.ID)) }}
	columns := []column{id, c.statusColumn()}
	if c.Metric != "" {
		columns = append(columns,
			c.scoreColumn(func(t *state.Trial) (float64, bool) { return t.Last.Value, t.Reports > 0 }),
			stepColumn(), c.trendColumn())
		columns = append(columns, c.shownColumns(func(t *state.Trial, i int) float64 {
			if t.Shown == nil {
				return math.NaN()
			}
			return t.Shown[i]
		})...)
	}
	columns = append(columns, column{name: "time", right: true, largestFirst: true,
		cell:  func(t *state.Trial) string { return text.Duration(c.runtime(t).Truncate(time.Second)) },
		field: func(t *state.Trial) field { return numberField(c.runtime(t).Seconds()) }})
	return append(columns, c.paramColumns(true)...)
}

func signOf(t *state.Trial) string {
	if t.Purpose.Reruns() {
		return rerunSign
	}
	return ""
}

// why says what a trial waits for, is suspected of, or how it ended.
func (c *scene) why(t *state.Trial) string { return c.WhyAt(t, c.now) }

func (c *scene) trialStory(t *state.Trial) string {
	story := c.why(t)
	if story == "" {
		story = text.Point(t.Point.Only(c.Varying()))
	}
	status := string(c.Status(t))
	if origin := originOf(t); origin != "" {
		status += ", " + origin
	}
	return fmt.Sprintf("#%d %s  %s", t.ID, status, story)
}

// originOf says what sets a trial apart from one that the search simply chose.
func originOf(t *state.Trial) string {
	switch {
	case t.Purpose.Reruns():
		return fmt.Sprintf("a re-run of #%d", t.Config)
	case t.Baseline:
		return "the baseline"
	case t.Purpose == event.Added:
		return "added by you"
	case t.Parent != 0:
		return fmt.Sprintf("from the checkpoint of #%d", t.Parent)
	case t.Spared:
		return "spared"
	}
	return ""
}
