package engine

import "time"

// clock counts the time for which the machine, and the runner, were awake.
type clock struct {
	awake time.Duration
	// working leaves out the time for which the user had the sweep suspended.
	working time.Duration
	last    time.Time
}

func (c *clock) advance(now time.Time, suspended bool) {
	const longestTick = 2 * time.Second
	if passed := now.Sub(c.last); passed < longestTick {
		c.awake += passed
		if !suspended {
			c.working += passed
		}
	}
	c.last = now
}
