package local

import (
	"encoding/json"
	"iter"
	"os"
	"os/exec"
	"syscall"

	"sweeptui/resources/proc"
	"sweeptui/runner/backend"
	"sweeptui/runner/keeper"
)

// slot is one keeper process.
type slot struct {
	cmd    *exec.Cmd
	keeper proc.ID
	socket *os.File
	orders *json.Encoder
	exited chan struct{}
	// job is nil while the keeper is idle. Backend.mu guards it.
	job *backend.Job
}

func newSlot(marker string) (*slot, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := &exec.Cmd{
		Path: proc.Self(), Args: []string{"sweep-keeper", keeper.Command},
		Env: append(os.Environ(), marker), Stdin: theirs,
		// Out of the terminal's session, Ctrl-C reaches the runner alone.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		ours.Close()
		return nil, err
	}
	started, _ := proc.Read(cmd.Process.Pid) // an unreaped child can always be read
	return &slot{cmd: cmd, keeper: started.ID, socket: ours, orders: json.NewEncoder(ours), exited: make(chan struct{})}, nil
}

// socketPair returns two ends that no other child inherits, since a keeper
// learns of the runner's death by its end closing.
func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	for _, fd := range fds {
		syscall.CloseOnExec(fd)
		// Non-blocking ends go to the runtime's poller, and so can be closed while read.
		_ = syscall.SetNonblock(fd, true)
	}
	return os.NewFile(uintptr(fds[0]), "keeper"), os.NewFile(uintptr(fds[1]), "runner"), nil
}

func (s *slot) assign(job backend.Job) error {
	err := s.orders.Encode(keeper.Order{Start: &job.Job})
	if err == nil {
		s.job = &job
	}
	return err
}

func (s *slot) news() iter.Seq[keeper.News] {
	return func(yield func(keeper.News) bool) {
		for decoder := json.NewDecoder(s.socket); ; {
			var news keeper.News
			if decoder.Decode(&news) != nil || !yield(news) {
				return
			}
		}
	}
}
