// Package spec reads a sweep file and checks it, reporting all its mistakes at
// once. It starts and creates nothing.
package spec

import (
	"slices"
	"time"

	"sweeptui/runner/logs"
	"sweeptui/runner/spec/command"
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
	// Adapter is empty unless the script was written for another tool.
	Adapter Adapter
	Isolate Isolate
	// Keep is the number of best configurations whose files are kept, or 0 for all.
	Keep int
	// Config is nil without [config].
	Config *Config

	// Trials is 0 when the file does not say.
	Trials int
	// Search lacks only Allowed, which depends on the host.
	Search search.Settings
	// LearnFrom holds the absolute paths of earlier sweeps.
	LearnFrom []string
	// FirstRepeat is what {repeat} stands for in a configuration's first run.
	FirstRepeat int
	Seeding     sched.Seeding
	Paths       space.Paths
	constraints []space.Rule
	zips        [][]string

	Metric    Metric
	Rules     sched.Rules
	Schedule  sched.Schedule
	Stop      []logs.Goal
	Resources Resources
	Limits    Limits
	Slurm     Slurm

	Warnings Mistakes

	commandLine, constraintsLine int
	// seedParams are the constants that are seeds.
	seedParams   []string
	builtinsUsed []string
}

// Adapter names the tool whose calls in a script are answered or listened to.
type Adapter string

// The adapters.
const (
	Optuna      Adapter = "optuna"
	Ray         Adapter = "ray"
	WandB       Adapter = "wandb"
	MLflow      Adapter = "mlflow"
	TensorBoard Adapter = "tensorboard"
)

// PassesParams reports whether the script gets its parameters from the adapter.
func (a Adapter) PassesParams() bool { return a == Optuna || a == Ray || a == WandB }

// Variable is one entry of a trial's environment.
type Variable struct {
	Name  string
	Value *command.Template
}

// Limits bound a sweep and its trials. Zero means that the file sets none,
// except for Finish and KillGrace.
type Limits struct {
	MaxConcurrent          int
	Timeout, Stall, Budget time.Duration
	Finish, KillGrace      time.Duration
	Retries, FailFast      int
	// Patience is the number of configurations without a gain that ends the sweep.
	Patience int
	// NoStall says that no trial is ever to be ended as hung.
	NoStall bool
	// HasFinish says that the file sets Finish, which may be 0.
	HasFinish bool
}

// Slurm holds what is passed on to sbatch.
type Slurm struct {
	Partition, Account, Time string
	Args                     []string
	// GPUType is the kind of device to ask for, such as "a100".
	GPUType string
}

// Uses reports whether the file has a built-in placeholder, such as
// command.Port, anywhere. A parameter of the same name does not count.
func (s *Sweep) Uses(builtin string) bool { return slices.Contains(s.builtinsUsed, builtin) }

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
