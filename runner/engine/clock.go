package engine

import "time"

// clock counts the time for which the machine, and the runner, were awake.
type clock struct {
	awake time.Duration
	// working leaves out the time for which the sweep was suspended, or waited for other sweeps.
	working time.Duration
	last    time.Time
}

// advance returns how long the machine has slept since the last call, if it has.
func (c *clock) advance(now time.Time, excused bool) (slept time.Duration) {
	const longestTick = 2 * time.Second
	passed := now.Sub(c.last)
	if passed < longestTick {
		c.awake += passed
		if !excused {
			c.working += passed
		}
	}
	// The monotonic clock stands still during a sleep, and Round(0) leaves it out.
	if missed := now.Round(0).Sub(c.last.Round(0)) - passed; missed >= longestTick {
		slept = missed
	}
	c.last = now
	return slept
}
