package spec

import (
	"sweeptui/runner/logs/vocab"
	"sweeptui/sched/space"
)

// Chance says why a tuned parameter's best value would only be the luckiest or the easiest.
type Chance int

// The kinds of chance.
const (
	NoChance Chance = iota
	SeedChance
	TaskChance
)

// ChanceOf goes by a parameter's name.
func (s *Sweep) ChanceOf(p space.Param) Chance {
	if s.Metric.Name == "" || !p.Searched() || s.VariesByRun(p.Name) {
		return NoChance
	}
	switch kind := p.Default().Kind(); {
	case kind == space.KindBool || kind == space.KindFloat:
	case vocab.IsSeed(p.Name):
		return SeedChance
	case vocab.IsTask(p.Name):
		return TaskChance
	}
	return NoChance
}
