package engine

import (
	"math"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
)

// recordIdleEvery bounds how much of the count a crash can lose.
const recordIdleEvery = 10 * time.Minute

// idleness counts how much of the machine has stood idle since that was last recorded.
type idleness struct {
	seconds               map[event.Obstacle]float64
	unbudgeted            time.Duration
	countedAt, recordedAt time.Duration
}

func (i *idleness) add(why event.Obstacle, share float64, length time.Duration) {
	if share <= 0 {
		return
	}
	if i.seconds == nil {
		i.seconds = map[event.Obstacle]float64{}
	}
	i.seconds[why] += share * length.Seconds()
}

// countIdleness puts what is not in use down to the obstacle of the next trial.
func (e *Engine) countIdleness(next event.Obstacle) {
	if !e.plan.Report.Site.Divided() {
		return
	}
	var used resources.Size
	for _, a := range e.attempts {
		if a.hasCPUs {
			used = used.Plus(a.demand.Total())
		}
	}
	now, idle := e.clock.awake, &e.idleness
	idle.add(next, 1-e.shareOf(used), now-idle.countedAt)
	waitsForOthers := e.waitsForOthers()
	if waitsForOthers {
		idle.unbudgeted += now - idle.countedAt
	}
	idle.countedAt = now
	if now-idle.recordedAt >= recordIdleEvery || !waitsForOthers && idle.unbudgeted >= time.Minute {
		e.recordIdleness()
	}
}

// shareOf returns how much of the machine a size is. Trials that have all of
// its GPUs use it fully, whatever CPUs they leave.
func (e *Engine) shareOf(size resources.Size) float64 {
	capacity := e.sweep.Run.Capacity
	share := size.CPU.Float() / capacity.CPU.Float()
	if capacity.GPU > 0 {
		share = max(share, size.GPU.Float()/capacity.GPU.Float())
	}
	return min(share, 1)
}

// recordIdleness leaves out what rounds to no whole second.
func (e *Engine) recordIdleness() {
	idled := &event.Idled{Seconds: map[event.Obstacle]float64{}, Unbudgeted: e.idleness.unbudgeted.Round(time.Second).Seconds()}
	for why, seconds := range e.idleness.seconds {
		if seconds >= 1 {
			idled.Seconds[why] = math.Round(seconds)
		}
	}
	if len(idled.Seconds) > 0 {
		e.record(idled)
	}
	e.idleness = idleness{countedAt: e.clock.awake, recordedAt: e.clock.awake}
}
