package slurm

import (
	"context"
	"strconv"
	"time"

	"sweeptui/runner/backend/keeper"
)

// What the runner wants of a job, in rising urgency.
const (
	goOn int32 = iota
	stopGently
	killNow
)

const (
	// mostCancels is how many scancel commands run at once.
	mostCancels = 8
	// signalDeadline cuts short an scancel that has met a suspended job, for which
	// it would go on trying for minutes.
	signalDeadline = 5 * time.Second
)

// stop has Slurm told of a wish, without holding up the other jobs meanwhile.
// A failure is tried again after the next poll, which may show its cause.
func (b *Backend) stop(j *job, wish int32) {
	_, kept := j.node()
	name, id, canSignal := j.name, j.id, kept && !j.suspended
	outcome := make(chan error, 1)
	j.granted, j.stopping = wish, outcome
	go func() {
		b.cancels <- struct{}{}
		defer func() { <-b.cancels }()
		if canSignal {
			outcome <- b.signal(name, id, wish)
		} else {
			outcome <- b.client.cancel(context.Background(), name, id)
		}
	}()
}

// signal leaves the ending of a tree to its keeper, which also knows the
// processes that Slurm has lost track of.
func (b *Backend) signal(name, id string, wish int32) error {
	signal := keeper.StopSignal
	if wish == killNow {
		signal = keeper.KillSignal
	}
	ctx, cancel := context.WithTimeout(context.Background(), signalDeadline)
	defer cancel()
	return b.client.cancel(ctx, name, id, "--batch", "--signal="+strconv.Itoa(int(signal)))
}

// noteStop takes the outcome of the last stop, if that has come.
func (j *job) noteStop() {
	select {
	case err := <-j.stopping:
		j.stopping = nil
		if err != nil {
			j.granted, j.backOff = goOn, true
		}
	default:
	}
}
