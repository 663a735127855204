package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/logs"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
)

// BenchmarkJournalOfADay has one trial print 150 numbers every second, with six digits each.
func BenchmarkJournalOfADay(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	number := func() float64 { return math.Round(rng.Float64()*1e6) / 1e6 }
	day := Process{Pace: time.Second}
	for step := range 24 * 60 * 60 {
		day.Reports = append(day.Reports, sched.Mark{Step: float64(step + 1), Value: number()})
	}
	for i := range 150 {
		day.Numbers = append(day.Numbers, logs.Number{Name: fmt.Sprint("learner/value_", i), Value: number()})
	}
	for name, window := range map[string]int{"plain": 1, "windowed": 10} {
		b.Run(name, func(b *testing.B) {
			file, err := spec.Parse("sweep.toml", fmt.Appendf(nil, "command = 'train'\nmetric = { name = 'x', mode = 'max', window = %d }", window), ".")
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				result, err := Scenario{File: file, Host: resources.Size{CPU: resources.One}, Script: func(*state.Trial) Process { return day }, Crashes: []int{}}.Run()
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(result.Journal))/1e6, "MB/day")
			}
		})
	}
}
