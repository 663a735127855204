package diagnose

import (
	"fmt"
	"strings"
	"time"

	"sweeptui/resources/proc"
	"sweeptui/runner/text"
)

// Doing says what the tree below a keeper is busy with, and what it last
// printed. It watches for a moment. keeper is 0 for a tree on another machine.
func Doing(keeper int, logs Logs) string {
	var parts []string
	if keeper != 0 {
		parts = append(parts, activity(keeper))
	}
	last := append(text.LastLines(logs.Paths[0], logs.Offsets[0], 1), text.LastLines(logs.Paths[1], logs.Offsets[1], 2)...)
	if len(last) == 0 {
		return strings.Join(append(parts, "it has printed nothing"), "; ")
	}
	for i, line := range last {
		last[i] = `"` + text.Shorten(line, 120) + `"`
	}
	return strings.Join(append(parts, "last lines: "+strings.Join(last, ", ")), "; ")
}

func activity(keeper int) string {
	const moment, idleBelow = 300 * time.Millisecond, 0.1
	var meter proc.Meter
	meter.Sample(keeper)
	time.Sleep(moment)
	usages := meter.Sample(keeper)
	var names []string
	for _, u := range usages {
		names = append(names, text.Clean(u.String())+map[byte]string{'T': " stopped", 'D': " waiting for I/O", 'Z': " dead"}[u.State])
	}
	state := "idle"
	if cpus, _ := proc.Total(usages); cpus >= idleBelow {
		state = fmt.Sprintf("busy on %.1f CPUs", cpus)
	}
	return fmt.Sprintf("%s, with %s: %s", state, text.Count(len(usages), "process"), text.List(names, 4))
}
