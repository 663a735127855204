package runner

import (
	"sweeptui/resources/ledger"
	"sweeptui/runner/engine"
)

// shares holds what trials take of the machine beside other sweeps.
type shares struct {
	ports *ledger.Ports
	// ledger is nil if the trials run elsewhere.
	ledger *ledger.Ledger
}

// openShares returns the engine's allocator.
func (r *Runner) openShares() engine.Allocator {
	r.shares = &shares{ports: ledger.OpenPorts()}
	site := r.plan.Report.Site
	if !site.Divided() {
		return nil
	}
	var err error
	r.shares.ledger, err = ledger.Open(ledger.Sweep{Name: r.sweep.Name, Folder: string(r.folder)}, site.Host)
	if err != nil {
		r.notice(err.Error())
	}
	return r.shares.ledger
}

func (s *shares) close() {
	s.ports.Close()
	if s.ledger != nil {
		s.ledger.Close()
	}
}
