package plain

import (
	"slices"
	"strings"
	"testing"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
)

func TestTheFrontOfTheQueueSaysOnceWhyItWaitsWheneverTheOthersLaunch(t *testing.T) {
	launch := func(id int) event.Event { return &event.Launched{Of: event.Of{Trial: id}, Attempt: 1} }
	waits := []event.Event{
		&event.Waiting{Of: event.Of{Trial: 3}, Reason: "no room"},
		&event.Waiting{Of: event.Of{Trial: 4}, Reason: "no room"},
	}
	for _, launches := range [][]event.Event{{launch(1), launch(2)}, {launch(2), launch(1)}} {
		for early := range len(launches) + 1 {
			events := []event.Event{&event.Opened{}, &event.Began{}}
			for id := 1; id <= 4; id++ {
				events = append(events, &event.Created{Of: event.Of{Trial: id}, Config: id})
			}
			got := printed(t, slices.Concat(events, launches[:early], waits, launches[early:], []event.Event{launch(3)}))
			if !strings.Contains(got, "#3   queued: no room") || strings.Count(got, "queued") != 1 {
				t.Errorf("with %d launches before the wait:\n%s", early, got)
			}
		}
	}
}

func printed(t *testing.T, events []event.Event) string {
	var out strings.Builder
	view := &state.View{Sweep: state.New(0)}
	relay := NewRelay(view, &out, false)
	for _, e := range events {
		if err := view.Apply(event.Record{Event: e}); err != nil {
			t.Fatal(err)
		}
	}
	if err := relay.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
