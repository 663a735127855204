package ui

import (
	"slices"
	"strings"
	"time"

	"sweeptui/runner/results"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/text"
	"sweeptui/ui/insight"
)

// sweep lets a scene embed the view beside a method named View.
type sweep = state.View

// scene is what every pane draws from. It only reads the sweep.
type scene struct {
	*sweep
	styles
	selection
	now   time.Time
	usage usage

	standings []*sched.Standing
	// baseline is nil if the user's own values have no score.
	baseline *sched.Standing
	// ranks holds each configuration's place in the standings, from 1.
	ranks map[int]int
	// doubts are as of the milestone.
	doubts    string
	milestone milestone
	// findings are nil until the first analysis is done.
	findings *insight.Findings

	// raw, early and logarithmic say how values are plotted.
	raw, early, logarithmic bool
	// number, unless it is empty, is plotted raw in place of the metric.
	number string
	marked map[int]bool
}

// rank takes the ranking from the sweep.
func (c *scene) rank() {
	c.standings = c.Standings()
	c.baseline = state.Baseline(c.standings)
	if now := c.reached(); now != c.milestone {
		c.milestone, c.doubts = now, strings.Join(results.Doubts(c.sweep, c.standings), " ")
	}
	c.ranks = make(map[int]int, len(c.standings))
	for i, s := range c.standings {
		c.ranks[s.Config] = i + 1
	}
}

// milestone changes with every result, but not with every report. What is slow
// to work out is renewed only then.
type milestone struct {
	phase                   string
	done, suspended, doubts int
	best                    float64
}

func (c *scene) reached() milestone {
	m := milestone{phase: c.Phase(), suspended: c.Counts[event.StatusSuspended], doubts: len(c.Doubts)}
	m.done, _ = c.Done()
	if len(c.standings) > 0 {
		m.best = c.standings[0].Mean
	}
	return m
}

// standingOf returns nil for a trial whose configuration has no score.
func (c *scene) standingOf(t *state.Trial) *sched.Standing {
	if rank := c.ranks[t.Config]; rank > 0 {
		return c.standings[rank-1]
	}
	return nil
}

// runsOf returns the trials of a trial's configuration, by task and then by ID.
func (c *scene) runsOf(t *state.Trial) (runs []*state.Trial) {
	for _, other := range c.Trials {
		if other.Config == t.Config {
			runs = append(runs, other)
		}
	}
	slices.SortStableFunc(runs, func(a, b *state.Trial) int { return a.Task - b.Task })
	return runs
}

// live reports whether the sweep is still being run.
func (c *scene) live() bool { return c.Running && c.Run.Finished == nil }

func (c *scene) best() *state.Trial {
	if sched.Winner(c.standings) == nil {
		return nil
	}
	return c.Trial(c.standings[0].Trials[0].ID)
}

// bestOn returns the best trial on a task of the configuration at an index of the standings, or nil.
func (c *scene) bestOn(index, task int) *state.Trial {
	if index < len(c.standings) {
		for _, t := range c.standings[index].Trials {
			if t.Task == task {
				return c.Trial(t.ID)
			}
		}
	}
	return nil
}

// taskOf names a trial's task, and is empty in a sweep that has only one.
func (c *scene) taskOf(t *state.Trial) string {
	if len(c.Tasks) == 0 {
		return ""
	}
	return text.Point(c.Tasks[t.Task])
}

func (c *scene) runtime(t *state.Trial) time.Duration {
	if c.Running {
		return t.Runtime(c.now)
	}
	return t.Runtime(c.LastEvent)
}

// byImportance returns the parameters that vary, those that matter first.
func (c *scene) byImportance() []event.Param {
	// In coarse steps, so that they do not swap with every result.
	weights := map[string]int{}
	if c.findings != nil {
		for _, p := range c.findings.Params {
			weights[p.Name] = (p.Percent + 5) / 10
		}
	}
	params := slices.DeleteFunc(slices.Clone(c.Params), func(p event.Param) bool { return !p.Varies })
	slices.SortStableFunc(params, func(a, b event.Param) int { return weights[b.Name] - weights[a.Name] })
	return params
}
