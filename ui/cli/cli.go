// Package cli is the command line: its commands, flags and exit codes.
package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"sweeptui/runner"
	"sweeptui/runner/backend/keeper"
	"sweeptui/text"
)

// The exit codes that a runner has no part in.
const (
	exitUsage = 2
	exitUnfit = 3
)

// exitError gives an exit code other than exitUsage. Its cause is nil if all
// has been said.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }

// failed marks an error, if there is one, as no fault of the command line.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return exitError{runner.ExitFailed, err}
}

// Main runs a command line, and returns its exit code.
func Main(args []string) int {
	var err error
	if len(args) > 0 && args[0] == keeper.Command {
		err = failed(keeper.Main(args[1:]))
	} else {
		root := rootCommand()
		// An internal command exists only when called, so that it is never suggested.
		if len(args) > 0 && args[0] == detachedVerb {
			root.AddCommand(detachedCommand())
		}
		root.SetArgs(args)
		err = root.Execute()
	}
	if err == nil {
		return runner.ExitDone
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		exit = exitError{exitUsage, err}
	}
	if exit.cause != nil {
		fmt.Fprintln(os.Stderr, text.CleanLines(exit.cause.Error()))
	}
	return exit.code
}

func rootCommand() *cobra.Command {
	root := runCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage = buildVersion(), true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see \"%s --help\"", err, cmd.CommandPath())
	})
	for _, g := range []group{groupPrepare, groupSteer, groupReview} {
		root.AddGroup(&cobra.Group{ID: string(g), Title: string(g) + ":"})
		for _, newCommand := range commands[g] {
			cmd := newCommand()
			cmd.GroupID = string(g)
			root.AddCommand(cmd)
		}
	}
	return root
}

// group is a heading under which --help lists commands.
type group string

const (
	groupPrepare group = "Prepare a sweep"
	groupSteer   group = "Watch and steer a sweep"
	groupReview  group = "Use its results"
)

var commands = map[group][]func() *cobra.Command{
	groupPrepare: {initCommand, importCommand, checkCommand, schemaCommand},
	groupSteer:   {listCommand, attachCommand, killCommand, stopCommand, resumeCommand},
	groupReview:  {resultsCommand, reportCommand},
}

// register adds commands. The file that defines them calls it from init.
func register(g group, newCommands ...func() *cobra.Command) {
	commands[g] = append(commands[g], newCommands...)
}

// version is set by the linker in a release.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}

func warn(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, "warning:", text.Clean(line))
	}
}
