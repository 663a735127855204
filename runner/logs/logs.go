// Package logs turns a trial's output and log files into reports. It knows a
// few general shapes (pairs, dicts, blocks, tables and bars) and no framework.
// What a report means for its trial is up to package sched.
//
// A log is read in three stages. Package lines cuts it into lines, package
// fields finds the numbers in them with their names and labels, and a series
// picks those of one name and decides which are new evaluations.
package logs

import (
	"regexp"

	"sweeptui/runner/logs/lines"
)

// MaxLine is the length in bytes beyond which a line is passed over.
const MaxLine = lines.Longest

// Query says what to look for.
type Query struct {
	// Name is the metric, or empty to follow only the goals and other numbers.
	Name string
	// Step is the field that holds the step, or empty to count reports.
	Step string
	// Pattern, if set, has the metric's value as its first group.
	Pattern *regexp.Regexp
	// Line, if set, is a text that a line must hold to give the metric.
	Line  string
	Goals []Goal
	// Named are further numbers to follow, each as a curve of its own.
	Named []string
}

// Goal is a value at which a trial is complete.
type Goal struct {
	Field   string
	Value   float64
	Falling bool
}

func (g Goal) reachedBy(value float64) bool {
	return value == g.Value || g.Falling && value < g.Value || !g.Falling && value > g.Value
}

// Report is one evaluation, or the news that a goal was reached.
type Report struct {
	// Measured is false for news alone, which has no Value.
	Measured    bool
	Step, Value float64
	// Reached names the goal that the trial has reached, if any.
	Reached string
	// Beside holds the new values of Query.Named, up to this step.
	Beside []Sample
}

// Number is the last value of something that a trial printed.
type Number struct {
	Name  string
	Value float64
}
