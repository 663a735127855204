package sched

import (
	"fmt"
	"math"
	"slices"
)

// Objective is a further number to optimize.
type Objective struct {
	Name string `json:"name"`
	Mode Mode   `json:"mode"`
}

// Requirement is a limit on a number, such as "latency_ms < 10".
type Requirement struct {
	Name string `json:"name"`
	// Operator is one of <, <=, > and >=.
	Operator string  `json:"operator"`
	Limit    float64 `json:"limit"`
}

func (r Requirement) String() string { return fmt.Sprintf("%s %s %v", r.Name, r.Operator, r.Limit) }

// excess returns how far a value is beyond the limit, as a share of it. It is
// above 0 just if the value breaks the requirement.
func (r Requirement) excess(value float64) float64 {
	excess := value - r.Limit
	if r.Operator[0] == '>' {
		excess = -excess
	}
	if r.Limit != 0 {
		excess /= math.Abs(r.Limit)
	}
	if strict := len(r.Operator) == 1; strict && excess == 0 {
		return math.SmallestNonzeroFloat64
	}
	return excess
}

// Named lists the numbers that a sweep follows beside its score: those to show,
// the objectives, and those with a limit.
func (s Scoring) Named() (names []string) {
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range s.Show {
		add(name)
	}
	for _, objective := range s.Objectives {
		add(objective.Name)
	}
	for _, requirement := range s.Require {
		add(requirement.Name)
	}
	return names
}

// further picks the gains on the objectives out of the values of Named.
func (s Scoring) further(values []float64) (gains []float64) {
	names := s.Named()
	for _, objective := range s.Objectives {
		gains = append(gains, objective.Mode.Gain(values[slices.Index(names, objective.Name)]))
	}
	return gains
}

// violation holds the values of Named against the requirements. It leaves out
// those that are not known, and says whether there were any.
func (s Scoring) violation(values []float64) (greatest float64, complete bool) {
	names, known := s.Named(), 0
	for _, requirement := range s.Require {
		if excess := requirement.excess(values[slices.Index(names, requirement.Name)]); !math.IsNaN(excess) {
			if known++; known == 1 || excess > greatest {
				greatest = excess
			}
		}
	}
	return greatest, known == len(s.Require)
}

// Show gives a trial the values of Scoring.Named that go with its score.
func (r *Referee) Show(t *Trial, values []float64) {
	broke := t.Violation > 0
	t.Shown, t.Further = values, r.Scoring.further(values)
	t.Violation, _ = r.Scoring.violation(values)
	if broke != (t.Violation > 0) && len(t.entries) > 0 {
		r.refillRungs()
	}
}
