package runner

import (
	"context"

	"sweeptui/resources"
	"sweeptui/resources/ledger"
	"sweeptui/runner/engine"
)

// shares holds what trials take of the machine beside other sweeps.
type shares struct {
	ports *ledger.Ports
	// ledger is nil if the trials run elsewhere.
	ledger *ledger.Ledger
}

func (r *Runner) openShares() {
	r.shares = &shares{ports: ledger.OpenPorts()}
	site := r.plan.Report.Site
	if !site.Divided() {
		return
	}
	var err error
	r.shares.ledger, err = ledger.Open(ledger.Sweep{Name: r.sweep.Name, Folder: string(r.folder)}, site.Host)
	if err != nil {
		r.notice(err.Error())
	}
}

// claim puts an attempt in line. The function that it returns waits for its
// turn, and gives its GPUs. That fails only if the attempt is released meanwhile.
func (r *Runner) claim(ref engine.Ref, demand resources.Demand) func() ([]resources.Share, error) {
	if r.shares.ledger == nil {
		return func() ([]resources.Share, error) { return nil, nil }
	}
	claim := r.shares.ledger.Claim(ref.Lease, demand)
	return func() ([]resources.Share, error) {
		return claim.Wait(context.Background(), func(reason string) { r.send(engine.Delayed{Ref: ref, Reason: reason}) })
	}
}

func (r *Runner) reclaim(e engine.Reclaim) {
	wait := r.claim(e.Ref, e.Demand)
	r.inBackground(func() engine.Input {
		_, _ = wait() // the engine ignores the answer for an attempt that is over
		return engine.Reclaimed{Ref: e.Ref}
	})
}

func (s *shares) lend(lease int) {
	if s.ledger != nil {
		s.ledger.Freeze(lease)
	}
}

func (s *shares) release(lease int) {
	s.ports.Release(lease)
	if s.ledger != nil {
		s.ledger.Release(lease)
	}
}

func (s *shares) close() {
	s.ports.Close()
	if s.ledger != nil {
		s.ledger.Close()
	}
}
