package proc

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Receipt says what it took to end a tree.
type Receipt struct {
	Processes int      `json:"processes"`
	Seconds   float64  `json:"seconds"`
	Forced    []string `json:"sigkill,omitempty"` // those that needed SIGKILL
	Stuck     []string `json:"stuck,omitempty"`   // those that outlived it
}

func (r Receipt) String() string {
	noun := "processes"
	if r.Processes == 1 {
		noun = "process"
	}
	s := fmt.Sprintf("%d %s gone in %.2f s", r.Processes-len(r.Stuck), noun, r.Seconds)
	if len(r.Forced) > 0 {
		s += "; SIGKILL for " + someOf(r.Forced)
	}
	if len(r.Stuck) > 0 {
		s += "; could not end " + someOf(r.Stuck)
	}
	return s
}

func someOf(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Tree is a changing set of processes to end.
type Tree struct {
	// List returns the present members, parents first.
	List func() []Process
	// Gone is closed when no member is left. If nil, List says so.
	Gone <-chan struct{}
	// Hurry cuts the grace short.
	Hurry <-chan struct{}
}

// patience is how long a process may outlive SIGKILL before it counts as
// stuck. Freeing tens of gigabytes takes a few seconds.
var patience = 10 * time.Second

// End asks the tree to stop, and after the grace kills what is left, again and
// again until it is gone or proves unable to die.
func (t Tree) End(grace time.Duration) Receipt {
	began := time.Now()
	e := ending{Tree: t, seen: map[ID]bool{}, signalled: map[ID]syscall.Signal{}}
	if grace <= 0 || !e.repeat(e.ask, grace, t.Hurry) {
		if !e.repeat(e.kill, patience, nil) {
			for _, p := range t.List() {
				e.receipt.Stuck = append(e.receipt.Stuck, p.String())
			}
		}
	}
	e.receipt.Processes, e.receipt.Seconds = len(e.seen), time.Since(began).Round(time.Millisecond).Seconds()
	return e.receipt
}

type ending struct {
	Tree
	seen      map[ID]bool
	signalled map[ID]syscall.Signal
	receipt   Receipt
}

// repeat applies pass to the tree until it is gone, which it reports, or until
// the limit or cancel.
func (e *ending) repeat(pass func([]Process), limit time.Duration, cancel <-chan struct{}) bool {
	deadline := time.After(limit)
	for pause := time.Millisecond; ; pause = min(pause+pause/8, 100*time.Millisecond) {
		members := e.List()
		// One list can miss a process whose parent exits as it is made.
		if e.Gone == nil && allDead(members) && slices.Equal(members, e.List()) {
			return true
		}
		for _, p := range members {
			if !p.Dead() {
				e.seen[p.ID] = true
			}
		}
		pass(members)
		select {
		case <-e.Gone:
			return true
		case <-deadline:
			return false
		case <-cancel:
			return false
		case <-time.After(pause):
		}
	}
}

func allDead(members []Process) bool {
	return !slices.ContainsFunc(members, func(p Process) bool { return !p.Dead() })
}

// ask sends SIGTERM once to each member, with SIGCONT so that a stopped one
// can act on it. It spares what a member starts after hearing SIGTERM, which
// may be saving a checkpoint, for as long as that member lives.
func (e *ending) ask(members []Process) {
	sheltering := map[int]bool{}
	for _, p := range members {
		if e.signalled[p.ID] != 0 || sheltering[p.Parent] {
			sheltering[p.PID] = true
			continue
		}
		e.signalled[p.ID] = syscall.SIGTERM
		_ = p.Signal(syscall.SIGTERM, syscall.SIGCONT) // one that we may not signal ends up as stuck
	}
}

// kill includes the dead, since a zombie may still have threads that run.
func (e *ending) kill(members []Process) {
	const mostNamed = 100
	for _, p := range members {
		_ = p.Signal(syscall.SIGKILL)
		if !p.Dead() && e.signalled[p.ID] != syscall.SIGKILL && len(e.receipt.Forced) < mostNamed {
			e.receipt.Forced = append(e.receipt.Forced, p.String())
		}
		e.signalled[p.ID] = syscall.SIGKILL
	}
}
