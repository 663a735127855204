package keeper

import (
	"encoding/json"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
)

// Order is a line from the runner to a keeper.
type Order struct {
	Start *Job `json:",omitempty"`
	// Record goes with Start, and says where to note the job's exit.
	Record Record `json:",omitzero"`
	// Stop is the grace with which to end the job.
	Stop *time.Duration `json:",omitempty"`
	// Frozen says whether the job's tree is to be frozen or to run.
	Frozen *bool `json:",omitempty"`
}

// News is a line from a keeper to the runner.
type News struct {
	Started *proc.ID `json:",omitempty"`
	Frozen  *Frozen  `json:",omitempty"`
	Ended   *Exit    `json:",omitempty"`
	// Cleared follows an exit with stuck processes, once they are gone.
	Cleared bool `json:",omitempty"`
}

// Frozen describes a tree that has been stopped.
type Frozen struct {
	Memory    resources.Bytes
	Unstopped []string `json:",omitempty"`
}

// assignment is a job with the channels of its own orders, so that a late one
// never reaches the next job.
type assignment struct {
	Job
	record Record
	stop   chan time.Duration
	frozen chan bool
}

// serve runs jobs until the runner hangs up or dies, or a signal arrives.
func (k *keeper) serve(socket *os.File) {
	assignments, news := make(chan assignment, 1), json.NewEncoder(socket)
	go dispatch(socket, assignments)
	// If the runner is not there to read, dispatch finds that out.
	tell := func(n News) { _ = news.Encode(n) }
	for a := range k.withoutWorkerJobs(assignments, tell) {
		t, err := k.start(a.Job)
		if err != nil {
			tell(News{Ended: new(unstarted(err))})
			continue
		}
		tell(News{Started: &t.root})
		k.conclude(t, t.keep(a, tell), tell)
	}
}

// conclude tells of a job's end, and returns once the keeper is free for the next.
func (k *keeper) conclude(t *tree, exit Exit, tell func(News)) {
	tell(News{Ended: &exit})
	if len(exit.Receipt.Stuck) > 0 {
		for len(t.end(0, nil).Stuck) > 0 {
		}
		tell(News{Cleared: true})
	}
	k.scratch.empty()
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
				current.record = order.Record
				assignments <- current
			case order.Stop != nil:
				current.askToStop(*order.Stop)
			case order.Frozen != nil:
				current.askToFreeze(*order.Frozen)
			}
		}
	}
}

func newAssignment(job Job) assignment {
	return assignment{Job: job, stop: make(chan time.Duration, 8), frozen: make(chan bool, 1)}
}

// askToStop never blocks, even when the job is over or there is none.
func (a assignment) askToStop(grace time.Duration) {
	select {
	case a.stop <- grace:
	default:
	}
}

// askToFreeze replaces an earlier wish that has not been acted on. It never blocks.
func (a assignment) askToFreeze(frozen bool) {
	select {
	case <-a.frozen:
	default:
	}
	select {
	case a.frozen <- frozen:
	default:
	}
}
