package state_test

import (
	"testing"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

func TestRunningTimeLeavesOutFreezesSleepAndDowntime(t *testing.T) {
	s, now, first := state.New(state.Everything), time.Now(), event.Of{Trial: 1}
	for _, step := range []struct {
		after time.Duration
		event event.Event
	}{
		{0, &event.Opened{}}, {0, &event.Began{}}, {0, &event.Created{Of: first}}, {0, &event.Launched{Of: first, Attempt: 1}}, {0, &event.Started{Of: first}},
		{time.Second, &event.Suspended{Of: first, Keeps: event.KeepsProcesses}},
		{time.Minute, &event.Continued{Of: first}},
		{time.Hour + time.Second, &event.Slept{Seconds: 3600}},
		{time.Second, &event.Noticed{}},
		{24 * time.Hour, &event.Began{}},
		{0, &event.Interrupted{Of: first}},
	} {
		now = now.Add(step.after)
		if err := s.Apply(event.Record{Time: now, Event: step.event}); err != nil {
			t.Fatal(err)
		}
	}
	if ran, elapsed := s.Trial(1).Runtime(now), s.Elapsed(); ran != 3*time.Second || elapsed != 63*time.Second {
		t.Errorf("the trial ran for %v and the sweep for %v, want 3s and 1m3s", ran, elapsed)
	}
}
