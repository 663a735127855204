package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sweeptui/runner"
	"sweeptui/runner/control"
	"sweeptui/runner/spec"
	"sweeptui/runner/store/folder"
	"sweeptui/runner/store/glance"
	"sweeptui/runner/store/state"
	"sweeptui/ui"
)

func init() {
	register(groupSteer, addCommand, againCommand, spareCommand, extendCommand, applyCommand, suspendCommand, continueCommand)
}

func addCommand() *cobra.Command {
	return steeringCommand(&cobra.Command{
		Use:     "add [DIR] NAME=VALUE...",
		Short:   "Add a configuration, which is never pruned; the rest is as the best so far",
		Example: "  sweeptui add lr=0.003 batch=128",
		Args:    takes(1, math.MaxInt),
	}, func(_ *cobra.Command, args []string) (string, control.Request, error) {
		dir := ""
		if isSweep(args[0]) || len(args) > 1 && !strings.Contains(args[0], "=") {
			dir, args = args[0], args[1:]
		}
		return dir, control.Request{Action: control.Add, Params: args}, nil
	})
}

func againCommand() *cobra.Command {
	return steeringCommand(&cobra.Command{
		Use:     "again [DIR] ID...",
		Short:   "Run trials' configurations once more, on fresh seeds",
		Example: "  sweeptui again 7 12",
		Args:    takes(1, math.MaxInt),
	}, func(cmd *cobra.Command, args []string) (string, control.Request, error) {
		dir, ids, err := dirAndTrials(cmd, args, 1)
		return dir, control.Request{Action: control.Again, Trials: ids}, err
	})
}

func spareCommand() *cobra.Command {
	return steeringCommand(&cobra.Command{
		Use:     "spare [DIR] ID...",
		Short:   "Keep trials from being pruned; one that was pruned runs again",
		Example: "  sweeptui spare 12 13",
		Args:    takes(1, math.MaxInt),
	}, func(cmd *cobra.Command, args []string) (string, control.Request, error) {
		dir, ids, err := dirAndTrials(cmd, args, 1)
		return dir, control.Request{Action: control.Spare, Trials: ids}, err
	})
}

func extendCommand() *cobra.Command {
	request := control.Request{Action: control.Extend}
	cmd := steeringCommand(&cobra.Command{
		Use:     "extend [DIR]",
		Short:   "Give a sweep more trials or more time",
		Example: "  sweeptui extend --trials 20\n  sweeptui extend --time 2h",
		Args:    takes(0, 1),
	}, func(_ *cobra.Command, args []string) (string, control.Request, error) {
		return strings.Join(args, ""), request, nil
	})
	cmd.Flags().IntVar(&request.MoreTrials, "trials", 0, "run `N` more trials")
	cmd.Flags().DurationVar(&request.MoreTime, "time", 0, "add this `TIME`, such as 90m, to limits.budget")
	cmd.MarkFlagsOneRequired("trials", "time")
	return cmd
}

func applyCommand() *cobra.Command {
	return steeringCommand(&cobra.Command{
		Use:     "apply [DIR] FILE",
		Short:   "Go on with an edited sweep file, and say what has changed",
		Example: "  sweeptui apply sweep.toml",
		Args:    takes(1, 2),
	}, func(_ *cobra.Command, args []string) (string, control.Request, error) {
		dir, file := strings.Join(args[:len(args)-1], ""), args[len(args)-1]
		source, err := spec.ReadFile(file)
		return dir, control.Request{Action: control.Apply, File: file, Source: string(source)}, err
	})
}

// steeringCommand completes a command whose request adds work. A sweep that is
// not running is resumed for it.
func steeringCommand(cmd *cobra.Command, parse func(*cobra.Command, []string) (dir string, r control.Request, err error)) *cobra.Command {
	var shown display
	shown.addFlags(cmd)
	cmd.ValidArgsFunction = completeFolders
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, request, err := parse(cmd, args)
		if err != nil {
			return err
		}
		f, sweep, err := reach(dir)
		if err != nil {
			return err
		}
		if sweep.Socket != "" {
			return send(sweep.Socket, request)
		}
		return shown.resume(string(f), runner.Options{Request: &request})
	}
	return cmd
}

// steerFromScreen does the same for the screen, and prints nothing.
func steerFromScreen(f folder.Folder) ui.Steer {
	return func(request control.Request) ([]string, error) {
		sweep, err := glance.Reach(f)
		if err != nil {
			return nil, err
		}
		if sweep.Socket != "" {
			return control.Send(sweep.Socket, request)
		}
		view, err := state.Watch(f, state.Brief)
		if err != nil {
			return nil, err
		}
		defer view.Close()
		plan, err := runner.Recheck(view, runner.Options{Request: &request})
		if err != nil {
			return nil, err
		}
		return append(plan.Changes(), "the sweep has started again"), detach(plan.Options, f)
	}
}

func suspendCommand() *cobra.Command {
	return freezingCommand(control.Suspend, "Freeze trials where they are; with no ID, the whole sweep")
}

func continueCommand() *cobra.Command {
	return freezingCommand(control.Continue, "Let suspended trials go on; with no ID, the whole sweep")
}

func freezingCommand(action control.Action, short string) *cobra.Command {
	return &cobra.Command{
		Use:     string(action) + " [DIR] [ID...]",
		Short:   short,
		Example: fmt.Sprintf("  sweeptui %s\n  sweeptui %[1]s 12 13", action),
		Args:    cobra.ArbitraryArgs, ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, ids, err := dirAndTrials(cmd, args, 0)
			if err != nil {
				return err
			}
			return sendToRunning(dir, control.Request{Action: action, Trials: ids})
		},
	}
}

// dirAndTrials reads "[DIR] ID...", with at least so many IDs.
func dirAndTrials(cmd *cobra.Command, args []string, least int) (dir string, ids []int, err error) {
	for i, arg := range args {
		id, err := strconv.Atoi(strings.TrimPrefix(arg, "#"))
		switch {
		case i == 0 && len(args) > least && (err != nil || isSweep(arg)):
			dir = arg
		case err != nil:
			return "", nil, errors.New(strconv.Quote(arg) + " is not the number of a trial; usage: " + cmd.UseLine())
		default:
			ids = append(ids, id)
		}
	}
	return dir, ids, nil
}

func isSweep(path string) bool {
	_, err := os.Stat(folder.Folder(path).Journal())
	return err == nil
}
