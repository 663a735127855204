package keeper

import (
	"encoding/json"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"sweeptui/resources/proc"
)

// Order is a line from the runner to a keeper.
type Order struct {
	Start *Job `json:",omitempty"`
	// Stop is the grace with which to end the job.
	Stop *time.Duration `json:",omitempty"`
}

// News is a line from a keeper to the runner.
type News struct {
	Started *proc.ID `json:",omitempty"`
	Ended   *Exit    `json:",omitempty"`
	// Cleared follows an exit with stuck processes, once they are gone.
	Cleared bool `json:",omitempty"`
}

// assignment is a job with the channel of its own stop orders, so that a late
// one never reaches the next job.
type assignment struct {
	Job
	stop chan time.Duration
}

// serve runs jobs until the runner hangs up or dies, or a signal arrives.
func (k keeper) serve(socket *os.File) error {
	assignments, news := make(chan assignment, 1), json.NewEncoder(socket)
	go dispatch(socket, assignments)
	// If the runner is not there to read, dispatch finds that out.
	tell := func(n News) { _ = news.Encode(n) }
	for a := range assignments {
		t, err := k.start(a.Job)
		if err != nil {
			tell(News{Ended: new(unstarted(err))})
			continue
		}
		tell(News{Started: &t.root})
		exit := t.keep(a.Grace, a.stop)
		tell(News{Ended: &exit})
		if len(exit.Receipt.Stuck) > 0 {
			for len(t.end(0, nil).Stuck) > 0 {
			}
			tell(News{Cleared: true})
		}
		k.emptyScratch()
	}
	return nil
}

func dispatch(socket io.Reader, assignments chan<- assignment) {
	orders, signals := make(chan Order), make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		defer close(orders)
		for decoder := json.NewDecoder(socket); ; {
			var order Order
			if decoder.Decode(&order) != nil {
				return
			}
			orders <- order
		}
	}()
	var current assignment
	defer func() {
		current.askToStop(current.Grace)
		close(assignments)
	}()
	for {
		select {
		case <-signals:
			return
		case order, open := <-orders:
			switch {
			case !open:
				return
			case order.Start != nil:
				current = newAssignment(*order.Start)
				assignments <- current
			case order.Stop != nil:
				current.askToStop(*order.Stop)
			}
		}
	}
}

func newAssignment(job Job) assignment { return assignment{job, make(chan time.Duration, 8)} }

// askToStop never blocks, even when the job is over or there is none.
func (a assignment) askToStop(grace time.Duration) {
	select {
	case a.stop <- grace:
	default:
	}
}
