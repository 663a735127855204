package keeper

import (
	"time"

	"sweeptui/resources/proc"
)

// oomCounter tells whether the kernel killed for lack of memory during a job.
type oomCounter struct {
	kills  int64
	readAt time.Time
}

// mark is called as a job starts. Asking the kernel costs a fifth of starting
// an empty job, so a very recent answer serves.
func (c *oomCounter) mark() {
	if time.Since(c.readAt) > 100*time.Millisecond {
		c.rose()
	}
}

func (c *oomCounter) rose() bool {
	before := c.kills
	c.kills, c.readAt = proc.OOMKills(), time.Now()
	return c.kills > before
}
