package keeper

import (
	"encoding/json"
	"iter"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
)

// WorkerVariable names the socket on which a job may offer to run further jobs
// with the same Job.Worker, and so spare them its start-up. The job and its keeper
// exchange lines of JSON there: workerNews one way, and handover the other.
const WorkerVariable = "SWEEPTUI_WORKER"

const (
	// idleLimit is how long a worker may hold its memory without a job.
	idleLimit = 5 * time.Second
	// exitLimit is how long a dismissed worker may take to exit by itself.
	exitLimit = 2 * time.Second
)

type workerState string

const (
	// ready ends the start-up. What runs at that moment belongs to the worker, and to no job.
	ready workerState = "ready"
	// A worker that is waiting learns by itself that its job is to end, and needs no signal.
	waiting workerState = "waiting"
	running workerState = "running"
	// done ends a job.
	done workerState = "done"
)

type workerNews struct {
	State workerState
	// With ready: the worker's process, and words by which to know the command
	// lines of processes that its libraries keep from one job to the next.
	PID     int
	Helpers []string
	// With done: the job's exit code, and whether the worker can take no other.
	Code int
	Last bool
	// With done too: what the worker has used since it started.
	CPUTime    time.Duration
	PeakMemory resources.Bytes
}

type handover struct {
	Dir string
	Env []string
}

// worker is a tree that is kept like any other, but may outlast its first job.
type worker struct {
	key  string
	tree *tree
	// life holds the orders for the tree, and ended its one exit.
	life  assignment
	ended chan Exit
	// frozen passes on what the tree has to tell.
	frozen chan News
	// spent is the CPU time of its earlier jobs.
	spent time.Duration

	listener net.Listener
	news     chan workerNews
	// These are set before the first news is sent.
	conn      net.Conn
	hello     workerNews
	residents []proc.Process
}

// withoutWorkerJobs runs the jobs that are for workers, and yields the others.
func (k *keeper) withoutWorkerJobs(assignments <-chan assignment, tell func(News)) iter.Seq[assignment] {
	return func(yield func(assignment) bool) {
		var idle *worker
		for {
			a, open := k.nextFor(&idle, assignments)
			switch {
			case !open:
				return
			case a.Worker != "":
				idle = k.work(idle, a, tell)
			case !yield(a):
				return
			}
		}
	}
}

// nextFor waits for a job. It dismisses the idle worker unless that can take it.
func (k *keeper) nextFor(idle **worker, assignments <-chan assignment) (a assignment, open bool) {
	w, arrived := *idle, false
	if w != nil {
		select {
		case a, open = <-assignments:
			if arrived = true; open && a.Worker == w.key && len(w.ended) == 0 {
				return a, true
			}
		case <-time.After(idleLimit):
		}
		*idle = nil
		w.dismiss()
		k.scratch.empty()
	}
	if !arrived {
		a, open = <-assignments
	}
	return a, open
}

// work runs one job, on a new worker if w is nil. It returns the worker if that lives on.
func (k *keeper) work(w *worker, a assignment, tell func(News)) *worker {
	var err error
	if w == nil {
		w, err = k.startWorker(a.Job)
	} else if err = w.hand(a.Job); err != nil {
		w.dismiss()
	}
	if err != nil {
		tell(News{Ended: new(unstarted(err))})
		return nil
	}
	tell(News{Started: &w.tree.root})
	exit, livesOn := w.await(a, tell)
	exit.CPUTime, w.spent = max(exit.CPUTime-w.spent, 0), exit.CPUTime
	exit, logged := w.tree.withOutput(exit)
	a.record.note(exit, logged)
	if !livesOn {
		k.conclude(w.tree, exit, tell)
		return nil
	}
	tell(News{Ended: &exit})
	return w
}

func (k *keeper) startWorker(job Job) (*worker, error) {
	if err := k.scratch.prepare(); err != nil {
		return nil, err
	}
	socket := filepath.Join(k.scratch.short, "worker")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	job.Env = append(job.Env, WorkerVariable+"="+socket)
	t, err := k.start(job)
	if err != nil {
		listener.Close()
		return nil, err
	}
	w := &worker{key: job.Worker, tree: t, life: newAssignment(job), ended: make(chan Exit, 1),
		frozen: make(chan News, 1), listener: listener, news: make(chan workerNews, 8)}
	go w.listen()
	go func() {
		exit := t.keep(w.life, func(n News) { w.frozen <- n })
		listener.Close()
		w.ended <- exit
	}()
	return w, nil
}

func (w *worker) listen() {
	conn, err := w.listener.Accept()
	if err != nil {
		return
	}
	defer conn.Close()
	lines := json.NewDecoder(conn)
	if lines.Decode(&w.hello) != nil || w.hello.State != ready {
		return
	}
	w.conn, w.residents = conn, proc.Descendants(os.Getpid())
	// The worker waits for this, so that nothing of its first job is taken for its own.
	if json.NewEncoder(conn).Encode(handover{}) != nil {
		return
	}
	for {
		var n workerNews
		if lines.Decode(&n) != nil {
			return
		}
		w.news <- n
	}
}

// hand gives an idle worker its next job.
func (w *worker) hand(job Job) error {
	if err := w.tree.output.redirect(job); err != nil {
		return err
	}
	// An earlier job may have been moved to other cores while it was frozen.
	if len(job.Cores) > 0 {
		proc.Move(proc.Descendants(os.Getpid()), job.Cores)
	}
	// If the worker has just died, await reports that as the end of the job.
	_ = json.NewEncoder(w.conn).Encode(handover{job.Dir, job.Env})
	return nil
}

// await passes orders on to the tree until the job is over.
func (w *worker) await(a assignment, tell func(News)) (exit Exit, livesOn bool) {
	var (
		state   workerState
		stopped bool
		grace   time.Duration
		// overdue is set while a waiting worker is left to end its job by itself.
		overdue <-chan time.Time
	)
	for {
		select {
		case exit := <-w.ended:
			return exit, false
		case frozen := <-a.frozen:
			w.life.askToFreeze(frozen)
		case n := <-w.frozen:
			tell(n)
		case grace = <-a.stop:
			if state == waiting && !stopped && grace > 0 {
				w.life.askToFreeze(false)
				overdue = time.After(grace)
			} else {
				overdue = nil
				w.life.askToStop(grace)
			}
			stopped = true
		case <-overdue:
			overdue = nil
			w.life.askToStop(0)
		case n := <-w.news:
			state = n.State
			switch {
			case state == done && (!stopped || overdue != nil):
				return w.finish(n, stopped)
			case state == running && overdue != nil:
				overdue = nil
				w.life.askToStop(grace)
			}
		}
	}
}

// finish ends the worker along with its job if that has left processes behind.
// Ending those alone could leave it waiting for one of them for ever.
func (w *worker) finish(n workerNews, stopped bool) (exit Exit, livesOn bool) {
	exit = Exit{Status: proc.Status{Code: n.Code}, Stopped: stopped, CPUTime: n.CPUTime, PeakMemory: n.PeakMemory}
	if !n.Last && !w.hasLeftovers() {
		return exit, true
	}
	exit.Receipt = w.dismiss().Receipt
	return exit, false
}

func (w *worker) hasLeftovers() bool {
	tree := proc.Descendants(os.Getpid())
	parents := map[int]int{}
	for _, p := range tree {
		parents[p.PID] = p.Parent
	}
	// Jobs start their processes below the worker. Any other resident may have children of its own.
	upward := map[int]bool{}
	for pid := w.hello.PID; pid != 0; pid = parents[pid] {
		upward[pid] = true
	}
	own := map[int]bool{}
	for _, p := range tree {
		own[p.PID] = p.Dead() || own[p.Parent] && !upward[p.Parent] || w.isResident(p) || w.isHelper(p)
		if !own[p.PID] {
			return true
		}
	}
	return false
}

func (w *worker) isResident(p proc.Process) bool {
	return slices.ContainsFunc(w.residents, func(r proc.Process) bool { return r.ID == p.ID })
}

func (w *worker) isHelper(p proc.Process) bool {
	line := strings.Join(p.Args(), " ")
	return slices.ContainsFunc(w.hello.Helpers, func(word string) bool { return strings.Contains(line, word) })
}

// dismiss ends an idle worker. Hanging up first lets it write out the files that it holds open.
func (w *worker) dismiss() Exit {
	w.conn.Close()
	w.life.askToFreeze(false)
	for limit := time.After(exitLimit); ; {
		select {
		case exit := <-w.ended:
			return exit
		case <-w.frozen:
		case <-limit:
			w.life.askToStop(w.life.Grace)
		}
	}
}

// redirect sends all that is printed from now on to another job's logs.
func (o *output) redirect(job Job) error {
	o.flush()
	o.mu.Lock()
	defer o.mu.Unlock()
	for i, s := range o.streams {
		log, err := openToAppend([]string{job.Stdout, job.Stderr}[i])
		if err != nil {
			return err
		}
		s.log.Close()
		s.log = log
	}
	return nil
}
