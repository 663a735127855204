package results

import (
	"fmt"
	"time"

	"sweeptui/runner/store/event"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// Done writes "14/40 done".
func Done(s *state.Sweep) string {
	done, total := s.Done()
	if total == 0 {
		return fmt.Sprintf("%d done", done)
	}
	return fmt.Sprintf("%d/%d done", done, total)
}

// Progress writes "14/40 done, about 31m left".
func Progress(s *state.Sweep, now time.Time) string {
	if left, known := s.TimeLeft(now); known && left >= time.Second && s.Run.Finished == nil {
		return fmt.Sprintf("%s, about %s left", Done(s), text.Duration(left.Round(time.Second)))
	}
	return Done(s)
}

// Throttle says how trials are launched.
func Throttle(t event.Throttled) string {
	switch {
	case t.Suspended:
		return "the sweep is suspended"
	case t.Paused:
		return "launching is paused; running trials go on"
	case t.MaxConcurrent == 0:
		return "launching as many trials as fit"
	}
	return "launching at most " + text.Count(t.MaxConcurrent, "trial") + " at a time"
}
