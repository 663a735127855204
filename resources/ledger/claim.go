package ledger

import (
	"context"
	"errors"
	"sync"
	"time"

	"sweeptui/resources"
)

// Claim is Take by its old calls. It goes once the engine has moved.
type Claim struct {
	ledger *Ledger
	lease  int
	demand resources.Demand
}

var demands sync.Map

// Claim returns what waits for a lease.
func (l *Ledger) Claim(lease int, d resources.Demand) *Claim {
	demands.Store(lease, d)
	return &Claim{l, lease, d}
}

// Freeze frees a lease's CPUs.
func (l *Ledger) Freeze(lease int) {
	if d, ok := demands.Load(lease); ok {
		l.Take(lease, d.(resources.Demand).WithoutCPUs())
	}
}

// Wait asks until the lease is granted or released.
func (c *Claim) Wait(_ context.Context, waiting func(reason string)) ([]resources.Share, error) {
	for last := ""; ; time.Sleep(20 * time.Millisecond) {
		if _, ok := demands.Load(c.lease); !ok {
			return nil, errors.New("the claim was withdrawn")
		}
		grant, wait := c.ledger.Take(c.lease, c.demand)
		if wait == nil {
			return grant.GPUs, nil
		}
		if wait.String() != last {
			last = wait.String()
			waiting(last)
		}
	}
}
