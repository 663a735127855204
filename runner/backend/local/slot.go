package local

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/backend/keeper"
)

// slot is one keeper process.
type slot struct {
	keeper proc.ID
	socket *os.File
	orders *json.Encoder
	// exited is closed once status is set.
	exited chan struct{}
	status proc.Status

	// Backend.mu guards the rest. work is nil while the keeper is idle.
	work *work
	// proven means that the keeper has seen a job through.
	proven bool
	// worker is that of the last job, and cores are those that it is on.
	worker string
	cores  []int
}

// work is a job in a keeper's hands.
type work struct {
	backend.Job
	began           time.Time
	started, frozen bool
	// over is closed when the job has ended, and stuck if it left processes.
	over    chan struct{}
	stuck   bool
	sampled atomic.Bool
}

func newWork(job backend.Job) *work {
	return &work{Job: job, began: time.Now(), over: make(chan struct{})}
}

func newSlot(marker string) (*slot, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer syscall.Close(theirs)
	socket := os.NewFile(uintptr(ours), "keeper")
	pid, err := startKeeper(marker, theirs)
	if err != nil {
		socket.Close()
		return nil, err
	}
	started, _ := proc.Read(pid) // an unreaped child can always be read
	s := &slot{keeper: proc.ID{PID: pid, Start: started.Start}, socket: socket, orders: json.NewEncoder(socket), exited: make(chan struct{})}
	go s.wait()
	return s, nil
}

func startKeeper(marker string, socket int) (pid int, err error) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return 0, err
	}
	defer null.Close()
	// A sweep inside another's trial has inherited that one's marker.
	name, _, _ := strings.Cut(marker, "=")
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	return syscall.ForkExec(proc.Self(), []string{keeper.Name, keeper.Command}, &syscall.ProcAttr{
		Env: append(env, marker), Files: []uintptr{uintptr(socket), null.Fd(), null.Fd()},
		// Out of the terminal's session, Ctrl-C reaches the runner alone.
		Sys: proc.OwnSession(),
	})
}

// socketPair returns two ends that no other child inherits, since a keeper
// learns of the runner's death by its end closing.
func socketPair() (ours, theirs int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, 0, os.NewSyscallError("socketpair", err)
	}
	for _, fd := range fds {
		syscall.CloseOnExec(fd)
		// Non-blocking ends go to the runtime's poller, and so can be closed while read.
		_ = syscall.SetNonblock(fd, true)
	}
	return fds[0], fds[1], nil
}

// wait reaps the keeper. Until then it continues the keeper whenever something
// stops it, since a stopped one neither saves output nor ends its tree.
func (s *slot) wait() {
	defer close(s.exited)
	for {
		var ws syscall.WaitStatus
		_, err := syscall.Wait4(s.keeper.PID, &ws, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err == nil && ws.Stopped():
			_ = syscall.Kill(s.keeper.PID, syscall.SIGCONT) // an unreaped child keeps its pid
		default:
			s.status = proc.StatusOf(ws)
			return
		}
	}
}

func (s *slot) assign(job backend.Job) error {
	err := s.orders.Encode(keeper.Order{Start: &job.Job, Record: recordOf(job)})
	if err == nil {
		s.work, s.worker, s.cores = newWork(job), job.Worker, job.Cores
	}
	return err
}

// order ignores a dead keeper, which Backend.listen deals with.
func (s *slot) order(o keeper.Order) { _ = s.orders.Encode(o) }

// keeperPatience is how long a keeper may take over what needs no waiting.
const keeperPatience = 3 * time.Second

// enforceStop ends a tree whose keeper has not done so within the grace, as
// when a debugger holds that keeper.
func (s *slot) enforceStop(grace time.Duration, over <-chan struct{}) {
	if closesWithin(over, grace+keeperPatience) {
		return
	}
	tree := proc.Tree{List: func() []proc.Process {
		// Once the job is over, what is below the keeper belongs to the next one.
		members := proc.Descendants(s.keeper.PID)
		if isClosed(over) {
			return nil
		}
		return members
	}}
	tree.End(0)
	s.awaitOrKill(over)
}

func (s *slot) awaitOrKill(done <-chan struct{}) {
	if !closesWithin(done, keeperPatience) {
		_ = s.keeper.Signal(syscall.SIGKILL)
	}
}

// closesWithin counts its wait in short steps, so that a pause of the whole
// machine, or of this process, uses up only one of them.
func closesWithin(c <-chan struct{}, limit time.Duration) bool {
	const step = 100 * time.Millisecond
	for waited := time.Duration(0); waited < limit; waited += step {
		select {
		case <-c:
			return true
		case <-time.After(step):
		}
	}
	return isClosed(c)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
