package resources

import "math"

// Share is the part of one GPU that a trial holds.
type Share struct {
	Device string `json:"device"` // as CUDA_VISIBLE_DEVICES names it
	Amount Amount `json:"share"`
}

// Pool hands out one host's capacity to trials and never oversubscribes it.
type Pool struct {
	capacity Size
	devices  []string
	held     map[int]holding
}

type holding struct {
	size Size
	gpus []Amount
}

// NewPool returns an idle pool. Among equally full GPUs, the earlier in
// devices is handed out first.
func NewPool(capacity Size, devices []string) *Pool {
	return &Pool{capacity: capacity, devices: devices, held: map[int]holding{}}
}

// Reserve sets the whole demand aside for a trial, or returns a *BusyError.
func (p *Pool) Reserve(trial int, d Demand) ([]Share, error) {
	taken, short := p.fitBeside(d, everyTrial)
	if len(short) > 0 {
		return nil, &BusyError{short[0]}
	}
	p.held[trial] = holding{d.Total(), taken}
	var shares []Share
	for _, device := range devicesIn(taken) {
		shares = append(shares, Share{p.devices[device], taken[device]})
	}
	return shares, nil
}

// Release frees what a trial holds.
func (p *Pool) Release(trial int) { delete(p.held, trial) }

// HasRoom reports whether Reserve would succeed.
func (p *Pool) HasRoom(d Demand) bool { return p.HasRoomBeside(d, everyTrial) }

// HasRoomBeside reports whether the demand would fit if only the trials
// numbered below the given one held anything.
func (p *Pool) HasRoomBeside(d Demand, below int) bool {
	_, short := p.fitBeside(d, below)
	return len(short) == 0
}

const everyTrial = math.MaxInt

func (p *Pool) fitBeside(d Demand, below int) ([]Amount, []Shortfall) {
	free, freeGPUs := p.capacity, idleGPUs(len(p.devices))
	for trial, h := range p.held {
		if trial >= below {
			continue
		}
		free = free.minus(h.size)
		for device, share := range h.gpus {
			freeGPUs[device] -= share
		}
	}
	return fit(d, free, freeGPUs)
}
