package keeper

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
)

// tree is a job that has started.
type tree struct {
	root    proc.ID
	output  *output
	oom     *oomCounter
	freezer proc.Freezer
	// exited gives the root's status. gone is closed, before that if it can be,
	// once no process is left.
	exited chan proc.Status
	gone   chan struct{}
	// cpuTime and peakMemory are of the processes that have been reaped.
	cpuTime, peakMemory atomic.Int64
}

// reap is the one place that waits for children. That there are none left is
// the only proof that a tree is gone: a list of processes can be outrun.
func (t *tree) reap(root int) {
	var status *proc.Status
	for options := 0; ; {
		var ws syscall.WaitStatus
		var used syscall.Rusage
		pid, err := syscall.Wait4(-1, &ws, options, &used)
		t.cpuTime.Add(used.Utime.Nano() + used.Stime.Nano())
		t.peakMemory.Store(max(t.peakMemory.Load(), int64(proc.PeakMemory(&used))))
		switch {
		case errors.Is(err, syscall.ECHILD):
			close(t.gone)
			if status != nil {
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

// keep waits until the root exits or is to be stopped, and then ends all that
// is left. A later grace of zero cuts the first one short.
func (t *tree) keep(a assignment, tell func(News)) Exit {
	exit, grace := t.await(a, tell)
	exit.OutOfMemory = !exit.Stopped && exit.Code == 128+int(syscall.SIGKILL) && t.oom.rose()
	if !t.isGone() {
		// Ending the rest can take the whole grace, and this keeper may not outlive it.
		a.record.note(t.withOutput(exit))
		t.freezer.Thaw()
		exit.Receipt = t.end(grace, a.stop)
	}
	if exit.Stopped && len(exit.Receipt.Stuck) == 0 {
		exit.Status = <-t.exited
	}
	exit.CPUTime, exit.PeakMemory = time.Duration(t.cpuTime.Load()), resources.Bytes(t.peakMemory.Load())
	exit, logged := t.withOutput(exit)
	a.record.note(exit, logged)
	t.output.close()
	return exit
}

// await obeys orders until the job has to end, and returns the grace for that.
func (t *tree) await(a assignment, tell func(News)) (Exit, time.Duration) {
	for {
		select {
		case status := <-t.exited:
			return Exit{Status: status}, a.Grace
		case grace := <-a.stop:
			if t.rootRuns() {
				return Exit{Stopped: true}, grace
			}
			return Exit{Status: <-t.exited}, grace
		case <-t.output.broken:
			return Exit{Stopped: true}, a.Grace
		case frozen := <-a.frozen:
			if frozen {
				tell(News{Frozen: t.freeze()})
			} else {
				t.freezer.Thaw()
			}
		}
	}
}

// rootRuns asks the kernel, since news of an exit may still be on its way.
func (t *tree) rootRuns() bool {
	root, err := proc.Read(t.root.PID)
	if err == nil && root.ID == t.root && !root.Dead() {
		return true
	}
	// A zombie that is not reaped at once still has threads that run.
	select {
	case status := <-t.exited:
		t.exited <- status
		return false
	case <-time.After(time.Second):
		return true
	}
}

func (t *tree) freeze() *Frozen {
	var frozen Frozen
	for _, p := range t.freezer.Freeze() {
		frozen.Unstopped = append(frozen.Unstopped, p.String())
	}
	frozen.Memory = proc.Memory(proc.Descendants(os.Getpid()))
	t.output.flush()
	return &frozen
}

// withOutput brings the logs up to date and returns their sizes. A job whose
// output was lost has failed, whatever its own exit code.
func (t *tree) withOutput(exit Exit) (Exit, [2]int64) {
	const inputOutputError = 74 // EX_IOERR
	sizes, err := t.output.settle()
	if err != nil {
		exit.Status, exit.Stopped, exit.Unlogged = proc.Status{Code: inputOutputError}, false, err.Error()
	}
	return exit, sizes
}

func (t *tree) isGone() bool {
	select {
	case <-t.gone:
		return proc.AdoptsOrphans
	default:
		return false
	}
}

func (t *tree) end(grace time.Duration, stop <-chan time.Duration) proc.Receipt {
	members := proc.Tree{List: func() []proc.Process { return proc.Descendants(os.Getpid()) }}
	if proc.AdoptsOrphans {
		members.Gone = t.gone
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
