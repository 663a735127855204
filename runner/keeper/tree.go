package keeper

import (
	"errors"
	"os"
	"syscall"
	"time"

	"sweeptui/resources/proc"
)

// tree is a job that has started.
type tree struct {
	root proc.ID
	oom  *oomCounter
	// exited gives the root's status. gone is closed, before that if it can be,
	// once no process is left.
	exited chan proc.Status
	gone   chan struct{}
}

// reap is the one place that waits for children. That there are none left is
// the only proof that a tree is gone: a list of processes can be outrun.
func (t *tree) reap(root int) {
	var status *proc.Status
	for options := 0; ; {
		var ws syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &ws, options, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			if close(t.gone); status != nil {
				t.exited <- *status
			}
			return
		case pid == root:
			status, options, root = new(proc.StatusOf(ws)), syscall.WNOHANG, -2
		case pid == 0:
			t.exited <- *status
			status, options = nil, 0
		}
	}
}

// keep waits until the root exits or a grace arrives on stop, and then ends
// all that is left. A later grace of zero cuts the first one short.
func (t *tree) keep(grace time.Duration, stop <-chan time.Duration) Exit {
	var exit Exit
	select {
	case exit.Status = <-t.exited:
	case grace = <-stop:
		select {
		case exit.Status = <-t.exited:
		default:
			exit.Stopped = true
		}
	}
	exit.Receipt = t.end(grace, stop)
	if exit.Stopped && len(exit.Receipt.Stuck) == 0 {
		exit.Status = <-t.exited
	}
	exit.OutOfMemory = !exit.Stopped && exit.Code == 128+int(syscall.SIGKILL) && t.oom.rose()
	return exit
}

func (t *tree) end(grace time.Duration, stop <-chan time.Duration) proc.Receipt {
	members := proc.Tree{List: func() []proc.Process { return proc.Descendants(os.Getpid()) }}
	if proc.AdoptsOrphans {
		select {
		case <-t.gone:
			return proc.Receipt{}
		default:
			members.Gone = t.gone
		}
	}
	hurry, done := make(chan struct{}), make(chan proc.Receipt)
	members.Hurry = hurry
	go func() { done <- members.End(grace) }()
	for {
		select {
		case receipt := <-done:
			return receipt
		case again := <-stop:
			if again == 0 {
				close(hurry)
				stop = nil
			}
		}
	}
}
