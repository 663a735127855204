// Package statetest makes up sweeps for the tests of what shows them.
package statetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"sweeptui/resources"
	"sweeptui/runner/store/event"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/state"
	"sweeptui/sched"
	"sweeptui/sched/score"
	"sweeptui/sched/space"
)

const lastStep = 32

// Sweep returns a running sweep, always the same for the same numbers. Its
// second trial has failed, the last is queued, and the two before that run.
func Sweep(t testing.TB, trials, params int) *state.View {
	v := &state.View{Sweep: state.New(state.Everything), Folder: folder.Folder(t.TempDir()), Running: true}
	now, rng := time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC), rand.New(rand.NewPCG(1, 1))
	add := func(e event.Event) {
		now = now.Add(3 * time.Second)
		if err := v.Apply(event.Record{Time: now, Event: e}); err != nil {
			t.Fatalf("%+v cannot follow the events before it: %v", e, err)
		}
	}
	opened := &event.Opened{Name: "apex", Metric: "reward", Params: []event.Param{{Name: "模型", Varies: true}},
		Rules: sched.Rules{Mode: sched.Max, Window: 1, ASHA: &sched.ASHA{GracePeriod: 2, ReductionFactor: 4, MaxT: lastStep, Brackets: 1}}}
	for i := 1; i < params; i++ {
		opened.Params = append(opened.Params, event.Param{Name: fmt.Sprint("p", i), Varies: true, Bounds: []float64{0, 1}})
	}
	add(opened)
	add(&event.Began{Marker: "made up", Planned: 2 * trials, Capacity: resources.Size{CPU: 12 * resources.One, GPU: resources.One, Memory: 64 * resources.GiB}, Devices: []string{"0"},
		Unfit: []string{"workers=8 would stay pending forever: it needs 13 CPUs and this host has 12. It fits with workers = 7."}})

	for id := 1; id <= trials; id++ {
		of, point := event.Of{Trial: id}, space.Point{{Value: space.Text([]string{"大", "small"}[id%2])}}
		for range params - 1 {
			point = append(point, space.Setting{Value: space.Float(rng.Float64())})
		}
		add(&event.Created{Of: of, Config: id, Seed: int64(id), Params: point})
		if id == trials {
			add(&event.Waiting{Of: of, Reason: "needs 5 CPUs, 2 are free"})
			break
		}
		add(&event.Launched{Of: of, Attempt: 1, Command: fmt.Sprint("train --trial ", id), Dir: "/home", Reserved: resources.Size{CPU: 5 * resources.One}})
		add(&event.Started{Of: of})
		if id == 2 {
			add(&event.Ended{Of: of, Outcome: event.Failure(event.ReasonExit, "exit code 1: ValueError: bad batch")})
			continue
		}
		trial, height, runs := v.Trial(id), 30+200*rng.Float64(), id >= trials-2
		if runs {
			height += 200
		}
		for step := 1.0; trial.Attempt.Verdict == nil && (!runs || step < lastStep/2); step++ {
			add(event.ReportOf(id, v.Referee.Judge(&trial.Trial, score.Report{Step: step, Value: math.Round(height * step / (step + 8))})))
		}
		if verdict := trial.Attempt.Verdict; verdict != nil {
			add(&event.Ended{Of: of, Outcome: *verdict})
		}
	}
	return v
}
