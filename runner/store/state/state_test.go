package state

import (
	"bytes"
	"os"
	"slices"
	"testing"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/sched"
	"sweeptui/sched/score"
)

func TestThinningKeepsAHistorySpreadOverItsRun(t *testing.T) {
	const most, reports = 32, 10_000
	s := New(most)
	events := []event.Event{&event.Opened{}, &event.Created{Of: event.Of{Trial: 1}}}
	for step := range reports {
		events = append(events, &event.Reported{Of: event.Of{Trial: 1}, Step: float64(step)})
	}
	for i, e := range events {
		if err := s.Apply(event.Record{Time: s.LastEvent.AddDate(0, 0, 1), Event: e}); err != nil {
			t.Fatalf("event %d: %v", i, err)
		}
	}
	history := s.Trial(1).History
	inFirstHalf := slices.IndexFunc(history, func(m score.Report) bool { return m.Step > reports/2 })
	if len(history) >= most || history[0].Step != 0 || history[len(history)-1].Step != reports-1 || inFirstHalf < most/8 {
		t.Errorf("the history is %v", history)
	}
}

// applier returns a function that applies events at whatever time it then is.
func applier(t *testing.T, s *Sweep, now *time.Time) func(...event.Event) {
	return func(events ...event.Event) {
		for _, e := range events {
			if err := s.Apply(event.Record{Time: *now, Event: e}); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestTheTimeLeftDoesNotCountOnTrialsThatWaitAtARung(t *testing.T) {
	s, now := New(Brief), time.Unix(1e9, 0)
	apply, asha := applier(t, s, &now), sched.DefaultASHA(10)
	apply(&event.Opened{Rules: sched.Rules{ASHA: asha}, Schedule: sched.Schedule{Type: sched.Promoting}}, &event.Began{Planned: 5})
	for id := 1; id < 5; id++ {
		of := event.Of{Trial: id}
		apply(&event.Created{Of: of}, &event.Launched{Of: of, Attempt: 1}, &event.Started{Of: of})
		now = now.Add(time.Minute)
		apply(&event.Suspended{Of: of, At: 1, Keeps: event.KeepsCheckpoint})
		if left, known := s.TimeLeft(now); !known || left != time.Duration(5-id)*time.Minute {
			t.Errorf("after %d of 5 trials of a minute, %v are left", id, left)
		}
	}
}

func TestTheTimeLeftOfAPopulationGoesByItsSteps(t *testing.T) {
	s, now := New(Brief), time.Unix(1e9, 0)
	apply := applier(t, s, &now)
	members := []event.Of{{Trial: 1}, {Trial: 2}}
	apply(&event.Opened{Rules: sched.Rules{ASHA: &sched.ASHA{GracePeriod: 1, ReductionFactor: 4, MaxT: 10, Brackets: 1}}, Schedule: sched.Schedule{Type: sched.PBT, Population: 2, Interval: 1}},
		&event.Began{}, &event.Created{Of: members[0]}, &event.Created{Of: members[1]})
	for step := 1; step < 10; step++ {
		if step == 4 {
			now = now.Add(time.Hour)
			apply(&event.Began{})
		}
		for _, of := range members {
			apply(&event.Launched{Of: of, Attempt: step}, &event.Started{Of: of})
			now = now.Add(30 * time.Second)
			apply(&event.Suspended{Of: of, At: float64(step), Keeps: event.KeepsCheckpoint})
		}
		if left, known := s.TimeLeft(now); !known || left != time.Duration(10-step)*time.Minute {
			t.Errorf("after %d of 10 rounds of a minute, %v are left", step, left)
		}
	}
}

// FuzzApply holds that damage gives an error or a sound state, never a panic.
func FuzzApply(f *testing.F) {
	released, _ := os.ReadFile("../../../testdata/format1/events.jsonl")
	f.Add(released)
	f.Add(bytes.ReplaceAll(released, []byte(`"trial":2`), []byte(`"trial":9`)))
	f.Add(bytes.ReplaceAll(released, []byte(`"launched"`), []byte(`"started"`)))
	f.Fuzz(func(t *testing.T, journal []byte) {
		s := New(Brief)
		for line := range bytes.Lines(journal) {
			if r, err := event.Parse(line); err != nil || s.Apply(r) != nil {
				break
			}
		}
		counted := 0
		for _, n := range s.Counts {
			counted += n
		}
		if counted != len(s.Ranked()) || len(s.Standings()) > counted || s.Reserved().CPU < 0 {
			t.Errorf("%d trials are counted as %v", len(s.Trials), s.Counts)
		}
	})
}
