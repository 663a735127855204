// Package auto sizes trials by measurement. The first trial runs alone and
// unconfined; what it uses decides how many run at once after it, and what each
// of them reserves. The package is pure: it is handed samples and the time.
package auto

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"sweeptui/resources"
	"sweeptui/text"
)

// Options say which resources are measured, not declared.
type Options struct{ CPU, GPU bool }

// Ending is how an attempt ended, as far as sizing cares.
type Ending int

// The endings.
const (
	Finished Ending = iota
	Failed
	RanOutOfMemory
	RanOutOfGPUMemory
)

// Sizer decides the size of one sweep's trials. A nil Sizer leaves them as declared.
type Sizer struct {
	host    resources.Inventory
	options Options
	running map[int]*attempt
	// recent has what the last attempts used, so that one giant is forgotten in time.
	recent []need
	// measured counts the attempts that have shown what they need.
	measured int
	// widest is the most CPUs that any attempt has wanted at once.
	widest float64
	// rayCPUs and rayGPUs are what a trial's own Ray has been found to wait for.
	rayCPUs resources.Amount
	rayGPUs int
	pace    pace
	// told is the choice that News last gave.
	told choice
}

// New returns a Sizer, or nil if there is nothing to measure on the host.
func New(host resources.Inventory, o Options) *Sizer {
	o.CPU, o.GPU = o.CPU && host.CPU > 0, o.GPU && len(host.Devices) > 0
	if !o.CPU && !o.GPU {
		return nil
	}
	return &Sizer{host: host, options: o, running: map[int]*attempt{}}
}

// AtOnce returns the most trials that may run together now.
func (s *Sizer) AtOnce() int {
	if s == nil {
		return math.MaxInt
	}
	if !s.hasSeenOne() {
		return 1
	}
	n := s.need()
	// Configurations differ, so the more of the memory that is to be filled, the
	// more trials must have been measured.
	const caution = 4
	trusted := max(min(s.fitInMemory(n), s.fitOnGPUs(n))/caution, caution*s.measured, 1)
	if s.options.GPU && s.measured == 0 {
		trusted = min(trusted, s.whileCardsAreUntouched())
	}
	return min(s.choose(n).atOnce, trusted)
}

// whileCardsAreUntouched doubles now and then: a trial may yet be loading its
// data, or be a long job that never reports and has no use for a GPU.
func (s *Sizer) whileCardsAreUntouched() int {
	var longest time.Duration
	for _, a := range s.running {
		longest = max(longest, a.usage.Elapsed)
	}
	return 1 << min(longest/(20*time.Second), 30)
}

// hasSeenOne reports whether the first trial has run alone for long enough. Its
// pace alone is worth a few seconds more, but not a whole slow step.
func (s *Sizer) hasSeenOne() bool {
	return len(s.recent) > 0 || s.anyRunning(func(a *attempt) bool {
		return a.settled && (len(s.pace.rates) > 0 || a.usage.Elapsed >= 3*time.Second)
	})
}

func (s *Sizer) anyRunning(is func(*attempt) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.running)), is)
}

// Size returns the demand with which to start a trial now. wanted is the most
// trials that could still run together, so that the last few get more CPUs.
func (s *Sizer) Size(d resources.Demand, wanted int) resources.Demand {
	if s == nil {
		return d
	}
	size := d.Total()
	d.RayCPUs, d.Unconfined = s.rayCPUs, !s.hasSeenOne()
	n := s.need()
	if s.options.GPU {
		size.GPU, d.CardMemory = s.gpuShare(n), n.gpuMemory
		if d.Unconfined {
			size.GPU = max(size.GPU, resources.One)
		}
	}
	switch {
	case !s.options.CPU:
	case d.Unconfined:
		size.CPU = min(max(s.rayCPUs, resources.One), s.host.CPU)
	default:
		size.CPU, d.Pin = s.cpuShare(n, min(s.AtOnce(), max(wanted, 1))), true
	}
	return withSize(d, size)
}

func withSize(d resources.Demand, size resources.Size) resources.Demand {
	d.Bundles = []resources.Bundle{{Name: "trial", Count: 1, Size: size}}
	return d
}

// Started notes an attempt with the demand that it was given.
func (s *Sizer) Started(lease int, d resources.Demand, now time.Duration) {
	if s != nil {
		s.pace.advance(now, len(s.running))
		s.running[lease] = &attempt{demand: d, first: d.Unconfined, lap: s.pace.beginLap()}
	}
}

// Reported notes that an attempt has made a step.
func (s *Sizer) Reported(lease int, now time.Duration) {
	a := s.attempt(lease)
	if a == nil {
		return
	}
	s.pace.advance(now, len(s.running))
	a.reports++
	// The time to the first report is mostly that of starting up.
	if a.reports == 1 {
		a.whole, a.lap = a.lap, s.pace.beginLap()
	} else {
		a.lap = s.pace.step(a.lap)
	}
}

// Used takes a sample. If the attempt should now hold something else than it
// does, it returns that demand and true.
func (s *Sizer) Used(lease int, u resources.Usage) (resources.Demand, bool) {
	a := s.attempt(lease)
	if a == nil {
		return resources.Demand{}, false
	}
	a.note(u)
	s.widest = max(s.widest, a.latestCPUs)
	if !a.measured && a.hasShownItsNeed(s.options.GPU) {
		a.measured, a.settled = true, true
		s.measured++
	}
	before, size := a.demand, a.demand.Total()
	if s.options.GPU && a.demand.Unconfined && a.measured {
		size.GPU, a.demand.Unconfined = s.gpuShare(s.need()), false
	} else if s.options.GPU {
		size.GPU = max(size.GPU, s.gpuShare(a.need()))
	}
	// The first trial has started its threads, and slows to a crawl if they share their CPUs.
	if s.options.CPU && a.first && a.settled {
		size.CPU = min(max(size.CPU, wholeCPUs(max(a.need().cpus, a.latestRate))), s.host.CPU)
	}
	a.demand = withSize(a.demand, size)
	return a.demand, size != before.Total() || a.demand.Unconfined != before.Unconfined
}

// Ended notes that an attempt is over.
func (s *Sizer) Ended(lease int, now time.Duration, how Ending) {
	a := s.attempt(lease)
	if a == nil {
		return
	}
	s.pace.advance(now, len(s.running))
	beside := len(s.running) - 1
	delete(s.running, lease)
	if how == Finished && a.reports == 1 {
		s.pace.record(a.whole, 1)
	} else if how == Finished && a.reports == 0 {
		s.pace.record(a.lap, 1)
	}
	switch {
	case how == RanOutOfGPUMemory && beside > 0 && s.options.GPU && s.need().gpuMemory == 0:
		// The trials were too short to be caught on the card. Try half as many.
		s.remember(need{cards: 1, gpuMemory: s.roomOnCard(0) / resources.Bytes((beside+2)/2)})
	case how == RanOutOfMemory || how == RanOutOfGPUMemory:
		// What it held says only how much there was.
	case how == Finished || a.measured:
		s.remember(a.need())
		if !a.measured {
			s.measured++
		}
	}
}

func (s *Sizer) remember(n need) {
	const remembered = 16
	s.recent = append(s.recent[max(len(s.recent)+1-remembered, 0):], n)
}

// Starved is told what a running trial's own Ray waits for in vain. It reports
// whether the trial would get that if it were started again.
func (s *Sizer) Starved(short resources.Shortfall) bool {
	if s == nil {
		return false
	}
	asked := resources.AmountOf(math.Ceil(short.Need))
	switch {
	case short.Resource == resources.CPU && s.options.CPU && asked <= s.host.CPU:
		helps := asked > s.rayCPUs || s.anyRunning(func(a *attempt) bool { return a.demand.RayCPUs < asked })
		s.rayCPUs = max(s.rayCPUs, asked)
		return helps
	case short.Resource == resources.GPU && s.options.GPU && asked <= s.host.GPU:
		helps := asked.Floor() > s.rayGPUs || s.anyRunning(func(a *attempt) bool { return a.demand.Total().GPU < asked })
		s.rayGPUs = max(s.rayGPUs, asked.Floor())
		return helps
	}
	return false
}

// News says what was measured and chosen, if the choice has changed since it last did.
func (s *Sizer) News() (string, bool) {
	if s == nil || s.measured == 0 {
		return "", false
	}
	n := s.need()
	c := s.choose(n)
	if c == s.told {
		return "", false
	}
	s.told = c
	used := fmt.Sprintf("measured %s and %v of memory for a trial", resources.CPU.Quantity(math.Round(n.cpus*10)/10), n.memory)
	switch {
	case !s.options.GPU:
	case n.gpuMemory == 0:
		used += ", and no use of a GPU"
	default:
		used += fmt.Sprintf(", and %v on %s", n.gpuMemory, text.Count(n.cards, "GPU"))
	}
	return used + "; " + c.String(), true
}

func (s *Sizer) attempt(lease int) *attempt {
	if s == nil {
		return nil
	}
	return s.running[lease]
}

// need returns the most that any recent or running attempt has needed.
func (s *Sizer) need() (most need) {
	for _, n := range s.recent {
		most = most.max(n)
	}
	for _, a := range s.running {
		n := a.need()
		if !a.settled {
			n.cpus, n.processes = 0, 0 // starting up says little of them
		}
		most = most.max(n)
	}
	return most
}
