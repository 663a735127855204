package sched

import "sweeptui/sched/space"

// Seeding says which seed a trial's script really gets. With the zero value, the
// command passes none, and only SWEEPTUI_SEED differs between runs.
type Seeding struct {
	// ByTrial says that the command passes {seed}.
	ByTrial bool `json:"by_trial,omitempty"`
	// First, unless nil, is the seed of each configuration's first run. Later ones count on.
	First *int64 `json:"first,omitempty"`
	// Param names a parameter with several values that is the seed.
	Param string `json:"param,omitempty"`
	// Listed says that a grid runs each configuration on all of Param's values.
	Listed bool `json:"listed,omitempty"`
}

// Varies reports whether a configuration's next run is known to get another seed.
func (s Seeding) Varies() bool { return s.ByTrial || s.First != nil || s.Listed }

// Of returns the script's seed for a trial with its own seed, on a configuration's nth run.
func (s Seeding) Of(point space.Point, own int64, nth int) int64 {
	value, _ := point.Get(s.Param)
	if seed, isNumber := value.Number(); isNumber {
		return int64(seed)
	}
	if s.First != nil && !s.ByTrial {
		return *s.First + int64(nth) - 1
	}
	return own
}
