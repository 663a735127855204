package engine

import (
	"math"
	"time"

	"sweeptui/runner/logs"
	"sweeptui/runner/store/event"
	"sweeptui/sched/space"
)

// sample records values of the numbers that the sweep file names beside the metric.
// A trial that is complete may still print its closing ones.
func (e *Engine) sample(a *attempt, samples []logs.Sample, b *logs.Batch) {
	for _, s := range samples {
		step, verdict := e.stepOf(a, s.Step, b), a.Attempt.Verdict
		if verdict == nil || verdict.Status == event.StatusCompleted && (step <= a.finalStep || e.isTimed()) {
			e.record(&event.Sampled{Of: of(a.Trial), Name: s.Name, Step: step, Value: event.Float(s.Value)})
		}
	}
}

// measure records the other numbers that a trial prints. They can be many, so
// the longer it has run, the less often; the last ones always are.
func (e *Engine) measure(a *attempt, b logs.Batch) {
	const longestPause = 5 * time.Minute
	if len(b.Numbers) > 0 {
		a.numbers = b.Numbers
	}
	now := e.clock.awake
	if a.numbers == nil || !b.Last && now < a.measureAt {
		return
	}
	e.record(&event.Measured{Of: of(a.Trial), Numbers: pointOf(a.numbers)})
	a.numbers, a.measureAt = nil, now+min((now-a.startedAt)/10, longestPause)
}

func pointOf(numbers []logs.Number) space.Point {
	point := make(space.Point, len(numbers))
	for i, n := range numbers {
		point[i].Name = n.Name
		switch {
		case n.Value == math.Trunc(n.Value) && math.Abs(n.Value) < 1<<53:
			point[i].Value = space.Int(int64(n.Value))
		case !math.IsNaN(n.Value) && !math.IsInf(n.Value, 0):
			point[i].Value = space.Float(n.Value)
		}
	}
	return point
}
