package engine

import (
	"testing"
	"time"

	"sweeptui/runner/store/event"
)

func TestTimeAsleepCountsForNothing(t *testing.T) {
	var c clock
	now := time.Now()
	for _, passed := range []time.Duration{0, time.Second, 8 * time.Hour, time.Second} {
		now = now.Add(passed)
		c.advance(now, false)
	}
	if c.awake != 2*time.Second {
		t.Errorf("awake for %v, want 2s", c.awake)
	}
}

func TestPatienceFollowsWhatIsUsual(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		seen []time.Duration
		want time.Duration
	}{
		"nothing to compare with":  {nil, 10 * time.Minute},
		"steady reports":           {[]time.Duration{30 * s, 31 * s, 29 * s}, 300 * s},
		"rapid reports":            {[]time.Duration{s / 100, s / 100}, 10 * s},
		"a slow step now and then": {[]time.Duration{s, s, 90 * s, s}, 180 * s},
	} {
		var g gaps
		for _, gap := range c.seen {
			g.add(gap)
		}
		if got := g.patience(); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestAStreakGoesByTheOrderOfStarting(t *testing.T) {
	// A positive number is a trial that completes, and a negative one fails.
	for name, c := range map[string]struct {
		ends   []int
		broken bool
	}{
		"the first two fail":                {[]int{-2, -1}, true},
		"quick failures behind a slow one":  {[]int{-2, -3, -4}, false},
		"four in a row later on":            {[]int{1, -2, -3, -4, -5}, true},
		"a later success ends the streak":   {[]int{-1, -2, 3}, false},
		"an earlier success does not do so": {[]int{-2, -3, -4, -5, 1}, true},
	} {
		var s streak
		for trial := range 6 {
			s.launched(trial + 1)
		}
		for _, trial := range c.ends {
			if trial > 0 {
				s.ended(trial, event.StatusCompleted, 2)
			} else {
				s.ended(-trial, event.StatusFailed, 2)
			}
		}
		if s.broken() != c.broken {
			t.Errorf("%s: broken is %v", name, s.broken())
		}
	}
}
