// Package spec reads a sweep file and checks it, reporting all its mistakes at
// once. It starts and creates nothing.
package spec

import (
	_ "embed"
	"regexp"
	"time"

	"sweeptui/runner/command"
	"sweeptui/runner/formula"
	"sweeptui/runner/metric"
	"sweeptui/sched"
	"sweeptui/sched/search"
	"sweeptui/sched/space"
)

// Limits on a sweep file, far above real use.
const (
	MaxFileSize = 1 << 20
	MaxNesting  = 32
	MaxParams   = 1000
	MaxTrials   = 1_000_000
)

// Schema is the JSON Schema of a sweep file, for editors.
//
//go:embed sweep.schema.json
var Schema []byte

// Sweep is a sweep file without mistakes.
type Sweep struct {
	File   string // as the user named it
	Source []byte

	Name string
	Dir  string // absolute
	// Setup and OnFinish may be nil.
	Command, Setup, OnFinish *command.Command
	Style                    command.Style
	Env                      []Variable

	// Trials is 0 when the file does not say.
	Trials int
	// Search lacks only Allowed, which depends on the host.
	Search      search.Settings
	Paths       space.Paths
	constraints []*formula.Formula

	Metric    Metric
	Rules     sched.Rules
	Stop      []metric.Goal
	Resources Resources
	Limits    Limits
	Slurm     Slurm

	Warnings Mistakes

	commandLine, constraintsLine int
}

// Variable is one entry of a trial's environment.
type Variable struct {
	Name  string
	Value *command.Template
}

// Metric says which number judges a trial. Name is empty in a sweep of plain jobs.
type Metric struct {
	Name, Step string
	From       *command.Template // nil for the trial's output
	Pattern    *regexp.Regexp
}

// Limits bound a sweep and its trials. Zero means none, except for Finish and
// KillGrace.
type Limits struct {
	MaxConcurrent          int
	Timeout, Stall, Budget time.Duration
	Finish, KillGrace      time.Duration
	Retries, FailFast      int
}

// Slurm holds what is passed on to sbatch.
type Slurm struct {
	Partition, Account, Time string
	Args                     []string
}

// Satisfies reports whether a point meets every constraint. One that cannot be
// evaluated there, such as a division by zero, is not met.
func (s *Sweep) Satisfies(p space.Point) bool {
	for _, c := range s.constraints {
		if holds, err := c.Holds(p); !holds || err != nil {
			return false
		}
	}
	return true
}

// ConstrainedParams returns the parameters that some constraint reads.
func (s *Sweep) ConstrainedParams() []string {
	var names []string
	for _, c := range s.constraints {
		names = append(names, c.Params...)
	}
	return names
}

// Unsatisfiable returns the mistake of constraints that no point meets.
func (s *Sweep) Unsatisfiable() error {
	return Mistake{s.File, s.constraintsLine, "no combination of the parameters meets the constraints; loosen them"}
}

// MissingProgram returns a Mistake if the command is certain not to start.
func (s *Sweep) MissingProgram() error {
	for _, v := range s.Env {
		if v.Name == "PATH" {
			return nil
		}
	}
	// Setup may well build the program.
	if s.Setup != nil {
		return nil
	}
	if err := s.Command.Missing(s.Dir); err != nil {
		return Mistake{s.File, s.commandLine, err.Error()}
	}
	return nil
}
