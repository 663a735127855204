package local

import (
	"os"
	"slices"
	"syscall"
	"time"

	"sweeptui/resources/proc"
)

// orphans returns what dead keepers have left to this process. A trial's
// processes are never in this session, which tells them from helpers such as
// nvidia-smi and from the children of a shell that became this program.
func (b *Backend) orphans() []proc.Process {
	self, _ := proc.Read(os.Getpid())
	b.mu.Lock()
	defer b.mu.Unlock()
	spared := map[int]bool{}
	for _, s := range b.slots {
		spared[s.keeper.PID] = true
	}
	return slices.DeleteFunc(proc.Descendants(self.PID), func(p proc.Process) bool {
		inherited := slices.ContainsFunc(b.inherited, func(q proc.Process) bool { return q.ID == p.ID })
		spared[p.PID] = spared[p.PID] || spared[p.Parent] || inherited || p.Session == self.Session
		return spared[p.PID]
	})
}

func (b *Backend) endOrphans(grace time.Duration) proc.Receipt {
	receipt := proc.Tree{List: b.orphans}.End(grace)
	// Waiting by pid steals no status that os/exec waits for.
	for _, p := range b.orphans() {
		_, _ = syscall.Wait4(p.PID, nil, syscall.WNOHANG, nil)
	}
	return receipt
}
