package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sweeptui/resources"
	"sweeptui/resources/proc"
	"sweeptui/text"
)

// Subject is a trial to examine.
type Subject struct {
	// Keeper is the pid of its keeper, or 0 for a trial on another machine.
	Keeper int
	Logs   Logs
	// RayShare is what the trial's Ray was told that it has, or nil if it was
	// left to use the whole machine.
	RayShare *resources.Size
	// Capacity is the most that any trial could be given, if that is known.
	Capacity resources.Size
}

// Finding is what a silent trial is doing.
type Finding struct {
	// Summary is one line.
	Summary string
	// Details has what each process waits for, and its Python stack if known.
	Details string
	// Cause is set if the cause is certain, and includes the remedy.
	Cause string
	// Starved is set if the cause is that its own Ray can never meet a request.
	Starved *resources.Shortfall
}

// examinePatience bounds an examination, because a kill may be waiting for it.
const examinePatience = 5 * time.Second

// Examine watches a trial for a moment, and says what it is doing. It neither
// signals nor pauses any of its processes.
func Examine(ctx context.Context, s Subject) Finding {
	ctx, cancel := context.WithTimeout(ctx, examinePatience)
	defer cancel()
	var parts []string
	var processes string
	var f Finding
	if s.Keeper != 0 {
		t, seen := observe(ctx, s.Keeper)
		if seen {
			parts, processes = append(parts, t.summary()), t.details()
		} else {
			parts = append(parts, "its processes could not be read in time, as when a disk does not answer")
		}
		if shortage, found := rayShortage(t); shortage.lasting {
			f.Cause, f.Starved = shortage.explain(s), shortage.shortfall()
		} else if found {
			parts = append(parts, shortage.String())
		}
	}
	if s.RayShare != nil && f.Cause == "" {
		if hint, found := Unschedulable(s.Logs, *s.RayShare); found {
			f.Cause = hint
		}
	}
	f.Summary = strings.Join(append(parts, lastLines(s.Logs)), "; ")
	f.Details = text.CleanLines(cmp.Or(f.Cause, f.Summary) + "\n\n" + processes)
	return f
}

// Starved reports whether a Ray below the keeper waits for resources that it
// will never get. Unlike Examine, it is cheap enough to ask of a healthy trial.
func Starved(keeper int) bool {
	var t tree
	for _, p := range proc.Descendants(keeper) {
		t = append(t, member{Usage: proc.Usage{Process: p}})
	}
	if _, waits := rayShortage(t); !waits {
		return false
	}
	shortage, _ := rayShortage(measure(keeper))
	return shortage.lasting
}

func lastLines(logs Logs) string {
	last := append(text.LastLines(logs.Paths[0], logs.Offsets[0], 1), text.LastLines(logs.Paths[1], logs.Offsets[1], 2)...)
	if len(last) == 0 {
		return "it has printed nothing"
	}
	for i, line := range last {
		last[i] = `"` + text.Shorten(line, 120) + `"`
	}
	return "last lines: " + strings.Join(last, ", ")
}

// tree is a trial's processes, parents first.
type tree []member

type member struct {
	proc.Usage
	// waits begins with the main thread's.
	waits []proc.Wait
	stack string
}

// measure watches the tree's use of CPU for a moment.
func measure(keeper int) (t tree) {
	var meter proc.Meter
	meter.Sample(keeper)
	time.Sleep(300 * time.Millisecond)
	for _, u := range meter.Sample(keeper) {
		t = append(t, member{Usage: u, waits: []proc.Wait{{Kind: proc.ForChild, Text: "was not looked at"}}})
	}
	return t
}

// observe gives up when ctx ends: reading a process that is stuck in a driver
// can itself get stuck.
func observe(ctx context.Context, keeper int) (t tree, seen bool) {
	const mostInspected = 200
	observed := make(chan tree, 1)
	go func() {
		var inspector proc.Inspector
		t := measure(keeper)
		for i, m := range t[:min(len(t), mostInspected)] {
			t[i].waits = inspector.Waits(m.Process)
		}
		observed <- t
	}()
	select {
	case t = <-observed:
		t.addStacks(ctx)
		return t, true
	case <-ctx.Done():
		return nil, false
	}
}

// busy leaves room for the heartbeats of an idle Ray, and the like.
func (m member) busy() bool { return m.CPUs >= 0.2 }

func (m member) doing() string {
	if m.busy() {
		return fmt.Sprintf("is busy on %.1f CPUs", m.CPUs)
	}
	return m.waits[0].Text
}

// interest puts first what is busy or held, and last what waits for a child.
func (m member) interest() int {
	switch kind := m.waits[0].Kind; {
	case m.busy() || kind == proc.Held:
		return 2
	case kind == proc.ForChild:
		return 0
	}
	return 1
}

func (t tree) summary() string {
	const shown = 2
	var cpus float64
	for _, m := range t {
		cpus += m.CPUs
	}
	state := "idle"
	if slices.ContainsFunc(t, member.busy) || cpus >= 0.5 {
		state = fmt.Sprintf("busy on %.1f CPUs", cpus)
	}
	parts := []string{state + ", with " + text.Count(len(t), "process")}
	telling := slices.SortedStableFunc(slices.Values(t), func(a, b member) int { return b.interest() - a.interest() })
	for i, m := range telling[:min(len(t), shown)] {
		if i == 0 || m.interest() > 0 {
			parts = append(parts, text.Shorten(m.String()+" "+m.doing(), 160)+innermostFrame(m.stack))
		}
	}
	return text.Clean(strings.Join(parts, "; "))
}

func (t tree) details() string {
	var b strings.Builder
	for _, m := range t {
		indent := strings.Repeat("  ", min(m.Depth, 10))
		fmt.Fprintf(&b, "%s%s %s%s\n", indent, text.Clean(m.String()), m.doing(), innermostFrame(m.stack))
		fmt.Fprintf(&b, "%s  $ %s\n", indent, text.Shorten(text.Clean(m.Command), 160))
		for _, wait := range m.waits[1:] {
			fmt.Fprintf(&b, "%s  another thread %s\n", indent, wait.Text)
		}
	}
	for _, m := range t {
		if m.stack != "" {
			fmt.Fprintf(&b, "\nPython in %s:\n%s\n", text.Clean(m.String()), m.stack)
		}
	}
	return b.String()
}
