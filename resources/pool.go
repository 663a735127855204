package resources

import "errors"

// Pool is an Allocator by its old calls. It goes once the engine has moved.
type Pool struct{ *Allocator }

// NewPool returns an idle pool.
func NewPool(capacity Size, devices []string) *Pool {
	inventory := Inventory{Size: capacity}
	for _, id := range devices {
		inventory.Devices = append(inventory.Devices, Device{ID: id})
	}
	return &Pool{NewAllocator(inventory)}
}

// Reserve is Take.
func (p *Pool) Reserve(trial int, d Demand) ([]Share, error) {
	grant, wait := p.Take(trial, d)
	if wait != nil {
		return nil, errors.New(wait.String())
	}
	return grant.GPUs, nil
}

// HasRoom is Fits.
func (p *Pool) HasRoom(d Demand) bool { return p.Fits(d) == nil }

// HasRoomBeside is FitsBeside.
func (p *Pool) HasRoomBeside(d Demand, below int) bool { return p.FitsBeside(d, below) }
