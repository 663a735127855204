package auto

import (
	"math"
	"time"
)

// pace compares how fast steps are made with different numbers of trials at once.
//
// Configurations may differ tenfold in the work of a step, so a mean would mislead.
// A number of trials counts as no gain only if even its fastest steps lose to the
// slowest steps of a smaller number.
type pace struct {
	now time.Duration
	// trialTime is the integral of the number of running trials.
	trialTime time.Duration
	// rates has the whole sweep's pace as each lap suggests it, by the number of trials that ran meanwhile.
	rates map[int]rates
}

type rates struct {
	lowest, highest float64 // steps a second
	laps            int
}

// lap is a stretch of one attempt that is being timed.
type lap struct {
	began, trialTime time.Duration
	steps            int
}

// advance moves the clock on, over a time in which so many trials ran.
func (p *pace) advance(now time.Duration, running int) {
	p.trialTime += (now - p.now) * time.Duration(running)
	p.now = now
}

func (p *pace) beginLap() lap { return lap{began: p.now, trialTime: p.trialTime} }

// step adds a step to the lap, and begins the next lap if this one is long enough to time.
func (p *pace) step(l lap) lap {
	if l.steps++; p.now-l.began < time.Second/2 {
		return l
	}
	p.record(l, l.steps)
	return p.beginLap()
}

func (p *pace) record(l lap, steps int) {
	length := p.now - l.began
	// Anything shorter is timed too coarsely.
	if length < time.Second/2 {
		return
	}
	if p.rates == nil {
		p.rates = map[int]rates{}
	}
	trials := float64(p.trialTime-l.trialTime) / float64(length)
	rate, atOnce := trials*float64(steps)/length.Seconds(), int(math.Round(trials))
	r, known := p.rates[atOnce]
	if !known {
		r.lowest = rate
	}
	p.rates[atOnce] = rates{min(r.lowest, rate), max(r.highest, rate), r.laps + 1}
}

// worthwhile returns the most trials at once, up to those that fit, that are not
// known to be no gain.
func (p *pace) worthwhile(fit int) int {
	const leastLaps, leastGain = 3, 1.1
	most := fit
	for more, withMore := range p.rates {
		for fewer, withFewer := range p.rates {
			if fewer < more && withMore.laps >= leastLaps && withMore.highest < leastGain*withFewer.lowest {
				most = min(most, max(fewer, more/2))
			}
		}
	}
	return most
}
