package ui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sweeptui/resources/proc"
	"sweeptui/runner/store/state"
	"sweeptui/text"
)

// hasProcesses reports whether the selected trial has a tree to show.
func (c *scene) hasProcesses() bool {
	return hasTree(c.sweep, c.selected) && c.selected.Attempt.Place == ""
}

// hasTree reports whether a trial has processes, running or frozen.
func hasTree(v *state.View, t *state.Trial) bool {
	return v.Status(t).Live() || v.Running && t.Phase == state.Frozen
}

func (c *scene) processes(width int) []string {
	t := c.selected
	tree := c.usage.trees[t.ID]
	switch {
	case !hasTree(c.sweep, t) && t.Attempt.Receipt != nil:
		return paragraph(c.faint, text.Clean(t.Attempt.Receipt.String()), width, 4)
	case !hasTree(c.sweep, t):
		return []string{c.faint.Render("It has no process.")}
	case t.Attempt.Place != "":
		return paragraph(c.faint, "It runs as "+text.Clean(t.Attempt.Place)+", out of this screen's sight.", width, 2)
	}
	var lines []string
	if cpus, _ := proc.Total(tree.processes); tree.greedy {
		lines = paragraph(c.warning, fmt.Sprintf("! It keeps using %.1f CPUs, and reserved %v; raise cpu in [resources].", cpus, t.Attempt.Reserved.CPU), width, 2)
	}
	const format = "%7s %5s %9s %-8s %s"
	lines = append(lines, c.strong.Render(fmt.Sprintf(format, "pid", "CPU", "memory", "state", "command")))
	states := map[byte]string{'R': "running", 'S': "sleeping", 'I': "sleeping", 'D': "in I/O", 'T': "stopped", 't': "traced", 'Z': "dead"}
	for i, p := range tree.processes {
		command := p.Command
		if program, args, _ := strings.Cut(command, " "); filepath.IsAbs(program) {
			command = filepath.Base(program) + " " + args
		}
		command = text.Shorten(text.Clean(command), width)
		if p.Depth > 0 {
			command = branches(p.Depth, tree.processes[i+1:]) + command
		} else if p.ID != t.Attempt.Processes[0] {
			command = "(orphan) " + command
		}
		lines = append(lines, fmt.Sprintf(format, fmt.Sprint(p.PID), fmt.Sprintf("%.0f%%", 100*p.CPUs), p.Memory, states[p.State], command))
	}
	return lines
}

// branches draws the lines that lead to a process, given those listed after it.
func branches(depth int, later []proc.Usage) (lines string) {
	const deepest = 10
	goesOn := func(level int) bool {
		next := slices.IndexFunc(later, func(p proc.Usage) bool { return p.Depth <= level })
		return next >= 0 && later[next].Depth == level
	}
	for level := 1; level < min(depth, deepest); level++ {
		if goesOn(level) {
			lines += "│ "
		} else {
			lines += "  "
		}
	}
	if goesOn(depth) {
		return lines + "├ "
	}
	return lines + "└ "
}
