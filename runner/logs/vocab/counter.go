package vocab

import (
	"slices"
	"strings"
)

// Counters is a set of the counters in counterNames.
type Counters uint8

var counterNames = []string{"epoch", "batch", "step", "iter", "episode", "update", "round"}

const (
	Epoch Counters = 1 << iota
	Batch
	Step
)

// String lists the counters' usual names.
func (c Counters) String() string {
	var names []string
	for i, name := range counterNames {
		if c&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// CounterOf returns the counter that a name ends in, as "Train Epoch",
// global_step, "Round number" and Epoch(val) do, and what is left of the name without it.
func CounterOf(name string) (counter Counters, rest string) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, " number"), " Number")
	end := len(name)
	if name != "" && name[end-1] == ')' {
		end = len(strings.TrimRight(name[:max(strings.IndexByte(name, '('), 0)], " "))
	}
	start := end
	for start > 0 && isLetter(name[start-1]) {
		start--
	}
	word := Lookup(name[start:end])
	if !word.Is(Counter) || limits(name[:start]) || end < len(name) && SplitOf(name[end:]) == "" {
		return 0, ""
	}
	for i, usual := range counterNames {
		if usual == word.Usual {
			counter = 1 << i
		}
	}
	return counter, name[:start] + name[end:]
}

// limits reports whether the words before a counter make it a limit or a rate, as
// in start_epoch and s/it. "Start epoch" only announces one.
func limits(before string) bool {
	word := Find(before, Setting|Aside)
	announces := strings.EqualFold(word, "start") && strings.HasSuffix(before, " ")
	return word != "" && !announces || before == "s/"
}

// stepNames are in order of preference: the first are the least changed by a parameter.
var stepNames = []string{
	"epoch", "training iter", "total timesteps", "num timesteps", "timesteps", "timestep", "env step", "global step", "frames",
	"step", "steps", "iter", "iterations", "round", "update", "updates", "episode",
}

// StepRank says how well a name, given as its usual words, serves as a metric's
// step. The best is 0, and -1 means that it counts no progress.
func StepRank(words []string) int {
	isSetting := func(word string) bool { return slices.Contains([]string{"per", "max", "every", "warmup"}, word) }
	if slices.ContainsFunc(words, isSetting) {
		return -1
	}
	name := " " + strings.Join(words, " ")
	return slices.IndexFunc(stepNames, func(step string) bool { return strings.HasSuffix(name, " "+step) })
}
